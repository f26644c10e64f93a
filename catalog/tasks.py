"""The catalogue's background work."""

from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings

from catalog.ratings import statistics
from catalog.sources.online.asking import (
    CATALOGUE_STAGES,
    STAGES,
    changing_update,
    current_update,
    wake_worker,
)
from catalog.sources.online.posters import drop_lapsed_posters
from recsite.celery import app

SLICE_SECONDS = 180  # Then the task queues itself again, so that it never holds a worker for hours.


@app.task
def update_sort_keys() -> None:
    statistics.update_sort_keys()


@app.task
def update_catalogue() -> None:
    """Do the online work that has been asked for."""
    _work_on(STAGES)


@app.task
def look_up_wanted() -> None:
    _work_on(["wanted"])


@app.task
def update_catalogue_on_schedule() -> None:
    """Ask for what the owner has switched on, and resume what was interrupted."""
    drop_lapsed_posters()
    if stages := CATALOGUE_STAGES if settings.ONLINE_UPDATES else ["posters"] if settings.TMDB_TOKEN else []:
        with changing_update() as update:
            update.stages += stages
    update_catalogue()


def _work_on(stages: Sequence[str]) -> None:
    if not current_update().stages:
        return
    from catalog.sources.online.updating import Busy, UpdateRun  # The web processes only queue these tasks.

    with suppress(Busy):
        run = UpdateRun(seconds=SLICE_SECONDS, only=stages)
        run.work()
        if run.stages_left():
            wake_worker()
