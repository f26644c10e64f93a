"""Sharing a command's work between cores, where threads would only take turns at the GIL."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import django
from django.db import connections

PIECES_A_MESSAGE = 25

T = TypeVar("T")
R = TypeVar("R")


def map_in_processes(work: Callable[[T], R], pieces: Iterable[T], processes: int) -> Generator[R, None, None]:
    """Give the results in order. With fewer than two processes, the work is done in this one."""
    if processes < 2:
        yield from map(work, pieces)
        return
    # A fork starts with all that is loaded, but macOS's linear algebra cannot be used across one.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    connections.close_all()  # Each process must open its own.
    pool = ProcessPoolExecutor(processes, context, _set_up)
    try:
        yield from pool.map(work, pieces, chunksize=PIECES_A_MESSAGE)
    finally:
        pool.shutdown(cancel_futures=True)


def _set_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
