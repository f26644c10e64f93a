"""The short run of well-known films with which a new member starts."""

from __future__ import annotations

from dataclasses import dataclass

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from recommender.models import UnseenMovie
from recommender.serving.viewer import Viewer

GOAL = 10


@dataclass(frozen=True)
class Onboarding:
    answered: int  # Ratings of any kind; "not seen" tells nothing of taste, so it doesn't count.
    movies: list[Movie]  # To ask about next
    goal: int = GOAL

    @property
    def done(self) -> bool:
        return self.answered >= self.goal


def next_questions(viewer: Viewer, *, limit: int) -> Onboarding:
    unseen = UnseenMovie.objects.filter(user_id=viewer.user_id or 0).values_list("movie_id", flat=True)
    ids: list[int] = []
    if viewer.live:
        run, passed = viewer.model.onboarding, set(unseen)
        ids = [pk for pk in viewer.model.movie_ids[run[viewer.unseen()[run]]].tolist() if pk not in passed]
    movies = movies_in_order(ids[:limit])
    if len(movies) < limit:
        movies += viewer.unseen_movies().exclude(pk__in=unseen).exclude(pk__in=ids)[: limit - len(movies)]
    return Onboarding(len(viewer.ratings.stars), movies)
