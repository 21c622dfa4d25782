"""The records of one primitive, each made once from all that the stages gave."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dhbench.building.build import places_of
from dhbench.constant_time.verdict import Verdict
from dhbench.harness.sanitizers import sanitizers_of
from dhbench.host.privacy import Scrubber
from dhbench.host.revision import revision_of
from dhbench.results.choice import preference
from dhbench.results.faults import Cause, Fault
from dhbench.results.records import Build, Implementation, Primitive, Suite, Timing, Unit
from dhbench.schemes.public_key.disagreement import disagree
from dhbench.schemes.scheme import Checked, Observed, Problem, Records
from dhbench.suite.known_answers import KnownAnswers, read_lines
from dhbench.suite.sources import Recipe, Source


def record_primitive(
    problem: Problem[KnownAnswers],
    observed: Sequence[Observed],
    ranked_by: Sequence[str],
    unit: Unit,
    scrubber: Scrubber,
) -> Records:
    by_source: dict[Source, list[Observed]] = defaultdict(list)
    for each in observed:
        by_source[each.checked.source].append(each)
    sound = [each.checked for each in observed if not each.fault]
    builds = []
    for own in by_source.values():
        best = best_of(own, ranked_by)
        builds += [_build(each, own, best, sound, unit, scrubber) for each in own]
    samples = {
        timing.series: each.subject.series[operation]
        for each in observed
        if each.subject
        for operation, timing in _timings(each).items()
    }
    suite = Suite(
        primitives=[_primitive(problem, observed)],
        implementations=[_implementation(own) for own in by_source.values()],
    )
    return Records(suite, builds, samples=samples)


def best_of(builds: Sequence[Observed], ranked_by: Sequence[str]) -> Observed:
    """The build that stands for their implementation."""
    return min(builds, key=lambda each: _preference(each, ranked_by))


def _primitive(problem: Problem[KnownAnswers], observed: Sequence[Observed]) -> Primitive:
    recipes = (
        (each.checked, each.checked.staged.recipe) for each in observed if each.checked.staged
    )
    declared = (
        checked.built.compiled.sizes for checked, recipe in recipes if not recipe.own_encoding
    )
    sizes = problem.known.sizes or next(filter(None, declared), None) or {}
    fields = problem.scheme.interface.buffers
    return problem.known.primitive.model_copy(
        update={"sizes": {fields[n]: sizes[n] for n in sizes}}
    )


def _implementation(own: Sequence[Observed]) -> Implementation:
    source, staged = own[0].checked.source, own[0].checked.staged
    recipe = staged.recipe if staged else Recipe()
    folders = [source.directory] if staged else []
    outside = places_of(staged, (each.checked.built for each in own))
    return Implementation(
        primitive=source.primitive,
        name=source.name,
        origin=source.origin,
        wrapper=recipe.wrapper,
        description=recipe.description or " ".join(read_lines(folders, "description")),
        implementors=read_lines(folders, "implementors"),
        source_hash=staged.source_hash if staged else "",
        revision=revision_of(source.tree, source.directory, *outside) if source.tree else None,
        own_secret_key=recipe.own_secret_key,
        claims_constant_time=source.claims_constant_time,
        counts=next((each.counts for each in own if isinstance(each.counts, dict)), {}),
    )


def _timings(observed: Observed) -> dict[str, Timing]:
    if not (subject := observed.subject):
        return {}
    return {name: timing for name in subject.series if (timing := subject.timing(name))}


def _preference(observed: Observed, ranked_by: Sequence[str]) -> tuple[float, ...]:
    fault, subject = observed.fault, observed.subject
    return preference(
        status=fault.status if fault else "ok",
        verdict=_verdict(observed).value,
        timed=not fault and _timings(observed).keys() >= set(ranked_by),
        can_be_timed=observed.checked.can_be_timed,
        time=sum(map(subject.choosing_score, ranked_by)) if subject else math.inf,
    )


def _verdict(observed: Observed) -> Verdict:
    verdict, test = observed.checked.verdict, observed.timing_test
    if test and test.leak and verdict.value in ("pass", "suspect", "not-checked"):
        reason = f"timing test: {test.leak}"
        return Verdict(value="leak", reason=reason, witness=test.witness, checker="timing")
    return verdict


def _build(
    observed: Observed,
    siblings: Sequence[Observed],
    best: Observed,
    sound: Sequence[Checked],
    unit: Unit,
    scrubber: Scrubber,
) -> Build:
    checked, fault, verdict = observed.checked, observed.fault, _verdict(observed)
    compiled, judgement, timings = checked.built.compiled, checked.judgement, _timings(observed)
    first = next(each for each in siblings if each.subject is observed.subject)
    copies = timings and first is not observed
    swept, counted = (None, None) if fault else (observed.swept, observed.counted)
    table = checked.source.interface.table
    ran = (
        [name for name in table.counted if name in counted.executions] if table and counted else []
    )
    own_stack = checked.toolchain.runtime.own_stack
    return Build(
        primitive=checked.source.primitive,
        implementation=checked.source.name,
        compiler=scrubber.text(checked.toolchain.line),
        compiler_version=scrubber.text(checked.toolchain.version),
        status=fault.status if fault else "ok",
        reason=scrubber.reason(fault.reason) if fault else "",
        warnings=[scrubber.reason(warning) for warning in _warnings(observed, sound)],
        needs_aligned_buffers=fault is not None and fault is judgement.needs_alignment,
        left_out=[scrubber.reason(each) for each in (*judgement.left_out, *observed.left_out)],
        writes_static_memory=judgement.writes_static_memory,
        output_bytes=judgement.output_bytes,
        installable=bool(fault and fault.cause is Cause.NOT_INSTALLED),
        notes=compiled.notes,
        library=", ".join(str(each) for each in compiled.linked if each.direct) or None,
        linked=compiled.linked,
        constant_time=verdict.value,
        constant_time_reason=scrubber.reason(verdict.reason),
        constant_time_checker=verdict.checker,
        constant_time_rules=verdict.rules if verdict.checker else None,
        constant_time_sites=[scrubber.record(site) for site in verdict.sites],
        constant_time_witness=verdict.witness,
        constant_time_caveats=[scrubber.record(caveat) for caveat in verdict.caveats],
        constant_time_cases=verdict.cases,
        secrets_left_bytes=swept.left_bytes if swept else None,
        secrets_left=list(map(scrubber.record, swept.leftovers)) if swept else [],
        validates=None if fault else judgement.validates,
        checksum_small=judgement.checksum_small,
        checksum_big=judgement.checksum_big,
        code_hash=compiled.code_hash,
        code_bytes=compiled.code_bytes,
        code_run_bytes=counted.code_run_bytes(ran) if counted and ran else None,
        code_run_by_operation={n: counted.code_run_bytes([n]) for n in ran} if counted else {},
        stack_bytes=None if own_stack else judgement.stack_bytes,
        stack_by_operation={} if own_stack else judgement.stack_by_operation,
        architecture=checked.toolchain.architecture,
        known_answers=None if fault else judgement.known_answers,
        sanitized=bool(sanitizers_of(checked.toolchain)),
        emulated=bool(checked.toolchain.runner),
        best=observed is best,
        same_code_as=scrubber.text(first.checked.toolchain.line) if copies else None,
        unit=unit if timings else None,
        instructions=counted.instructions if counted else {},
        profile={} if fault else observed.profile,
        log=scrubber.log(compiled.log, fault.detail if fault else verdict.detail),
        timings=timings,
    )


def _warnings(observed: Observed, sound: Sequence[Checked]) -> Iterator[str]:
    source, judgement, test = (
        observed.checked.source,
        observed.checked.judgement,
        observed.timing_test,
    )
    yield from observed.checked.built.compiled.warnings
    yield from judgement.warnings
    if isinstance(observed.counts, Fault):
        yield f"the counting build fails: {observed.counts.reason}"
    if test and test.leak and not source.claims_constant_time:
        yield f"timing test: {test.leak}; it does not claim constant time"
    # With no known answers there is no telling which is right, so all of them stay `ok`.
    others = sorted({each.source.name for each in sound if disagree(judgement, each.judgement)})
    if others and not observed.fault:
        yield f"its results disagree with those of {', '.join(others)}"
