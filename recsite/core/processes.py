"""Sharing a command's work between cores, where threads would only take turns at the GIL."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import django

PIECES_A_MESSAGE = 25

T = TypeVar("T")
R = TypeVar("R")


def map_in_processes(work: Callable[[T], R], pieces: Iterable[T], processes: int) -> Generator[R, None, None]:
    """Give the results in order. With fewer than two processes, the work is done in this one."""
    if processes < 2:
        yield from map(work, pieces)
        return
    # Not forked: they would share this process's connections.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _set_up)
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
