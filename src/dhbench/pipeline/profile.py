"""`profile`: one or two builds, traced and timed."""

import contextlib
import secrets
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dhbench import paths
from dhbench.errors import UsageError
from dhbench.harness.calls import plain_request
from dhbench.harness.sanitizers import sanitizers_of
from dhbench.host import cache
from dhbench.host.lock import timing_lock, wait_while_another_run_times
from dhbench.host.progress import Progress
from dhbench.pipeline.against.sides import both_sides
from dhbench.pipeline.checking import check_one, counted_trace, trial_of
from dhbench.pipeline.timing import time_all
from dhbench.pipeline.workload import Request, Workload, prepare
from dhbench.profiling.places import describe
from dhbench.profiling.report import Profiled
from dhbench.schemes.catalogue import find_primitives
from dhbench.schemes.scheme import Checked, Problem
from dhbench.suite.sources import Source
from dhbench.timing.subject import Subject
from dhbench.tracing.trial import Trial

# The requests for perf repeat the operations for about so many instructions, within this size.
REPEAT_INSTRUCTIONS = 10**10
MOST_REQUEST_BYTES = 8 << 20


def profile(
    request: Request,
    against: str | None,
    operation: str | None,
    wait_seconds: float | None,
    progress: Progress,
) -> list[Profiled]:
    """With no budget for waiting, or with an emulated build, nothing is timed."""
    with _workloads(request, against, progress) as works:
        # An unknown operation is refused before anything is compiled.
        for work in works:
            _operations(work.problems[0], next(iter(work.staged)), operation)
        builds = _builds(works, against)
        profiles = [_profile(e, _operations(e.problem, e.source, operation)) for e in builds]
        if against:
            profiles[0] = replace(profiles[0], name=f"{profiles[0].name} at {against}")
        if wait_seconds is None or not all(each.can_be_timed for each in builds):
            return profiles
        with timing_lock(progress.tell):
            timed = time_all(works[-1], builds, wait_seconds, secrets.randbits(48))
            if timed.journal:
                timed.journal.discard()
    subjects = (timed.subjects[each] for each in builds)
    return [_with_cycles(*pair) for pair in zip(profiles, subjects, strict=True)]


@contextlib.contextmanager
def _workloads(
    request: Request, against: str | None, progress: Progress
) -> Iterator[Sequence[Workload]]:
    count = len(request.selectors) * max(len(request.compiler), 1) * (2 if against else 1)
    if not request.selectors:
        raise UsageError("name an implementation, as in curve25519/radix51")
    if count > 2:
        raise UsageError(f"that makes {count} builds, and profile takes one or two")
    for selector in request.selectors:
        primitives = find_primitives([selector], request.tree)
        first, *others = (source for each in primitives for source in each.implementations)
        if others:
            many = f"'{selector}' matches {len(others) + 1} implementations"
            raise UsageError(f"{many}; name one, such as {first}")
    if against:
        with both_sides(against, request, progress) as sides:
            if not sides.old.staged:
                raise UsageError(f"{against} has no {request.selectors[0]}")
            yield sides.old, sides.new
    else:
        yield [prepare(replace(request, selectors=(each,)), progress) for each in request.selectors]


def _builds(works: Sequence[Workload], against: str | None) -> list[Checked]:
    builds = []
    for work in works:
        (problem,), (source,) = work.problems, work.staged
        named = len(work.request.compiler) if len(works) == 1 else 1
        for toolchain in work.toolchains_for(problem, source)[: max(named, 1)]:
            wait_while_another_run_times(work.progress.tell)
            builds.append(check_one(work, problem, source, toolchain))
            if fault := builds[-1].fault:
                when = f" at {against}" if against and work is works[0] else ""
                raise UsageError(f"{source}{when}: {fault.status}: {fault.reason}")
            if sanitizers_of(toolchain):
                raise UsageError(f"'{toolchain.line}' gives a build that is only checked")
    return builds


def _operations(problem: Problem[Any], source: Source, chosen: str | None) -> Sequence[str]:
    names = [operation.name for operation in source.interface.operations]
    if chosen and chosen not in names:
        raise UsageError(f"{source} has no operation '{chosen}', only {', '.join(names)}")
    return [chosen] if chosen else problem.scheme.ranked_by


def _profile(checked: Checked, operations: Sequence[str]) -> Profiled:
    assert checked.staged and checked.program
    trial, trace = trial_of(checked), counted_trace(checked)
    if not (runs := trace.executions):
        raise UsageError(f"{checked.source} cannot be traced: {trace.shortfall}")
    together = [run for name in operations for run in runs[name]]
    (executed,) = describe({"together": together}, trial.program).values()
    program, requests = _keep_program(checked, trial, operations)
    name, compiler = str(checked.source), checked.toolchain.line
    kept = program, requests, checked.toolchain.runner
    return Profiled(name, compiler, operations, executed, _sources(checked), *kept)


def _sources(checked: Checked) -> dict[str, list[str]]:
    """Debugging data is read by file name alone, so a name that may be another's is left out."""
    assert checked.staged
    if checked.toolchain.runtime.outside_sources:
        return {}
    files = checked.staged.files
    names = Counter(Path(name).name for name in files)
    return {
        Path(name).name: text.decode(errors="replace").split("\n")
        for name, text in files.items()
        if names[Path(name).name] == 1
    }


def _keep_program(checked: Checked, trial: Trial, operations: Sequence[str]) -> tuple[Path, Path]:
    """In the cache, with its sources where its debugging data says that they are."""
    assert checked.staged and trial.program.sizes
    folder = paths.cache() / "builds" / f"profile-{cache.digest(trial.program.path)[:16]}"
    checked.staged.write(folder)
    program, requests = folder / "program", folder / f"{'-'.join(operations)}.requests"
    # A debugger may still have the last copy open.
    program.unlink(missing_ok=True)
    shutil.copy(trial.program.path, program)

    cases = (trial.samples[trial.counted[name]] for name in operations)
    once = "".join(f"{plain_request(case)}\n" for case in cases)
    instructions = counted_trace(checked).instructions
    repeats = REPEAT_INSTRUCTIONS // sum(instructions[name] for name in operations)
    times = max(min(repeats, MOST_REQUEST_BYTES // len(once)), 1)
    sizes = " ".join(map(str, trial.program.sizes.values()))
    requests.write_text(f"sizes {sizes}\n{once * times}")
    return program, requests


def _with_cycles(profiled: Profiled, subject: Subject) -> Profiled:
    if subject.fault:
        raise UsageError(f"{profiled.name}: {subject.fault.status}: {subject.fault.reason}")
    timings = [timing for name in profiled.operations if (timing := subject.timing(name))]
    in_cycles = all(series.unit.endswith("cycles") for series in subject.series.values())
    if len(timings) < len(profiled.operations) or not in_cycles:
        return profiled
    cycles = sum(timing.estimate for timing in timings)
    return replace(profiled, cycles=cycles, noisy=any(timing.noisy for timing in timings))
