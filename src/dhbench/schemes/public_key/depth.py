"""How deep each check goes. Every depth is a count, so no status depends on speed or load."""

import itertools
import statistics
from dataclasses import replace

from dhbench.harness.calls import Made
from dhbench.tracing.stage import trace_of
from dhbench.tracing.trial import SMALL_CALL, Trial

# Budgets, in instructions. One checksum may take the first; in `run --quick`, the big one may take
# only the second.
CHECKSUM = 1_600_000_000_000
QUICK_CHECKSUM = 25_000_000_000
CHANGED_INPUTS = 120_000_000_000
# Larger calls are swept for secrets only where that is asked for, since it takes minutes.
LARGEST_SWEPT_CALL = 256_000_000
# For the cases of one hostile pass, unless the call is small.
_HOSTILE_PASS = 1_000_000_000
_FEWEST_HOSTILE_CASES = 8

# Code under an emulator or a sanitizer is many times slower than its count would say.
_SLOWED_CALL = 48_000_000
# No core comes near this.
_MOST_INSTRUCTIONS_PER_NANOSECOND = 40


def call_size(trial: Trial, own: Made, key: str) -> int:
    """The instructions of a call, as a mean over the operations, rounded up to 3, 4, 6, 8, 12, 16
    and so on million. Code that the tracer cannot count is taken as small, and so gets every check.

    `key` is the one under which the build's traces are cached.
    """
    program = trial.program
    if program.sanitized or program.toolchain.runner:
        return _SLOWED_CALL
    # A collector makes the count differ from call to call.
    if program.toolchain.runtime.fresh_memory or _surely_small(trial, own):
        return SMALL_CALL
    counts = trace_of(key, program, lambda: replace(trial, known=[]), "counts").instructions
    sizes = (size << n for n in itertools.count() for size in (SMALL_CALL, SMALL_CALL * 4 // 3))
    return next(size for size in sizes if size * len(counts) >= sum(counts.values()))


def hostile_cases(size: int, cases: int) -> int:
    """How many of the cases are made again in hostile conditions."""
    if size == SMALL_CALL:
        return cases
    return min(cases, max(_FEWEST_HOSTILE_CASES, _HOSTILE_PASS // size))


def _surely_small(trial: Trial, own: Made) -> bool:
    """Calls that ended so soon cannot be large. This saves counting them, and decides nothing."""
    counted = [trial.samples[number] for number in trial.counted.values()]
    elapsed = [outcome.nanoseconds for case, outcome in own if case in counted]
    return statistics.fmean(elapsed or [0]) * _MOST_INSTRUCTIONS_PER_NANOSECOND <= SMALL_CALL
