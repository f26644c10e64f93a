"""Name a member's strongest tastes, such as "action with Ryan Reynolds"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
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
    options = list(_options(taste))
    strengths = np.array([option.strength for option in options])
    shelves: list[Shelf] = []
    stocks: list[np.ndarray] = []
    while len(shelves) < count and strengths.max(initial=0) > 0:
        option = options[best := int(strengths.argmax())]
        strengths[best] = 0
        movies = reduce(_common, map(content.movies_with, option.columns))
        stock = movies[offered[movies]]
        if not len(stock) or any(_is_near_copy(stock, other) for other in stocks):
            continue
        liked = tuple(taste.movie_indices[option.positions].tolist())
        shelves.append(Shelf(tuple(map(content.feature, option.columns)), liked, movies))
        stocks.append(stock)
        strengths *= [_novelty(other, option) for other in options]
    return shelves


def _options(taste: Taste) -> Iterator[_Option]:
    strengths, leans = slot_strengths(taste, LIKE)
    tables, movies, n_genres = Tables.of(taste), taste.movie_indices, taste.content.kind_starts[DECADE]
    in_genre = taste.genres(movies) > 0
    sightings, shares = independent_shares(taste, LIKE)
    is_enough = sightings >= least_movies(taste, LIKE)
    for kind, most in _SHORTLIST.items():
        # An actor may be loved in action and not in comedy, so one who divides opinion stays in.
        for slot in strongest_slots(taste, strengths * (leans | (kind == ACTOR)), kind, most):
            if not is_enough[slot]:
                continue
            column = int(taste.columns[slot])
            rated, billing = taste.rated_with(column)
            likes = rated[taste.liked[rated] & (billing >= LEADING)]
            if not is_worth_naming(tables, column, movies[likes]):
                continue
            strength = strengths[slot] * shares[slot]
            if kind == ACTOR:  # The more films a member likes, the more actors recur in them by chance.
                strength *= len(likes) / (len(likes) + np.log(max(taste.class_counts[LIKE] / 10, 1)))
            subject = frozenset(likes.tolist()), kind in (DIRECTOR, ACTOR)
            if leans[slot]:
                yield _Option(strength * (0.5 if kind == DECADE else 1), (column,), likes.tolist(), *subject)
            if kind in _COVERAGE:
                dislikes = rated[~taste.liked[rated]]
                supports = pair_supports(tables, n_genres, movies[likes], movies[dislikes], _COVERAGE[kind])
                for genre in np.flatnonzero(supports).tolist():
                    positions = likes[in_genre[likes, taste.slots[genre] - 1]].tolist()
                    worth = _PAIR_BONUS * np.sqrt(supports[genre] / len(likes))
                    yield _Option(strength * worth, (genre, column), positions, *subject)


def _common(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    return ones[np.isin(ones, others, kind="table")]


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
