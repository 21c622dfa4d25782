import pytest

from dhbench.tarball import write_run
from made_up import made_up_run


@pytest.fixture
def run():
    return made_up_run()


@pytest.fixture
def tarball(run, tmp_path):
    return write_run(run, tmp_path / "written")
