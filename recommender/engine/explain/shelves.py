"""Name a member's strongest tastes, such as "action with Ryan Reynolds"."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from recommender.engine.content.billing import LEADING
from recommender.engine.content.features import ACTOR, DECADE, DIRECTOR, GENRE, LANGUAGE
from recommender.engine.content.taste import LIKE, Taste
from recommender.engine.data import Feature, FeedbackKind
from recommender.engine.explain.learned import (
    independent_shares,
    is_worth_naming,
    least_movies,
    slot_strengths,
    strongest_slots,
)
from recommender.engine.explain.people import PAIR_COVERAGE, Tables, pair_supports
from recommender.engine.member import Member

_SHORTLIST = {GENRE: 5, DECADE: 2, LANGUAGE: 2, DIRECTOR: 12, ACTOR: 40}
_COVERAGE = {ACTOR: PAIR_COVERAGE, DECADE: 0.25}  # A decade is broad, so a part of it will do.
_PAIR_BONUS = 1.4
_NEAR_COPY = 0.6  # Jaccard similarity of two shelves' films.


@dataclass(frozen=True)
class Shelf:
    features: tuple[Feature, ...]  # One feature, or a genre and then an actor or a decade.
    liked_movie_indices: tuple[int, ...]  # Likes that have all the features, best first.
    movie_indices: np.ndarray  # Every film that has all the features, rated or not.


class _Shortlisted(NamedTuple):
    kind: int
    column: int
    strength: float
    leans: bool  # It is a taste by itself, and not only within a genre.

    @property
    def most_strength(self) -> float:
        """Of any of its options. A pair's support can be a fraction more than its likes."""
        return self.strength * (1.01 * _PAIR_BONUS if self.kind in _COVERAGE else 1)


class _Option(NamedTuple):
    strength: float
    columns: tuple[int, ...]
    positions: list[int]  # Of its likes in the history, best first.
    basis: frozenset[int]  # The same for its last feature alone.
    of_person: bool


def shelf_taste(member: Member) -> tuple[FeedbackKind, Taste]:
    """Choose what shelves are named for: likes, or else the films watched, or else those saved."""
    if not member.history.liked.any():
        for kind in (FeedbackKind.SEEN, FeedbackKind.SAVED):
            if (marked := member.feedback_kinds == kind).any():
                history = member.feedback.take(marked | ~member.feedback.liked)
                return kind, Taste(member.model.content, history, member.muted)
    return FeedbackKind.RATED, member.taste


def find_shelves(taste: Taste, count: int, allowed: np.ndarray | None = None) -> list[Shelf]:
    """Give up to `count` shelves, strongest first, each with an unrated film that `allowed` marks."""
    content = taste.content
    offered = taste.positions < 0 if allowed is None else allowed & (taste.positions < 0)
    shelves: list[Shelf] = []
    chosen: list[_Option] = []
    stocks: list[np.ndarray] = []
    options = _strongest_first(taste, chosen)
    while len(shelves) < count and (option := next(options, None)):
        movies = reduce(_common, map(content.movies_with, option.columns))
        stock = movies[offered[movies]]
        if not len(stock) or any(_is_near_copy(stock, other) for other in stocks):
            continue
        liked = tuple(taste.movie_indices[option.positions].tolist())
        shelves.append(Shelf(tuple(map(content.feature, option.columns)), liked, movies))
        stocks.append(stock)
        chosen.append(option)
    return shelves


def _strongest_first(taste: Taste, chosen: list[_Option]) -> Iterator[_Option]:
    """Each option is marked down for those `chosen` so far, to which the caller adds.

    Strengths only fall, so a feature is looked into only once the most that it could be worth is the best.
    """
    tables, features = Tables.of(taste), _shortlist(taste)
    # Minus the strength, a place that breaks ties, how many chosen it is marked down for, and the option.
    queue: list[tuple[float, tuple[int, ...], int, _Option | None]] = [
        (-feature.most_strength, (place,), 0, None) for place, feature in enumerate(features)
    ]
    heapify(queue)
    while queue and queue[0][0] < 0:
        key, place, n_counted, option = heappop(queue)
        if option is None:
            for number, found in enumerate(_options(taste, tables, features[place[0]])):
                heappush(queue, (-found.strength, (*place, number), 0, found))
        elif n_counted < len(chosen):
            novelty = math.prod(_novelty(option, other) for other in chosen[n_counted:])
            heappush(queue, (key * novelty, place, len(chosen), option))
        else:
            yield option


def _shortlist(taste: Taste) -> list[_Shortlisted]:
    strengths, leans = slot_strengths(taste, LIKE)
    sightings, shares = independent_shares(taste, LIKE)
    leaning, least = strengths * leans, least_movies(taste, LIKE)
    return [
        _Shortlisted(
            kind, taste.columns.item(slot), strengths.item(slot) * shares.item(slot), leans.item(slot)
        )
        for kind, most in _SHORTLIST.items()
        # An actor may be loved in action and not in comedy, so one who divides opinion stays in.
        for slot in strongest_slots(taste, strengths if kind == ACTOR else leaning, kind, most)
        if sightings[slot] >= least
    ]


def _options(taste: Taste, tables: Tables, feature: _Shortlisted) -> Iterator[_Option]:
    (kind, column, strength, leans), movies = feature, taste.movie_indices
    rated, billing = taste.rated_with(column)
    likes = rated[taste.liked[rated] & (billing >= LEADING)]
    if not is_worth_naming(tables, column, movies[likes]):
        return
    if kind == ACTOR:  # The more films a member likes, the more actors recur in them by chance.
        strength *= len(likes) / (len(likes) + math.log(max(taste.class_counts[LIKE] / 10, 1)))
    subject = frozenset(likes.tolist()), kind in (DIRECTOR, ACTOR)
    if leans:
        yield _Option(strength * (0.5 if kind == DECADE else 1), (column,), likes.tolist(), *subject)
    if kind in _COVERAGE:
        n_genres, dislikes = taste.content.kind_starts[DECADE], rated[~taste.liked[rated]]
        supports = pair_supports(tables, n_genres, movies[likes], movies[dislikes], _COVERAGE[kind])
        in_genre = taste.genres(movies[likes]) > 0
        for genre in supports.nonzero()[0].tolist():
            positions = likes[in_genre[:, taste.slots[genre] - 1]].tolist()
            worth = _PAIR_BONUS * math.sqrt(supports[genre] / len(likes))
            yield _Option(strength * worth, (genre, column), positions, *subject)


def _common(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Both are in ascending order, as is the answer."""
    few, many = sorted((ones, others), key=len)
    return few[many.take(many.searchsorted(few), mode="clip") == few]


def _is_near_copy(one: np.ndarray, other: np.ndarray) -> bool:
    if min(len(one), len(other)) < _NEAR_COPY * max(len(one), len(other)):
        return False
    common = len(_common(one, other))
    return common >= _NEAR_COPY * (len(one) + len(other) - common)


def _novelty(option: _Option, chosen: _Option) -> float:
    """Mark an option down for resting on the same likes as a chosen shelf, or naming the same thing.

    All of one person's options are marked down alike, so their best-supported pair stays their first.
    """
    if option.columns[-1] == chosen.columns[-1]:
        # Naming it again takes a wider shelf, or another genre that the member's likes support as well.
        if len(option.positions) < len(chosen.positions):
            return 0
        return 0.35 if len(option.columns) > 1 else 0.15
    if option.of_person and not chosen.of_person:
        return 1
    overlap = len(option.basis & chosen.basis) / len(option.basis | chosen.basis)
    same_genre = not option.of_person and option.columns[0] == chosen.columns[0]
    return (1 - 0.75 * overlap) * (0.85 if same_genre else 1)
