"""Sharing a run's jobs among workers.

Each job is a row that any worker may claim. The run's own process claims them too, and waits only for
jobs that a living worker is doing. So a single worker cannot deadlock, and a dead helper loses nothing.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from recommender.engine.data import Progress, no_progress
from recommender.models import LEASE, RunPart, TrainingRun
from recommender.training.jobs import Inputs, Job, fetch_inputs, run_job, share_inputs
from recommender.training.registry.storage import SHARED_INPUTS
from recommender.training.runs.heartbeat import Monitor, Stopped, heartbeat
from recsite.core.database.leases import hold, lapsed
from recsite.core.queueing import queue_task

WAIT_SECONDS = 0.2


class LocalExecutor:
    """Does a run's jobs in this process."""

    def __init__(self, inputs: Inputs, monitor: Monitor) -> None:
        self.inputs, self.monitor = inputs, monitor

    def map(self, jobs: list[Job]) -> Iterator[Any]:
        for done, job in enumerate(jobs):
            yield run_job(self.inputs, job, self._progress(done, len(jobs)))

    def _progress(self, done: int, total: int) -> Progress:
        return lambda step, share: self.monitor.report(step, (done + share) / total)


class DistributedExecutor(LocalExecutor):
    """Also lets any idle worker take some of them."""

    has_shared = False

    def map(self, jobs: list[Job]) -> Iterator[Any]:

        run = self.monitor.run
        if not self.has_shared:
            share_inputs(self.inputs, _inputs_name(run.pk))
            self.has_shared = True
        parts = [RunPart.objects.create(run=run, job=job) for job in jobs]
        for _ in parts[1:]:
            queue_task("recommender.tasks.work_on_part", run.pk)
        finished = RunPart.objects.filter(pk__in=[part.pk for part in parts], result__isnull=False)
        for wanted in parts:
            while not (result := finished.filter(pk=wanted.pk).values_list("result", flat=True).first()):
                self.monitor.raise_if_stopped()
                if part := _claim(run.pk):
                    _do(part, lambda: self.inputs, self._progress(finished.count(), len(parts)))
                else:
                    time.sleep(WAIT_SECONDS)
            yield result["value"]


def help_with_run(run_id: int) -> None:
    """Do jobs of another worker's run until none is left."""
    read_inputs = cache(lambda: fetch_inputs(_inputs_name(run_id)))
    while part := _claim(run_id):
        try:
            _do(part, read_inputs)
        except Stopped:
            return
        except Exception:
            # The run's own process takes it next, and reports the fault if it is a real one.
            RunPart.objects.filter(pk=part.pk).update(heartbeat_at=None)
            raise


def _claim(run_id: int) -> RunPart | None:
    free = RunPart.objects.filter(
        lapsed(LEASE), run=run_id, run__status=TrainingRun.Status.RUNNING, result__isnull=True
    )
    for part in free.order_by("id"):
        if hold(RunPart.objects.filter(lapsed(LEASE), pk=part.pk)):
            return part
    return None


def _do(part: RunPart, read_inputs: Callable[[], Inputs], watcher: Progress = no_progress) -> None:
    row, wanted = RunPart.objects.filter(pk=part.pk), True

    def beat() -> None:
        nonlocal wanted
        wanted = hold(row)

    def progress(step: str, share: float) -> None:
        if not wanted:
            raise Stopped
        watcher(step, share)

    with heartbeat(beat):
        value = run_job(read_inputs(), part.job, progress)
    row.update(result={"value": value})


def _inputs_name(run_id: int) -> str:
    return f"{SHARED_INPUTS}/{run_id}.npz"
