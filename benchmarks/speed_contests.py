"""Which of our implementations is set against which peer, and in which run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dhbench.results.choice import for_batches, standing_builds
from dhbench.results.entries import Entry, entries_of
from dhbench.results.records import Run, Timing
from dhbench.suite.flag_sets import FlagSet
from dhbench.tarball import read_run

# Guests of these primitives use our curve, with other bytes on the wire.
SAME_CURVE = {"gls254": "gls254xs", "gls254prot": "gls254xs"}


@dataclass(frozen=True)
class Tarball:
    path: Path
    run: Run
    # The timed build that stands for each implementation, by its name.
    timed: dict[str, Entry]
    # A peer may be fastest in a build that leaks, and so does not stand for it.
    every_timed: list[Entry]

    @property
    def core(self) -> str:
        name = self.run.host.microarchitecture or self.run.host.cpu
        return {"zen": "Zen 1"}.get(name) or re.sub(r"zen(\d)", r"Zen \1", name)

    @property
    def label(self) -> str:
        return label_of(self.path)

    @property
    def c_compilers(self) -> set[str]:
        return {build.compiler_version for build in self.run.builds if _is_c(build.compiler)}

    def builds_like(self, entry: Entry) -> list[Entry]:
        """The timed builds of its implementation."""
        return [each for each in self.every_timed if name_of(each) == name_of(entry)]

    def with_every_build(self) -> "Tarball":
        """For contests in which our side too takes its fastest flag set for that figure."""
        named = {f"{name_of(each)} {each.build.compiler}": each for each in self.every_timed}
        return replace(self, timed=named)


@dataclass(frozen=True)
class Contest:
    """Our fastest code for one figure, and the fastest peer in the same run."""

    tarball: Tarball
    figure: str
    ours: Entry
    peer: Entry

    def timings(self) -> tuple[Timing, Timing]:
        ours, peer = self.ours.timing(self.figure), _best_offer(self.peer, self.figure)
        assert ours
        assert peer
        return ours, peer

    @property
    def for_key_pairs(self) -> "Contest":
        """The same code of ours, against the peer with the fastest key pair."""
        peer = _fastest(_peers(self.tarball, self.ours.build.primitive), "keypair")
        return Contest(self.tarball, "keypair", self.ours, peer)


def label_of(path: Path) -> str:
    return f"`{path.name.rpartition('-')[2][:6]}`"


def _is_c(line: str) -> bool:
    return FlagSet(command=line).language == "c"


def name_of(entry: Entry) -> str:
    return f"{entry.build.primitive}/{entry.build.implementation}"


def time_of(entry: Entry) -> float:
    assert entry.figure
    return entry.figure.estimate


def read_tarballs(paths: Iterable[Path]) -> list[Tarball]:
    """Those in cycles that this project measured, newest first."""
    found = []
    for path in paths:
        run = read_run(path, samples=False)
        if not run.manifest.imported and run.host.unit in ("cycles", "calibrated-cycles"):
            entries = entries_of(run)
            standing = {name_of(each): each for each in standing_builds(entries) if each.figure}
            found.append(Tarball(path, run, standing, [each for each in entries if each.figure]))
    return sorted(found, key=lambda each: each.run.manifest.started, reverse=True)


def contest(tarballs: Sequence[Tarball], primitive: str, figure: str) -> Contest | None:
    """From the first of these runs that has both sides."""
    for tarball in tarballs:
        own = (each for each in tarball.timed.values() if each.build.primitive == primitive)
        ours = [
            each for each in own if each.kind == "bundled" and each.ranked and each.timing(figure)
        ]
        if ours and figure in ours[0].scheme.batches:
            ours = [for_batches(each, tarball.builds_like(each)) for each in ours]
        peers = [each for each in _peers(tarball, primitive) if _best_offer(each, figure)]
        if ours and peers:
            return Contest(tarball, figure, _fastest(ours, figure), _fastest(peers, figure))
    return None


def _peers(tarball: Tarball, primitive: str) -> list[Entry]:
    return [
        each
        for each in tarball.every_timed
        if each.kind != "bundled"
        and each.comparable
        and SAME_CURVE.get(each.build.primitive, each.build.primitive) == primitive
    ]


def _best_offer(entry: Entry, figure: str) -> Timing | None:
    """A batch also has to beat single calls, which are all that most libraries offer."""
    timings = (entry.timing(name) for name in (figure, entry.scheme.batches.get(figure, "")))
    return min(filter(None, timings), key=lambda timing: timing.estimate, default=None)


def _fastest(entries: Sequence[Entry], figure: str) -> Entry:
    """By the top of the interval, so that no build wins by the luck of having had few rounds."""
    timings = {each: timing for each in entries if (timing := _best_offer(each, figure))}
    offers = {each: timing.high or timing.estimate for each, timing in timings.items()}
    return min(offers, key=offers.__getitem__)
