"""What is on the watchlists of the guests who share theirs with a movie night."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef

from catalog.models import HiddenMovie, Movie, Rating, WatchlistEntry
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from recommender.feedback.voting import Ballot
from recommender.models import MovieNight
from recommender.serving.viewer import Viewer
from recommender.serving.watchlist import likeliest_first
from recsite.core.paging import turn_page


@dataclass(frozen=True)
class SharedMovie:
    movie: Movie
    saved_by: list[str]


def shared_movies(
    viewer: Viewer, night: MovieNight, ballot: Ballot, filters: MovieFilter, *, limit: int, cursor: str = ""
) -> tuple[list[SharedMovie], str | None]:
    """Give a page of saved films, those on the most lists first and then by the viewer's own chance.

    The other guests' ratings play no part: by saving a film and looking here, one could test for them.
    """
    own = {"user": OuterRef("user"), "movie": OuterRef("movie")}
    entries = WatchlistEntry.objects.filter(
        ~Exists(Rating.objects.filter(**own)),
        ~Exists(HiddenMovie.objects.filter(**own)),
        user__in=night.watchlist_sharers.filter(is_active=True),
        movie__in=viewer.unseen_movies(filters.within_age(ballot.age_limit)),
    ).exclude(movie__in=ballot.ruled_out_ids)
    saved_by = defaultdict(list)
    for movie_id, name in entries.order_by("user__username", "id").values_list("movie_id", "user__username"):
        saved_by[movie_id].append(name)
    saved = np.array(list(saved_by), np.int64)

    def rank(skipped_ids: np.ndarray, count: int) -> np.ndarray:
        ids = likeliest_first(viewer, saved[~np.isin(saved, skipped_ids)])
        return ids[np.argsort([-len(saved_by[pk]) for pk in ids.tolist()], kind="stable")]

    ids, next_cursor = turn_page(
        owner=f"shared-{night.pk}-{viewer.user_id}",
        cursor=cursor,
        limit=limit,
        rank=rank,
        check=lambda ids: np.isin(ids, saved),
    )
    return [SharedMovie(movie, saved_by[movie.pk]) for movie in movies_in_order(ids.tolist())], next_cursor
