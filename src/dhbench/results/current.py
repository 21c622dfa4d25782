"""The one rule for which builds of a machine's many runs are current."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from dhbench.results.choice import for_batches, passing, standing
from dhbench.results.entries import Entry
from dhbench.results.records import Build, Run


class Contender:
    """The current builds of one implementation: the newest result for each compiler line.

    Older runs fill in the lines that a quick, partial or interrupted run left out, but only while
    the source, the library and the unit stay the same. Samples of different runs are never pooled.
    A build that was only checked adds its findings, and displaces nothing. Nor does an import.
    """

    def __init__(self, newest_first: Sequence[Entry]) -> None:
        tried = [entry for entry in newest_first if not was_only_checked(entry)]
        tried = [entry for entry in tried if not entry.run.manifest.imported] or tried
        self.builds = _newest_of_each_line(tried or newest_first)
        # By compiler line: a later check that found something else than the build in `builds`.
        self.rechecks: dict[str, Entry] = {}
        imports = self._add_beside(tried, newest_first) if tried else []
        current = [*self.builds.values(), *self.rechecks.values()]
        own = [entry for entry in self.builds.values() if entry not in imports]
        self.best = standing(own)
        self.for_batches = for_batches(self.best, own)
        self.constant_time = passing(e for e in own if e.build.compiler not in self.rechecks)
        self.leaks = [entry for entry in current if entry.build.constant_time == "leak"]
        self.suspects = [entry for entry in current if entry.build.constant_time == "suspect"]
        self.failures = [entry for entry in current if _failed(entry.build)]

    def _add_beside(self, tried: Sequence[Entry], newest_first: Sequence[Entry]) -> list[Entry]:
        """Adds what was only checked or imported, and returns the imports."""
        newest, main = tried[0], set(tried)
        imports, seen = [], set()
        for entry in newest_first:
            build, line = entry.build, entry.build.compiler
            if entry in main or line in seen:
                continue
            seen.add(line)
            held = self.builds.get(line)
            if entry.run.manifest.imported and not newest.run.manifest.imported:
                imports.append(entry)
                self.builds.setdefault(line, entry)
            elif held is None:
                # No native run can repeat these, so they last as long as the source does.
                lasts = (build.emulated or build.sanitized) and _same_source(entry, newest)
                if lasts or not _is_older(entry, newest):
                    self.builds[line] = entry
            elif held.figure and _is_older(held, entry) and _contradicts(entry, held):
                self.rechecks[line] = entry
        return imports


def _newest_of_each_line(newest_first: Sequence[Entry]) -> dict[str, Entry]:
    newest = newest_first[0]
    builds: dict[str, Entry] = {}
    libraries = {entry.build.library for entry in newest_first if entry.run is newest.run}
    for later, entry in pairwise([newest, *newest_first]):
        if not _same_source(entry, newest):
            break
        if entry.run is not later.run and _starts_afresh(later.run):
            break
        if entry.figure and entry.build.library not in libraries:
            continue
        if entry.run is newest.run or entry.unit == newest.unit:
            builds.setdefault(entry.build.compiler, entry)
    return _without_outdated_verdicts(builds)


def _without_outdated_verdicts(builds: dict[str, Entry]) -> dict[str, Entry]:
    """A verdict of earlier rules yields, unless the newer rules gave the same to some build."""
    judged = [entry.build for entry in builds.values() if entry.build.constant_time_rules]
    rules = max((build.constant_time_rules or 0 for build in judged), default=0)
    upheld = {build.constant_time for build in judged if build.constant_time_rules == rules}
    outdated = {build.compiler for build in judged if build.constant_time not in upheld}
    return {line: entry for line, entry in builds.items() if line not in outdated}


def contenders(oldest_first: Iterable[Entry]) -> list[Contender]:
    """A contender for each implementation on each machine."""
    by_run: dict[int, list[Entry]] = defaultdict(list)
    for entry in oldest_first:
        by_run[id(entry.run)].append(entry)
    history: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in (each for own in reversed(by_run.values()) for each in own):
        key = entry.run.host.machine, entry.build.primitive, entry.build.implementation
        history[key].append(entry)
    return [Contender(newest_first) for newest_first in history.values()]


def timed_anything(run: Run) -> bool:
    return any(build.timings for build in run.builds)


def was_only_checked(entry: Entry) -> bool:
    """Whether it lacks a time for a reason that lies in its run, and not in its code."""
    build, run = entry.build, entry.run
    if entry.figure:
        return False
    if build.emulated or build.sanitized or not run.manifest.complete:
        return True
    return not _failed(build) and not timed_anything(run)


def is_full(run: Run) -> bool:
    """Whether it timed every primitive, to its end, by our own method."""
    manifest = run.manifest
    whole = manifest.complete and not manifest.imported and not manifest.settings.selectors
    return whole and timed_anything(run)


def _starts_afresh(run: Run) -> bool:
    return is_full(run) and not run.manifest.settings.quick


def _failed(build: Build) -> bool:
    return build.status not in ("ok", "unsupported")


def _same_source(one: Entry, other: Entry) -> bool:
    return one.implementation.source_hash == other.implementation.source_hash


def _is_older(one: Entry, other: Entry) -> bool:
    return one.run.manifest.started < other.run.manifest.started


def _contradicts(later: Entry, held: Entry) -> bool:
    build = later.build
    judged = build.constant_time in ("pass", "suspect", "leak")
    return _failed(build) or (judged and build.constant_time != held.build.constant_time)
