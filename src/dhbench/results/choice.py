"""The one rule for which build stands for an implementation.

A run applies it when it marks a build `best`. Whatever shows results applies it again, since
several runs may each have a best build, and a run that was cut short may have none.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import inf

from dhbench.results.entries import Entry
from dhbench.results.records import ConstantTime, Status


def preference(
    *,
    status: Status,
    verdict: ConstantTime,
    timed: bool,
    can_be_timed: bool,
    time: float,
    marked_best: bool = False,
    noisy: bool = False,
) -> tuple[float, ...]:
    """A key for sorting the builds of one implementation. The least one stands for it."""
    return (
        not timed,
        timed and verdict == "leak",
        # A run chooses on rounds of their own; choosing again by the figures would flatter.
        not marked_best,
        status != "ok",
        status == "unsupported",
        verdict_order(verdict),
        not can_be_timed,
        noisy,
        time,
    )


def verdict_order(verdict: ConstantTime) -> int:
    """A pass comes first, then no verdict, a suspect and a leak. Only then does speed count."""
    return {"pass": 0, "suspect": 2, "leak": 3}.get(verdict, 1)


def standing(builds: Iterable[Entry]) -> Entry:
    """The build that stands for the implementation to which all these belong."""
    return min(builds, key=_recorded_preference)


def passing(builds: Iterable[Entry]) -> Entry | None:
    """The build that would stand if only the timed builds with a `pass` were there."""
    passed = [entry for entry in builds if entry.build.constant_time == "pass" and entry.figure]
    return standing(passed) if passed else None


def standing_builds(entries: Iterable[Entry]) -> list[Entry]:
    """The build that stands for each implementation."""
    return [standing(builds) for builds in by_implementation(entries)]


def by_implementation(entries: Iterable[Entry]) -> list[list[Entry]]:
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[entry.build.primitive, entry.build.implementation].append(entry)
    return list(groups.values())


def _recorded_preference(entry: Entry) -> tuple[float, ...]:
    build, timing = entry.build, entry.figure
    return preference(
        status=build.status,
        verdict=build.constant_time,
        timed=timing is not None and build.status == "ok",
        can_be_timed=not build.emulated and not build.sanitized,
        time=timing.estimate if timing else inf,
        marked_best=build.best,
        noisy=build.noisy,
    )


def for_batches(best: Entry, builds: Iterable[Entry]) -> Entry:
    """The build with the fastest batch, among those with the verdict of the one that stands.

    It goes by the top of the interval, so that none wins by the luck of having had few rounds.
    """
    tops = {
        each: each.batch.high
        for each in builds
        if each.batch and each.batch.high and each.ranked and each.unit == best.unit
        if each.build.constant_time == best.build.constant_time
    }
    return min(tops, key=tops.__getitem__, default=best)
