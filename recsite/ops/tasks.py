"""The site's own upkeep, on the schedule."""

from recsite.celery import app


@app.task
def clean_up() -> None:
    from recsite.ops import housekeeping  # It loads the engine, which the other workers never need.

    housekeeping.clean_up()
