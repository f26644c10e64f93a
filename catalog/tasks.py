"""The catalogue's background work."""

from contextlib import suppress

from django.conf import settings

from catalog.ratings import statistics
from catalog.sources.online.asking import STAGES, change_stages
from recsite.celery import app
from recsite.core.queueing import queue_task

SLICE_SECONDS = 180  # Then the task queues itself again, so that it never holds a worker for hours.


@app.task
def update_sort_keys() -> None:
    statistics.update_sort_keys()


@app.task
def update_catalogue() -> None:
    """Do the online work that has been asked for."""
    if not change_stages():
        return
    from catalog.sources.online.updating import Busy, Run  # The web processes only queue this task.

    with suppress(Busy):
        run = Run(seconds=SLICE_SECONDS)
        run.work()
        if run.out_of_time:
            queue_task("catalog.tasks.update_catalogue")


@app.task
def update_catalogue_on_schedule() -> None:
    """Ask for what the owner has switched on, and resume what was interrupted."""
    change_stages(add=STAGES if settings.ONLINE_UPDATES else ["posters"] if settings.TMDB_TOKEN else [])
    update_catalogue()
