"""Share compiled work between cores with plain threads: OpenMP is not safe in a process that forks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

Work = Callable[[int, int], None]


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def every_core() -> Iterator[Callable[[Work], object]]:
    """Give a function that calls work(part, n_parts) once for each core, at the same time, and waits."""
    n_parts = count_cores()
    with ThreadPoolExecutor(n_parts) as pool:
        yield lambda work: list(pool.map(work, range(n_parts), [n_parts] * n_parts))


@contextmanager
def helper_thread() -> Iterator[ThreadPoolExecutor]:
    """Give one more thread, whose work is abandoned if the caller is stopped."""
    helper = ThreadPoolExecutor(1)
    try:
        yield helper
    finally:
        helper.shutdown(wait=False, cancel_futures=True)
