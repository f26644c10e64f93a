"""Which of a model's films pass a filter. After an edit, only the edited films are read again."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from catalog.models import Movie, MovieQuerySet
from catalog.search.filters import MovieFilter
from recommender.engine.model import Model
from recommender.serving.live import Origin, origin_of

MOST_FILTERS = 256
Masks = Callable[[MovieFilter], np.ndarray]


@lru_cache(maxsize=1)
def masks_of(model: Model) -> Masks:
    """The live model is a new object once any film changes. Callers must not write to a mask."""
    if not (origin := origin_of(model)):
        return _read_masks(model)
    if origin.trained is model:
        return _earlier_masks(origin)
    is_edited = _mark(model, _edited(origin, MovieFilter()))

    @lru_cache(maxsize=MOST_FILTERS)
    def passing(filters: MovieFilter) -> np.ndarray:
        earlier = _earlier_masks(origin)(filters)
        kept = np.pad(earlier, (0, len(is_edited) - len(earlier))) & ~is_edited
        return kept | _mark(model, _edited(origin, filters))

    if np.count_nonzero(passing(MovieFilter())) != Movie.objects.quick_count():  # Some have been deleted.
        _earlier_masks.cache_clear()
        passing.cache_clear()
    return passing


@lru_cache(maxsize=1)
def _earlier_masks(origin: Origin) -> Masks:
    """Whenever they were read, they still hold for every film that has not been edited since training."""
    return _read_masks(origin.trained)


def _read_masks(model: Model) -> Masks:
    return lru_cache(maxsize=MOST_FILTERS)(lambda filters: _mark(model, filters.movies()))


def _edited(origin: Origin, filters: MovieFilter) -> MovieQuerySet:
    return filters.movies().filter(changed_at__gt=origin.catalogue_changed_at)


def _mark(model: Model, movies: MovieQuerySet) -> np.ndarray:
    mask, indices = (
        np.zeros(len(model.movie_ids), bool),
        model.indices_of(list(movies.values_list("id", flat=True))),
    )
    mask[indices[indices >= 0]] = True
    return mask
