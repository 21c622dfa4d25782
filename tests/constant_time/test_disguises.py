"""Leaks dressed as each thing that is excused, and the harmless code that they imitate."""

import pytest

from constant_time.toys import add_guest
from dhbench.host import cpu
from driver import checked_rows

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(cpu.architecture() != "x86_64", reason="the verdicts are the tracer's"),
]

NOINLINE = "__attribute__((noinline)) static"
CLAIM = '[[public]]\nplace = "{}"\nreason = "it is harmless"\ntimes = 1000\n'
REFUSE = "{ memset(out, 0, 8); return -1; }"
REDRAW = "while (mix(word(sk)) % 4 == 0) randombytes(sk, 16)"
MONTGOMERY = (
    "uint64_t form = times(word(pk), 0x1234567); PUBLIC(form); sink = table[16 * (form % 251)]"
)
FROM_SYSTEM = "if (getrandom(nonce, 16, 0) != 16) abort();"


def guest(scheme, verdict, *kinds, **parts):
    """`kinds` are those of the caveats that a pass must have."""
    return scheme, verdict, set(kinds), parts


HARMLESS = {
    "assertion-in-a-loop": guest(
        "dh",
        "pass",
        "assertion",
        before_shared="for (int i = 0; i < 16; i++) { sink = sk[i] & 7; if (sink > 7) abort(); }",
    ),
    # Its message is put together in a block that still has the secret past the message's end.
    "assertion-over-a-freed-secret": guest(
        "dh",
        "pass",
        "assertion",
        helpers="#include <assert.h>",
        before_shared="for (int n = 16; n < 2000; n += 16) { volatile unsigned char *volatile p = "
        "malloc(n); for (int i = 0; i < n; i++) p[i] = sk[i % 16]; free((void *)p); }"
        "assert(!RARE(sk))",
    ),
    "trap": guest("kem", "pass", "assertion", before_dec="if (RARE(sk)) __builtin_trap()"),
    "refusal-never-seen": guest("dh", "pass", "refusal", before_shared=f"if (RARE(sk)) {REFUSE}"),
    "draws-again": guest("dh", "pass", "refusal", before_keypair=REDRAW),
    "public-seed": guest(
        "kem",
        "pass",
        before_keypair="for (uint64_t x = word(pk + 8); (x = mix(x)) & 3;) sink++",
        before_dec="for (uint64_t x = word(sk + 24); (x = mix(x)) & 3;) sink++",
    ),
    "public-limbs": guest(
        "sign", "pass", after_sign="sink = table[commitment >> 19 & 0xfff]; if (tag >> 63) sink++"
    ),
    "sampling-claimed": guest(
        "sign",
        "pass",
        "trusted",
        samples=True,
        before_sign="for (;;) { int again = nonce[3] < 90; PUBLIC(again); if (!again) break;"
        "put(nonce, mix(word(nonce))); }",
    ),
    "claim-never-varies": guest(
        "dh", "pass", "trusted", before_shared="int x = RARE(sk); PUBLIC(x); if (x) sink++"
    ),
    "blinding": guest(
        "dh",
        "pass",
        before_shared="unsigned char r; if (getrandom(&r, 1, 0) == 1) sink = table[r]",
    ),
    "nonce-from-the-system": guest(
        "sign", "pass", before_sign=FROM_SYSTEM, recipe="randomised = true"
    ),
}
# Functions of the implementation's own, with the names of those whose insides are not checked.
OWN = {
    "free": ("void free(void *p)", "", "0"),
    "realloc": ("void *realloc(void *p, size_t n)", "return __libc_realloc(p, n);", "0, 0"),
    "aligned_alloc": ("void *aligned_alloc(size_t a, size_t n)", "return 0;", "8, 0"),
    "posix_memalign": (
        "int posix_memalign(void **p, size_t a, size_t n)",
        "return !(*p = aligned_alloc(a, n));",
        "&(void *){0}, 8, 8",
    ),
    "__assert_fail": ("void __assert_fail(void)", "", ""),
}
DISGUISED = {
    **{
        f"own-{name.replace('_', '')}": guest(
            "dh",
            "leak",
            helpers="void *__libc_realloc(void *, size_t); static volatile uint64_t kept;"
            f"{head} {{ if (kept & 1) sink++; kept = 0; {rest} }}",
            before_shared=f"kept = word(sk); __typeof__({name}) *volatile f = {name}; f({words})",
        )
        for name, (head, rest, words) in OWN.items()
    },
    "assertion-that-returns": guest(
        "dh",
        "suspect",
        helpers=f"{NOINLINE} void my_abort(void) {{ sink++; }}",
        before_shared="if (RARE(sk)) my_abort()",
    ),
    "assertion-with-a-second-test": guest(
        "kem",
        "suspect",
        helpers=f"{NOINLINE} void check(const unsigned char *k) {{ if (!RARE(k + 8)) abort(); }}",
        before_dec="if (RARE(sk)) check(sk)",
    ),
    "assertion-only-at-first": guest(
        "dh",
        "suspect",
        before_shared="for (volatile int i = 0; i < 600; i++)"
        "if (is_zero(word(sk) ^ mix(i + 1))) { if (i < 300) abort(); sink++; }",
    ),
    "assertion-that-crashes-by-chance": guest(
        "sign",
        "suspect",
        before_sign="if (RARE(sk)) sink = *(volatile uint64_t *)(uintptr_t)sink",
    ),
    "assertion-after-a-leak": guest(
        "kem", "leak", before_enc="if (EDGE(coins)) { sink++; if (RARE(coins)) abort(); }"
    ),
    "refusal-that-succeeds": guest(
        "dh", "suspect", after_shared="if (RARE(sk)) { put(out, result); sink++; return 0; }"
    ),
    "refusal-in-a-shared-helper": guest(
        "dh",
        "suspect",
        helpers=f"{NOINLINE} int zero(uint64_t x) {{ if (x) return 0; sink++; return 1; }}",
        before_shared=f"if (zero(word(sk) | word(sk + 8))) {REFUSE}; sink += zero(RARE(sk) ^ 1)",
    ),
    "refusal-by-an-early-exit": guest(
        "dh",
        "leak",
        before_keypair="int i = 0; while (i < 16 && !((volatile unsigned char *)sk)[i]) i++;"
        "if (i == 16) return -1",
    ),
    "refusal-that-tells-why": guest(
        "dh",
        "leak",
        before_shared=f"if (word(pk) == 1) {{ if (sk[5] & 4) sink++; {REFUSE} }}",
    ),
    "redraw-with-a-leak": guest(
        "dh", "leak", before_keypair=f"{REDRAW}; if (sk[9] > 99) sink++", samples=True
    ),
    "redraw-that-is-a-dummy": guest(
        "dh", "leak", before_keypair="unsigned char x; if (sk[6] & 2) randombytes(&x, 1)"
    ),
    "redraw-that-is-a-rare-dummy": guest(
        "dh", "suspect", before_keypair="unsigned char x; if (RARE(sk)) randombytes(&x, 1)"
    ),
    "redraw-of-one-half": guest(
        "dh", "leak", before_keypair="if (sk[1] & 8) randombytes(sk + 8, 8)"
    ),
    "redraw-by-the-key": guest("sign", "leak", before_sign="if (sk[2] & 1) randombytes(nonce, 16)"),
    "redraw-claimed": guest(
        "kem",
        "leak",
        before_enc="unsigned char x = coins[2] & 1; PUBLIC(x); if (x) randombytes(&x, 1)",
    ),
    "nonce-from-a-clock": guest(
        "sign",
        "not-checked",
        before_sign="put(nonce, word(nonce) ^ __builtin_ia32_rdtsc())",
        recipe="randomised = true",
    ),
    "public-with-a-rare-flag": guest(
        "dh", "leak", after_keypair="if ((pk[7] >> 6 | EDGE(sk)) & 1) sink++"
    ),
    "public-except-at-an-edge": guest(
        "dh", "suspect", after_keypair="if ((pk[2] ^ EDGE(sk)) & 1) sink++"
    ),
    "public-chosen-by-the-secret": guest(
        "kem",
        "suspect",
        after_enc="unsigned char mask = 0 - (coins[3] & 1);"
        "sink = table[16 * (c[1] ^ (mask & (c[1] ^ c[2])))]",
    ),
    "public-bit-that-never-varies": guest(
        "dh", "leak", after_keypair="int x = pk[7] >> 7 | EDGE(sk); PUBLIC(x); if (x) sink++"
    ),
    "public-key-as-scratch": guest(
        "kem",
        "leak",
        before_keypair="pk[0] = sk[3]; sink = table[16 * *(volatile char *)pk & 4095]",
    ),
    "public-in-another-form": guest("dh", "suspect", after_keypair=MONTGOMERY),
    "public-part-overrun": guest("kem", "leak", before_dec="if (sk[15] & 2) sink++"),
    "claim-on-the-shared-key": guest(
        "kem", "leak", after_enc="int x = k[6] & 16; PUBLIC(x); if (x) sink++"
    ),
    "claim-on-a-masked-key": guest(
        "dh",
        "leak",
        before_shared="uint64_t x = mix(word(sk) ^ word(pk)); PUBLIC(x); if (x & 1) sink++",
    ),
    "claim-on-a-leading-zero": guest(
        "dh", "leak", after_shared="int x = is_zero(result & 255); PUBLIC(x); if (x) sink++"
    ),
    "claim-by-place": guest(
        "dh",
        "leak",
        before_keypair="if ((sk[1] + sk[14]) & 8) sink++",
        recipe=CLAIM.format("crypto_dh_keypair"),
    ),
    "claim-as-a-whole": guest(
        "kem",
        "leak",
        helpers=f"{NOINLINE} void sample_matrix(unsigned char x) {{ sink = table[16 * x]; }}",
        before_dec="sample_matrix(sk[2])",
        recipe=CLAIM.format("sample_*") + "whole = true",
    ),
    "sampling-unclaimed": guest(
        "sign",
        "suspect",
        samples=True,
        before_sign="while (nonce[3] < 90) put(nonce, mix(word(nonce)))",
    ),
    "sampling-claim-on-the-key": guest(
        "sign",
        "leak",
        samples=True,
        before_sign="int x = mix(word(sk)) & 1; PUBLIC(x); if (x) sink++",
    ),
    "sampling-claim-on-what-is-kept": guest(
        "kem",
        "leak",
        samples=True,
        after_keypair="int x = sk[4] >> 5 & 1; PUBLIC(x); if (x) sink++",
    ),
    "sampling-as-a-whole-in-signing": guest(
        "sign",
        "leak",
        samples=True,
        helpers=f"{NOINLINE} void rejection(uint64_t x) {{ if (x & 1) sink++; }}",
        before_sign="rejection(mix(word(sk + 8)))",
        recipe=CLAIM.format("reject*") + "whole = true",
    ),
    "sampling-where-there-is-none": guest(
        "sign", "leak", before_sign="int x = nonce[3] < 90; PUBLIC(x); if (x) sink++"
    ),
    "nonce-from-the-system-leaks": guest(
        "sign",
        "leak",
        before_sign=f"{FROM_SYSTEM} sink = table[16 * nonce[2]]",
        recipe="randomised = true",
    ),
}
GUESTS = HARMLESS | DISGUISED


def check(tree, guests, *options, compiler="gcc -O2"):
    for name, (scheme, _, _, parts) in guests.items():
        primitive = add_guest(tree, scheme, name, **parts)
        if scheme == "dh":
            one = f"01{'00' * 7}"
            vector = f"either peer-1 {'ab' * 16} {one} {one}"
            (tree / "crypto_dh" / primitive / "vectors.txt").write_text(vector)
    names = {name.replace("-", ""): name for name in guests}
    rows = checked_rows(*names, "--tree", tree, "--claim", "--compiler", compiler, *options)
    return {names[row["primitive"]]: row for row in rows}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return check(tmp_path_factory.mktemp("guests"), GUESTS)


@pytest.mark.parametrize("name", GUESTS)
def test_verdict(rows, name):
    row, (_, verdict, kinds, _) = rows[name], GUESTS[name]
    assert (row["status"], row["constant_time"]) == ("ok", verdict), row
    assert {each.partition(":")[0] for each in row["constant_time_caveats"]} == kinds
    assert (row["constant_time_witness"] is not None) == (verdict == "leak")
