import contextlib

import pytest

from dhbench.timing.placement import Placer


@pytest.fixture(autouse=True)
def fake_programs_need_no_copy(monkeypatch):
    monkeypatch.setattr(Placer, "placed", lambda _, program: contextlib.nullcontext(program))
