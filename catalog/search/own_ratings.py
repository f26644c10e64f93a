"""Listing a member's own ratings."""

import numpy as np
from django.db.models import F, OrderBy, TextChoices
from django.utils.translation import gettext_lazy

from catalog.models import Rating, of_visible_movies
from catalog.search.names import search_movie_ids
from catalog.search.titles import library_key
from recsite.accounts.models import User
from recsite.core.paging import turn_page


class RatingSort(TextChoices):
    LATEST = "latest", gettext_lazy("Latest")
    HIGHEST = "highest", gettext_lazy("Highest")
    LOWEST = "lowest", gettext_lazy("Lowest")
    TITLE = "title", gettext_lazy("Title")


_RATING_ORDER: dict[str, list[OrderBy]] = {
    RatingSort.HIGHEST: [F("rough").asc(), F("stars").desc()],
    RatingSort.LOWEST: [F("rough").asc(), F("stars").asc()],
}


def ratings_page(
    user: User, *, search: str = "", sort: str = "", limit: int, cursor: str = ""
) -> tuple[list[Rating], str | None]:
    """Give a page of the member's ratings and the next cursor. Editing them doesn't reorder later pages."""
    current = rated_movie_ids(user, search=search, sort=sort)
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


def rated_movie_ids(user: User, *, search: str = "", sort: str = "") -> np.ndarray:
    """Without a sort, the list is best match first, or else latest first."""
    order = _RATING_ORDER.get(sort, [])
    ratings = of_visible_movies(user.ratings.all(), user).order_by(
        *order, F("rated_at").desc(nulls_last=True), "-id"
    )
    if sort == RatingSort.TITLE:
        rows = ratings.values_list("movie_id", "movie__title", "movie__year")
        ids = [pk for pk, _, _ in sorted(rows, key=lambda row: (library_key(row[1]), row[2] or 0))]
    else:
        ids = list(ratings.values_list("movie_id", flat=True))
    rated = np.array(ids, np.int64)
    if not search.strip():
        return rated
    matches = search_movie_ids(search, user=user)
    return rated[np.isin(rated, matches)] if sort else matches[np.isin(matches, rated)]
