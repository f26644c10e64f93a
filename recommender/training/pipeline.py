"""Carrying out runs, here or on a worker, so that each ends with its outcome on record."""

from __future__ import annotations

import errno
import logging
import time
from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError, connection
from django.utils.translation import gettext as _

from recommender.engine.data import Progress, no_progress
from recommender.models import TrainingRun
from recommender.training.fan_out import DistributedExecutor, LocalExecutor
from recommender.training.registry.retention import prune_versions
from recommender.training.runs.heartbeat import Monitor, Stopped, heartbeat
from recommender.training.runs.presence import being_present
from recommender.training.runs.queue import (
    Status,
    Trigger,
    fail_and_retry,
    finish_run,
    requeue_run,
    start_new_run,
    start_queued_run,
    wake_workers,
)
from recommender.training.stages import Training

logger = logging.getLogger(__name__)

WAIT_SECONDS = 0.5


def train_now(
    *,
    kind: str | None = None,
    trigger: str = Trigger.COMMAND,
    progress: Progress = no_progress,
    provisional: bool = False,
) -> TrainingRun:
    """Train in this process, once any run in progress has ended, and give the finished run.

    With no `kind` it refreshes, or tunes if that has never been done or the data has outgrown it. For
    `provisional`, see the engine's `fit`.
    """
    while not (run := start_new_run(kind, trigger)):
        progress("Waiting for another run", 0)
        time.sleep(WAIT_SECONDS)
    _carry_out(run, progress, LocalExecutor, provisional)
    return run


def retrain_after_update(show: Callable[[str], None]) -> None:
    """Refresh, which is quick. The schedule tunes afterwards if the data has outgrown the settings."""
    last = ""

    def progress(step: str, share: float) -> None:
        nonlocal last
        if step != last:
            show(f"Training. {step}")
        last = step

    run = train_now(kind=TrainingRun.Kind.REFRESH, trigger=Trigger.STAFF, progress=progress)
    if run.status in (Status.FAILED, Status.HELD):
        raise ValidationError(f"{run}: {run.get_status_display().lower()}. {run.message}")


def train_queued() -> None:
    """Do one queued run, and leave the next to a task of its own, and so to a process with fresh memory."""
    if run := start_queued_run():
        _carry_out(run, no_progress, DistributedExecutor)
        if TrainingRun.objects.queued().exists():
            wake_workers()


def _carry_out(
    run: TrainingRun, progress: Progress, executor: type[LocalExecutor], provisional: bool = False
) -> None:
    monitor = Monitor(run, progress)
    try:
        with being_present(), heartbeat(monitor.beat):
            Training(monitor, executor, provisional).carry_out()
    except Stopped:
        finish_run(run, Status.CANCELLED)
    except KeyboardInterrupt:
        finish_run(run, Status.CANCELLED, _("Interrupted."))
        raise
    except SystemExit:  # The site is being stopped.
        requeue_run(run)
        raise
    except Exception as error:
        logger.exception("%s failed.", run)
        if not connection.in_atomic_block:
            connection.close()  # The database itself may have been the trouble.
        message = f"{type(error).__name__}: {error}"
        if isinstance(error, OperationalError | InterfaceError):
            fail_and_retry(run, message)
        else:
            finish_run(run, Status.FAILED, message)
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            # The budget may be larger than the disk. Keep the live version and one to fall back on.
            prune_versions(most=2)
    else:
        prune_versions()
