"""What members did with the picks that they were shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import date
from typing import Any

from django.db.models import Count, Model, OuterRef, Q, Subquery

from catalog.models import HiddenMovie, Rating, WatchlistEntry
from recommender.engine.data import LIKE_THRESHOLD
from recommender.feedback.impressions import week_of
from recommender.models import Impression

OUTCOMES = ("liked", "saved", "dismissed")


def live_results() -> list[dict[str, Any]]:
    """Count picks and their outcomes by week and kind of reason.

    An outcome counts if it followed the showing within the same week. So no action is counted twice,
    and older weeks have had no longer to collect them.
    """
    shown = Impression.objects.filter(user__is_active=True)
    acted_on = shown.annotate(
        liked=_when(Rating, "rated_at", stars__gte=LIKE_THRESHOLD),
        saved=_when(WatchlistEntry, "added_at"),
        dismissed=_when(HiddenMovie, "hidden_at", reason=HiddenMovie.Reason.NOT_INTERESTED),
    ).filter(Q(liked__isnull=False) | Q(saved__isnull=False) | Q(dismissed__isnull=False))
    counts: dict[tuple[date, str], Counter[str]] = defaultdict(Counter)
    for week, kind, shown_at, *times in acted_on.values_list("week", "reason_kind", "shown_at", *OUTCOMES):
        for outcome, at in zip(OUTCOMES, times, strict=True):
            counts[week, kind][outcome] += bool(at and at >= shown_at and week_of(at) == week)
    totals = shown.values_list("week", "reason_kind").annotate(Count("id")).order_by("week", "reason_kind")
    return [
        {"week": week.isoformat(), "reason": kind, "shown": total}
        | {outcome: counts[week, kind][outcome] for outcome in OUTCOMES}
        for week, kind, total in totals
    ]


def _when(model: type[Model], field: str, **conditions: Any) -> Subquery:
    rows = model._default_manager.filter(user=OuterRef("user"), movie=OuterRef("movie"), **conditions)
    return Subquery(rows.values(field))
