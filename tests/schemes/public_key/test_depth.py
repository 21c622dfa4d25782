"""Every depth is a count, and the row says what was left out."""

import json

import pytest

from dhbench.host.progress import Progress
from dhbench.pipeline import instructions
from dhbench.pipeline.run import check
from dhbench.pipeline.workload import Request, prepare
from dhbench.schemes.dh.scheme import DiffieHellman
from dhbench.schemes.public_key import depth
from dhbench.schemes.public_key.checksums import _exchanges
from driver import TOY_SOURCE, add_toy, by_name, checked_rows, dhbench, write_files
from toy_kem import add_toy_kem

GCC = "--compiler=gcc -O2"
# It alters 1 key in 256, and none of the small checksum's. Both sides still agree.
RARELY_WRONG = TOY_SOURCE.replace("randombytes(sk, 8);", "randombytes(sk, 8); sk[0] ^= sk[1] == 1;")
# 40 million instructions, which take only a few milliseconds.
LARGE = 'for (int i = 0; i < 400000; i++) __asm__ volatile(".rept 98; nop; .endr");'


@pytest.mark.slow
def test_a_slow_call_still_gets_the_big_checksum(tmp_path):
    add_toy(tmp_path, "plain")
    (plain,) = checked_rows("toy", "--tree", tmp_path, GCC)
    sums = {"checksumsmall": plain["checksum_small"], "checksumbig": plain["checksum_big"]}
    write_files(tmp_path / "crypto_dh/toy", sums)
    source = RARELY_WRONG.replace("/*MORE*/", "usleep(1400);")
    add_toy(tmp_path, "slow", files={"dh.c": source})
    (row,) = checked_rows("toy/slow", "--tree", tmp_path, GCC, "--quick")
    assert row["status"] == "wrong"
    assert row["reason"].startswith("checksumbig")


@pytest.mark.slow
def test_only_a_quick_run_leaves_it_out_for_a_large_call_and_says_so(tmp_path):
    add_toy(tmp_path, "large", LARGE)
    add_toy(tmp_path, "idle", "usleep(1000);")
    options = "--tree", tmp_path, GCC, "--quick", "--wait=0", "--results", tmp_path / "results"
    printed = dhbench("run", "toy", *options).stdout
    rows = by_name(json.loads(dhbench("show", tmp_path / "results", "--format=json").stdout))
    assert rows["large"]["left_out"] == ["the big checksum, which `check` and a full run compute"]
    assert "large: left out: the big checksum" in printed
    assert (rows["large"]["checksum_big"], rows["idle"]["left_out"]) == (None, [])
    assert rows["idle"]["checksum_big"]


@pytest.mark.slow
def test_a_huge_call_is_swept_for_secrets_only_on_demand(tmp_path, monkeypatch):
    add_toy(tmp_path, "plain")
    monkeypatch.setattr(instructions, "LARGEST_SWEPT_CALL", 0)

    def build(**more):
        request = Request(("toy",), quick=True, tree=(tmp_path,), **more)
        (only,) = check(prepare(request, Progress())).builds
        return only.secrets_left_bytes is None, "--require-erasure" in "".join(only.left_out)

    assert (build(), build(require_erasure=True)) == ((True, True), (False, False))


def test_the_sizes_at_which_checksums_end():
    def exchanges(size, budget):
        return _exchanges(DiffieHellman.handshakes, size * 10**6, budget)[0]

    assert [exchanges(size, depth.QUICK_CHECKSUM) for size in (12, 16)] == [512, 64]
    assert [exchanges(size, depth.CHECKSUM) for size in (768, 1024, 6144, 8192)] == [512, 64, 64, 2]


def test_a_small_call_meets_every_hostile_case_and_a_large_one_some():
    counts = [depth.hostile_cases(size * 10**6, 400) for size in (3, 12, 1024)]
    assert counts == [400, 83, 8]


@pytest.mark.slow
def test_the_counted_call_has_a_new_key(tmp_path):
    work = 'for (int i = 0; i < 1000; i++) __asm__ volatile("nop");'
    recall = "static uint64_t seen[64]; static int n; int new = 1; "
    recall += "for (int i = 0; i < n && i < 64; i++) new &= seen[i] != b; seen[n++ % 64] = b;"
    for claim in ({}, {"goal-constbranch": "", "goal-constindex": ""}):
        add_toy(tmp_path, f"remembers{len(claim)}", f"{recall} if (new) {work}", claim)
    for row in checked_rows("toy", "--tree", tmp_path, GCC):
        assert row["shared_instructions"] > 3000, row


@pytest.mark.slow
def test_so_has_each_counted_call_of_a_kem(tmp_path):
    recall = "static char seen[65536]; "
    recall += 'if (!seen[{0}[0] << 8 | {0}[1]]++) __asm__ volatile(".rept 5000; nop; .endr")'
    hooks = f"#define IN_ENC {recall.format('pk')}\n#define IN_DEC {recall.format('sk')}"
    add_toy_kem(tmp_path, "toy/plain")
    add_toy_kem(tmp_path, "toy/remembers", hooks)
    plain, remembers = checked_rows("toy", "--tree", tmp_path, GCC)
    for field in ("enc_instructions", "dec_instructions"):
        assert remembers[field] - plain[field] > 4000
