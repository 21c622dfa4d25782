"""A build together with what its run says about it. All that shows results works on these."""

from dataclasses import dataclass

from dhbench.results.figures import figure
from dhbench.results.records import Build, Implementation, Primitive, Run, Timing, Unit
from dhbench.results.scheme_table import HANDSHAKE, SchemeTable

# Code whose single call takes this many shares of its batch leaves most of its lanes idle.
_MADE_FOR_BATCHES = 4


@dataclass(frozen=True, eq=False)
class Entry:
    """One build, with all that its run says about it."""

    run: Run
    primitive: Primitive
    implementation: Implementation
    build: Build

    @property
    def unit(self) -> Unit:
        return self.build.unit or self.run.host.unit

    @property
    def scheme(self) -> SchemeTable:
        return self.primitive.scheme

    def timing(self, name: str) -> Timing | None:
        """The time of an operation or a sum, if this build has one."""
        return figure(self.scheme, self.build, name)

    @property
    def figure(self) -> Timing | None:
        """The time that places this build among those of its primitive."""
        return self.timing(self.scheme.ranked_by)

    @property
    def batch(self) -> Timing | None:
        """One call's share of a batch of the operation that ranks it."""
        scheme = self.scheme
        names = (name for name, single in scheme.batches.items() if single == scheme.ranked_by)
        return next(map(self.timing, names), None)

    @property
    def handshake(self) -> Timing | None:
        return self.timing(HANDSHAKE)

    @property
    def units_per_second(self) -> float | None:
        """The clock that turns this build's figures into seconds, if its run recorded one."""
        if self.unit == "ns":
            return 1e9
        return self.run.host.units_per_second if self.unit == self.run.host.unit else None

    def microseconds(self, name: str) -> float | None:
        timing, rate = self.timing(name), self.units_per_second
        return 1e6 * timing.estimate / rate if timing and rate else None

    def per_second(self, name: str) -> float | None:
        """How many of an operation or a sum one core does in a second."""
        timing, rate = self.timing(name), self.units_per_second
        return rate / timing.estimate if timing and rate else None

    @property
    def made_for_batches(self) -> bool:
        timings = self.build.timings
        return any(
            timings[single].estimate >= _MADE_FOR_BATCHES * timings[batch].estimate
            for batch, single in self.scheme.batches.items()
            if batch in timings and single in timings
        )

    @property
    def noisy(self) -> bool:
        return self.build.noisy

    @property
    def kind(self) -> str:
        if self.implementation.origin == "bundled" and self.implementation.wrapper:
            return "wrapper"
        return self.implementation.origin

    @property
    def met_known_answers(self) -> bool:
        """Whether it met a vector or a known checksum. True too where its run does not say."""
        build, known = self.build, self.primitive
        sums = (
            (build.checksum_small, known.checksum_small),
            (build.checksum_big, known.checksum_big),
        )
        return build.known_answers != 0 or any(ours and theirs for ours, theirs in sums)

    @property
    def comparable(self) -> bool:
        """Whether it is sound, and known to compute what the others of its primitive do."""
        has_answers = self.primitive.checksum_small or self.primitive.checksum_big
        return self.build.status == "ok" and (self.met_known_answers or not has_answers)

    @property
    def ranked(self) -> bool:
        """Whether it may take a place, once it is timed."""
        return self.comparable and self.build.constant_time != "leak"

    @property
    def marks(self) -> list[str]:
        applies = {
            "weak": self.primitive.historical,
            "unsafe": self.build.status == "unsafe",
            "leaks": self.build.constant_time == "leak",
            "suspect": self.build.constant_time == "suspect",
            "noisy": self.noisy,
            "imported": self.implementation.origin == "imported" or self.run.manifest.imported,
            "incomplete": not self.run.manifest.complete,
            "emulated": self.build.emulated,
            "sanitized": self.build.sanitized,
            "no known answers": not self.met_known_answers,
            "needs aligned buffers": self.build.needs_aligned_buffers,
            "not for threads": bool(self.build.writes_static_memory),
            "shorter output": self.build.output_bytes is not None,
            "own secret key": self.implementation.own_secret_key,
            "made for batches": self.made_for_batches,
            "see note": bool(self.build.notes),
        }
        return [mark for mark, wanted in applies.items() if wanted]


def entries_of(run: Run) -> list[Entry]:
    primitives = {primitive.name: primitive for primitive in run.suite.primitives}
    implementations = {(each.primitive, each.name): each for each in run.suite.implementations}
    return [
        Entry(
            run,
            primitives[build.primitive],
            implementations[build.primitive, build.implementation],
            build,
        )
        for build in run.builds
    ]


UNFOLLOWED_EMULATION = "no checker can follow emulated code"


def lacks_verdict(build: Build) -> bool:
    """Whether a build claims constant time, is of a kind that is checked, and got no verdict."""
    checkable = build.status == "ok" and not build.sanitized
    checkable &= build.constant_time_reason != UNFOLLOWED_EMULATION
    return checkable and build.constant_time == "not-checked"
