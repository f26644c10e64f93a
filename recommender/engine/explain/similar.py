"""Films like a given film, with what they have in common."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recommender.engine.content.features import ACTOR, DECADE, DIRECTOR, GENRE, KEYWORD, LANGUAGE, WORD
from recommender.engine.content.model import ContentModel
from recommender.engine.data import Feature
from recommender.engine.model import Model

MOST_SHARED = 4
_RATERS_TO_TRUST = 20  # With this many raters, a film's audience counts for half of what it can.
_WELL_DESCRIBED = 12  # Features.
_NAMED = {
    DIRECTOR: 1,
    ACTOR: 2,
    KEYWORD: 2,
    GENRE: 2,
    WORD: 1,
    LANGUAGE: 1,
    DECADE: 1,
}  # In order, and how many.


@dataclass(frozen=True)
class SimilarMovie:
    movie_index: int
    score: float
    shared: tuple[Feature, ...]  # Most telling first.
    same_audience: bool  # The same people tend to rate both.


def similar_movies(
    model: Model, movie_index: int, allowed: np.ndarray, count: int, muted: frozenset[Feature] = frozenset()
) -> list[SimilarMovie]:
    """Give the closest of the `allowed` films, by content and, as ratings come in, by audience.

    What is `muted` is never named as shared.
    """
    content = model.content
    related, similarities = model.related(movie_index)
    audience = np.zeros(len(content), np.float32)
    audience[related] = np.maximum(similarities, 0) / max(similarities.max(initial=0), 1e-9)
    raters = content.raters[movie_index]
    audience *= raters / (raters + _RATERS_TO_TRUST)
    # Among films equally close, people want the one they may have heard of.
    renown = 1 + 0.15 * np.log1p(content.raters, dtype=np.float32) + 0.5 * content.fame
    scores = np.where(allowed, _resemblance(content, movie_index) * renown + 0.3 * audience, 0)
    scores[movie_index] = 0
    cut = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    best = np.flatnonzero((scores >= cut) & (scores > 0))
    best = best[np.argsort(-scores[best], kind="stable")[:count]]
    silent = set(content.columns_of(muted).tolist())
    return [
        SimilarMovie(
            movie,
            float(scores[movie]),
            _shared(content, movie_index, movie, silent),
            bool(audience[movie] > 0.1),
        )
        for movie in best.tolist()
    ]


def _resemblance(content: ContentModel, movie_index: int) -> np.ndarray:
    """Temper the cosine, which overrates a director's film in another genre and films with no credits."""
    columns = content.columns[content.entries(movie_index)]
    genres = columns[content.kinds[columns] == GENRE]
    overlap = np.ones(len(content), np.float32)
    for genre in genres:
        overlap[content.movies_with(genre)] += 1.5 / len(genres)
    described = np.minimum(np.diff(content.starts).astype(np.float32) / _WELL_DESCRIBED, 1)
    return content.cosines_to_all(movie_index) * overlap / 2.5 * described


def _shared(content: ContentModel, one: int, other: int, silent: set[int]) -> tuple[Feature, ...]:
    ones, others = content.entries(one), content.entries(other)
    columns, here, there = np.intersect1d(
        content.columns[ones], content.columns[others], assume_unique=True, return_indices=True
    )
    here, there, kinds = here + ones.start, there + others.start, content.kinds[columns]
    telling = content.nameable(here) & content.nameable(there)
    telling &= (kinds != LANGUAGE) | (content.catalogue_rates[columns] < 0.25)
    if silent:
        telling &= np.array([column not in silent for column in columns.tolist()], bool)
    order = np.argsort(-content.tfidf[here] * content.tfidf[there], kind="stable")
    columns, kinds = columns[order][telling[order]], kinds[order][telling[order]]
    named = [column for kind, most in _NAMED.items() for column in columns[kinds == kind][:most]]
    return tuple(content.feature(column) for column in named[:MOST_SHARED])
