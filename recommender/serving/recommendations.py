"""The "For you" list."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from django.db.models import QuerySet

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from recommender.engine.settings import Algorithm
from recommender.feedback.impressions import record_shown
from recommender.serving.picks import Pick, picks_at, picks_for
from recommender.serving.viewer import Viewer
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.paging import turn_page

SHELF = "shelf"  # Among the kinds of reason under which picks are counted
NONE_SKIPPED = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Options:
    filters: MovieFilter = field(default_factory=MovieFilter)
    algorithm: Algorithm = Algorithm.BLEND
    obscurity: float = 0  # From -1, familiar, to 1, hidden gems


@dataclass(frozen=True)
class PickPage:
    picks: list[Pick]
    next_cursor: str | None


class ModelSource:
    """The films that a viewer may be offered, in the live model's order."""

    def __init__(self, viewer: Viewer, options: Options, offered: np.ndarray | None = None) -> None:
        self.viewer, self.options = viewer, options
        self.offered = viewer.offered(options.filters) if offered is None else offered

    def rank(self, skipped_ids: np.ndarray, count: int) -> np.ndarray:
        viewer, allowed = self.viewer, self.remaining(skipped_ids)
        order = viewer.rank(allowed, count, self.options.algorithm, self.options.obscurity)
        return viewer.model.movie_ids[order]

    def remaining(self, skipped_ids: np.ndarray) -> np.ndarray:
        return self.viewer.without(self.offered.copy(), skipped_ids.tolist())

    def check(self, movie_ids: np.ndarray) -> np.ndarray:
        indices = self.viewer.model.indices_of(movie_ids)
        return (indices >= 0) & self.offered[indices]

    def picks(self, movie_ids: np.ndarray) -> list[Pick]:
        return picks_at(self.viewer, self.viewer.model.indices_of(movie_ids))


class PopularSource:
    """The same from the database alone, while there is no model."""

    def __init__(self, viewer: Viewer, movies: QuerySet[Movie]) -> None:
        self.viewer, self.ids = viewer, movies.values_list("id", flat=True)

    def rank(self, skipped_ids: np.ndarray, count: int) -> np.ndarray:
        ids = np.fromiter(self.ids[: len(skipped_ids) + count], np.int64)
        return ids[~np.isin(ids, skipped_ids)][:count]

    def check(self, movie_ids: np.ndarray) -> np.ndarray:
        return np.isin(
            movie_ids, [pk for ids in batches(movie_ids.tolist()) for pk in self.ids.filter(pk__in=ids)]
        )

    def picks(self, movie_ids: np.ndarray) -> list[Pick]:
        return picks_for(self.viewer, movies_in_order(movie_ids.tolist()))


def pick_source(viewer: Viewer, options: Options) -> ModelSource | PopularSource:
    if viewer.live:
        return ModelSource(viewer, options)
    movies = viewer.unseen_movies(options.filters)
    return PopularSource(viewer, movies.exclude(watchlist_entries__user=viewer.user_id or 0))


def recommend_movies(
    viewer: Viewer, options: Options | None = None, *, limit: int, cursor: str = ""
) -> PickPage:
    """Give a page of picks. They are popular films unless `viewer.is_personal`."""
    source = pick_source(viewer, options or Options())
    ids, next_cursor = turn_page(
        owner=f"picks-{viewer.user_id}", cursor=cursor, limit=limit, rank=source.rank, check=source.check
    )
    picks = source.picks(ids)
    note_shown(viewer, picks)
    return PickPage(picks, next_cursor)


def top_picks(viewer: Viewer, options: Options | None = None, *, limit: int) -> list[Pick]:
    """Give the start of the same list, where no further page will be asked for."""
    source = pick_source(viewer, options or Options())
    return source.picks(source.rank(NONE_SKIPPED, limit))


def note_shown(viewer: Viewer, picks: list[Pick], *, on_shelves: bool = False) -> None:
    """On a shelf, the reason that a member is given is the shelf's title."""
    if viewer.present and isinstance(viewer.user, User):
        record_shown(
            viewer.user, [(pick.movie.pk, SHELF if on_shelves else pick.reason.kind) for pick in picks]
        )
