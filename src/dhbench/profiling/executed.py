"""The instructions that a call ran, and their totals by place."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

Key = TypeVar("Key")


@dataclass(slots=True)
class Executed:
    # The file of machine code, and the address within it that objdump and gdb show.
    module: str
    address: int
    architecture: str
    code: bytes
    count: int
    # The function that it was written in, and the one into which that was inlined, or the same.
    function: str
    outer_function: str
    # Empty and 0 where they are not known.
    file: str
    line: int


def total(executed: Iterable[Executed]) -> int:
    return sum(each.count for each in executed)


def totals_by(executed: Iterable[Executed], key: Callable[[Executed], Key]) -> dict[Key, int]:
    """The counts added up by a key, the largest first."""
    totals: Counter[Key] = Counter()
    for each in executed:
        totals[key(each)] += each.count
    return dict(totals.most_common())


def by_function(executed: Iterable[Executed]) -> dict[str, int]:
    return totals_by(executed, lambda each: each.function)


def by_line(executed: Iterable[Executed]) -> dict[tuple[str, int], int]:
    return totals_by((each for each in executed if each.line), lambda each: (each.file, each.line))
