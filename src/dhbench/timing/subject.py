"""One program to be timed, and the rounds that it has had so far."""

import functools
import math
import statistics
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from dhbench.harness.program import Answer, Program
from dhbench.results import stats
from dhbench.results.faults import Fault
from dhbench.results.inputs import InputTime, input_times
from dhbench.results.records import Round, Series, Timing
from dhbench.timing import variation
from dhbench.timing.gating import Meter, Reading, Sample, gate

Role = Literal["choose", "quote", "average"]
# The sampler takes at least this many samples in a round, so all rivals have had these inputs.
_CHOOSING_INPUTS = 4

Asked = ParamSpec("Asked")
Found = TypeVar("Found")


@dataclass(frozen=True)
class Inputs:
    """How a program takes numbered inputs."""

    # Programs of one family, such as a primitive's builds, are timed on as many inputs.
    family: str
    # The operations that rank them.
    ranked: Sequence[str]
    # Whether a number always gives the same call. Randomness of the program's own ends that.
    repeatable: bool
    # Equal for programs that compute the same bytes. Empty if that is unknown.
    checksum: str


@dataclass(frozen=True)
class Script:
    """What one round asks of a program."""

    # Unique in the run; its series are named "<name>/<operation>".
    name: str
    # The requests, given a seed in hex; and a check of their answers that may raise Failure.
    # Answers hold the sampler's lines.
    requests: Callable[[str], list[str]]
    inspect: Callable[[Sequence[Answer]], None]
    # Every operation that a round should time, and how many of it one sample spans.
    repeats: dict[str, int]
    # Whether its inputs are numbered from the first round, and not only once they seem to matter.
    may_vary: bool = False
    inputs: Inputs | None = None


def _remembered(
    method: Callable[Concatenate["Subject", Asked], Found],
) -> Callable[Concatenate["Subject", Asked], Found]:
    """Until the subject changes. The schedule asks about all subjects after any has had a round."""

    @functools.wraps(method)
    def recall(subject: "Subject", /, *words: Asked.args, **named: Asked.kwargs) -> Found:
        key = method, words, *named.items(), subject.competes, subject.outrun, bool(subject.fault)
        if key not in subject.worked_out:
            subject.worked_out[key] = method(subject, *words, **named)
        found: Found = subject.worked_out[key]
        return found

    return recall


@dataclass(eq=False)
class Subject:
    script: Script
    program: Program
    # Whether it competes with other flag sets, and so needs choosing rounds.
    competes: bool = False
    # Whether another flag set is known to be as good or better.
    outrun: bool = False

    fault: Fault | None = None
    series: dict[str, Series] = field(default_factory=dict)
    # For each operation that varies, the number of inputs in its mean.
    means: dict[str, int] = field(default_factory=dict)
    # What its remembered methods have given since it last changed.
    worked_out: dict[object, Any] = field(default_factory=dict)
    _seconds: dict[str, float] = field(default_factory=dict)
    _mean_seconds: dict[str, float] = field(default_factory=dict)
    # Each round's lines, compressed: they are most of a large run's memory.
    _raw: list[tuple[Role, bytes]] = field(default_factory=list)

    @property
    def call_seconds(self) -> float:
        """The length of a sample of its longest operation; 0 before the first round."""
        return max(self._seconds.values(), default=0)

    @property
    def handshake_seconds(self) -> float:
        """What one more input costs, since the other side of each call is computed too."""
        return sum(self._mean_seconds.values())

    def quoted(self, operation: str) -> list[Round]:
        """The rounds that its figure may use."""
        rounds = self.series[operation].rounds if operation in self.series else []
        return [each for each in rounds if each.role != "choose"]

    @_remembered
    def input_times(self, operation: str) -> dict[int, InputTime]:
        return input_times(self.quoted(operation))

    @_remembered
    def unconfirmed(self, operation: str) -> list[int]:
        return variation.unconfirmed(self.quoted(operation))

    @_remembered
    def may_vary(self, operation: str) -> bool:
        return variation.may_vary(self.quoted(operation))

    @_remembered
    def varies(self, operation: str) -> bool:
        inputs, rounds = self.script.inputs, self.quoted(operation)
        # A sample that spans many calls is a mean already.
        if not inputs or self.script.repeats.get(operation, 1) > 1:
            return False
        return variation.is_spread(rounds) or (inputs.repeatable and variation.varies(rounds))

    def take_mean(self, operation: str, count: int) -> None:
        assert self.script.inputs
        if self.series[operation].mean_of != count:
            self.worked_out.clear()
        self.means[operation] = self.series[operation].mean_of = count
        if checksum := self.script.inputs.checksum:
            self.series[operation].work = f"{checksum[:16]}/{operation}"

    def drop_mean(self, operation: str) -> None:
        self.worked_out.clear()
        del self.means[operation]
        self.series[operation].mean_of = 0

    def add_round(self, role: Role, samples: str, meter: Meter, level: float | None) -> None:
        self.worked_out.clear()
        self._raw.append((role, zlib.compress(samples.encode(), 1)))
        for operation, parsed in parse_samples(samples).items():
            seconds = min(sample.nanoseconds for sample in parsed) / 1e9
            self._seconds[operation] = min(seconds, self._seconds.get(operation, seconds))
            usual = statistics.fmean(sample.nanoseconds for sample in parsed) / 1e9
            self._mean_seconds[operation] = min(usual, self._mean_seconds.get(operation, usual))
            gated = [gate(sample, meter, level) for sample in parsed]
            empty = Series(
                unit=meter.unit,
                repeats=self.script.repeats.get(operation, 1),
                gated=bool(meter.laps),
                may_vary=self.script.may_vary,
            )
            calibrated = meter.unit == "calibrated-cycles"
            self.series.setdefault(operation, empty).rounds.append(
                Round(
                    role=role,
                    values=[value for value, _ in gated],
                    ticks=[max(sample.ticks, 0) for sample in parsed] if calibrated else [],
                    gates="".join(mark for _, mark in gated),
                    inputs=[sample.number for sample in parsed if sample.number is not None],
                )
            )

    def gate_again(self, meter: Meter, level: float | None) -> None:
        """For when the quiet level turns out lower than was thought."""
        raw, self._raw, self.series = self._raw, [], {}
        for role, samples in raw:
            self.add_round(role, zlib.decompress(samples).decode(), meter, level)
        for operation, count in self.means.items():
            self.take_mean(operation, count)

    def rounds(self, role: Role) -> int:
        return sum(each == role for each, _ in self._raw)

    @_remembered
    def clean_rounds(self, role: Role) -> int:
        """The number of clean rounds of the operation that has the fewest."""
        if self.script.repeats.keys() - self.series.keys():
            return 0
        counts = (
            sum(each.role == role and stats.is_clean(each) for each in series.rounds)
            for series in self.series.values()
        )
        return min(counts, default=0)

    def timing(self, operation: str) -> Timing | None:
        if self.fault or operation not in self.series:
            return None
        return stats.summarise(f"{self.script.name}/{operation}", self.series[operation])

    @_remembered
    def margin(self) -> float:
        """The widest half-interval of its medians, relative to the estimate."""
        steady = [operation for operation in self.series if not self.varies(operation)]
        timings = list(map(self.timing, steady))
        return max(
            ((t.high / t.estimate - 1) if t and t.high else math.inf for t in timings),
            default=0 if self.series else math.inf,
        )

    @_remembered
    def choosing_score(self, operation: str) -> float:
        """Lower is better. Between rivals, it never looks at the rounds that are quoted."""
        if self.outrun or not (series := self.series.get(operation)):
            return math.inf
        rounds = [each for each in series.rounds if each.role == "choose" or not self.competes]
        times = input_times(rounds)
        if times.keys() >= set(range(_CHOOSING_INPUTS)) and variation.is_spread(rounds):
            return statistics.fmean(times[number].time for number in range(_CHOOSING_INPUTS))
        # A faster build may be given more repeats in a sample.
        return _sample_time(rounds) / series.repeats


def _sample_time(rounds: Sequence[Round]) -> float:
    if clean := [stats.kept_values(each) for each in rounds if stats.is_clean(each)]:
        return statistics.median(map(stats.centre, clean))
    if kept := [value for each in rounds for value in stats.kept_values(each)]:
        return stats.centre(kept)
    # Neighbours only slow a call, so a build that leads despite them is the faster one.
    return min((stats.centre(each.values) for each in rounds if each.values), default=math.inf)


def parse_samples(samples: str) -> dict[str, list[Sample]]:
    parsed: dict[str, list[Sample]] = {}
    for name, *words in map(str.split, samples.splitlines()):
        operation, _, number = name.partition(":")
        sample = Sample.parse(words, int(number) if number else None)
        parsed.setdefault(operation, []).append(sample)
    return parsed


def readings_in(samples: str) -> list[Reading]:
    every = (sample for group in parse_samples(samples).values() for sample in group)
    return [reading for sample in every for reading in sample.readings]
