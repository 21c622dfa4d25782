"""Compare two implementations on many random exchanges.

    PYTHONPATH=src .venv/*/bin/python benchmarks/crosscheck.py curve25519/mulx curve25519/openssl

Each exchange is one key generation and one shared secret. Name several implementations to compare
them all with the last, which then runs only once. Those that have crypto_dh_batch also make as many
exchanges in batches of random sizes, and the last makes these singly.
"""

import argparse
import random
import secrets
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from dhbench.errors import UsageError
from dhbench.harness.program import Program
from dhbench.host.progress import Progress
from dhbench.pipeline.checking import check_one
from dhbench.pipeline.workload import Request, prepare
from dhbench.schemes.dh.batches import is_batched
from dhbench.schemes.dh.interface import DH
from dhbench.suite.vectors import case_of
from dhbench.tracing.secrecy.plain import try_each

AT_ONCE, PEERS, LONGEST_BATCH = 10_000, 500, 150


def checked_program(selector: str, compiler: tuple[str, ...], trees: tuple[Path, ...]) -> Program:
    work = prepare(Request((selector,), quick=True, compiler=compiler, tree=trees), Progress())
    if len(work.staged) != 1:
        raise UsageError(f"'{selector}' must name exactly one implementation")
    problem, source = work.problems[0], next(iter(work.staged))
    if source.interface.name != "dh":
        raise UsageError(f"'{selector}' names a KEM, and the cross-check is for Diffie-Hellman")
    checked = check_one(work, problem, source, work.toolchains_for(problem, source)[0])
    if checked.fault:
        raise UsageError(f"{selector}: {checked.fault.status}: {checked.fault.reason}")
    assert checked.program
    return replace(checked.program, timeout=3600)


def checksum_of(program: Program, request: str) -> list[str]:
    """The last line. Those before it are signs of life, whose number depends on the time."""
    (answer,) = program.ask([request])
    assert answer[-1][0] == "checksum"
    return answer[-1]


def outputs(program: Program, kind: str, *columns: Sequence[bytes]) -> list[bytes]:
    cases = [case_of(DH, kind, "random", *values) for values in zip(*columns, strict=True)]
    return [each.outcome.output for each in try_each(program, cases)]


def wrong_batches(
    programs: Mapping[str, Program], reference: Program, count: int, seed: str
) -> list[str]:
    """The names of those whose batches differ from the reference's single calls."""
    assert reference.sizes
    chance = random.Random(seed)
    keys = [chance.randbytes(reference.sizes["sk"]) for _ in range(PEERS + count)]
    own, peers = keys[PEERS:], chance.choices(outputs(reference, "keypair", keys[:PEERS]), k=count)
    cuts = [0]
    while cuts[-1] < count:
        cuts.append(cuts[-1] + chance.randint(1, LONGEST_BATCH))
    joined = [[b"".join(each[a:b]) for a, b in pairwise(cuts)] for each in (own, peers)]
    expected = b"".join(outputs(reference, "shared", own, peers))
    return [n for n, p in programs.items() if b"".join(outputs(p, "batch", *joined)) != expected]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("implementations", nargs="+")
    parser.add_argument("reference")
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--compiler", nargs=1, default=[])
    parser.add_argument("--tree", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    names = [*arguments.implementations, arguments.reference]
    setting = tuple(arguments.compiler), tuple(arguments.tree)
    programs = {name: checked_program(name, *setting) for name in names}
    reference = programs[arguments.reference]
    batched = {name: programs[name] for name in names[:-1] if is_batched(programs[name])}

    for done in range(0, arguments.count, AT_ONCE):
        count, seed = min(AT_ONCE, arguments.count - done), secrets.token_hex(32)
        request = f"chain {count} {seed}"
        answers = {name: checksum_of(program, request) for name, program in programs.items()}
        if differing := [name for name in names if answers[name] != answers[arguments.reference]]:
            print(f"{', '.join(differing)} and {arguments.reference} differ on: {request}")
            return 1
        if batched and (differing := wrong_batches(batched, reference, count, seed)):
            print(f"the batches of {', '.join(differing)} are wrong for the seed {seed}")
            return 1
        print(f"{done + count:,} agree so far", file=sys.stderr)
    print(f"{', '.join(names)} agree on {arguments.count:,} random exchanges")
    if batched:
        print(f"So do the batches of {', '.join(batched)}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UsageError as error:
        sys.exit(f"error: {error}")
