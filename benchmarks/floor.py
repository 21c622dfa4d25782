"""Count the multiplier's instructions in one shared secret, for the floors of docs/speed.md.

    PYTHONPATH=src .venv/*/bin/python benchmarks/floor.py curve25519/mulx kummer/avx2

Valgrind counts how often each instruction runs. Multiply a count by the cycles for which such an
instruction occupies the multiplier to get a floor for that arithmetic on a given core.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from crosscheck import checked_program
from dhbench.errors import UsageError
from dhbench.running.calls import outcome_of
from dhbench.running.program import Program

# In the disassembly of x86-64. An imul with one operand has a result of two words.
KINDS = {
    "64 x 64 -> 128": re.compile(r"mulx|i?mulq?\s+(%\w+|\S*\(\S*\))\s*(#.*)?$"),
    "256-bit vector": re.compile(r"v(mulpd|pmulu?dq|fn?m(add|sub)\d+pd)\s.*%ymm"),
    "carry-less": re.compile(r"v?pclmul"),
}


def executions(program: Program) -> Counter[int]:
    """How often the instruction at each address runs inside one call of crypto_dh."""
    assert program.sizes
    with tempfile.NamedTemporaryFile("r") as profile:
        options = ["--dump-instr=yes", "--dump-line=no", "--toggle-collect=crypto_dh"]
        options += ["--compress-pos=no", "--compress-strings=no"]
        secret = "5a" * program.sizes[0]
        (answer,) = program.ask([f"plain keypair {secret}"])
        program.converse(
            [f"plain shared {secret} {outcome_of(answer).output.hex()}"],
            under=[
                "valgrind",
                "--tool=callgrind",
                f"--callgrind-out-file={profile.name}",
                *options,
            ],
        )
        lines = profile.read().splitlines()

    counts: Counter[int] = Counter()
    in_program = False
    for before, line in pairwise(lines):
        if line.startswith("ob="):
            in_program = Path(line[3:]) == program.path.resolve()
        # The line after "calls=" holds the cost of a whole call.
        elif in_program and line.startswith("0x") and not before.startswith("calls="):
            address, count = line.split()
            counts[int(address, 16)] += int(count)
    return counts


def main() -> None:
    for selector in sys.argv[1:]:
        program = checked_program(selector, ())
        counts = executions(program)
        listing = subprocess.check_output(
            ["objdump", "--disassemble", "--no-show-raw-insn", program.path], text=True
        )
        totals: Counter[str] = Counter()
        for address, instruction in re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.MULTILINE):
            for kind, pattern in KINDS.items():
                if pattern.match(instruction):
                    totals[kind] += counts[int(address, 16)]
        found = ", ".join(f"{count:,} {kind}" for kind, count in totals.items() if count)
        print(f"{selector}: {counts.total():,} instructions; {found}")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(f"error: {error}")
