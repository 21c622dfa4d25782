import ctypes

import pytest

from cbuild import ROOT, load_c


class Report(ctypes.Structure):
    _fields_ = (
        ("fault", ctypes.c_char_p),
        ("resolution", ctypes.c_int64),
        ("per_second", ctypes.c_int64),
    )


@pytest.fixture(scope="module")
def library():
    software = "-DPERF_EVENT=.type=PERF_TYPE_SOFTWARE,.config=PERF_COUNT_SW_TASK_CLOCK"
    sources = sorted((ROOT / "cpucycles").glob("*.c"))
    return load_c("tests/timing/counters.c", *sources, flags=f"-D_GNU_SOURCE {software}")


def test_each_faulty_counter_is_named_and_passed_over(library):
    reports = (Report * 7)()
    assert library.pick_among(7, reports) == 5
    assert [report.fault for report in reports] == [
        b"not permitted",
        b"stands still",
        b"steps backwards",
        b"jumps",
        b"too coarse",
        None,
        None,
    ]
    assert reports[6].resolution == 30
    assert reports[6].per_second == pytest.approx(3e9, rel=0.001)


def test_with_no_sound_counter_none_is_picked(library):
    assert library.pick_among(5, (Report * 7)()) == -1


def test_the_perf_counter_reads_an_event(library):
    library.perf_progress.restype = ctypes.c_int64
    progress = library.perf_progress()
    if progress == -1:
        pytest.skip("this kernel offers no perf events")
    assert progress > 0
