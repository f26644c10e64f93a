"""Showing that a run is alive, and how far it is, while its main thread is busy with mathematics."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection

from recommender.engine.data import Progress
from recommender.models import TrainingRun
from recsite.core.database.leases import hold
from recsite.core.memory import return_freed_memory

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0


class Stopped(Exception):
    """The run was cancelled, or given up for dead."""


@contextmanager
def heartbeat(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` each second, on a thread and database connection of its own, while the block runs."""
    if connection.in_atomic_block:
        # Nobody else can see the rows yet, and a second connection would only wait for this one.
        yield
        return
    done = threading.Event()

    def keep_beating() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                beat()
            except Error as error:
                logger.warning("A heartbeat was not recorded: %s", error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=keep_beating, name="heartbeat", daemon=True)
    thread.start()
    try:
        with connection.execute_wrapper(_check_before_the_next_query):
            yield
    finally:
        done.set()
        thread.join()


def _check_before_the_next_query(execute: Callable[..., object], *query: object) -> object:
    """Minutes pass between a run's queries, and the database may restart meanwhile.

    Django would test the connection, and replace a dead one, only at the start of a request or task.
    """
    result = execute(*query)
    if not connection.in_atomic_block:
        connection.health_check_done = False
    return result


class Monitor:
    """Carries progress from the work to the run's row, and a cancellation the other way."""

    def __init__(self, run: TrainingRun, watcher: Progress) -> None:
        self.run, self.watcher = run, watcher
        self.stage, self.step, self.share, self.stopped = TrainingRun.Stage.READ, "", 0.0, False

    def begin(self, stage: TrainingRun.Stage) -> None:
        self.stage, self.share = stage, 0.0
        self.beat()
        self.report(str(stage.label), 0)

    def report(self, step: str, share: float) -> None:
        """Serve as the engine's progress callback."""
        self.raise_if_stopped()
        if step != self.step:
            return_freed_memory()  # What the last step left in pieces would be of no use to this one.
        self.step, self.share = step, max(self.share, share)
        label = str(self.stage.label)
        self.watcher(label if step == label else f"{label}: {step[:1].lower()}{step[1:]}", self.share)

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise Stopped

    def beat(self) -> None:
        wanted = TrainingRun.objects.running().filter(pk=self.run.pk, cancel_requested=False)
        if not hold(wanted, stage=self.stage, progress=self.share):
            self.stopped = True
            # A cancelled run keeps the lease until it has really stopped.
            hold(TrainingRun.objects.running().filter(pk=self.run.pk))
