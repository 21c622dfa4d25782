"""benchmarks/crosscheck.py, which compares kernels with independent code on random exchanges."""

import subprocess
import sys

from cbuild import needs_cpu
from driver import ROOT, TOY_SOURCE, add_toy, environment


def crosscheck(*names):
    command = [sys.executable, ROOT / "benchmarks/crosscheck.py", *names, "--count=2000"]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)


def test_two_implementations_of_one_function_agree():
    done = crosscheck("curve25519/radix51", "curve25519/ref")
    assert done.returncode == 0, done.stderr
    assert "agree on 2,000 random exchanges" in done.stdout


def test_two_functions_differ():
    done = crosscheck("curve25519/radix51", "kummer/int64")
    assert done.returncode == 1
    assert "differ on: chain 2000 " in done.stdout


@needs_cpu("avx2", "fma", "bmi2", "adx")
def test_batches_agree_with_single_calls_of_other_code():
    done = crosscheck("curve25519/fma", "curve25519/radix51")
    assert done.returncode == 0, done.stderr
    assert "So do the batches of curve25519/fma" in done.stdout


def test_a_batch_that_is_wrong_only_at_sizes_that_the_judge_skips(tmp_path):
    batch = """
int crypto_dh_batch(unsigned char *out, const unsigned char *pk, const unsigned char *sk,
                    unsigned long long n) {
    for (unsigned long long i = 0; i < n; i++)
        crypto_dh(out + 8 * i, pk + 8 * i, sk + 8 * i);
    if (n > 64 && n < 128)
        out[0] ^= 1;
    return 0;
}
"""
    add_toy(tmp_path, "plain")
    add_toy(tmp_path, "batched", files={"dh.c": TOY_SOURCE + batch})
    done = crosscheck("toy/batched", "toy/plain", f"--tree={tmp_path}")
    assert (done.returncode, "batches of toy/batched are wrong" in done.stdout) == (1, True)
