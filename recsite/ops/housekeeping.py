"""The daily clearing-out that makes disk use level off."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from catalog.ratings.change_log import compact_log
from recommender.feedback.impressions import clear_old_impressions
from recommender.models import Evaluation, TrainingRun
from recommender.training.registry.retention import prune_versions
from recommender.training.registry.storage import drop_old_copies
from recommender.training.registry.versions import refit_without_the_removed
from recommender.training.report import live_evaluation
from recsite.portability.imports.uploads import clear_old_uploads

KEPT_EVALUATIONS = 150  # About three years of weekly tuning.
RUNS_LAST = timedelta(days=90)
MESSAGES_LAST = timedelta(days=2)


def clean_up() -> None:
    refit_without_the_removed()  # The run that a removal queued may have failed or been cancelled.
    prune_versions()
    drop_old_copies()
    _clear_history()
    clear_old_impressions()
    clear_old_uploads()
    compact_log()
    _clear_broker_files()
    _clear_old_kernels()


def _clear_history() -> None:
    live = live_evaluation()
    old = list(Evaluation.objects.values_list("id", flat=True)[KEPT_EVALUATIONS:])
    Evaluation.objects.filter(pk__in=old).exclude(pk=live.pk if live else 0).delete()
    TrainingRun.objects.filter(
        finished_at__lt=timezone.now() - RUNS_LAST, version=None, evaluations=None
    ).delete()


def _clear_broker_files() -> None:
    """Delete what killed processes left behind, and messages for a queue that no worker reads."""
    for path in (settings.BROKER_DIR / "queue").glob("*"):
        with suppress(FileNotFoundError):  # A worker may take it meanwhile.
            if time.time() - path.stat().st_mtime > MESSAGES_LAST.total_seconds():
                path.unlink()


def _clear_old_kernels() -> None:
    for folder in settings.KERNEL_DIR.parent.glob("*"):
        if folder != settings.KERNEL_DIR:
            shutil.rmtree(folder, ignore_errors=True)
