"""Which numbered inputs each round times, and how many of them a mean is taken over.

A number stands for the same input in every implementation and every run. The usual rounds take
numbers that are new to each run, and show whether an operation varies. If it does, further rounds
time it on the numbers from 0, so that the luck of the draw moves no comparison.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from dhbench.timing import variation
from dhbench.timing.plan import Plan
from dhbench.timing.subject import Role, Subject

# A run's usual rounds begin somewhere in here.
FRESH_INPUTS = range(2**20, 2**31)
# No usual round takes more samples than this, and an averaging round has room for this many.
_USUAL_ROUND, _LONGEST_ROUND = 48, 120
_FEWEST_INPUTS = 32
# For a build that does not stand for its implementation.
_FEW_INPUTS = 64
# A mean is spread over at least this many processes.
_FEWEST_ROUNDS = 5
# Every averaging round times the first inputs again, which shows how processes differ.
_REPEATED_INPUTS = 4
_MOST_CONFIRMED_AT_ONCE = 16
# Calls this long are too dear to repeat for that.
_DEAR_SECONDS = 0.03


class Order(NamedTuple):
    """What a round should time of one operation."""

    operation: str
    inputs: Sequence[int]
    # Whether to time them all, or to stop as usual once there are enough good samples.
    every: bool

    @property
    def request(self) -> str:
        """As measure/public_key/numbered.c reads it."""
        numbers = " ".join(map(str, [len(self.inputs), *self.inputs]))
        return f"inputs {self.operation} {self.every:d} {numbers}"


class Averaging:
    def __init__(self, plan: Plan, subjects: Sequence[Subject]) -> None:
        self._plan = plan
        self._families: dict[str, list[Subject]] = defaultdict(list)
        for subject in subjects:
            if subject.script.inputs:
                self._families[subject.script.inputs.family].append(subject)
        self._counts: dict[str, int] = {}

    def orders(self, subject: Subject, role: Role, first_fresh: int) -> list[Order]:
        names = subject.script.repeats
        if role == "average":
            return [Order(name, self._next_inputs(subject, name), every=True) for name in names]
        orders = []
        for name in names if subject.script.may_vary else ():
            # Rivals are chosen among on the same inputs, and every quoting round has new ones.
            seen = subject.input_times(name)
            start = max(seen, default=first_fresh) + 1 if role == "quote" else 0
            orders.append(Order(name, range(start, start + _USUAL_ROUND), every=False))
        return orders

    def rounds_owed(self, subject: Subject) -> int:
        if not subject.script.inputs:
            return 0
        owed = (
            len(self._owed(subject, name)) / _round_size(subject.means.get(name, 0))
            for name in subject.series
        )
        return math.ceil(max(owed, default=0))

    @property
    def may_add_rounds(self) -> bool:
        """Whether some operation varies whose mean is not yet planned."""
        undecided = (each for name, each in self._families.items() if name not in self._counts)
        sound = (each for members in undecided for each in members if not each.fault)
        return any(each.script.may_vary or any(map(each.varies, each.series)) for each in sound)

    def seconds_owed(self, subject: Subject) -> float:
        """The time that the calls themselves will take."""
        inputs = (len(self._owed(subject, name)) for name in subject.means)
        return max(inputs, default=0) * subject.handshake_seconds

    def decide(self, is_busy: Callable[[Subject], bool], beaten: Collection[Subject]) -> None:
        """Sets the number of inputs for each primitive whose builds have had their usual rounds."""
        for family, members in self._families.items():
            sound = [each for each in members if not each.fault]
            if family not in self._counts:
                if any(is_busy(each) or self.rounds_owed(each) for each in sound):
                    continue
                self._counts[family] = self._affordable([s for s in sound if s not in beaten])
                for subject in sound:
                    subject.means = dict.fromkeys(filter(subject.varies, subject.series), 0)
            for subject in sound:
                for name in subject.means:
                    subject.take_mean(name, self._count(subject, name, subject in beaten))
                if not self.rounds_owed(subject):
                    # All its inputs may show that a few early ones were only unlucky.
                    for name in list(subject.means):
                        if not (subject.varies(name) or subject.may_vary(name)):
                            subject.drop_mean(name)

    def _affordable(self, leaders: Sequence[Subject]) -> int:
        """Halves the inputs until the slowest build that needs a mean has time for them."""
        varying = (each for each in leaders if any(map(each.varies, each.series)))
        slowest = max((each.handshake_seconds for each in varying), default=0)
        count = self._plan.mean_inputs
        while count > _FEWEST_INPUTS and count * slowest > self._plan.mean_seconds:
            count //= 2
        return count

    def _count(self, subject: Subject, operation: str, is_beaten: bool) -> int:
        assert subject.script.inputs
        count = self._counts[subject.script.inputs.family]
        if operation not in subject.script.inputs.ranked:
            count = max(count // 4, _FEWEST_INPUTS)
        return min(count, _FEW_INPUTS) if is_beaten else count

    def _owed(self, subject: Subject, operation: str) -> list[int]:
        assert subject.script.inputs
        repeatable = subject.script.inputs.repeatable
        if count := subject.means.get(operation):
            # A second try of a call with randomness of its own would be another call.
            tries, times = variation.MOST_TRIES if repeatable else 1, subject.input_times(operation)
            settled = {n for n, each in times.items() if each.kept or each.tries >= tries}
            return [number for number in range(count) if number not in settled]
        if subject.script.inputs.family in self._counts or not repeatable:
            return []
        return [] if subject.varies(operation) else subject.unconfirmed(operation)

    def _next_inputs(self, subject: Subject, operation: str) -> list[int]:
        assert subject.script.inputs
        count = subject.means.get(operation, 0)
        inputs = self._owed(subject, operation)[: _round_size(count)]
        can_repeat = subject.script.inputs.repeatable and subject.call_seconds < _DEAR_SECONDS
        repeated = range(_REPEATED_INPUTS) if inputs and count and can_repeat else ()
        return list(dict.fromkeys([*repeated, *inputs]))


def _round_size(count: int) -> int:
    if not count:
        return _MOST_CONFIRMED_AT_ONCE
    return min(math.ceil(count / _FEWEST_ROUNDS), _LONGEST_ROUND - _REPEATED_INPUTS)
