"""A film as one member sees it: their chance of liking it, their likely stars, and why."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from operator import attrgetter

import numpy as np

from catalog.models import Movie
from recommender.engine.explain.reasons import Reason, ReasonKind, find_reasons
from recommender.feature_names import NamedFeature
from recommender.serving.movies import MovieLookup
from recommender.serving.viewer import EVEN_PROBABILITY, MIDDLING_STARS, Viewer, known_indices
from recommender.serving.wording import word_reason


@dataclass(frozen=True)
class NamedReason:
    found: Reason
    features: list[NamedFeature]
    movies: list[Movie]  # Up to five liked, watched or saved films that it rests on
    disliked_movies: list[Movie]  # Those that count against a poor match

    @property
    def kind(self) -> ReasonKind:
        return self.found.kind

    @property
    def is_telling(self) -> bool:
        """Tell whether it says more than how well known the film is."""
        return self.kind not in (ReasonKind.POPULAR, ReasonKind.DISCOVERY)

    @property
    def text(self) -> str:
        return word_reason(self.found, self.features, self.movies or self.disliked_movies)


@dataclass(eq=False)
class Pick:
    movie: Movie
    like_probability: float
    stars: float  # Predicted
    reasons: Callable[[], Mapping[int, NamedReason]]  # By id, of its whole list

    @property
    def reason(self) -> NamedReason:
        """A list's reasons are found together, when the first is wanted. A page's shelves show none."""
        return self.reasons()[self.movie.pk]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pick) and _JUDGEMENT(self) == _JUDGEMENT(other)


_JUDGEMENT = attrgetter("movie", "like_probability", "stars", "reason")


def picks_for(viewer: Viewer, movies: Sequence[Movie]) -> list[Pick]:
    """Judge any films, in the order given."""
    judged = {}
    if viewer.live:
        indices = known_indices(viewer.model, [movie.pk for movie in movies])
        judged = {pick.movie.pk: pick for pick in picks_at(viewer, indices, known=movies)}
    return [judged.get(movie.pk) or unjudged_pick(movie) for movie in movies]


def picks_at(viewer: Viewer, indices: np.ndarray, known: Sequence[Movie] = ()) -> list[Pick]:
    """Judge the films at some movie indices."""
    if not len(indices):
        return []
    movies = viewer.movies_at(shown := indices.tolist(), known)
    shown = [index for index in shown if index in movies]
    reasons = cache(partial(_name_reasons, viewer, movies))
    return [
        Pick(movies[index], *predicted, reasons)
        for index, predicted in zip(shown, viewer.predictions(shown), strict=True)
    ]


def _name_reasons(viewer: Viewer, judged: dict[int, Movie]) -> dict[int, NamedReason]:
    reasons = viewer.recall_each("reason", list(judged), lambda new: find_reasons(viewer.member, new))
    cited = chain.from_iterable(reason.movie_indices + reason.disliked_movie_indices for reason in reasons)
    movies = MovieLookup(viewer.model, cited=cited)
    names = viewer.name_features(feature for reason in reasons for feature in reason.features)
    return {
        movie.pk: NamedReason(
            reason,
            [names[feature] for feature in reason.features],
            movies(reason.movie_indices),
            movies(reason.disliked_movie_indices),
        )
        for movie, reason in zip(judged.values(), reasons, strict=True)
    }


def unjudged_pick(movie: Movie) -> Pick:
    kind = ReasonKind.POPULAR if movie.popularity > 0 else ReasonKind.DISCOVERY
    reasons = {movie.pk: NamedReason(Reason(kind), [], [], [])}
    return Pick(movie, EVEN_PROBABILITY, movie.average_stars or MIDDLING_STARS, lambda: reasons)
