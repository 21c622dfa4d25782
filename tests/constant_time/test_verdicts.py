"""Small guests, each with one kind of leak or one reason for doubt, under both checkers."""

import os
import re
import shlex
import subprocess

import pytest

from cbuild import needs_cpu
from dhbench.constant_time.valgrind import read_report
from dhbench.host import cpu
from dhbench.suite.sources import PublicPlace
from driver import (
    COMMAND,
    TOY_SOURCE,
    add_toy,
    by_name,
    checked_rows,
    dhbench,
    environment,
    needs_programs,
)

pytestmark = pytest.mark.skipif(cpu.architecture() != "x86_64", reason="the guests are for x86-64")

CLAIM = {"goal-constbranch": "", "goal-constindex": ""}
PREAMBLE = """
#include <cpuid.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
static volatile unsigned char table[4096];
__attribute__((noinline)) static void inner(uint64_t x) { if (x & 1) table[0] = 0; }
__attribute__((noinline)) static void outer(uint64_t x) { inner(x); table[1] = 0; }
static void *in_thread(void *x) { inner(*(uint64_t *)x); return 0; }
static int has_sse2(void) { unsigned a, b, c, d; __cpuid(1, a, b, c, d); return d >> 26 & 1; }
"""
MAPPED_TWICE = """
int memfd_create(const char *, unsigned), ftruncate(int, off_t);
static volatile uint64_t *twice[2];
__attribute__((constructor)) static void map_twice(void) {
    int file = memfd_create("ring", 0);
    for (int i = 0; i < 2 && ftruncate(file, 4096) == 0; i++)
        twice[i] = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}
"""
LINE = TOY_SOURCE[: TOY_SOURCE.index("/*MORE*/")].count("\n") + 1
BRANCH = "if (a & 2) table[0] = 0;"
THREAD = "pthread_t t; uint64_t x = {}; pthread_create(&t, 0, in_thread, &x); pthread_join(t, 0);"
JIT = (
    "unsigned char *p = mmap(0, 1, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); *p = 0xc3;"
    "((void (*)(void))p)(); munmap(p, 1);"
)
RARE_PEER = "ab" * 8
CONFIRMED, UNCONFIRMED = "two keys give different traces there", "by taint alone"

# What goes into crypto_dh, the verdict, and its reason.
GUESTS = {
    "sound": ("", "pass", "^$"),
    "frees-a-secret": (
        "volatile uint64_t *volatile p = malloc(32); p[0] = p[1] = a; free((void *)p);",
        "pass",
        "^$",
    ),
    "aligns-over-a-freed-secret": (
        "volatile uint64_t *volatile p = malloc(8000); for (int i = 0; i < 1000; i++) p[i] = a;"
        "free((void *)p); p = aligned_alloc(1024, 1024); free((void *)p);",
        "pass",
        "^$",
    ),
    "public-branch": ("inner(b); table[b & 255] = 0;", "pass", "^$"),
    "declassifies": ("char z = !a; crypto_declassify(&z, 1); if (z) return -1;", "pass", "^$"),
    "branch": (BRANCH, "leak", f"^a branch at dh.c:{LINE} depends on the secret: `j.*{CONFIRMED}$"),
    "deep": (
        "outer(a);",
        "leak",
        rf"in inner\S*, called from outer\S* \(more.h:8\) < crypto_dh \(dh.c:{LINE}\);",
    ),
    "two-sites": ("inner(a); table[a & 255] = 0;", "leak", r"\(and 1 more site\)$"),
    "never-differs": (
        "volatile uint64_t copy = a; inner(copy - a);",
        "suspect",
        f"^a branch at more.h:7.*{UNCONFIRMED}$",
    ),
    "jump": (
        "void (*f)(uint64_t) = (void (*)(uint64_t))((uintptr_t)inner + (a & 1) * ((uintptr_t)outer"
        " - (uintptr_t)inner)); f(0);",
        "leak",
        f"^an indirect jump at dh.c:{LINE}.*{CONFIRMED}",
    ),
    "index": ("table[a & 255] = 0;", "leak", f"^an address at dh.c:{LINE}.*{CONFIRMED}"),
    "prefetch": (
        "__builtin_prefetch((char *)table + (a & 4095));",
        "leak",
        "^an address.*`prefetch",
    ),
    "count": (
        'void *p = (void *)table; uint64_t n = a & 63; __asm__ volatile("rep stosb" : "+D"(p), '
        '"+c"(n) : "a"(0) : "memory");',
        "leak",
        f"^a repeat count.*{CONFIRMED}",
    ),
    "division": ("table[0] = a / (b | 1);", "leak", f"^a division.*`div .*{CONFIRMED}"),
    "extracts-by-a-secret-mask": (
        '__asm__ volatile("pext %1, %0, %0" : "+r"((uint64_t){b}) : "r"(a));',
        "leak",
        "^an instruction whose time varies.*`pext",
    ),
    "extracts-from-a-secret": (
        '__asm__ volatile("pext %1, %0, %0" : "+r"((uint64_t){a}) : "r"(b));',
        "pass",
        "^$",
    ),
    "sine": (
        'long double x = (int)a; __asm__ volatile("fsin" : "+t"(x));',
        "leak",
        "^an instruction whose time varies.*`fsin",
    ),
    "through-a-pipe": (
        "int p[2]; uint64_t x; if (pipe(p) || write(p[1], sk, 8) + read(p[0], &x, 8) < 16)"
        "return -1; close(p[0]); close(p[1]); inner(x);",
        "not-checked",
        "system call",
    ),
    "through-a-second-address": (
        "twice[0][0] = a; inner(twice[1][0]);",
        "not-checked",
        "write to a file through memory",
    ),
    "public-select": (
        'uint64_t i = a & 255; __asm__ volatile("test %1, %1; cmovne %2, %0" : "+r"(i) : '
        '"r"(b | 1), "r"(b & 255) : "cc"); table[i] = 0;',
        "pass",
        "^$",
    ),
    "polls": ("struct pollfd p = {.fd = -1}; poll(&p, 1, 0);", "pass", "^$"),
    "in-library": (
        "char s[64] = {0}; memcpy(s, sk, 8); size_t (*volatile f)(const char *) = strlen; f(s);"
        "void *(*volatile m)(void *, int, size_t) = memset; m((void *)table, 0, a & 127);",
        "leak",
        rf"called from crypto_dh \(dh.c:{LINE}\)",
    ),
    "dispatch": (f"if (has_sse2()) {BRANCH}", "leak", "^a branch"),
    "counts-its-cores": (
        "unsigned long cores[16] = {0}; syscall(204, 0, sizeof cores, cores); int n = 0;"
        "for (int i = 0; i < 16; i++) n += __builtin_popcountl(cores[i]);"
        f"if (n == {len(os.sched_getaffinity(0))}) {BRANCH}",
        "leak",
        "^a branch",
    ),
    "unaligned": (f"if ((uintptr_t)sk & 1) {BRANCH}", "leak", "^a branch"),
    "overlap": (f"if (out == pk) {BRANCH}", "leak", "^a branch"),
    "rare-peer": (f"if (b == 0x{RARE_PEER} && (uintptr_t)pk & 1) {BRANCH}", "leak", "^a branch"),
    "next-call": ("static uint64_t last; inner(last); last = a;", "leak", "^a branch"),
    "thread": (THREAD.format("a"), "suspect", "^a branch at more.h:7"),
    "sound-thread": (THREAD.format("b"), "not-checked", "another thread"),
    "declassifies-key": ("crypto_declassify(&a, 8); inner(a);", "leak", "declassified at dh.c"),
    "launders": (
        "a ^= 0x5555555555555555; crypto_declassify(&a, 8); a ^= 0x5555555555555555; inner(a);",
        "leak",
        "varies with the secret, and stays secret",
    ),
    "unmodelled": (
        '__asm__ volatile("std; cld"); table[0] = has_sse2();',
        "not-checked",
        f"does not model `std` at crypto_dh \\(dh.c:{LINE}\\)",
    ),
    "writes-out": ("(void)!write(1, sk, 8);", "not-checked", "a secret goes into a system call"),
    "in-a-file-name": (
        "char s[2] = {a}; (void)!access(s, 0);",
        "not-checked",
        "into a system call",
    ),
    "makes-code": (f"{JIT} table[0] = has_sse2();", "not-checked", "makes or unloads code"),
}
PUBLIC = '[[public]]\nplace = "{}"\nreason = "the result is zero"\n'
WHOLE = PUBLIC + "whole = true\n"
MEANT = {
    "meant-but-it-varies": ("if (a * b == 0) table[0] = 0;", PUBLIC.format("crypto_dh"), "leak"),
    "meant": ("if (a * 77 + b == 12345) table[0] = 0;", PUBLIC.format(f"dh.c:{LINE}"), "pass"),
    "meant-elsewhere": ("inner(a);", PUBLIC.format("crypto_dh"), "leak"),
    "meant-but-a-loop": (
        "for (int i = 0; i < 64; i++) inner(a >> i);",
        PUBLIC.format("more.h:7"),
        "leak",
    ),
    "meant-but-unrolled": (
        "if (a & 1) table[0] = 0; if (a & 2) table[1] = 0;",
        PUBLIC.format("crypto_dh"),
        "leak",
    ),
    "meant-but-an-address": ("table[a & 255] = 0;", PUBLIC.format("crypto_dh"), "leak"),
    "whole": ("volatile uint64_t copy = a; inner(copy - a);", WHOLE.format("inner*"), "pass"),
    "whole-but-called": (
        "volatile uint64_t copy = a; outer(copy - a);",
        WHOLE.format("outer*"),
        "suspect",
    ),
}


def add_guest(tree, name, code, files=()):
    source = TOY_SOURCE.replace("/*MORE*/", code).replace("#include <time.h>", '#include "more.h"')
    more = PREAMBLE + MAPPED_TWICE * ("twice[" in code)
    add_toy(tree, name, files={**CLAIM, "dh.c": source, "more.h": more, **dict(files)})


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("guests")
    for name, (code, *_) in GUESTS.items():
        add_guest(tree, name, code)
    for name, (code, recipe, _) in MEANT.items():
        add_guest(tree, name, code, {"impl.toml": recipe})
    add_guest(tree, "floats", "volatile double d = (int)a; d = d * d;")
    add_toy(tree, "no-claim")
    product = (0x0101010101010101 * int(RARE_PEER, 16) % 2**64).to_bytes(8, "little").hex()
    (tree / "crypto_dh/toy/vectors.txt").write_text(f"shared rare {'01' * 8} {RARE_PEER} {product}")
    return tree


def check(tree, *arguments, compiler="gcc -O2"):
    return by_name(checked_rows(*arguments, "--tree", tree, "--compiler", compiler))


@pytest.fixture(scope="module")
def rows(tree):
    return check(tree, "toy")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[needs_programs("valgrind")] * ("thread" in n)) for n in GUESTS]
)
def test_verdict(rows, name):
    row, (_, verdict, reason) = rows[name], GUESTS[name]
    assert (row["status"], row["constant_time"]) == ("ok", verdict), row
    assert re.search(reason, row["constant_time_reason"]), row["constant_time_reason"]
    checker = None if verdict == "not-checked" else "valgrind" if "thread" in name else "native"
    assert row["constant_time_checker"] == checker


def test_every_site_is_listed(rows):
    kinds = sorted(site.partition(" at ")[0] for site in rows["two-sites"]["constant_time_sites"])
    assert kinds == ["a branch", "an address"]


def test_a_pass_says_what_it_rests_on(rows):
    assert (rows["sound"]["constant_time_caveats"], rows["sound"]["constant_time_cases"]) == (
        [],
        10,
    )
    assert rows["declassifies"]["constant_time_caveats"] == [f"declassifies: 1 byte at dh.c:{LINE}"]
    (caveat,) = rows["floats"]["constant_time_caveats"]
    assert caveat.startswith("floating point: cvtsi2sd, mulsd ran on secrets")


@pytest.mark.parametrize("name", MEANT)
def test_public_excuses_only_what_never_varies_in_that_place(rows, name):
    assert rows[name]["constant_time"] == MEANT[name][2], rows[name]
    what = {"meant": f"a branch at dh.c:{LINE}", "whole": r"inner\*, as a whole"}.get(name)
    caveat = rf"trusted: {what}: the result is zero; it never varied in \d{{3}} cases of shared"
    assert re.fullmatch(caveat if what else "", "".join(rows[name]["constant_time_caveats"]))


@pytest.mark.parametrize("place", ["crypto_*", "*to_dh", "*_keypair"])
def test_no_pattern_covers_an_api_function(tmp_path, place):
    add_guest(tmp_path, "wide", BRANCH, {"impl.toml": WHOLE.format(place)})
    row = check(tmp_path, "toy")["wide"]
    assert row["status"] == "compile-error"
    assert f"'{place}' covers crypto_dh" in row["reason"]


@pytest.mark.parametrize("place", ["*", "*_dh", "[a-z]*"])
def test_a_whole_place_must_be_narrow(place):
    with pytest.raises(ValueError, match="too wide"):
        PublicPlace(place=place, reason="none", whole=True)


@pytest.mark.slow
@needs_programs("valgrind")
def test_valgrind_agrees_or_says_why_it_cannot_tell(tree):
    names = ["sound", "frees-a-secret", "declassifies", "branch", "deep", "index", "overlap"]
    names += ["prefetch", "division", "launders", "writes-out"]
    second = check(tree, *(f"toy/{name}" for name in names), "--checker=valgrind")
    for name in names:
        blind = name in ("prefetch", "division")
        # It gives no witness, and cannot follow a secret past a false claim.
        usual = {"leak": "suspect"}.get(GUESTS[name][1], GUESTS[name][1])
        expected = "not-checked" if blind or name == "launders" else usual
        assert second[name]["constant_time"] == expected, name
        assert not blind or "cannot tell whether a secret" in second[name]["constant_time_reason"]


@needs_programs("valgrind")
def test_valgrind_tells_a_refusal_that_zeroes_the_key_from_a_declassified_key(tmp_path):
    add_toy(tmp_path, "refuses", "if (!b) { memset(out, 0, 8); return -1; }", CLAIM)
    add_toy(tmp_path, "declassifies", "crypto_declassify((void *)sk, 8);", CLAIM)
    (tmp_path / "crypto_dh/toy/vectors.txt").write_text(f"reject zero {'01' * 8} {'00' * 8}\n")
    found = check(tmp_path, "toy", "--checker=valgrind")
    assert found["refuses"]["constant_time"] == "pass"
    assert found["declassifies"]["constant_time_reason"] == "it declassifies the secret key"


def test_a_thread_that_is_held_still_gives_no_pass(tmp_path):
    pool = """
        static void *idle(void *x) { for (;;) pause(); return x; }
        __attribute__((constructor)) static void start(void) {
            pthread_t t; pthread_create(&t, 0, idle, 0);
        }
    """
    add_guest(tmp_path, "pool", "", {"more.h": f"#include <unistd.h>\n{PREAMBLE}{pool}"})
    row = check(tmp_path, "toy", "--checker=native")["pool"]
    assert row["constant_time"] == "not-checked"
    assert "it keeps other threads" in row["constant_time_reason"]


@needs_programs("valgrind")
def test_valgrind_passes_no_program_that_asks_what_the_cpu_offers(tmp_path):
    add_guest(tmp_path, "asks", "table[0] = has_sse2();")
    assert check(tmp_path, "toy")["asks"]["constant_time"] == "pass"
    reason = check(tmp_path, "toy", "--checker=valgrind")["asks"]["constant_time_reason"]
    assert "may take another path under Valgrind" in reason


@pytest.mark.parametrize("flag", ["-static", "-no-pie"])
def test_other_ways_of_linking(tree, flag):
    found = check(tree, "toy/frees-a-secret", "toy/deep", compiler=f"gcc -O2 {flag}")
    assert found["frees-a-secret"]["constant_time"] == "pass"
    assert re.search(GUESTS["deep"][2], found["deep"]["constant_time_reason"])


@needs_cpu("avx512f", "avx512bw", "avx512vl")
def test_a_load_masked_by_the_secret(tmp_path):
    load = (
        'kmovw %k0, %%k1; vmovdqu32 (%1), %%zmm0%{%%k1%}%{z%}; vzeroupper" :: "r"({}), "r"(table)'
    )
    for name, mask in (("secret", "a"), ("public", "b")):
        add_guest(tmp_path, name, f'__asm__ volatile("{load.replace("{}", mask)} : "xmm0");')
    found = check(tmp_path, "toy")
    assert found["secret"]["constant_time_reason"].startswith("a mask on a memory access")
    assert found["public"]["constant_time"] == "pass"


@needs_cpu("avx2")
def test_a_gather_by_the_secret(tmp_path):
    gather = (
        "vmovd %k0, %%xmm1; vpcmpeqd %%xmm2, %%xmm2, %%xmm2; vpgatherdd %%xmm2, (%1,%%xmm1), %%xmm0"
    )
    for name, index in (("secret", "a"), ("public", "b")):
        operands = f'"r"({index} & 255), "r"(table) : "xmm0", "xmm1", "xmm2"'
        add_guest(tmp_path, name, f'__asm__ volatile("{gather}" :: {operands});')
    found = check(tmp_path, "toy")
    assert re.match(f"an address.*vpgatherdd.*{CONFIRMED}", found["secret"]["constant_time_reason"])
    assert found["public"]["constant_time"] == "pass"


def test_requiring_constant_time(tree):
    for name, status in (("sound", 0), ("no-claim", 1), ("never-differs", 1), ("branch", 1)):
        selection = f"toy/{name}", "--tree", tree, "--compiler=gcc -O2"
        done = dhbench("check", *selection, "--require-constant-time")
        assert done.returncode == status
        assert (f"required, but toy/{name} with gcc -O2 is" in done.stderr) == bool(status)


def test_a_report_that_is_cut_off_is_not_whole(tmp_path):
    error = "<error><kind>UninitCondition</kind><stack><frame><fn>f</fn></frame></stack></error>"
    text, report = f"<valgrindoutput><pid>1</pid>{error}</valgrindoutput>", tmp_path / "report.xml"
    for length in range(len(text) + 1):
        report.write_text(text[:length])
        leaks, whole = read_report(report)
        assert (whole, len(leaks)) == (length == len(text), int(error in text[:length]))


@pytest.mark.slow
@needs_programs("valgrind", "unshare")
@pytest.mark.parametrize("checker", ["native", "valgrind"])
def test_a_full_disk_gives_no_pass_now_or_later(tree, tmp_path, checker):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        pytest.skip("a small file system cannot be mounted here")
    script = """
        mount -t tmpfs -o size=16m none "$DHBENCH_CACHE"
        "$@" >/dev/null 2>&1
        grep -lE '"(report|checker)"' "$DHBENCH_CACHE"/*/verdicts/*/result | xargs rm
        cat /dev/zero >"$DHBENCH_CACHE/filler" 2>/dev/null
        truncate -s -4096 "$DHBENCH_CACHE/filler"
        "$@" 2>&1
        rm "$DHBENCH_CACHE/filler"
        echo LATER
        "$@"
    """
    selection = "toy/two-sites", "--tree", tree, "--compiler=gcc -O2", f"--checker={checker}"
    command = ["unshare", "-rm", "sh", "-c", script, "sh", *COMMAND, "check", *selection]
    variables = environment(DHBENCH_CACHE=tmp_path)
    printed = subprocess.run(command, env=variables, capture_output=True, text=True).stdout
    when_full, _, later = printed.partition("LATER")
    found = "leak" if checker == "native" else "suspect"
    assert "No space left on device" in when_full or found in when_full
    assert found in later
    assert not re.search(r"\bpass\b", printed)


def test_the_command_that_check_prints_replays_the_witness(tree, rows, tmp_path):
    done = dhbench("check", "toy/index", "--tree", tree, "--compiler=gcc -O2")
    _, *words = shlex.split(re.search("replay: (.*)", done.stdout)[1])
    replayed = dhbench(*words)
    assert (done.returncode, replayed.returncode) == (1, 0), replayed.stderr
    assert all(line in replayed.stdout for line in rows["index"]["constant_time_witness"])
    first, second = (
        int(line.split()[2][:2], 16) for line in rows["index"]["constant_time_witness"]
    )
    assert f"the address is A + {abs(first - second):#x}" in replayed.stdout

    # The lines are vectors that any right build meets, and that show nothing in a sound one.
    cases = tmp_path / "witness.txt"
    cases.write_text("\n".join(rows["index"]["constant_time_witness"]))
    assert check(tree, "toy/sound", "--vectors", cases)["sound"]["status"] == "ok"
    sound = dhbench("witness", "toy/sound", *words[2:], "--cases", cases)
    assert (sound.returncode, "differ at no site" in sound.stdout) == (1, True)


def test_every_witness_has_equal_public_inputs(rows):
    for row in rows.values():
        assert (row["constant_time_witness"] is None) == (row["constant_time"] != "leak")
        if row["constant_time_witness"]:
            first, second = (line.split() for line in row["constant_time_witness"])
            assert (first[0], first[3]) == (second[0], second[3]) == ("shared", first[3])
            assert first[2] != second[2]


def test_claim_judges_code_without_goal_files(tree, rows):
    assert rows["no-claim"]["constant_time"] == "not-claimed"
    assert check(tree, "toy/no-claim", "--claim")["no-claim"]["constant_time"] == "pass"


def test_a_signal_handler_gives_no_pass(tmp_path):
    handler = """
        static void handle(int number) { table[number] = 0; }
        __attribute__((constructor)) static void start(void) { signal(SIGPIPE, handle); }
    """
    add_guest(tmp_path, "handler", "", {"more.h": f"#include <signal.h>\n{PREAMBLE}{handler}"})
    row = check(tmp_path, "toy")["handler"]
    assert row["constant_time"] == "not-checked"
    assert "a handler for signal 13" in row["constant_time_reason"]


def test_a_library_that_the_program_loads_itself_is_in_the_key(tmp_path):
    library = tmp_path / "plugin.so"
    loader = f"""
        static void (*work)(uint64_t);
        __attribute__((constructor)) static void start(void) {{
            work = (void (*)(uint64_t))dlsym(dlopen("{library}", RTLD_NOW), "work");
        }}
    """
    add_guest(tmp_path, "loads", "work(a);", {"more.h": f"#include <dlfcn.h>\n{PREAMBLE}{loader}"})
    for code, verdict in (("", "pass"), ("if (x & 1) count++;", "leak")):
        source = f"static volatile int count; void work(long x) {{ {code} }}"
        command = ["gcc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        assert check(tmp_path, "toy")["loads"]["constant_time"] == verdict


def test_a_guest_is_capped_when_it_is_traced(tmp_path):
    hoard = 'for (int i = 0; i < 9 && getenv("DHBENCH_TRACER"); i++)'
    hoard += "if (!(kept = malloc(1 << 29))) return -1;"
    add_guest(tmp_path, "hoards", f"static void *volatile kept; {hoard}")
    assert (
        "another result under the tracer"
        in check(tmp_path, "toy")["hoards"]["constant_time_reason"]
    )
