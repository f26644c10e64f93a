import pytest
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ValidationError
from django.core.files.storage import FileSystemStorage

from recommender.models import ModelVersion, TrainingPlan, TrainingRun
from recommender.training.pipeline import train_now, train_queued
from recommender.training.registry import versions
from tests.recommender.training.steps import damage, live, original_folder, retrain_on_more


@pytest.fixture
def old(trained):
    return live()


@pytest.fixture
def new(old):
    return retrain_on_more().version


def test_a_rollback_holds_until_it_is_lifted(old, new, boss):
    versions.promote_version(version=versions.rollback_target(), user=boss)

    assert live() == old
    assert train_now(kind="refresh").status == "skipped"
    assert retrain_on_more().version.hold == "rollback"
    assert live() == old

    versions.lift_rollback(user=boss)
    train_queued()

    assert live().pk > new.pk
    assert versions.rollback_target() == old
    assert [entry.change_message for entry in LogEntry.objects.order_by("id")][:2] == [
        f"Rolled back from version {new.pk}.",
        "Lifted the rollback.",
    ]


def test_a_damaged_version_cannot_be_put_live(old, new, boss):
    damage(original_folder(old))

    with pytest.raises(ValidationError, match="cannot be read"):
        versions.promote_version(version=old, user=boss)

    assert live() == new
    assert versions.rollback_target() is None


@pytest.mark.parametrize("fault", ["damaged", "missing", "format"])
def test_an_unreadable_live_version_gives_way_and_starts_a_retrain(old, new, fault):
    if fault == "damaged":
        damage(original_folder(new))
    elif fault == "missing":
        (original_folder(new) / new.files[0]).unlink()
    else:
        ModelVersion.objects.filter(pk=new.pk).update(format=0)

    versions.replace_unreadable_version()

    assert live() == old
    assert TrainingRun.objects.get(pk=new.run_id).status == "failed"
    assert TrainingRun.objects.queued().get().trigger == "unreadable"
    train_queued()
    assert live().fingerprint == new.fingerprint
    assert not original_folder(new).exists()


def test_a_rollback_does_not_leave_the_site_without_a_model(old, new, boss):
    versions.promote_version(version=old, user=boss)
    ModelVersion.objects.update(format=0)

    assert train_now(kind="refresh").status == "live"
    assert TrainingPlan.objects.current().rolled_back_at is None


def test_a_storage_that_is_down_says_nothing_against_the_version(old, monkeypatch):
    def refuse(*given):
        raise ConnectionError("The storage is down.")

    monkeypatch.setattr(FileSystemStorage, "_open", refuse)

    assert retrain_on_more().status == "failed"
    assert (live(), live().hold) == (old, "")


def test_roll_back_offers_the_version_that_served_last_whatever_its_number(old, new, boss):
    ModelVersion.objects.filter(pk=new.pk).update(is_live=False, went_live_at=None, hold="worse")
    ModelVersion.objects.filter(pk=old.pk).update(is_live=True)
    newest = retrain_on_more().version
    TrainingPlan.objects.update(rejected=new.settings)

    versions.promote_version(version=ModelVersion.objects.get(pk=new.pk), user=boss)

    assert versions.rollback_target() == newest
    assert TrainingPlan.objects.get().rejected == {}
    versions.promote_version(version=versions.rollback_target(), user=boss)
    assert (live(), versions.rolled_back_from()) == (newest, new)
