"""Counting each build's instructions, and summing up where the best builds spend theirs."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from dhbench.host import cache
from dhbench.host.code_version import code_version
from dhbench.pipeline.checking import counted_trace, lesser_trace
from dhbench.pipeline.parallel import in_parallel
from dhbench.pipeline.workload import Workload
from dhbench.profiling.places import describe
from dhbench.profiling.summary import summarise
from dhbench.results.records import Profile
from dhbench.schemes.public_key.depth import LARGEST_SWEPT_CALL
from dhbench.schemes.public_key.recording import best_of
from dhbench.schemes.scheme import Checked, Observed
from dhbench.suite.sources import Source
from dhbench.tracing.report import Executions

_SUMMING_UP = ("dhbench.profiling.places", "dhbench.profiling.summary")
_NOT_SWEPT = "the secrets left behind, which `check --require-erasure` finds for calls so large"


class _Profiled(BaseModel):
    profile: dict[str, Profile]


def with_instructions(
    work: Workload, observed: Sequence[Observed], *, every_build: bool = False
) -> list[Observed]:
    """Adds the counts and the secrets left behind, which the trace behind a verdict gives.

    Other builds need a trace of their own, which takes longer than all their checks. So of bundled
    code only the best is counted, and only the best of a library or guest is swept for secrets.
    """
    by_source: dict[Source, list[Observed]] = defaultdict(list)
    for each in observed:
        if each.checked.problem.scheme.ranked and not each.fault:
            by_source[each.checked.source].append(each)
    found: dict[Observed, Observed] = {}
    jobs = []
    for source, builds in by_source.items():
        best = best_of(builds, builds[0].checked.problem.scheme.ranked_by)
        for each in builds:
            trace, is_best = each.checked.trace, each is best
            counts = trace if trace and trace.has_counts else None
            found[each] = replace(each, counted=counts, swept=trace)
            others_code = source.origin == "guest" or bool(
                each.checked.staged and each.checked.staged.recipe.wrapper
            )
            sweeps = not trace and (work.request.require_erasure or (is_best and others_code))
            size = each.checked.judgement.call_size
            if sweeps and size > LARGEST_SWEPT_CALL and not work.request.require_erasure:
                sweeps, found[each] = False, replace(found[each], left_out=(_NOT_SWEPT,))
            wanted = is_best or sweeps or (not counts and (every_build or source.origin == "guest"))
            if wanted and each.checked.program and not each.checked.program.sanitized:
                job = functools.partial(_count, found[each], sweeps, is_best and work.timed)
                jobs.append(job)
    counted = {
        each.checked: each for each in in_parallel(work, "Counting instructions", jobs, then="")
    }
    return [counted.get(each.checked) or found.get(each, each) for each in observed]


def _count(observed: Observed, sweeps: bool, profiled: bool) -> Observed:
    checked = observed.checked
    swept = lesser_trace(checked, "leftovers") if sweeps else observed.swept
    trace = counted_trace(checked, swept)
    profile = _profile(checked, trace.executions) if profiled and trace.executions else {}
    return replace(observed, counted=trace, profile=profile, swept=swept)


def _profile(checked: Checked, traced: Executions) -> dict[str, Profile]:
    program, names = checked.program, checked.problem.scheme.ranked_by
    assert program

    def make(_: Path) -> _Profiled:
        described = describe({name: traced[name] for name in names}, program)
        return _Profiled(profile={name: summarise(each) for name, each in described.items()})

    key = cache.digest(str(program.path), traced, names, *map(code_version, _SUMMING_UP))
    return cache.entry("verdicts", key, _Profiled, make)[0].profile
