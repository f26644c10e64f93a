"""Which picks members were shown. A request only notes them in memory; a worker writes them in bulk."""

from __future__ import annotations

import atexit
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from catalog.models import Movie
from recommender.models import Impression
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.queueing import queue_task

KEPT_WEEKS = 13
SEND_SECONDS = 10
MOST_WAITING = 10_000  # Past this many in one process between sendings, picks go uncounted.

Row = tuple[int, int, str, float]  # user id, movie id, kind of reason, seconds since 1970

# Today's showings are left out, so that a list doesn't change for being looked at.
_SELECT_OFTEN_SHOWN = """
    SELECT movie_id, SUM(days_shown) - COUNT(CASE WHEN last_shown_on = %s THEN 1 END)
    FROM recommender_impression WHERE user_id = %s GROUP BY movie_id HAVING SUM(days_shown) > %s
"""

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
    """Keep each week's first showing, and count its days. Members and films since deleted are left out."""
    users = set(User.objects.filter(pk__in={row[0] for row in rows}).values_list("id", flat=True))
    movies = set(Movie.objects.filter(pk__in={row[1] for row in rows}).values_list("id", flat=True))
    impressions, by_day = [], defaultdict(list)
    for user_id, movie_id, kind, seconds in rows:
        if user_id in users and movie_id in movies:
            at = datetime.fromtimestamp(seconds, UTC)
            day, week = timezone.localdate(at), week_of(at)
            pick = {"user_id": user_id, "movie_id": movie_id, "reason_kind": kind}
            impressions.append(Impression(**pick, shown_at=at, last_shown_on=day, week=week))
            by_day[day, week, user_id].append(movie_id)
    Impression.objects.bulk_create(impressions, ignore_conflicts=True)
    for (day, week, user_id), movie_ids in sorted(by_day.items()):
        for batch in batches(movie_ids):
            earlier = Impression.objects.filter(user=user_id, movie__in=batch, week=week)
            earlier.exclude(last_shown_on__gte=day).update(days_shown=F("days_shown") + 1, last_shown_on=day)


def often_shown(user_id: int) -> list[tuple[int, int]]:
    """Give (movie id, days) for the picks that a member has been shown often enough to sink."""
    from recommender.engine.ranking.discovery import FREE_SHOWINGS  # A worker is spared the engine's memory.

    with connection.cursor() as cursor:
        cursor.execute(_SELECT_OFTEN_SHOWN, [timezone.localdate().isoformat(), user_id, FREE_SHOWINGS])
        return cursor.fetchall()


def week_of(instant: datetime) -> date:
    day = timezone.localdate(instant)
    return day - timedelta(days=day.weekday())


def clear_old_impressions() -> None:
    Impression.objects.filter(week__lte=week_of(timezone.now()) - timedelta(weeks=KEPT_WEEKS)).delete()
