"""A member's watchlist, searched, filtered and in the order they ask for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import F, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from catalog.models import WatchlistEntry
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from catalog.search.names import search_movie_ids
from catalog.search.titles import library_key
from recommender.engine.data import Feature
from recommender.serving.picks import Pick, picks_for
from recommender.serving.recommendations import PickPage
from recommender.serving.viewer import Viewer, having
from recsite.accounts.models import User, age_limit
from recsite.core.database.plain_reads import fetch_rows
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
        entries = _entries(viewer.user, filters).order_by(_ORDER.get(sort, "-added_at"), "-id")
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
    passed_over = {*viewer.ratings.movie_ids.tolist(), *viewer.hidden_ids}
    saved = fetch_rows(*_select_unbanned(viewer.user_id, viewer.age, filters, viewer.never))
    ids = np.array([pk for (pk,) in saved if pk not in passed_over], np.int64)
    return picks_for(viewer, movies_in_order(likeliest_first(viewer, ids)[:limit].tolist(), viewer.user))


@lru_cache(maxsize=256)
def _select_unbanned(
    user_id: int, age: int | None, filters: MovieFilter, never: frozenset[Feature]
) -> tuple[str, Sequence[object]]:
    user = User(user_id, age=age)
    entries = _entries(user, filters).order_by(_ORDER[WatchlistSort.BEST], "-id")
    for feature in never:
        entries = entries.exclude(movie__in=having(feature).movies(user))
    return entries.values_list("movie_id").query.sql_with_params()


def likeliest_first(viewer: Viewer, movie_ids: np.ndarray) -> np.ndarray:
    """Order by chance of liking, not as picks are ranked: someone has already chosen these."""
    like_probabilities = viewer.like_probabilities(movie_ids)
    return movie_ids[np.argsort([-like_probabilities.get(pk, 0) for pk in movie_ids.tolist()], kind="stable")]


def count_genres(viewer: Viewer) -> Counter[str]:
    return Counter(
        name for names in _entries(viewer.user).values_list("movie__genre_names", flat=True) for name in names
    )


def _entries(user: User | AnonymousUser, filters: MovieFilter | None = None) -> QuerySet[WatchlistEntry]:
    entries = WatchlistEntry.objects.filter(user_id=user.pk or 0)
    if filters or age_limit(user) is not None:
        return entries.filter(movie__in=(filters or MovieFilter()).movies(user))
    return entries
