"""A member's watchlist, searched, filtered and in the order they ask for."""

from __future__ import annotations

from collections import Counter

import numpy as np
from django.db.models import F, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from catalog.models import WatchlistEntry
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from catalog.search.names import search_movie_ids
from catalog.search.titles import library_key
from recommender.serving.picks import Pick, picks_for
from recommender.serving.recommendations import PickPage
from recommender.serving.viewer import Viewer, having
from recsite.core.paging import turn_page


class WatchlistSort(TextChoices):
    ADDED = "added", _("Latest added")
    BEST = "best", _("Best for me")
    TITLE = "title", _("Title")
    NEWEST = "-year", _("Newest")


_ORDER = {
    WatchlistSort.BEST.value: F("movie__popularity").desc(),
    WatchlistSort.NEWEST.value: F("movie__year").desc(nulls_last=True),
}


def watchlist_picks(
    viewer: Viewer,
    *,
    search: str = "",
    filters: MovieFilter | None = None,
    sort: str = "",
    limit: int,
    cursor: str = "",
) -> PickPage:
    """Give a page of the watchlist. Without a sort, it is best match first, or else latest added first."""

    def rank(skipped_ids: np.ndarray, count: int) -> np.ndarray:
        entries = _entries(viewer, filters).order_by(_ORDER.get(sort, "-added_at"), "-id")
        if sort == WatchlistSort.TITLE:
            rows = entries.values_list("movie_id", "movie__title")
            ids = np.array([row[0] for row in sorted(rows, key=lambda row: library_key(row[1]))], np.int64)
        else:
            ids = np.fromiter(entries.values_list("movie_id", flat=True), np.int64)
        if search.strip():
            matches = search_movie_ids(search, user=viewer.user)
            ids = ids[np.isin(ids, matches)] if sort else matches[np.isin(matches, ids)]
        ids = ids[~np.isin(ids, skipped_ids)]
        return likeliest_first(viewer, ids) if sort == WatchlistSort.BEST else ids

    ids, next_cursor = turn_page(
        owner=f"watchlist-{viewer.user_id}",
        cursor=cursor,
        limit=limit,
        rank=rank,
        check=lambda ids: np.isin(ids, viewer.saved_ids),
    )
    return PickPage(picks_for(viewer, movies_in_order(ids.tolist(), viewer.user)), next_cursor)


def best_of_watchlist(viewer: Viewer, filters: MovieFilter, *, limit: int) -> list[Pick]:
    """Give the saved films likeliest to please, of those that aren't rated, hidden or banned."""
    if not viewer.saved_ids:
        return []
    entries = _entries(viewer, filters).order_by(_ORDER[WatchlistSort.BEST], "-id")
    for feature in viewer.never:
        entries = entries.exclude(movie__in=having(feature).movies(viewer.user))
    ids = np.fromiter(entries.values_list("movie_id", flat=True), np.int64)
    ids = ids[~np.isin(ids, viewer.ratings.movie_ids) & ~np.isin(ids, viewer.hidden_ids)]
    return picks_for(viewer, movies_in_order(likeliest_first(viewer, ids)[:limit].tolist(), viewer.user))


def likeliest_first(viewer: Viewer, movie_ids: np.ndarray) -> np.ndarray:
    """Order by chance of liking, not as picks are ranked: someone has already chosen these."""
    like_probabilities = viewer.like_probabilities(movie_ids)
    return movie_ids[np.argsort([-like_probabilities.get(pk, 0) for pk in movie_ids.tolist()], kind="stable")]


def count_genres(viewer: Viewer) -> Counter[str]:
    return Counter(
        name for names in _entries(viewer).values_list("movie__genre_names", flat=True) for name in names
    )


def _entries(viewer: Viewer, filters: MovieFilter | None = None) -> QuerySet[WatchlistEntry]:
    entries = WatchlistEntry.objects.filter(user_id=viewer.user_id or 0)
    if filters or viewer.age is not None:
        return entries.filter(movie__in=(filters or MovieFilter()).movies(viewer.user))
    return entries
