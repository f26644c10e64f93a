"""Films like a given film, within what the viewer is willing to be shown."""

from __future__ import annotations

from typing import NamedTuple

from catalog.models import Movie
from catalog.search.filters import MovieFilter
from recommender.engine.data import FeatureKind
from recommender.engine.explain.similar import similar_movies
from recommender.feature_names import NamedFeature
from recommender.serving.viewer import Viewer, known_indices
from recsite.core.languages.terms import local_term


class Similar(NamedTuple):
    movie: Movie
    shared: list[NamedFeature]  # Most telling first
    same_audience: bool  # The same people tend to rate both.


def find_similar(viewer: Viewer, movie: Movie, *, limit: int) -> list[Similar]:
    if not viewer.live or not len(index := known_indices(viewer.model, [movie.pk])):
        return _of_the_same_genre(viewer, movie, limit)
    found = similar_movies(viewer.model, int(index[0]), viewer.permitted(), limit, viewer.muted)
    movies = viewer.movies_at(other.movie_index for other in found)
    names = viewer.name_features(feature for other in found for feature in other.shared)
    return [
        Similar(movies[other.movie_index], [names[feature] for feature in other.shared], other.same_audience)
        for other in found
        if other.movie_index in movies
    ]


def _of_the_same_genre(viewer: Viewer, movie: Movie, limit: int) -> list[Similar]:
    if not movie.genre_names:
        return []
    others = viewer.unseen_movies(MovieFilter(genres=tuple(movie.genre_names))).exclude(pk=movie.pk)
    return [
        Similar(
            other,
            [
                NamedFeature(FeatureKind.GENRE, name, local_term("genre", name))
                for name in movie.genre_names
                if name in other.genre_names
            ],
            same_audience=False,
        )
        for other in others[:limit]
    ]
