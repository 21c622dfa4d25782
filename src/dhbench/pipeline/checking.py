"""Building and judging every implementation with every flag set, and its constant-time verdict."""

import functools
import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from dhbench import paths
from dhbench.building.build import Built, Compiled, build
from dhbench.building.builder import c_toolchain, compile_error
from dhbench.building.harness import harness_for
from dhbench.building.needs.extras import Extras
from dhbench.building.stage import Staged, stage
from dhbench.building.toolchain import Toolchain
from dhbench.constant_time.stage import verdict_of
from dhbench.constant_time.verdict import Verdict, not_checked
from dhbench.formats.text import plural
from dhbench.harness.program import Program
from dhbench.host import cache, cpu
from dhbench.host.code_version import code_version
from dhbench.pipeline.parallel import in_parallel
from dhbench.pipeline.workload import Workload
from dhbench.results.faults import Failure
from dhbench.schemes.public_key import depth
from dhbench.schemes.public_key.disagreement import with_disagreements
from dhbench.schemes.scheme import Checked, Judgement, Problem, Terms
from dhbench.suite.sources import Source
from dhbench.tracing.stage import Depth, trace_of
from dhbench.tracing.trace import Trace
from dhbench.tracing.trial import Trial


def check_all(work: Workload) -> list[Checked]:
    """After Ctrl-C, gives the builds that were finished."""
    # One flag set after another, with each primitive spread evenly through it, so that the pace
    # so far foretells the rest.
    planned = [
        (
            turn + (index + offset) / len(problem.implementations),
            functools.partial(_check_for_a_row, work, problem, source, toolchain),
        )
        for problem in work.problems
        for offset in [random.Random(problem.name).random()]
        for index, source in enumerate(problem.implementations)
        for turn, toolchain in enumerate(work.toolchains_for(problem, source))
    ]
    planned.sort(key=lambda pair: pair[0])
    checked = in_parallel(work, "Building and checking", [job for _, job in planned])
    rows = [each for each in checked if each.problem.scheme.ranked]
    compiled = sum(not each.built.cached for each in rows)
    work.progress.tell(
        f"Checked {plural(len(rows), 'build')}, of which {compiled} had to be compiled"
    )
    order = {source: index for index, source in enumerate(work.staged)}
    return sorted(with_disagreements(checked), key=lambda each: order[each.source])


def _check_for_a_row(
    work: Workload, problem: Problem[Any], source: Source, toolchain: Toolchain
) -> Checked:
    """Without the tracer's report, which only a verdict needs, and which would fill the memory."""
    checked = check_one(work, problem, source, toolchain)
    if not checked.trace:
        return checked
    return replace(checked, trace=checked.trace.model_copy(update={"report": None}))


def check_one(
    work: Workload, problem: Problem[Any], source: Source, toolchain: Toolchain
) -> Checked:
    checked = judge_one(work, problem, source, toolchain)
    staged, program = checked.staged, checked.program
    if not (source.claims_constant_time and staged and program):
        return checked
    if program.sanitized:
        return replace(checked, verdict=not_checked("a sanitizer adds branches of its own"))
    if checked.fault:
        return checked
    key, only = verdict_key(problem, staged, toolchain, checked.built), work.request.checker
    trial = functools.cache(lambda: trial_of(checked))
    try:
        trace = None if only == "valgrind" else trace_of(key, program, trial, "verdict")
        return replace(checked, trace=trace, verdict=verdict_of(key, program, trial, trace, only))
    except Failure as failure:
        return replace(checked, verdict=Verdict(value="not-checked", fault=failure.fault))


def counted_trace(checked: Checked, *others: Trace | None) -> Trace:
    """The first of a build's traces that has its counts or, if none has, one made for them."""
    counted = (each for each in (checked.trace, *others) if each and each.has_counts)
    return next(counted, None) or lesser_trace(checked, "counts")


def lesser_trace(checked: Checked, depth: Depth) -> Trace:
    """A trace that is not for a verdict. A fault of the build only leaves it empty."""
    staged, program = checked.staged, checked.program
    assert staged and program
    key = verdict_key(checked.problem, staged, checked.toolchain, checked.built)
    try:
        return trace_of(key, program, lambda: trial_of(checked), depth)
    except Failure as failure:
        return Trace(shortfall=failure.fault.reason)


def judge_one(
    work: Workload, problem: Problem[Any], source: Source, toolchain: Toolchain
) -> Checked:
    """Builds and judges an implementation, without tracing it."""
    staged, scheme = work.staged[source], problem.scheme
    verdict = Verdict(value="not-checked" if source.claims_constant_time else "not-claimed")
    if isinstance(staged, str):
        built = Built(Compiled(fault=compile_error(staged).fault))
        judgement = Judgement(fault=built.compiled.fault)
        return Checked(problem, source, None, toolchain, built, judgement, verdict)
    built = build(staged, toolchain, work.extras, work.request.timeout)
    if fault := built.compiled.fault:
        return Checked(problem, source, staged, toolchain, built, Judgement(fault=fault), verdict)

    program = program_of(work, staged, toolchain, built)
    reference, its_code = _reference(work, staged, toolchain)
    terms = Terms(
        verdict_key(problem, staged, toolchain, built),
        staged.recipe,
        depth.QUICK_CHECKSUM if work.request.hurried else depth.CHECKSUM,
        work.request.aligned_buffers,
        reference,
    )
    judgement, _ = cache.entry(
        "verdicts",
        cache.digest(terms, its_code),
        Judgement,
        lambda _: scheme.judge(program, source, problem.known, terms),
        lasting=lambda judged: not judged.fault or judged.fault.lasting,
    )
    return Checked(problem, source, staged, toolchain, built, judgement, verdict, program)


def _reference(work: Workload, staged: Staged, toolchain: Toolchain) -> tuple[Program | None, str]:
    """The bundled code that checks a `randomised` build's results, and a key of that code."""
    source = staged.source
    folder = paths.DATA / source.api.name / source.primitive / "portable"
    if not (staged.recipe.randomised and folder.is_dir()):
        return None, ""
    bundled = stage(Source(source.primitive, folder.name, folder, source.interface, source.api))
    compiler = c_toolchain(toolchain)
    built = build(bundled, compiler, Extras(), work.request.timeout)
    if built.compiled.fault:
        return None, ""
    return program_of(work, bundled, compiler, built), built.code


def verdict_key(problem: Problem[Any], staged: Staged, toolchain: Toolchain, built: Built) -> str:
    """A key that is the same for builds that must get the same verdicts."""
    origin, judge = staged.source.origin, code_version(problem.scheme.__module__)
    code = built.code, built.compiled.sizes, toolchain.runner, staged.source_hash, origin
    # Sources outside the directory may change their lines, and leave the code as it is.
    return cache.digest(code, built.compiled.linked, problem.known_digest, cpu.signature(), judge)


def trial_of(checked: Checked) -> Trial:
    problem, staged, program = checked.problem, checked.staged, checked.program
    assert staged and program
    return replace(
        problem.scheme.trial(program, problem.known, checked.judgement, staged.recipe),
        public=[*staged.recipe.public, *program.toolchain.runtime.public],
        harness=harness_for(program.toolchain, staged.source.interface).path,
    )


def program_of(work: Workload, staged: Staged, toolchain: Toolchain, built: Built) -> Program:
    files = frozenset(Path(name).name for name in staged.files)
    return Program(built.program, toolchain, built.compiled.sizes, work.request.timeout, files)
