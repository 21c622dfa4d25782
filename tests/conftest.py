"""Spreading the tests over the cores."""

import pytest

# A file's tests usually share compiled C, a site or a checked tree, which each worker would make
# again, so a file stays on one worker. These folders hold long tests that share nothing.
SPREAD = {"bundled", "lint"}


@pytest.hookimpl(tryfirst=True)  # xdist reads the marks in its own hook
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name not in SPREAD:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
