"""The films at the engine's movie indices, read a whole page at a time."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from catalog.models import Movie
from recommender.engine.model import Model
from recommender.serving.columns import read_column

MOST_REMEMBERED = 10_000  # Films, in one process


class Films:
    """The films at some movie indices. A film deleted since training is left out."""

    def __init__(self, model: Model, movie_indices: Iterable[int], known: Iterable[Movie] = ()) -> None:
        indices = list(set(movie_indices))
        ids = model.movie_ids[np.array(indices, np.intp)].tolist()
        found = {movie.pk: movie for movie in known}
        found |= _read_movies(model, [pk for pk in ids if pk not in found])
        self.at = {index: found[pk] for index, pk in zip(indices, ids, strict=True) if pk in found}

    def __call__(self, movie_indices: Iterable[int]) -> list[Movie]:
        return [self.at[index] for index in movie_indices if index in self.at]


def _read_movies(model: Model, ids: list[int]) -> dict[int, Movie]:
    """Read only the spreads, which move with every rating. The rest of a row lasts as long as the model."""
    spreads, remembered = read_column("catalog_movie", "spread", ids), _remembered_movies(model)
    if len(remembered) > MOST_REMEMBERED:
        remembered.clear()
    found = {
        pk: entry[1] for pk, spread in spreads.items() if (entry := remembered.get(pk)) and entry[0] == spread
    }
    if stale := [pk for pk in spreads if pk not in found]:
        for pk, movie in Movie.objects.in_bulk(stale).items():
            found[pk], remembered[pk] = movie, (spreads[pk], movie)
    return found


@lru_cache(maxsize=1)
def _remembered_movies(model: Model) -> dict[int, tuple[str, Movie]]:
    return {}  # The live model is a new object once any film changes.
