"""The short run of well-known films with which a new member starts."""

from __future__ import annotations

from dataclasses import dataclass

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from catalog.search.filters import MovieFilter
from recommender.models import UnseenMovie
from recommender.serving.viewer import Viewer

GOAL = 10
TEENAGE = 13
CHILDRENS_MOVIES = MovieFilter(genres=("children", "family"))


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
    if viewer.age is not None and viewer.age < TEENAGE:
        # Of the well-known films that merely suit a child, they will have seen few.
        theirs = viewer.unseen_movies(CHILDRENS_MOVIES).exclude(pk__in=unseen).values_list("id", flat=True)
        ids = list(dict.fromkeys([*theirs[:limit], *ids]))
    movies = movies_in_order(ids[:limit], viewer.user)
    if len(movies) < limit:
        movies += viewer.unseen_movies().exclude(pk__in=unseen).exclude(pk__in=ids)[: limit - len(movies)]
    return Onboarding(len(viewer.ratings.stars), movies)
