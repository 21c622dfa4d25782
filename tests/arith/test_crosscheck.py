"""benchmarks/crosscheck.py, which compares kernels with independent code on random exchanges."""

import subprocess
import sys

from cbuild import needs_cpu
from driver import ROOT, environment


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
