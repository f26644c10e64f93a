"""The Celery processes: a worker for short tasks, a worker for training, and the schedule."""

import logging
import os
import signal
import threading
import warnings
from typing import Any

from billiard import active_children
from celery import beat, signals
from celery.exceptions import SecurityWarning
from django.conf import settings

from recommender.engine.forks import limit_processes
from recsite.celery import app
from recsite.core.memory import return_large_blocks

logger = logging.getLogger(__name__)

TRAINING_NICENESS = 10
QUIET = {"quiet": True, "without_gossip": True, "without_mingle": True, "without_heartbeat": True}

# It warns root of pickled messages, and only JSON is accepted.
warnings.filterwarnings("ignore", category=SecurityWarning)


@signals.setup_logging.connect
def _keep_the_sites_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


def run_worker(*, with_schedule: bool = False) -> None:
    if with_schedule:  # As a thread, it saves a whole process's memory.
        threading.Thread(target=_keep_schedule, daemon=True).start()
    app.Worker(
        hostname=f"worker-{os.getpid()}@%h", queues=["default"], pool="threads", concurrency=4, **QUIET
    ).start()


def _keep_schedule() -> None:
    try:
        beat.Service(app, scheduler_cls=app.conf.beat_scheduler).start()
    except Exception:
        logger.exception("The schedule failed")
        os.kill(os.getpid(), signal.SIGTERM)  # `serve` starts both again.


def run_training() -> None:
    os.nice(TRAINING_NICENESS)
    # Nobody is waiting for this worker, and the site beside it needs the memory and the other cores.
    limit_processes(1)
    return_large_blocks()
    signals.worker_ready.connect(lambda **_: signal.signal(signal.SIGTERM, _interrupt_training), weak=False)
    # A busy worker must not hold back a part that an idle one could take. Only Redis supports this.
    app.conf.worker_disable_prefetch = bool(settings.REDIS_URL)
    # The pool's one process is replaced after a large run, which gives its memory back.
    app.Worker(
        hostname=f"training-{os.getpid()}@%h",
        queues=["training"],
        concurrency=1,
        max_memory_per_child=400_000,
        **QUIET,
    ).start()


def _interrupt_training(*_: Any) -> None:
    """Celery would wait for the run, which can take many minutes and is simply made again."""
    for process in active_children():
        process.terminate()  # Raises SystemExit in the task.
        process.join(5)
    os._exit(0)


def run_schedule() -> None:
    app.Beat(quiet=True).run()
