"""The counts and films behind a step of "Why?" or a leaning of "Your taste"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from catalog.models import Movie
from recommender.engine.explain.evidence import Evidence
from recommender.engine.model import Model
from recommender.serving.movies import MovieLookup
from recommender.serving.wording import word_dislikes, word_likes


@dataclass(frozen=True)
class NamedEvidence:
    likes: int = 0  # All the member's likes
    dislikes: int = 0
    likes_with: int = 0  # Those that have the feature
    dislikes_with: int = 0
    liked_movies: list[Movie] = field(default_factory=list)  # The first few of `likes_with`
    disliked_movies: list[Movie] = field(default_factory=list)

    @property
    def text(self) -> str:
        return (
            f"{word_likes(self.likes_with, self.likes)}, {word_dislikes(self.dislikes_with, self.dislikes)}"
        )


def name_evidence(model: Model, found: Sequence[Evidence], examples: int) -> list[NamedEvidence]:
    """Name the first few films behind each count."""
    shown = [(one.liked_movie_indices[:examples], one.disliked_movie_indices[:examples]) for one in found]
    movies = MovieLookup(model, cited=chain.from_iterable(liked + disliked for liked, disliked in shown))
    return [
        NamedEvidence(
            one.likes, one.dislikes, one.likes_with, one.dislikes_with, movies(liked), movies(disliked)
        )
        for one, (liked, disliked) in zip(found, shown, strict=True)
    ]
