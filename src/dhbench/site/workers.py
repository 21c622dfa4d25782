"""Long lists of independent jobs, spread over the cores and shown as progress."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# Each worker holds matplotlib and one machine's pages, so memory sets the limit.
_MOST_WORKERS = 4


def each_result(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], description: str, *, per_worker: int
) -> Iterator[_Result]:
    """In order. A worker is slow to start, so there is at most one for every `per_worker` jobs."""
    workers = min(_cores(), _MOST_WORKERS, len(jobs) // per_worker)
    if workers < 2:
        yield from _tracked(map(work, jobs), len(jobs), description)
        return
    pool = ProcessPoolExecutor(
        workers,
        multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from _tracked(pool.map(work, jobs), len(jobs), description)
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _tracked(results: Iterable[_Result], total: int, description: str) -> Iterable[_Result]:
    if total < 2 or not sys.stderr.isatty():
        return results
    return track(results, description, total, console=Console(stderr=True), transient=True)
