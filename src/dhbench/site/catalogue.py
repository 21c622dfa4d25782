"""Which tarballs are sound, and whose they are. A file is checked only when first seen."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from dhbench.results.choice import standing_builds
from dhbench.results.entries import entries_of
from dhbench.results.generations import Identity, identity_of, machine_names
from dhbench.results.records import ConstantTime, Run
from dhbench.site.machine import NewerVerdict
from dhbench.site.verdicts import by_earlier_rules, has_verdict
from dhbench.site.workers import each_result
from dhbench.tarball import TarballError
from dhbench.tarball.consistency import timings
from dhbench.tarball.reader import opened


class _Known(NamedTuple):
    identity: Identity
    digest: str
    has_earlier_rules: bool
    # Verdicts of today's rules, and in one string the bundled implementations that have just those.
    verdicts: list[tuple[tuple[ConstantTime, ...], str]]


# By the SHA-256 of a file.
_KNOWN = TypeAdapter(dict[str, _Known])


@dataclass
class Catalogue:
    # By machine, then by the run's digest, so that copies of a tarball count once.
    tarballs: dict[str, dict[str, Path]] = field(default_factory=lambda: defaultdict(dict))
    damaged: dict[Path, str] = field(default_factory=dict)
    memo: str = ""
    # The latest verdict of today's rules for each implementation, and the machines that need it.
    verdicts: dict[str, NewerVerdict] = field(default_factory=dict)
    with_earlier_rules: set[str] = field(default_factory=set)

    def newer_verdicts(self, machine: str) -> dict[str, NewerVerdict]:
        return self.verdicts if machine in self.with_earlier_rules else {}


def catalogue(paths: Iterable[Path], memo: str) -> Catalogue:
    """Sorts the tarballs by machine. `memo` is the previous catalogue's, or empty."""
    known = _KNOWN.validate_json(memo or "{}")
    keys = {path: _file_digest(path) for path in paths}
    new = [path for path, key in keys.items() if key not in known]
    answers = dict(zip(new, each_result(_identify, new, "Reading", per_worker=40), strict=True))
    found, seen = Catalogue(), {}
    for path, key in keys.items():
        answer = answers[path] if path in answers else known[key]
        if isinstance(answer, str):
            found.damaged[path] = answer
        else:
            seen[key] = answer
    names = machine_names(each.identity for each in seen.values())
    for path, key in keys.items():
        if path not in found.damaged:
            found.tarballs[names[seen[key].identity]].setdefault(seen[key].digest, path)
    for each in sorted(seen.values(), key=lambda each: each.identity):
        machine = names[each.identity]
        if each.has_earlier_rules:
            found.with_earlier_rules.add(machine)
        for verdicts, own in each.verdicts:
            found.verdicts |= dict.fromkeys(own.split(), NewerVerdict(verdicts, machine))
    found.memo = _KNOWN.dump_json(seen).decode()
    return found


def _file_digest(path: Path) -> str:
    """The file's SHA-256, or nothing if it cannot be read: the tarball reader will say why."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _identify(path: Path) -> _Known | str:
    """What the catalogue keeps of the run, or what is wrong with the file."""
    try:
        with opened(path, samples=False) as contents:
            _check_magnitudes(contents.run)
            return _known(contents.run, contents.digest)
    except TarballError as error:
        return str(error).removeprefix(f"{path}: ")


def _known(run: Run, digest: str) -> _Known:
    entries = entries_of(run)
    given: dict[str, dict[ConstantTime, None]] = defaultdict(dict)
    for entry in (*standing_builds(entries), *entries):
        build, bundled = entry.build, entry.implementation.origin == "bundled"
        if bundled and has_verdict(entry) and not by_earlier_rules(entry) and not build.emulated:
            given[f"{build.primitive}/{build.implementation}"][build.constant_time] = None
    names: dict[tuple[ConstantTime, ...], list[str]] = defaultdict(list)
    for name, own in given.items():
        names[tuple(own)].append(name)
    verdicts = [(own, " ".join(alike)) for own, alike in names.items()]
    return _Known(identity_of(run), digest, any(map(by_earlier_rules, entries)), verdicts)


def _check_magnitudes(run: Run) -> None:
    """A figure that no measurement could give would overflow a chart, and stop the whole report."""
    times = [t for _, each in timings(run) for t in (each.estimate, each.low, each.high) if t]
    sizes: list[float | None] = [run.host.units_per_second, run.host.waited_seconds]
    for each in run.suite.primitives:
        sizes += [each.security_bits, *each.sizes.values()]
    for build in run.builds:
        sizes += [build.code_bytes, build.stack_bytes]
    for implementation in run.suite.implementations:
        sizes += [total for totals in implementation.counts.values() for total in totals.values()]
    if not all(0.001 <= time <= 2**64 for time in times):
        raise TarballError("holds a timing too large or too small to be real")
    if not all(0 <= size <= 2**64 for size in sizes if size):
        raise TarballError("holds a size or a count that is negative, or too large to be real")
