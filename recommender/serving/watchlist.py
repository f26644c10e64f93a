"""A member's watchlist, in the order they ask for."""

from __future__ import annotations

import numpy as np
from django.db.models import F, TextChoices

from catalog.models import WatchlistEntry
from catalog.search.browse import movies_in_order
from recommender.serving.picks import picks_for
from recommender.serving.recommendations import PickPage
from recommender.serving.viewer import Viewer
from recsite.core.cursors import turn_page


class WatchlistSort(TextChoices):
    ADDED = "added", "Latest added"
    BEST = "best", "Best for me"
    TITLE = "title", "Title"
    NEWEST = "-year", "Newest"


_ORDER = {
    WatchlistSort.ADDED: F("added_at").desc(),
    WatchlistSort.BEST: F("movie__popularity").desc(),
    WatchlistSort.TITLE: F("movie__title").asc(),
    WatchlistSort.NEWEST: F("movie__year").desc(nulls_last=True),
}


def watchlist_picks(viewer: Viewer, *, sort: str = "", limit: int, cursor: str = "") -> PickPage:
    """Give a page of the watchlist. "Best" is by chance of liking: the member has already chosen these."""
    chosen = WatchlistSort(sort or WatchlistSort.ADDED)

    def rank(skipped_ids: np.ndarray, count: int) -> np.ndarray:
        entries = WatchlistEntry.objects.filter(user_id=viewer.user_id or 0).order_by(_ORDER[chosen], "-id")
        ids = np.fromiter(entries.values_list("movie_id", flat=True), np.int64)
        ids = ids[~np.isin(ids, skipped_ids)]
        if chosen == WatchlistSort.BEST:
            like_probabilities = viewer.like_probabilities(ids)
            ids = ids[np.argsort([-like_probabilities.get(pk, 0) for pk in ids.tolist()], kind="stable")]
        return ids

    ids, next_cursor = turn_page(
        owner=f"watchlist-{viewer.user_id}",
        cursor=cursor,
        limit=limit,
        rank=rank,
        check=lambda ids: np.isin(ids, viewer.saved_ids),
    )
    return PickPage(picks_for(viewer, movies_in_order(ids.tolist(), viewer.user)), next_cursor)
