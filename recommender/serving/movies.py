"""The films at the engine's movie indices, and the names of its features, read a whole page at a time."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from weakref import WeakKeyDictionary

import numpy as np
from django.utils.translation import get_language

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from recommender.engine.data import Feature
from recommender.engine.model import Model
from recommender.feature_names import NamedFeature, name_features
from recsite.core.database.plain_reads import read_column

MOST_REMEMBERED = 10_000  # Films, for one model
# The live model is a new object once any film changes or is deleted.
_remembered_movies: WeakKeyDictionary[Model, dict[int, Movie]] = WeakKeyDictionary()
_remembered_names: WeakKeyDictionary[Model, dict[Hashable, dict[Feature, NamedFeature]]] = WeakKeyDictionary()


class MovieLookup:
    """The films at some movie indices. A film deleted since training is left out.

    Those that are `shown` get a card, so their spread of stars is current. Those `cited` are only named.
    """

    def __init__(
        self,
        model: Model,
        *,
        shown: Iterable[int] = (),
        cited: Iterable[int] = (),
        known: Iterable[Movie] = (),
    ) -> None:
        shown = set(shown)
        indices = list(shown.union(cited))
        ids = dict(zip(indices, model.movie_ids[np.array(indices, np.intp)].tolist(), strict=True))
        found = {movie.pk: movie for movie in known}
        wanted = {pk for pk in ids.values() if pk not in found}
        found |= _recall_movies(model, wanted, current={ids[index] for index in shown})
        self.at = {index: found[pk] for index, pk in ids.items() if pk in found}

    def __call__(self, movie_indices: Iterable[int]) -> list[Movie]:
        return [self.at[index] for index in movie_indices if index in self.at]


def _recall_movies(model: Model, ids: set[int], current: set[int]) -> dict[int, Movie]:
    """A row lasts as long as the model, but for its spread, which moves with every rating."""
    remembered = _remembered_movies.setdefault(model, {})
    if len(remembered) > MOST_REMEMBERED:
        remembered.clear()
    found = {pk: movie for pk in ids if (movie := remembered.get(pk))}
    checked = list(current.intersection(found))
    spreads = read_column(Movie, "spread", checked)
    for pk in checked:
        if spreads.get(pk) != str(found[pk].spread):  # A list of whole numbers prints as JSON.
            del found[pk]
    for movie in movies_in_order(ids - found.keys(), vetted=True):
        found[movie.pk] = remembered[movie.pk] = movie
    return found


def recall_names(model: Model, features: Iterable[Feature]) -> dict[Feature, NamedFeature]:
    """A name too lasts as long as the model, since renaming a person changes their films."""
    remembered = _remembered_names.setdefault(model, {}).setdefault(get_language(), {})
    if len(remembered) > MOST_REMEMBERED:
        remembered.clear()
    wanted = set(features)
    found = {feature: named for feature in wanted if (named := remembered.get(feature))}
    if len(found) < len(wanted):
        found |= name_features(wanted.difference(found))
        remembered.update(found)
    return found
