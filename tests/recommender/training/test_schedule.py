from datetime import timedelta

import pytest
from django.utils import timezone

from recommender.models import TrainingPlan, TrainingRun
from recommender.training.runs import queue
from recommender.training.runs.schedule import change_plan, follow_schedule, worker_warning

pytestmark = pytest.mark.django_db


def ago(**span):
    return timezone.now() - timedelta(**span)


def queued():
    return list(TrainingRun.objects.queued().values_list("kind", flat=True))


def test_the_first_model_comes_from_a_quick_refresh_and_the_next_run_is_an_hour_off():
    follow_schedule()
    assert queued() == ["refresh"]

    TrainingRun.objects.all().delete()
    follow_schedule()
    assert queued() == []

    TrainingPlan.objects.update(last_scheduled_at=ago(minutes=61))
    follow_schedule()
    assert queued() == ["refresh"]


def test_the_first_tuning_follows_the_first_model_at_once_but_only_once(trained):
    TrainingPlan.objects.update(last_scheduled_at=ago(minutes=1))

    follow_schedule()
    assert queued() == ["tune"]

    TrainingRun.objects.queued().update(status="held")
    follow_schedule()
    assert queued() == []


def test_the_admin_can_switch_the_schedule_off(boss):
    assert change_plan(user=boss, scheduled=False) is None

    follow_schedule()

    assert queued() == []


@pytest.mark.parametrize(
    ("days", "ratings_then", "kind"),
    [(6, 281, "refresh"), (8, 336, "tune"), (1, 280, "tune"), (1, 500, "tune")],
)
def test_tuning_is_weekly_or_after_a_fifth_of_change(trained, days, ratings_then, kind):
    TrainingPlan.objects.update(tuned_at=ago(days=days), tuned_ratings=ratings_then)

    follow_schedule()

    assert queued() == [kind]


def test_a_failing_tuning_does_not_stop_the_refreshes(trained):
    TrainingRun.objects.create(kind="tune", status="failed")

    follow_schedule()

    assert queued() == ["refresh"]


def test_missing_workers_are_named():
    assert "No worker is alive" in worker_warning()

    follow_schedule()
    assert worker_warning() == ""

    TrainingRun.objects.update(created_at=ago(minutes=2))
    assert "No training worker" in worker_warning()

    queue.start_new_run("tune", "command")
    assert worker_warning() == ""

    TrainingPlan.objects.update(worker_seen_at=ago(minutes=2))
    assert "No worker is alive" in worker_warning()
