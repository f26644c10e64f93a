"""A film as one member sees it: their chance of liking it, their likely stars, and why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from catalog.models import Movie
from recommender.engine.explain.reasons import Reason, ReasonKind, find_reasons
from recommender.feature_names import NamedFeature, name_features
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


@dataclass(frozen=True)
class Pick:
    movie: Movie
    like_probability: float
    stars: float  # Predicted
    reason: NamedReason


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
    shown = indices.tolist()
    like_probabilities, predicted_stars, reasons = zip(*judge(viewer, shown), strict=True)
    cited = chain.from_iterable(reason.movie_indices + reason.disliked_movie_indices for reason in reasons)
    movies = MovieLookup(viewer.model, shown=shown, cited=cited, known=known)
    names = name_features(feature for reason in reasons for feature in reason.features)
    columns = shown, like_probabilities, predicted_stars, reasons
    return [
        Pick(
            movies.at[index],
            like_probability,
            stars,
            NamedReason(
                reason,
                [names[feature] for feature in reason.features],
                movies(reason.movie_indices),
                movies(reason.disliked_movie_indices),
            ),
        )
        for index, like_probability, stars, reason in zip(*columns, strict=True)
        if index in movies.at
    ]


def judge(viewer: Viewer, indices: list[int]) -> list[tuple[float, float, Reason]]:
    """Give each film's chance, stars and reason. They depend on no other film, so each is kept by itself."""
    answers = viewer.answers
    if new := [index for index in indices if index not in answers]:
        reasons = find_reasons(viewer.member, np.array(new, np.int32))
        stars, like_probabilities = viewer.member.predict(np.array(new, np.int32))
        judgements = zip(like_probabilities.tolist(), stars.tolist(), reasons, strict=True)
        answers.update(zip(new, judgements, strict=True))
    return [answers[index] for index in indices]


def unjudged_pick(movie: Movie) -> Pick:
    kind = ReasonKind.POPULAR if movie.popularity > 0 else ReasonKind.DISCOVERY
    return Pick(
        movie, EVEN_PROBABILITY, movie.average_stars or MIDDLING_STARS, NamedReason(Reason(kind), [], [], [])
    )
