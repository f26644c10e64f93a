"""The three ways through a long list. `recsite.core.api.paging` gives each its place in the API.

- By snapshot, for rankings. They change with every rating, and no other way repeats and skips nothing.
- By id, for stored rows in the API. It keeps no state, and rows that come and go shift nothing.
- By offset, for the catalogue and for pages with numbers, which a reader must be able to jump to.
"""

import hashlib
import re
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

SNAPSHOT_SECONDS = 3600
SNAPSHOT_DEPTH = 120  # Films ranked at a time
CURSOR = re.compile(r"([0-9a-f]{16})([0-9a-f]{16})-([0-9]{1,6})")

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)
# (ids to leave out, count) -> the best other ids: `count` or more, unless they run out
Rank = Callable[[np.ndarray, int], np.ndarray]
Check = Callable[[np.ndarray], np.ndarray]  # ids -> whether each may still be shown


def turn_page(
    *, owner: str, cursor: str, limit: int, rank: Rank, check: Check
) -> tuple[np.ndarray, str | None]:
    """Give a page's movie ids and the next page's cursor. Without a cursor, rank afresh.

    A cursor names a short-lived snapshot of the order and a place in it. The name is a digest of the
    order, so an unchanged list gives an unchanged response and its ETag holds. It also carries a digest of
    the films before its place, so that without the snapshot it can tell whether a fresh order may be read on.
    """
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


def rows_after(
    rows: QuerySet[Row], last_id: int | None, limit: int, *, newest_first: bool
) -> tuple[list[Row], int | None]:
    """Give a page of rows in order of id, and its last id if more follow."""
    if last_id is not None:
        rows = rows.filter(pk__lt=last_id) if newest_first else rows.filter(pk__gt=last_id)
    found = list(rows.order_by("-pk" if newest_first else "pk")[: limit + 1])
    return found[:limit], found[limit - 1].pk if len(found) > limit else None


def read_from(read: Callable[[int, int], list[Item]], offset: int, limit: int) -> tuple[list[Item], bool]:
    """Give a page and whether more follow, without counting them all. `read` takes an offset and a count."""
    found = read(offset, limit + 1)
    return found[:limit], len(found) > limit


def numbered_page(request: HttpRequest, rows: QuerySet[Row], length: int) -> Page:
    """Give the `?page=` of a list that is short enough to count."""
    return Paginator(rows, length).get_page(request.GET.get("page"))


def _digest(movie_ids: np.ndarray) -> str:
    return hashlib.blake2b(movie_ids.tobytes(), digest_size=8).hexdigest()
