"""The paths that have been followed, so that a call that takes one again need not be.

A call's log comes in pieces, each ended by an event. Two calls take the same path only if every
event is the same, and every piece is but for what the replay has blotted out.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from dhbench.tracing.tracer.region import Log

# Once this much is kept, new paths are followed every time.
MOST_KEPT_BYTES = 160 << 20
# A kept log is found by every so many of its bytes, since hashing them all takes as long as a
# replay. The step is odd, so that it meets each byte of a word.
_SAMPLED = 509

Event = TypeVar("Event", bound=Hashable)


@dataclass
class _Piece(Generic[Event]):
    log: bytes
    event: Event
    after: list["_Piece[Event]"] = field(default_factory=list)
    # The last call that was followed through it.
    followed_in: int = 0


class Paths(Generic[Event]):
    def __init__(
        self, follow: Callable[[Log, Event], Log], alike: Callable[[bytes, Log], bool]
    ) -> None:
        """`follow` gives a log back with its blots, and `alike` compares that with a fresh one."""
        self._follow, self._alike = follow, alike
        self._first: list[_Piece[Event]] = []
        self._next = self._first
        self._following = False
        self._skipped: list[_Piece[Event]] = []
        self._logs: dict[bytes, bytes] = {}
        self._room = MOST_KEPT_BYTES
        # How many calls have been followed, and which of them stands for the current one.
        self._count = self.twin = 0

    def start(self, *, always: bool) -> None:
        self._next, self._skipped, self._following = self._first, [], always
        self._count += always

    def add(self, log: Log, event: Event) -> None:
        known = (each for each in self._next if each.event == event and self._alike(each.log, log))
        piece = next(known, None)
        if piece is None and not self._following:
            # It has left the known paths, so what was skipped must be caught up on.
            self._following, self._count = True, self._count + 1
            for each in self._skipped:
                self._follow(each.log, each.event)
                each.followed_in = self._count - 1
        if self._following:
            replayed = self._follow(log, event)
            if piece is None:
                piece = self._keep(replayed, event)
            elif not _same(piece.log, replayed):
                # What earlier calls left in memory has made a blotted word matter.
                piece.log = bytes(replayed)
            piece.followed_in = self._count - 1
        assert piece
        self._skipped.append(piece)
        self._next, self.twin = piece.after, piece.followed_in

    def _keep(self, log: Log, event: Event) -> _Piece[Event]:
        """A new piece. Without room for its log, no later call can be matched with it."""
        # Paths that part only briefly have most of their pieces in common.
        sample = bytes(log[::_SAMPLED])
        if sample not in self._logs or not _same(self._logs[sample], log):
            if self._room < len(log):
                return _Piece(b"", event)
            self._room -= len(log)
            self._logs[sample] = bytes(log)
        self._next.append(_Piece(self._logs[sample], event))
        return self._next[-1]


def _same(kept: bytes, log: Log) -> bool:
    """`==` would go through a view one byte at a time."""
    return len(kept) == len(log) and kept.startswith(log)
