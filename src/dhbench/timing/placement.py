"""A new place in physical memory for each round's code.

A file keeps its pages, and unlucky ones can make its code several times as slow in every process.
With a new copy for each round, that is one outlier and no bias.
"""

import contextlib
import os
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from dhbench.harness.program import Program
from dhbench.host import cache
from dhbench.host.process import copy_program

# So many copies stay open, since the system would give the pages just freed to the next one.
_HELD = 32


class Placer:
    def __init__(self) -> None:
        self._held: deque[int] = deque()

    @contextlib.contextmanager
    def placed(self, program: Program) -> Iterator[Program]:
        original = program.path
        # Starting a program that is gone gives the better message.
        if not original.exists():
            yield program
            return
        with cache.scratch() as folder:
            # The program may look for shared libraries in its own folder.
            for each in set(original.parent.iterdir()) - {original}:
                (folder / each.name).symlink_to(each)
            copy = copy_program(original, folder / original.name)
            self._held.append(os.open(copy, os.O_RDONLY))
            if len(self._held) > _HELD:
                os.close(self._held.popleft())
            yield replace(program, path=copy)

    def close(self) -> None:
        while self._held:
            os.close(self._held.pop())
