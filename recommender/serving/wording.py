"""The sentences in which the site gives its reasons."""

from collections.abc import Sequence

from catalog.models import Movie
from recommender.engine.data import FeatureKind
from recommender.engine.explain.reasons import ReasonKind
from recommender.feature_names import NamedFeature

_IMPERSONAL = {
    ReasonKind.POPULAR: "A popular film",
    ReasonKind.DISCOVERY: "Something less known to try",
}
# Genres that stand alone in a sentence. Any other is followed by "films".
_GENRE_NOUNS = {
    "Action": "action",
    "Comedy": "comedy",
    "Documentary": "documentaries",
    "Drama": "drama",
    "Fantasy": "fantasy",
    "Horror": "horror",
    "Musical": "musicals",
    "Mystery": "mysteries",
    "Romance": "romance",
    "Sci-Fi": "sci-fi",
    "Thriller": "thrillers",
    "Western": "westerns",
}


def word_reason(kind: ReasonKind, features: Sequence[NamedFeature], movies: Sequence[Movie]) -> str:
    if len(movies) == 1 and [feature.kind for feature in features] == [FeatureKind.DIRECTOR]:
        return f"Because you liked {movies[0].title}, also by {features[0].name}"  # One film isn't "films".
    if features:
        return word_taste(features)
    if movies:
        return f"Because you liked {word_titles(movies)}"
    return _IMPERSONAL[kind]


def word_taste(features: Sequence[NamedFeature]) -> str:
    """Word one feature, or a genre narrowed by another: "Because you liked action with Ryan Reynolds"."""
    if len(features) == 1:
        return f"Because you liked {features[0].movies}"
    genre, narrower = features
    if narrower.kind == FeatureKind.ACTOR and genre.name in _GENRE_NOUNS:
        return f"Because you liked {_GENRE_NOUNS[genre.name]} with {narrower.name}"
    return f"Because you liked {genre.in_a_sentence} {narrower.movies}"


def word_titles(movies: Sequence[Movie]) -> str:
    # A remake and its original need their years to be told apart.
    alike = len({movie.title for movie in movies}) < len(movies)
    *others, last = [str(movie) if alike else movie.title for movie in movies]
    return f"{', '.join(others)} and {last}" if others else last


def word_count(having: int, total: int, noun: str) -> str:
    """Word "4 of your 5 likes"."""
    if not total:
        return f"you have no {noun}s yet"
    if total == 1:
        return f"your only {noun}" if having else f"not your only {noun}"
    return f"{having or 'none'} of your {total} {noun}s"
