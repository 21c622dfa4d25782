"""Running dhbench as a user does, and making small guests for it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
COMMAND = [sys.executable, "-m", "dhbench"]
# With this, `check` spares large calls the big checksum, as `run --quick` does.
_HURRYING = "check.Request = functools.partial(check.Request, hurried=True)"
# With this, nothing is traced, for the tests that need only a status.
_NOT_TRACING = "checking.check_one = checking.judge_one; launch.can_trace = lambda _: False"
_IMPORTS = (
    "import functools; from dhbench.cli import check, main; "
    "from dhbench.pipeline import checking; from dhbench.tracing import launch"
)
# A run says so when it meets another test's timing, which no test can foresee.
_BY_CHANCE = re.compile(r"^Waiting for another dhbench run.*\n", re.MULTILINE)
# The long tests take a selection, to fit CI's half hour on a slow machine, unless this is set.
EVERYTHING = bool(os.environ.get("DHBENCH_TEST_EVERYTHING"))
# Each shares its code with a primitive that is not listed, but for sizes, constants or encoding.
SIBLINGS = {"brainpoolp160r1", "brainpoolp192r1", "brainpoolp384r1", "modp1024", "nistp224"}
SIBLINGS = set() if EVERYTHING else SIBLINGS | {"mlkem512", "mlkem1024", "mldsa44", "mldsa87"}

TOY_API = (
    "#define CRYPTO_SECRETKEYBYTES 8\n#define CRYPTO_PUBLICKEYBYTES 8\n#define CRYPTO_BYTES 8\n"
)
# A Diffie-Hellman in name only: the public key is 3 * secret modulo 2^64.
TOY_SOURCE = """
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include "crypto_declassify.h"
#include "crypto_dh.h"
#include "randombytes.h"
int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    uint64_t a;
    randombytes(sk, 8);
    memcpy(&a, sk, 8);
    a *= 3;
    memcpy(pk, &a, 8);
    return 0;
}
int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    uint64_t a, b;
    memcpy(&a, sk, 8);
    memcpy(&b, pk, 8);
    /*MORE*/
    a *= b;
    memcpy(out, &a, 8);
    return 0;
}
"""


def needs_programs(*names):
    missing = [name for name in names if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def environment(**more):
    # Containers often forbid bytecode, and then each of hundreds of starts compiles the package.
    ours = {"PYTHONPATH": ROOT / "src", "PYTHONDONTWRITEBYTECODE": "", **more}
    return {**os.environ, **{name: str(value) for name, value in ours.items()}}


def dhbench(*arguments, stdin=None, hurried=False, traced=True, **more):
    changes = [_HURRYING] * (hurried and not EVERYTHING) + [_NOT_TRACING] * (not traced)
    changed = [sys.executable, "-c", "; ".join([_IMPORTS, *changes, "main.main()"])]
    done = subprocess.run(
        [*(changed if changes else COMMAND), *map(str, arguments)],
        input="" if stdin is None else stdin,
        capture_output=True,
        text=not isinstance(stdin, bytes),
        env=environment(**more),
    )
    if isinstance(done.stderr, str):
        done.stderr = _BY_CHANCE.sub("", done.stderr)
    return done


def checked_rows(*arguments, **more):
    done = dhbench("check", "--format=json", *arguments, **more)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def by_name(rows):
    return {row["implementation"]: row for row in rows}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


def add_toy(tree, name, more="", files=None):
    sources = {"api.h": TOY_API, "dh.c": TOY_SOURCE.replace("/*MORE*/", more), **(files or {})}
    return write_files(tree / "crypto_dh" / "toy" / name, sources)
