"""The site's own upkeep, on the schedule."""

from recsite.celery import app
from recsite.ops.backups.automatic import back_up_if_due


@app.task
def clean_up() -> None:
    from recsite.ops import housekeeping  # It loads the engine, which the other workers never need.

    housekeeping.clean_up()


@app.task
def back_up() -> None:
    back_up_if_due()
