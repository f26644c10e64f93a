"""The recommender's Celery tasks. Each imports its work when it runs, so that queueing one stays light."""

from typing import Any

from celery.signals import worker_ready

from recsite.celery import app


@app.task
def check_schedule() -> None:
    from recommender.training.runs.schedule import follow_schedule

    follow_schedule()


@app.task
def train() -> None:
    from recommender.training.pipeline import train_queued

    train_queued()


@app.task
def work_on_part(run_id: int) -> None:
    from recommender.training.fan_out import help_with_run

    help_with_run(run_id)


@app.task
def check_live_model() -> None:
    from recommender.training.registry.versions import replace_unreadable_version

    replace_unreadable_version()


@worker_ready.connect
def check_live_model_at_start(**details: Any) -> None:
    """An upgrade may have changed the format of the model's files."""
    check_live_model.delay()


@app.task
def store_shown(rows: list) -> None:
    from recommender.feedback.impressions import store_impressions

    store_impressions(rows)
