"""Keeping the tracer and the program on one core.

They take turns, thousands of times a second. On two cores each turn wakes a sleeping core and
carries the log from one cache to the other, which doubles the time.
"""

import contextlib
import ctypes
import os
import time

# So often, the scheduler may move the pair, in case another job has come to their core.
_SETTLED_SECONDS = 0.05


class Pairing:
    def __init__(self) -> None:
        self._allowed = os.sched_getaffinity(0)
        self._current_core = ctypes.CDLL(None).sched_getcpu
        self._partner, self._until = 0, 0.0

    def before_turn_of(self, process: int) -> None:
        if process != self._partner:
            self._partner, self._until = process, time.monotonic() + _SETTLED_SECONDS
            core = {self._current_core()}
            _confine(0, core)
            _confine(process, core)
        elif time.monotonic() > self._until:
            # The tracer wakes wherever there is room, and the program joins it for the next turn.
            self.release(0)

    def release(self, process: int) -> None:
        """Gives a process all its cores back until the next turn. The tracer itself is 0."""
        self._partner = 0
        _confine(process, self._allowed)


def _confine(process: int, cores: set[int]) -> None:
    # A fork may have died, and a sandbox may forbid it. Only speed depends on it.
    with contextlib.suppress(OSError):
        os.sched_setaffinity(process, cores)
