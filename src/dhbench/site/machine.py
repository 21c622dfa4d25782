"""All the runs of one machine, and which of their builds are current."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from dhbench.formats.handshakes import handshakes
from dhbench.results.current import Contender
from dhbench.results.entries import Entry, entries_of
from dhbench.results.records import ConstantTime, Primitive, Run, Suite, Unit
from dhbench.results.scheme_table import SchemeTable
from dhbench.site.run_kinds import RunKind, kind_of


class NewerVerdict(NamedTuple):
    """What today's rules gave an implementation, and where."""

    # Those of all its builds, led by the one that stands for it.
    verdicts: tuple[ConstantTime, ...]
    machine: str


class Machine:
    def __init__(
        self,
        runs: Iterable[Run],
        kinds: Sequence[RunKind] = (),
        newer_verdicts: Mapping[str, NewerVerdict] | None = None,
    ) -> None:
        """Abridged runs come with their `kinds`. `newer_verdicts` are by primitive/name."""
        self.runs = sorted(runs, key=lambda run: run.manifest.started)
        self.kinds = list(kinds or map(kind_of, self.runs))
        self.newer_verdicts = newer_verdicts or {}
        # The run that speaks for the machine is the latest of our own that timed anything.
        self.kind, self.latest = max(
            zip(reversed(self.kinds), reversed(self.runs), strict=True),
            key=lambda pair: (not pair[0].why_untimed, not pair[1].manifest.imported),
        )
        self.host = self.latest.host
        self.name = self.host.machine
        # By primitive, then by implementation; the builds of every run, newest run first.
        self.history: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        self.primitives: dict[str, Primitive] = {}
        imported: dict[str, Primitive] = {}
        for run in reversed(self.runs):
            described = imported if run.manifest.imported else self.primitives
            for entry in entries_of(run):
                self.history[entry.build.primitive][entry.build.implementation].append(entry)
                described.setdefault(entry.build.primitive, entry.primitive)
        self.primitives = imported | self.primitives
        self.primitives = {p.name: p for p in sorted(self.primitives.values(), key=by_strength)}
        self.contenders = {
            primitive: {name: Contender(entries) for name, entries in sorted(own.items())}
            for primitive, own in self.history.items()
        }

        # By primitive, when the last run began that gave a figure which stands.
        self.last_timed = {
            primitive: max(
                (each.best.run.manifest.started for each in own.values() if _has_own_figure(each)),
                default=self.runs[0].manifest.started,
            )
            for primitive, own in self.contenders.items()
        }

    @property
    def claim_to_lead(self) -> tuple[bool, bool, bool, datetime]:
        """A key for sorting. The newest full run leads, and one that timed nothing comes last."""
        return max(
            (not kind.why_untimed, kind.full, not kind.marks, run.manifest.started)
            for kind, run in zip(self.kinds, self.runs, strict=True)
        )

    def contender(self, entry: Entry) -> Contender:
        return self.contenders[entry.build.primitive][entry.build.implementation]

    def every_contender(self) -> list[Contender]:
        return [each for name in self.primitives for each in self.contenders[name].values()]

    def current(self) -> list[Entry]:
        return [
            entry
            for each in self.every_contender()
            for entry in (*each.builds.values(), *each.rechecks.values())
        ]

    def standing(self) -> list[Entry]:
        """The build that stands for each implementation."""
        return [each.best for each in self.every_contender()]

    def passes(self, entry: Entry) -> bool:
        """Whether its implementation has a timed build with a pass."""
        return self.contender(entry).constant_time is not None

    def leaders(self, primitive: str) -> list[Entry]:
        """For each unit, the first in the ranking and the first that has a build which passed."""
        sound = self._sound(primitive)
        passed = [entry for entry in sound if self.contender(entry).constant_time]
        return list(dict.fromkeys([*fastest_by_unit(sound), *fastest_by_unit(passed)]))

    def handshake_leaders(self, unit: Unit) -> list[Entry]:
        """The build that stands for each primitive in a table of handshakes, the fastest first."""
        return [each.entry for each in handshakes(self._contestants()).get(unit, [])]

    def schemes(self) -> list[SchemeTable]:
        return [each.best.scheme for each in self.every_contender()]

    def units(self) -> list[Unit]:
        return list(dict.fromkeys(c.best.unit for c in self.every_contender() if c.best.figure))

    def _contestants(self) -> list[Entry]:
        pairs = ((each.best, each.constant_time) for each in self.every_contender())
        return [entry for pair in pairs for entry in pair if entry]

    def _sound(self, primitive: str) -> list[Entry]:
        standing_builds = (each.best for each in self.contenders[primitive].values())
        return [entry for entry in standing_builds if entry.ranked]

    def abridged(self) -> list[Run]:
        """Runs from which a Machine with the same best builds and findings can be made."""
        wanted = {id(e.build) for each in self.every_contender() for e in _essentials(each)}
        runs = []
        for run in self.runs:
            builds = [b.model_copy(update={"log": ""}) for b in run.builds if id(b) in wanted]
            suite = run.suite if builds else Suite()
            runs.append(Run(manifest=run.manifest, host=run.host, suite=suite, builds=builds))
        return runs


def _essentials(contender: Contender) -> list[Entry]:
    # One build with each verdict of each edition of the rules, since these decide which yield.
    verdicts = {
        (entry.build.constant_time_rules, entry.build.constant_time): entry
        for entry in reversed(contender.builds.values())
    }
    findings = contender.leaks + contender.suspects + contender.failures
    chosen = [contender.best, contender.for_batches, contender.constant_time or contender.best]
    return [*chosen, *findings, *contender.rechecks.values(), *verdicts.values()]


def _has_own_figure(contender: Contender) -> bool:
    return bool(contender.best.figure) and not contender.best.run.manifest.imported


def by_strength(primitive: Primitive) -> tuple[bool, bool, int, str]:
    bits = primitive.security_bits
    return primitive.historical, bits is None, bits or 0, primitive.name


def ranking_time(entry: Entry) -> float:
    return timing.estimate if (timing := entry.figure) else float("inf")


def handshake_time(entry: Entry) -> float:
    return timing.estimate if (timing := entry.handshake) else float("inf")


def fastest_by_unit(entries: Iterable[Entry]) -> list[Entry]:
    fastest: dict[str, Entry] = {}
    for entry in sorted(entries, key=ranking_time):
        if entry.figure:
            fastest.setdefault(entry.unit, entry)
    return list(fastest.values())
