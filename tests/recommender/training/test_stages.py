import errno

import numpy as np
import pytest
from django.db import OperationalError
from django.utils import timezone

from catalog.models import Movie, Rating, Tag
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.statistics import discount_ratings
from catalog.ratings.writing import rate_movie
from recommender.engine.member import Member
from recommender.engine.ranking import examples
from recommender.models import Evaluation, ModelVersion, RunPart, TrainingPlan, TrainingRun
from recommender.serving.live import live_model
from recommender.training import checks, stages
from recommender.training.pipeline import train_now, train_queued
from recommender.training.registry import storage
from recommender.training.registry.versions import promote_version
from recommender.training.report import live_evaluation
from recommender.training.runs import queue
from recommender.training.runs.schedule import change_plan
from recsite.accounts.models import User
from tests.factories import make_movie, rate
from tests.recommender.training.steps import add_a_rater, let_the_lease_lapse, live, retrain_on_more


def stored_keys():
    return set(storage.list_folder(storage.MODELS)[0])


def test_the_first_run_tunes_and_evaluates_and_later_ones_only_refresh(site):
    first, again, tuned_again = train_now(), train_now(), train_now(kind="tune")
    later = retrain_on_more()

    assert (first.kind, first.status, first.n_ratings, first.n_members) == ("tune", "live", 24 * 14, 24)
    assert (again.kind, again.status, tuned_again.status) == ("refresh", "skipped", "skipped")
    assert later.status == "live"
    assert live_evaluation() == Evaluation.objects.get(run=first, went_live=True)
    assert Evaluation.objects.count() == 1


def test_the_blend_is_kept_until_the_site_has_outgrown_it(site, monkeypatch):
    monkeypatch.setattr(examples, "_LEAST_RATINGS", 0)
    train_now(kind="refresh")

    def basis():
        return storage.open_version(live()).blend_basis[0]

    before = basis()
    assert (retrain_on_more().status, basis()) == ("live", before)
    Rating.objects.filter(pk=Rating.objects.first().pk).update(stars=3)
    assert (train_now(kind="tune").status, basis()) == ("live", before)

    add_a_rater()
    assert (train_now(kind="tune").status, basis()) == ("live", before + 6)


def test_a_run_that_loses_the_database_is_tried_again(site, monkeypatch):
    faults, read = [OperationalError("The connection was lost")], stages.read_snapshot

    def read_after_a_fault(known):
        if faults:
            raise faults.pop()
        return read(known)

    monkeypatch.setattr(stages, "read_snapshot", read_after_a_fault)
    queue.request_run(kind="refresh")

    train_queued()
    train_queued()

    assert list(TrainingRun.objects.values_list("attempt", "status")) == [(2, "live"), (1, "failed")]


def test_much_growth_makes_the_next_run_a_tuning(site):
    plan = TrainingPlan(tuned_at=timezone.now())

    for plan.tuned_ratings, kind in [(0, "tune"), (280, "tune"), (281, "refresh"), (1000, "refresh")]:
        assert queue.default_kind(plan) == kind


def test_an_empty_site_needs_no_run(db):
    assert train_now().status == "skipped"
    assert live_model() is None


@pytest.mark.parametrize("change", ["stars", "film", "tag", "suspension"])
def test_any_change_to_what_training_reads_brings_a_new_version(trained, change):
    rating = Rating.objects.select_related("user", "movie").first()
    if change == "stars":
        rate_movie(user=rating.user, movie=rating.movie, stars=3)
    elif change == "film":
        refresh_movies([rating.movie_id])
    elif change == "tag":
        Tag.objects.create(movie=rating.movie, text="bleak")
    else:
        User.objects.filter(pk=rating.user_id).update(is_active=False)

    run = train_now(kind="refresh")

    assert run.status == "live"
    assert run.n_members == (23 if change == "suspension" else 24)


def test_lost_ratings_hold_the_version_until_the_admin_promotes_it(trained, boss):
    before = live()
    Rating.objects.filter(stars__gt=2).delete()

    run = train_now(kind="tune")

    assert (run.status, run.version.hold, live()) == ("held", "collapse", before)
    assert "had 336" in run.message
    assert train_now(kind="refresh").status == "skipped"
    promote_version(version=run.version, user=boss)
    assert retrain_on_more().status == "live"


def test_lost_films_hold_the_version(trained, monkeypatch):
    monkeypatch.setattr(checks, "FEWEST_TO_COLLAPSE", 10)
    Movie.objects.exclude(pk__in=[movie.pk for movie in trained.action]).delete()

    assert "There are 12 films" in train_now(kind="refresh").message


def test_a_deliberate_removal_is_no_collapse(trained):
    discount_ratings(Rating.objects.all())
    User.objects.all().delete()

    assert train_now(kind="refresh").status == "live"


def test_clearly_worse_settings_are_held_and_refreshes_carry_on_without_them(trained, boss, unbeatable):
    before = live()

    run = change_plan(user=boss, overrides={"shrinkage": 999.0})
    train_queued()

    run.refresh_from_db()
    assert (run.status, run.version.hold, live()) == ("held", "worse", before)
    assert "clearly worse" in run.message
    assert retrain_on_more().version.settings == before.settings == live().settings
    assert Evaluation.objects.count() == 1

    promote_version(version=run.version, user=boss)
    assert retrain_on_more().status == "live"
    assert live_model().settings.shrinkage == 999


def test_when_tuning_is_held_the_live_settings_still_get_figures(trained, unbeatable):
    TrainingPlan.objects.update(overrides={"shrinkage": 999.0})

    assert train_now(kind="tune").status == "held"
    assert live_evaluation().version_number == live().pk
    assert "shrinkage" not in TrainingPlan.objects.current().tuned


def test_a_small_installation_takes_new_settings_without_evidence(member, boss, unbeatable):
    rate(member, {make_movie(genres=["Drama"]): 4 for _ in range(6)})
    assert train_now().status == "live"

    change_plan(user=boss, overrides={"shrinkage": 999.0})
    train_queued()

    assert live().settings["shrinkage"] == 999
    assert live_evaluation().headline is None


def test_a_trial_is_compared_with_the_live_settings_and_changes_nothing(trained, boss):
    before = live()
    run = queue.request_run(kind="trial", user=boss, overrides={"shrinkage": 999})

    train_queued()

    evaluation = Evaluation.objects.get(run=run)
    assert evaluation.run.status == "evaluated"
    assert evaluation.settings["shrinkage"] == 999
    assert evaluation.figures["against_live"]["members"] >= 10
    assert list(ModelVersion.objects.all()) == [before]
    assert TrainingPlan.objects.current().overrides == {}
    assert not RunPart.objects.exists()
    assert storage.list_folder(storage.SHARED_INPUTS) == ([], [])


def test_a_model_that_cannot_score_fails_its_run_and_leaves_no_files(trained, monkeypatch):
    before, predict = live(), Member.predict
    monkeypatch.setattr(
        Member, "predict", lambda *given: predict(*given)._replace(stars=predict(*given).stars * np.nan)
    )

    run = retrain_on_more()

    assert (run.status, live(), stored_keys()) == ("failed", before, {before.key})
    assert "not numbers" in run.message


def test_a_full_disk_costs_old_versions_their_place(trained, monkeypatch):
    needed = {retrain_on_more().version.key for _ in range(2)}

    def fill_the_disk(*given):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "save_model", fill_the_disk)

    assert retrain_on_more().status == "failed"
    assert stored_keys() == needed


@pytest.mark.parametrize("stage", ["Fitting", "Checking"])
def test_a_cancelled_run_leaves_nothing_behind(trained, boss, stage):
    before = live()
    add_a_rater()

    def cancel(step, share):
        if step == stage:
            queue.cancel_run(run=TrainingRun.objects.running().get(), user=boss)

    assert train_now(kind="refresh", progress=cancel).status == "cancelled"
    assert (live(), stored_keys()) == (before, {before.key})


def test_a_run_that_lost_its_slot_cannot_go_live(trained):
    before = live()
    add_a_rater()

    def freeze(step, share):
        if step == "Checking":
            let_the_lease_lapse(queue.LONGEST_STALL)
            queue.fail_dead_runs()

    assert train_now(kind="refresh", progress=freeze).status == "failed"
    assert live() == before
    assert len(stored_keys()) == 2
    train_now(kind="refresh")
    assert stored_keys() == {before.key, live().key}


def test_stopping_the_site_puts_the_run_back_in_the_queue(site):
    def stop(step, share):
        if step == "Fitting":
            raise SystemExit

    with pytest.raises(SystemExit):
        train_now(kind="refresh", progress=stop)
    train_queued()

    assert list(TrainingRun.objects.values_list("status", "attempt")) == [("live", 1)]
