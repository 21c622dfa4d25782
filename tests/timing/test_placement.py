"""No timed round inherits the physical pages of another."""

import os
from pathlib import Path

from dhbench.building import harness
from dhbench.harness.program import Program


def test_only_a_timed_program_is_dropped_from_the_page_cache(monkeypatch):
    dropped = []

    def advise(descriptor, *how):
        dropped.append((Path(f"/proc/self/fd/{descriptor}").resolve(), *how))

    monkeypatch.setattr(os, "posix_fadvise", advise)
    program = Program(harness.survey_program(), harness.native(), None, 20, frozenset())
    program.converse([])
    assert not dropped
    program.converse([], core=min(os.sched_getaffinity(0)))
    assert dropped == [(program.path.resolve(), 0, 0, os.POSIX_FADV_DONTNEED)]
