"""Which picks members were shown. A request only notes them in memory; a worker writes them in bulk."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from catalog.models import Movie
from recommender.models import Impression
from recsite.accounts.models import User
from recsite.core.queueing import queue_task

KEPT_WEEKS = 13
SEND_SECONDS = 10
MOST_WAITING = 10_000  # Past this many in one process between sendings, picks go uncounted.

Row = tuple[int, int, str, float]  # user id, movie id, kind of reason, seconds since 1970

_lock = threading.Lock()
_waiting: dict[tuple[int, int], Row] = {}


def record_shown(user: User, picks: Iterable[tuple[int, str]]) -> None:
    """Note (movie id, kind of reason) pairs. It touches neither the database nor the broker."""
    now = time.time()
    with _lock:
        was_empty = not _waiting
        if len(_waiting) < MOST_WAITING:
            for movie_id, kind in picks:
                _waiting.setdefault((user.pk, int(movie_id)), (user.pk, int(movie_id), str(kind), now))
        if was_empty and _waiting:
            timer = threading.Timer(SEND_SECONDS, send_shown)
            timer.daemon = True
            timer.start()


@atexit.register
def send_shown() -> None:
    with _lock:
        rows = list(_waiting.values())
        _waiting.clear()
    if rows:
        queue_task("recommender.tasks.store_shown", rows)


@transaction.atomic
def store_impressions(rows: list[Row]) -> None:
    """Keep the first showing of each week. Members and films deleted in the meantime are left out."""
    users = set(User.objects.filter(pk__in={row[0] for row in rows}).values_list("id", flat=True))
    movies = set(Movie.objects.filter(pk__in={row[1] for row in rows}).values_list("id", flat=True))
    impressions = []
    for user_id, movie_id, kind, seconds in rows:
        if user_id in users and movie_id in movies:
            at = datetime.fromtimestamp(seconds, UTC)
            impressions.append(
                Impression(
                    user_id=user_id, movie_id=movie_id, reason_kind=kind, shown_at=at, week=week_of(at)
                )
            )
    Impression.objects.bulk_create(impressions, ignore_conflicts=True)


def week_of(instant: datetime) -> date:
    day = timezone.localdate(instant)
    return day - timedelta(days=day.weekday())


def clear_old_impressions() -> None:
    Impression.objects.filter(week__lte=week_of(timezone.now()) - timedelta(weeks=KEPT_WEEKS)).delete()
