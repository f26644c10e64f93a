"""The site runs 30 days ahead, and then its clock is corrected."""

import time
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from catalog.models import Movie
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.marks import set_mark
from catalog.ratings.writing import RATINGS, rate_movie, unrate_movie
from recommender.models import ModelVersion, TrainingPlan, TrainingRun
from recommender.training.registry.versions import rollback_target
from recommender.training.runs.schedule import follow_schedule
from recsite.celery import app
from recsite.core.clock import is_pending, is_recent
from recsite.core.limits import Limit, TooManyAttempts
from recsite.ops.scheduler import Scheduler
from recsite.portability.imports.jobs import due_imports
from tests.factories import make_movie
from tests.recommender.training.steps import retrain_on_more

MONTH, MINUTE = timedelta(days=30), timedelta(minutes=1)


@contextmanager
def clock_ahead():
    now, seconds = timezone.now, time.time
    with (
        mock.patch("django.utils.timezone.now", side_effect=lambda: now() + MONTH),
        mock.patch("time.time", side_effect=lambda: seconds() + MONTH.total_seconds()),
    ):
        yield


def stars_of(member):
    return list(member.ratings.values_list("stars", flat=True))


def test_a_time_is_believed_only_where_a_right_clock_could_have_put_it():
    times = [timezone.now() + minutes * MINUTE for minutes in (-6, -4, 0.1, 4, 6)]

    assert [is_recent(at, 5 * MINUTE) for at in times] == [False, True, True, False, False]
    assert [is_pending(at, 5 * MINUTE) for at in times] == [False, False, True, True, False]


def test_a_new_rating_wins(member):
    movie = make_movie()
    with clock_ahead():
        rate_movie(user=member, movie=movie, stars=1)

    rate_movie(user=member, movie=movie, stars=5)

    assert stars_of(member) == [5]
    assert member.ratings.get().rated_at <= timezone.now()


def test_changes_made_offline_win_too(member):
    removed, rated, earlier = make_movie(), make_movie(), timezone.now() - MINUTE
    with clock_ahead():
        for movie in (removed, rated):
            rate_movie(user=member, movie=movie, stars=1)
        unrate_movie(user=member, movie=removed)

    set_mark(user=member, kind=RATINGS, subject=removed.pk, value=4, made_at=earlier)
    unrate_movie(user=member, movie=rated, removed_at=earlier)

    assert stars_of(member) == [4]


def test_retraining_and_stranded_work_go_on(member):
    ahead = timezone.now() + MONTH
    TrainingPlan.objects.create(pk=1, last_scheduled_at=ahead, tuned_at=ahead)
    dead = TrainingRun.objects.create(status="running", trigger="command", heartbeat_at=ahead)
    job = member.imports.create(status="running", heartbeat_at=ahead)

    follow_schedule()

    dead.refresh_from_db()
    assert (dead.status, TrainingRun.objects.queued().count()) == ("failed", 1)
    assert list(due_imports()) == [job]


def test_a_rollback_goes_to_the_version_that_really_served_last(trained):
    ModelVersion.objects.update(went_live_at=timezone.now() + MONTH)
    before_last = retrain_on_more().version
    retrain_on_more()

    assert rollback_target() == before_last


def test_an_edited_film_still_moves_the_catalogue_on(db):
    first, second = make_movie(), make_movie()
    with clock_ahead():
        refresh_movies([first.pk])
    before = Movie.objects.last_change()

    refresh_movies([second.pk])

    assert list(Movie.objects.filter(changed_at__gt=before)) == [second]


def test_a_lockout_ends(settings):
    if settings.REDIS_URL:
        pytest.skip("Redis has a clock of its own.")
    limit = Limit("test", 1, 300)
    with clock_ahead():
        limit.spend("maya")
        with pytest.raises(TooManyAttempts):
            limit.spend("maya")

    limit.spend("maya")
    with pytest.raises(TooManyAttempts):
        limit.spend("maya")


def test_scheduled_tasks_run_at_start_up_and_again_once_the_clock_is_corrected(settings):
    scheduler = Scheduler(app)

    def due_now():
        with mock.patch.object(scheduler, "apply_entry") as send:
            while not scheduler.tick():
                pass
        return {call.args[0].task for call in send.call_args_list}

    assert due_now() == set(settings.CELERY_BEAT_SCHEDULE)
    assert due_now() == set()
    for entry in scheduler.schedule.values():
        entry.last_run_at += MONTH
    assert due_now() == set(settings.CELERY_BEAT_SCHEDULE)
