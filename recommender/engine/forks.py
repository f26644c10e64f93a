"""Share Python work between cores, where threads would only take turns at the GIL.

A fork reads its parent's arrays in place, so it starts in milliseconds and takes little memory.
`multiprocessing` would do, but it refuses to start processes from a Celery worker's.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, NoReturn, TypeVar

from recommender.engine.threads import count_cores

_most_processes = 4  # Each adds to the memory.

T = TypeVar("T")
R = TypeVar("R")


def limit_processes(most: int) -> None:
    global _most_processes
    _most_processes = most


def map_in_forks(
    work: Callable[[T], R], pieces: Sequence[T], progress: Callable[[float], object] = float
) -> list[R]:
    """Give `work`'s result for each piece, in order. `progress` is told the share done, and may raise.

    `work` must not use a connection, or leave anything behind but its result. No other thread may be in the
    engine meanwhile, since a lock that it held would stay locked in the fork.
    """
    # On macOS, the system's linear algebra cannot be used across a fork.
    n_parts = max(min(count_cores(), _most_processes, len(pieces)), 1) if sys.platform == "linux" else 1
    parts = [pieces[part::n_parts] for part in range(n_parts)]
    results: list[Any] = [None] * len(pieces)

    def work_here(part: Sequence[T]) -> Iterator[R]:
        for done, piece in enumerate(part):
            progress(done / len(part))
            yield work(piece)

    with ExitStack() as forks:
        pipes = [forks.enter_context(_forked(work, part)) for part in parts[1:]]
        results[::n_parts] = work_here(parts[0])
        for number, pipe in enumerate(pipes, 1):
            try:
                results[number::n_parts] = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):  # The fork failed. A real fault is raised again here.
                results[number::n_parts] = work_here(parts[number])
    return results


@contextmanager
def _forked(work: Callable[[T], R], pieces: Sequence[T]) -> Iterator[IO[bytes]]:
    """Give the pipe for the results. It stays empty if the system allows no more processes."""
    parent, pid, (reading, writing) = os.getpid(), None, os.pipe()
    with open(reading, "rb") as incoming:
        with open(writing, "wb") as outgoing, suppress(OSError):
            if not (pid := os.fork()):
                _work_and_exit(work, pieces, parent, incoming, outgoing)
        try:
            yield incoming
        finally:
            if pid:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _work_and_exit(
    work: Callable[[T], R], pieces: Sequence[T], parent: int, incoming: IO[bytes], outgoing: IO[bytes]
) -> NoReturn:
    try:
        incoming.close()  # Or, with the parent gone, writing would wait for ever.
        gc.freeze()  # Or the collector would touch, and so copy, the parent's objects.
        pickle.dump([work(piece) for piece in pieces if os.getppid() == parent], outgoing, protocol=5)
        outgoing.flush()
    finally:
        os._exit(0)  # The parent's connections and files are not this process's to close.
