"""Paging through a ranking that changes with every rating, without repeating or skipping a film.

A cursor names a short-lived snapshot of the order and a place in it. The name is a digest of the
order, so an unchanged list gives an unchanged response and its ETag holds. It also carries a digest of the
films before its place, so that without the snapshot it can tell whether a fresh order may be read on.
"""

import hashlib
import re
from collections.abc import Callable

import numpy as np
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

SNAPSHOT_SECONDS = 3600
SNAPSHOT_DEPTH = 120  # Films ranked at a time
CURSOR = re.compile(r"([0-9a-f]{16})([0-9a-f]{16})-([0-9]{1,6})")

# (ids to leave out, count) -> the best other ids: `count` or more, unless they run out
Rank = Callable[[np.ndarray, int], np.ndarray]
Check = Callable[[np.ndarray], np.ndarray]  # ids -> whether each may still be shown


def turn_page(
    *, owner: str, cursor: str, limit: int, rank: Rank, check: Check
) -> tuple[np.ndarray, str | None]:
    """Give a page's movie ids and the next page's cursor. Without a cursor, rank afresh."""
    order, start, parts = np.zeros(0, np.int64), 0, None
    if cursor:
        if not (parts := CURSOR.fullmatch(cursor)):
            text = _("This isn't a place in a list. Start again from the first page.")
            raise ValidationError({"cursor": text})
        order, start = np.frombuffer(cache.get(f"order:{owner}:{parts[1]}", b""), np.int64), int(parts[3])
    if not cursor or np.count_nonzero(check(order[start:])) <= limit:
        missing = max(start - len(order), 0) + limit + 1
        order = np.concatenate([order, rank(order, max(missing, SNAPSHOT_DEPTH))])
    if parts and _digest(np.sort(order[:start])) != parts[2]:
        text = _("The list has changed since you opened it. Start again from the first page.")
        raise ValidationError({"cursor": text})
    places = start + np.flatnonzero(check(order[start:]))
    if len(places) <= limit:
        return order[places], None
    name, place = _digest(order), places[limit]
    cache.set(f"order:{owner}:{name}", order.tobytes(), SNAPSHOT_SECONDS)
    return order[places[:limit]], f"{name}{_digest(np.sort(order[:place]))}-{place}"


def _digest(movie_ids: np.ndarray) -> str:
    return hashlib.blake2b(movie_ids.tobytes(), digest_size=8).hexdigest()
