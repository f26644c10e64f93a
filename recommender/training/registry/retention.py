"""Which versions are kept: the latest few, then one a day, then one a week, within a disk budget."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from recommender.models import MEGABYTE, ModelVersion, TrainingPlan

RECENT_VERSIONS, DAILY_DAYS = 3, 7
KEPT_DAYS = 30  # No version but the live one lasts longer.


def versions_to_keep(versions: Sequence[ModelVersion], now: datetime, budget: int) -> list[ModelVersion]:
    """Choose from versions given newest first, and list them most needed first."""
    live = [version for version in versions if version.is_live]
    # A day short of the promise, since pruning may run only daily.
    young = [
        version
        for version in versions
        if not version.is_live
        and version.hold != ModelVersion.Hold.UNREADABLE
        and now - version.created_at < timedelta(days=KEPT_DAYS - 1)
    ]
    served = [version for version in young if version.went_live_at and not version.hold]
    first_of_period = {_period(version, now): version for version in served}
    # A row of held versions must not push out the one to fall back on, those rolled back from, or one that
    # waits for a decision.
    fallback = sorted(served, key=lambda version: version.went_live_at or now)[-1:]
    withdrawn = [version for version in young if version.hold == ModelVersion.Hold.WITHDRAWN]
    undecided = [version for version in young if version.hold == ModelVersion.Hold.WORSE]
    wanted = [*fallback, *withdrawn, *young[:RECENT_VERSIONS], *undecided[:1], *first_of_period.values()]
    kept, room = live, budget - sum(version.size for version in live)
    for version in wanted:
        if version not in kept and version.size <= room:
            kept.append(version)
            room -= version.size
    return kept


def _period(version: ModelVersion, now: datetime) -> object:
    day = version.created_at.date()
    return day if (now.date() - day).days < DAILY_DAYS else day.isocalendar()[:2]


def prune_versions(most: int | None = None) -> None:
    # Imported here so that pages can read KEPT_DAYS without loading the engine.
    from recommender.training.registry.storage import MODELS, delete_folder

    with transaction.atomic():
        budget = TrainingPlan.objects.locked().disk_budget * MEGABYTE
        versions = list(ModelVersion.objects.all())
        kept = versions_to_keep(versions, timezone.now(), budget)[:most]
        keys = [version.key for version in versions if version not in kept]
        ModelVersion.objects.filter(key__in=keys).delete()
    for key in keys:
        delete_folder(f"{MODELS}/{key}")
