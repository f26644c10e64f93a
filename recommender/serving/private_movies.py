"""The live model as a member with private films sees it. No other viewer is ever given that copy."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache

from recommender.arrays import read_private_movie_features
from recommender.engine.model import Model

MOST_REMEMBERED = 8  # Members, in one process


def with_private_movies(shared: Model, user_id: int, version: Hashable) -> Model:
    """`version` must change whenever the member gains or loses a private film."""
    return _copies(shared)(user_id, version)


@lru_cache(maxsize=1)
def _copies(shared: Model) -> Callable[[int, Hashable], Model]:
    @lru_cache(maxsize=MOST_REMEMBERED)
    def copy_for(user_id: int, version: Hashable) -> Model:
        return shared.with_movies(read_private_movie_features(user_id))

    return copy_for
