"""Spreading the tests over the cores."""

import pytest

# A file in these folders compiles C or builds a site once for all its tests, in each worker.
COSTLY_SET_UP = {"arith", "rns", "site"}


@pytest.hookimpl(tryfirst=True)  # xdist reads the marks in its own hook
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in COSTLY_SET_UP:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
