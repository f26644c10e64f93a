"""Listing a member's own ratings."""

import numpy as np
from django.db.models import F, QuerySet, TextChoices

from catalog.models import Rating
from catalog.search.browse import MAX_MATCHES
from catalog.search.names import search_movie_ids
from recsite.accounts.models import User
from recsite.core.cursors import turn_page


class RatingSort(TextChoices):
    LATEST = "latest", "Latest"
    HIGHEST = "highest", "Highest"
    LOWEST = "lowest", "Lowest"
    TITLE = "title", "Title"


_RATING_ORDER = {
    RatingSort.LATEST: [],
    RatingSort.HIGHEST: [F("rough").asc(), F("stars").desc()],
    RatingSort.LOWEST: [F("rough").asc(), F("stars").asc()],
    RatingSort.TITLE: [F("movie__title").asc()],
}


def ratings_page(
    user: User, *, search: str = "", sort: str = "", limit: int, cursor: str = ""
) -> tuple[list[Rating], str | None]:
    """Give a page of the member's ratings and the next cursor. Editing them doesn't reorder later pages."""
    current = np.fromiter(
        browse_ratings(user, search=search, sort=sort).values_list("movie_id", flat=True), np.int64
    )
    ids, next_cursor = turn_page(
        owner=f"ratings-{user.pk}",
        cursor=cursor,
        limit=limit,
        rank=lambda skipped_ids, count: current[~np.isin(current, skipped_ids)],
        check=lambda ids: np.isin(ids, current),
    )
    ratings = user.ratings.select_related("movie").filter(movie_id__in=ids.tolist())
    found = {rating.movie_id: rating for rating in ratings}
    return [found[pk] for pk in ids.tolist() if pk in found], next_cursor


def browse_ratings(user: User, *, search: str = "", sort: str = "") -> QuerySet[Rating]:
    ratings = user.ratings.select_related("movie")
    if search.strip():
        rated = set(user.ratings.values_list("movie_id", flat=True))
        matches = [pk for pk in search_movie_ids(search).tolist() if pk in rated]
        ratings = ratings.filter(movie_id__in=matches[:MAX_MATCHES])
    order = _RATING_ORDER[RatingSort(sort or RatingSort.LATEST)]
    return ratings.order_by(*order, F("rated_at").desc(nulls_last=True), "-id")
