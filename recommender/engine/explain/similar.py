"""Films like a given film, with what they have in common."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from recommender.engine.content.features import ACTOR, DECADE, DIRECTOR, GENRE, KEYWORD, LANGUAGE, WORD
from recommender.engine.content.model import ContentModel
from recommender.engine.data import Feature
from recommender.engine.model import Model

MOST_SHARED = 4
_RATERS_TO_TRUST = 20  # With this many raters, a film's audience counts for half of what it can.
_WELL_DESCRIBED = 12  # Features.
# In order, and how many
_NAMED = {DIRECTOR: 1, ACTOR: 2, KEYWORD: 2, GENRE: 2, WORD: 1, LANGUAGE: 1, DECADE: 1}
_PLACES_OF_KINDS = np.argsort(list(_NAMED))
_appeals: WeakKeyDictionary[ContentModel, np.ndarray] = WeakKeyDictionary()


class SimilarMovie(NamedTuple):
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
    raters = content.raters[movie_index]
    audience = similarities * (raters / (raters + _RATERS_TO_TRUST) / max(similarities.max(initial=0), 1e-9))
    scores = _resemblance(content, movie_index)
    scores[related] += 0.3 * audience
    scores *= allowed
    scores[movie_index] = 0
    cut = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    best = np.flatnonzero((scores >= cut) & (scores > 0))
    best = best[np.argsort(-scores[best], kind="stable")[:count]]
    same_audience, shared = set(related[audience > 0.1].tolist()), _shared(content, movie_index, best, muted)
    return [
        SimilarMovie(movie, score, tuple(features), movie in same_audience)
        for movie, score, features in zip(best.tolist(), scores[best].tolist(), shared, strict=True)
    ]


def _resemblance(content: ContentModel, movie_index: int) -> np.ndarray:
    """Temper the cosine, which overrates a director's film in another genre."""
    columns = content.columns[content.entries(movie_index)]
    genres = columns[columns < content.kind_starts[DECADE]]
    overlap = np.ones(len(content), np.float32)
    for genre in genres.tolist():
        np.add.at(overlap, content.movies_with(genre), np.float32(1.5 / len(genres)))
    if content not in _appeals:
        _appeals[content] = _appeal(content)
    return content.cosines_to_all(movie_index) * overlap * _appeals[content]


def _appeal(content: ContentModel) -> np.ndarray:
    """The cosine overrates films with no credits. Of equally close films, people want one they may know."""
    described = np.minimum(np.diff(content.starts).astype(np.float32) / _WELL_DESCRIBED, 1)
    return described * (1 + 0.15 * np.log1p(content.raters, dtype=np.float32) + 0.5 * content.fame) / 2.5


def _shared(
    content: ContentModel, one: int, others: np.ndarray, muted: frozenset[Feature]
) -> list[list[Feature]]:
    own = content.entries(one)
    rows, there = content.entries_of(others)
    columns = content.columns[there]
    here = np.minimum(own.start + content.columns[own].searchsorted(columns), own.stop - 1)
    common = ((content.columns[here] == columns) & (own.stop > own.start)).nonzero()[0]
    rows, here, there, columns = rows[common], here[common], there[common], columns[common]
    kinds = content.kinds[columns]
    telling = content.nameable(here) & content.nameable(there)
    telling &= (kinds != LANGUAGE) | (content.catalogue_rates[columns] < 0.25)
    order = np.lexsort((-content.tfidf[here] * content.tfidf[there], _PLACES_OF_KINDS[kinds]))
    order = order[telling[order]]
    named: list[list[Feature]] = [[] for _ in others]
    counts: dict[tuple[int, int], int] = defaultdict(int)
    for row, kind, column in zip(*(part[order].tolist() for part in (rows, kinds, columns)), strict=True):
        has_room = len(named[row]) < MOST_SHARED and counts[row, kind] < _NAMED[kind]
        if has_room and (feature := content.feature(column)) not in muted:
            named[row].append(feature)
            counts[row, kind] += 1
    return named
