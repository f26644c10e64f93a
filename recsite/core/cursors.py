"""Paging through a ranking that changes with every rating, without repeating or skipping a film.

A cursor names a short-lived snapshot of the order and a place in it. The name is a digest of the
order, so an unchanged list gives an unchanged response and its ETag holds.
"""

import hashlib
import re
from collections.abc import Callable

import numpy as np
from django.core.cache import cache
from django.core.exceptions import ValidationError

SNAPSHOT_SECONDS = 3600
SNAPSHOT_DEPTH = 120  # Films ranked at a time
CURSOR = re.compile(r"([0-9a-f]{16})-([0-9]{1,6})")

# (ids to leave out, count) -> the best other ids: `count` or more, unless they run out
Rank = Callable[[np.ndarray, int], np.ndarray]
Check = Callable[[np.ndarray], np.ndarray]  # ids -> whether each may still be shown


def turn_page(
    *, owner: str, cursor: str, limit: int, rank: Rank, check: Check
) -> tuple[np.ndarray, str | None]:
    """Give a page's movie ids and the next page's cursor. Without a cursor, rank afresh."""
    order, start = np.zeros(0, np.int64), 0
    if cursor:
        if not (parts := CURSOR.fullmatch(cursor)):
            raise ValidationError(
                {"cursor": "This isn't a place in a list. Start again from the first page."}
            )
        # An expired snapshot is ranked again, and read from the same place.
        order, start = np.frombuffer(cache.get(f"order:{owner}:{parts[1]}", b""), np.int64), int(parts[2])
    if not cursor or np.count_nonzero(check(order[start:])) <= limit:
        missing = max(start - len(order), 0) + limit + 1
        order = np.concatenate([order, rank(order, max(missing, SNAPSHOT_DEPTH))])
    places = start + np.flatnonzero(check(order[start:]))
    if len(places) <= limit:
        return order[places], None
    name = hashlib.blake2b(order.tobytes(), digest_size=8).hexdigest()
    cache.set(f"order:{owner}:{name}", order.tobytes(), SNAPSHOT_SECONDS)
    return order[places[:limit]], f"{name}-{places[limit]}"
