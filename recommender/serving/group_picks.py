"""Picks for a movie night. They carry no reasons, since a reason would name a guest's ratings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from recommender.engine.group import LEAST_LIKE_PROBABILITY, rank_for_group
from recommender.feedback.voting import Ballot, read_ballot
from recommender.models import MovieNight
from recommender.serving.answers import digest
from recommender.serving.recommendations import ModelSource, Options, PopularSource
from recommender.serving.viewer import EVEN_PROBABILITY, Viewer
from recsite.core.batches import batches
from recsite.core.paging import turn_page

_SEARCHED_AT_ONCE = 2_000


@dataclass(frozen=True)
class GroupPick:
    movie: Movie
    like_probabilities: dict[str, float]  # By username


@dataclass(frozen=True)
class GroupPage:
    picks: list[GroupPick]
    next_cursor: str | None
    is_personal: bool = False  # Otherwise these are just popular films.


class _GroupSource(ModelSource):
    def __init__(self, viewers: list[Viewer], filters: MovieFilter, ruled_out_ids: list[int]) -> None:
        unseen = np.all([viewer.unseen(filters) for viewer in viewers], axis=0)
        super().__init__(viewers[0], Options(), viewers[0].without(unseen, ruled_out_ids))
        self.viewers, self.members = viewers, [viewer.member for viewer in viewers]

    def rank(self, skipped_ids: np.ndarray, count: int) -> np.ndarray:
        """Every guest asks for the same list, so it is kept under all of their marks."""
        allowed = self.remaining(skipped_ids)
        question = "group", count, digest(np.packbits(allowed)), *(viewer.inputs for viewer in self.viewers)
        return self.viewer.recall(question, lambda: self._rank(allowed, count)).copy()

    def _rank(self, allowed: np.ndarray, count: int) -> np.ndarray:
        best = rank_for_group(self.members, allowed, count)
        if len(best) < count:  # Few of the guests' own favourites suit them all, but other films may.
            allowed[best] = False
            best = np.append(
                best, rank_for_group(self.members, self._search(allowed, count), count - len(best))
            )
        return self.viewer.model.movie_ids[best]

    def check(self, movie_ids: np.ndarray) -> np.ndarray:
        """Since the order was made, a guest may have joined, or rated something that sours a film."""
        indices = self.viewer.model.indices_of(movie_ids)
        suiting = indices[super().check(movie_ids)].tolist()
        for viewer in self.viewers:
            judged = zip(suiting, viewer.predictions(suiting), strict=True)
            suiting = [index for index, (chance, _) in judged if chance >= LEAST_LIKE_PROBABILITY]
        return np.isin(indices, suiting)

    def _search(self, allowed: np.ndarray, count: int) -> np.ndarray:
        """Mark `count` or more films that suit everyone, or all there are, the best known first."""
        by_popularity, found = self.viewer.model.by_popularity, np.zeros_like(allowed)
        for batch in batches(by_popularity[allowed[by_popularity]], _SEARCHED_AT_ONCE):
            found[self._suiting_all(np.array(batch))] = True
            if np.count_nonzero(found) >= count:
                break
        return found

    def _suiting_all(self, indices: np.ndarray) -> np.ndarray:
        for member in self.members:
            if len(indices):
                indices = indices[member.predict(indices).like_probability >= LEAST_LIKE_PROBABILITY]
        return indices


def night_picks(
    night: MovieNight,
    filters: MovieFilter | None = None,
    *,
    limit: int,
    cursor: str = "",
    ballot: Ballot | None = None,
) -> GroupPage:
    """Give films that no guest has seen, hidden, banned or vetoed, and that none is likely to dislike."""
    ballot = ballot or read_ballot(night)
    filters = (filters or MovieFilter()).within_age(ballot.age_limit)
    viewers = [Viewer(guest) for guest in night.guests.filter(is_active=True).order_by("username")]
    if not viewers:
        return GroupPage([], None)
    # Another version may have gone live between two guests, and nobody's private films have a say here.
    model = viewers[0].shared
    for viewer in viewers:
        viewer.live = viewer.shared = model
    source = (_GroupSource if model else _popular_source)(viewers, filters, ballot.ruled_out_ids)
    ids, next_cursor = turn_page(
        owner=f"night-{night.pk}", cursor=cursor, limit=limit, rank=source.rank, check=source.check
    )
    like_probabilities = {viewer.user.get_username(): viewer.like_probabilities(ids) for viewer in viewers}
    picks = [
        GroupPick(
            movie,
            {name: theirs.get(movie.pk, EVEN_PROBABILITY) for name, theirs in like_probabilities.items()},
        )
        for movie in movies_in_order(ids.tolist())
    ]
    return GroupPage(picks, next_cursor, is_personal=any(viewer.is_personal for viewer in viewers))


def _popular_source(viewers: list[Viewer], filters: MovieFilter, ruled_out_ids: list[int]) -> PopularSource:
    movies = viewers[0].unseen_movies(filters).exclude(pk__in=ruled_out_ids)
    for viewer in viewers[1:]:
        movies = movies.filter(pk__in=viewer.unseen_movies().values("id"))
    return PopularSource(viewers[0], movies)
