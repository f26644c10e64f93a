"""The member's own films that speak for and against a feature, or a film."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.content.taste import Taste
from recommender.engine.prediction.predictor import MemberPredictor

_MOST_CLOSEST = 3
_NOTABLE = 0.3  # of the largest term


@dataclass(frozen=True)
class Evidence:
    likes: int  # All the member's likes.
    dislikes: int
    liked_movie_indices: tuple[int, ...] = ()  # Their likes with the feature, best first.
    disliked_movie_indices: tuple[int, ...] = ()  # Their dislikes with it, worst first.

    @property
    def likes_with(self) -> int:
        return len(self.liked_movie_indices)

    @property
    def dislikes_with(self) -> int:
        return len(self.disliked_movie_indices)


def gather_evidence(taste: Taste, column: int | None = None) -> Evidence:
    """Without a feature's column, give only the numbers of likes and dislikes."""
    likes, dislikes = map(int, taste.class_counts)
    if column is None:
        return Evidence(likes, dislikes)
    positions = taste.rated_with(column)[0]
    movies, liked = taste.movie_indices[positions], taste.liked[positions]
    return Evidence(likes, dislikes, tuple(movies[liked].tolist()), tuple(movies[~liked][::-1].tolist()))


def closest_ratings(predictor: MemberPredictor, movie_index: int) -> Evidence:
    """Give the likes that lift a film most by being like it, and the dislikes that sink it most."""
    taste, terms = predictor.taste, predictor.process.contributions(movie_index)
    terms[taste.movie_indices == movie_index] = 0
    order = np.argsort(-np.abs(terms), kind="stable")
    order = order[np.abs(terms[order]) > _NOTABLE * np.abs(terms).max(initial=0)]
    lifting, sinking = (
        tuple(taste.movie_indices[order[kept[order]]][:_MOST_CLOSEST].tolist())
        for kept in (taste.liked & (terms > 0), ~taste.liked & (terms < 0))
    )
    return replace(gather_evidence(taste), liked_movie_indices=lifting, disliked_movie_indices=sinking)
