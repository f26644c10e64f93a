import os
from datetime import timedelta

from django.utils import timezone

from recommender.feedback.impressions import week_of
from recommender.models import Impression, ModelVersion, TrainingRun
from recommender.training.registry import storage
from recsite.ops import tasks
from tests.recommender.training.steps import live, original_folder, retrain_on_more


def test_the_daily_job_clears_what_is_old_and_keeps_what_is_in_use(trained, member, settings):
    old, now = live(), timezone.now()
    new = retrain_on_more().version
    ModelVersion.objects.update(created_at=now - timedelta(days=100))
    TrainingRun.objects.update(finished_at=now - timedelta(days=100))
    for at in (now, now - timedelta(weeks=13)):
        Impression.objects.create(user=member, movie=trained.proposal, shown_at=at, week=week_of(at))
    stale, fresh = (settings.BROKER_DIR / "queue" / name for name in ("1.claimed", "2.draft"))
    for path in (stale, fresh):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    os.utime(stale, (0, 0))

    tasks.clean_up()

    assert list(ModelVersion.objects.all()) == [new]
    assert list(TrainingRun.objects.all()) == [new.run]
    assert [original_folder(version).exists() for version in (old, new)] == [False, True]
    assert [storage.copy_folder(version.key).exists() for version in (old, new)] == [False, True]
    assert Impression.objects.get().shown_at == now
    assert (stale.exists(), fresh.exists()) == (False, True)
