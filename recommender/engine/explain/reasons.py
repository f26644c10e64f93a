"""Find the most specific true reason for a pick.

A reason cites only likes that really lift the film in the member's ranking, and about as much as
their other likes do or more. It depends on the member and the film alone, so it is the same on every page.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numba import njit

from recommender.engine.content.billing import LEADING
from recommender.engine.content.features import ACTOR, DIRECTOR, GENRE
from recommender.engine.content.taste import DISLIKE, LIKE, Taste, indices
from recommender.engine.data import Feature
from recommender.engine.explain.learned import LIKES_TO_A_DISLIKE, PAIR_COVERAGE
from recommender.engine.member import Member

MOST_CITED = 5
_PAIR_BONUS = 1.6
_DIRECTOR_BONUS = 1.5
_SURPRISING = 2.0  # Luck reaches this about once in forty.
_STAR_RATE = 0.03  # Only in a small collection is an actor in a greater share of the films.
_TELLING = 0.07  # The lift plus cosine below which a like has nothing to do with a film.


class ReasonKind(StrEnum):
    PAIR = "pair"  # A genre and an actor, both in the film and in each cited like.
    DIRECTOR = "director"
    ACTOR = "actor"
    MOVIES = "movies"  # Liked films that lead to it.
    POPULAR = "popular"  # Nothing personal applies, and it is widely rated or well known.
    DISCOVERY = "discovery"  # Nothing personal applies, and it is little known.


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    features: tuple[Feature, ...] = ()
    movie_indices: tuple[int, ...] = ()  # One to five likes, weightiest first; none unless personal.

    @property
    def personal(self) -> bool:
        return bool(self.movie_indices)


class _Table(NamedTuple):
    """The arrays of a `ContentModel` that the compiled search reads."""

    starts: np.ndarray
    columns: np.ndarray
    billing: np.ndarray
    kinds: np.ndarray
    rates: np.ndarray
    catalogue_rates: np.ndarray
    franchises: np.ndarray
    posting_starts: np.ndarray
    postings: np.ndarray
    posting_billing: np.ndarray


class _Rated(NamedTuple):
    """The same of a `Taste`."""

    movie_indices: np.ndarray
    positions: np.ndarray
    liked: np.ndarray
    slots: np.ndarray
    counts: np.ndarray


def find_reasons(member: Member, movie_indices: np.ndarray) -> list[Reason]:
    """Give one reason a film."""
    taste, content, movies = member.taste, member.taste.content, indices(movie_indices)
    if not taste.liked.any() or not len(movies):
        return [_impersonal(taste, movie) for movie in movies]
    lifts = np.multiply(
        member.influence(movies)[:, : len(taste.liked)], taste.liked, dtype=np.float32, order="C"
    )
    # A film that the member has rated is no reason for itself.
    own = np.flatnonzero(taste.positions[movies] >= 0)
    lifts[own, taste.positions[movies[own]]] = 0
    # Just under the mean, so that likes which all count equally still qualify after rounding.
    ordinary = np.maximum(0.999 * lifts.sum(axis=1) / taste.class_counts[LIKE], 0)
    table = _Table(*(getattr(content, name) for name in _Table._fields))
    rated = _Rated(*(getattr(taste, name) for name in _Rated._fields))
    people = _find_people(table, rated, movies, lifts, ordinary)
    # Many raters make even a small lift of a popular film reliable, and several likes each lift it less.
    several = taste.class_counts[LIKE] >= MOST_CITED
    telling = np.where(content.popular[movies] & several, _TELLING / 4, _TELLING)
    fellows = _find_movies(table, rated, movies, lifts, ordinary, taste.closeness(movies), telling)
    reasons = []
    for movie, (genre, person, *cited), liked in zip(movies, people.tolist(), fellows.tolist(), strict=True):
        if person >= 0:
            features = tuple(content.feature(column) for column in (genre, person) if column >= 0)
            kind = ReasonKind.PAIR if genre >= 0 else ReasonKind(features[0].kind)
            reasons.append(Reason(kind, features, tuple(index for index in cited if index >= 0)))
        else:
            likes = tuple(index for index in liked if index >= 0)
            reasons.append(Reason(ReasonKind.MOVIES, (), likes) if likes else _impersonal(taste, movie))
    return reasons


def _impersonal(taste: Taste, movie: int) -> Reason:
    return Reason(ReasonKind.POPULAR if taste.content.popular[movie] else ReasonKind.DISCOVERY)


@njit(cache=True, nogil=True)
def _find_movies(
    table: _Table,
    rated: _Rated,
    movies: np.ndarray,
    lifts: np.ndarray,
    ordinary: np.ndarray,
    closeness: np.ndarray,
    telling: np.ndarray,
) -> np.ndarray:
    """Cite up to two likes a film, padded with -1. Of those that lift it, prefer those that resemble it."""
    found = np.full((len(movies), 2), -1, np.int32)
    for row, movie in enumerate(movies):
        best = second = 0.0
        for position, other in enumerate(rated.movie_indices):
            lift = lifts[row, position]
            if lift <= 0.7 * ordinary[row]:
                continue
            resemblance = closeness[row, position] + (table.franchises[other] == table.franchises[movie])
            # By lift alone, the latest likes would be cited for everything.
            merit = np.sqrt(np.sqrt(lift)) * (0.01 + resemblance) * (lift + resemblance >= telling[row])
            if merit > best:
                second, best = best, merit
                found[row, 1], found[row, 0] = found[row, 0], other
            elif merit > second:
                second, found[row, 1] = merit, other
        if second <= 0.6 * best:
            found[row, 1] = -1
    return found


@njit(cache=True, nogil=True)
def _find_people(
    table: _Table, rated: _Rated, movies: np.ndarray, lifts: np.ndarray, ordinary: np.ndarray
) -> np.ndarray:
    """Give each film a row of genre column, person column and cited movie indices, padded with -1."""
    found = np.full((len(movies), 2 + MOST_CITED), -1, np.int32)
    n_likes = rated.liked.sum()
    for row, movie in enumerate(movies):
        best = 0.0
        for entry in range(table.starts[movie], table.starts[movie + 1]):
            person = table.columns[entry]
            kind, slot = table.kinds[person], rated.slots[person]
            if (
                kind not in (DIRECTOR, ACTOR)
                or table.billing[entry] < LEADING
                or rated.counts[LIKE, slot] < (2 if kind == ACTOR else 1)  # Spares most of a cast the search.
            ):
                continue
            likes, dislikes = _rated_with(table, rated, person, lifts[row])
            if kind == ACTOR and not _beyond_chance(
                table, likes, n_likes * min(table.rates[person], _STAR_RATE)
            ):
                continue
            genre = _shared_genre(table, rated, movie, likes, dislikes) if kind == ACTOR else -1
            if genre >= 0:
                likes = [other for other in likes if _has(table, other, genre)]
            elif rated.counts[LIKE, slot] <= rated.counts[DISLIKE, slot]:
                continue
            lift, used = _cite(rated, likes, lifts[row], ordinary[row])
            # One shared actor is a coincidence, and a sequel is better explained by its own series.
            outside = [other for other in likes[:used] if table.franchises[other] != table.franchises[movie]]
            if len(outside) < (1 if kind == DIRECTOR and used == 1 else 2):
                continue
            bonus = _DIRECTOR_BONUS if kind == DIRECTOR else _PAIR_BONUS if genre >= 0 else 1.0
            merit = lift * bonus * table.billing[entry]
            if merit > best:
                best = merit
                found[row, 0], found[row, 1] = genre, person
                for place in range(MOST_CITED):
                    found[row, 2 + place] = likes[place] if place < used else -1
    return found


@njit(cache=True, nogil=True)
def _rated_with(table: _Table, rated: _Rated, person: int, lifts: np.ndarray) -> tuple[list[int], list[int]]:
    """List a person's real parts in likes that lift the film, weightiest first, and in dislikes."""
    likes, dislikes = [0][:0], [0][:0]  # Empty lists whose type Numba can tell.
    for entry in range(table.posting_starts[person], table.posting_starts[person + 1]):
        movie = table.postings[entry]
        position = rated.positions[movie]
        if position < 0 or table.posting_billing[entry] < LEADING:
            continue
        if not rated.liked[position]:
            dislikes.append(movie)
        elif lifts[position] > 0:
            place = len(likes)
            while place and lifts[rated.positions[likes[place - 1]]] < lifts[position]:
                place -= 1
            likes.insert(place, movie)
    return likes, dislikes


@njit(cache=True, nogil=True)
def _beyond_chance(table: _Table, likes: list[int], expected: float) -> bool:
    """Say whether an actor is in more of the likes than luck would put them in, by Poisson deviance."""
    count = 0.0
    for place, movie in enumerate(likes):
        repeats = [other for other in likes[:place] if table.franchises[other] == table.franchises[movie]]
        count += 0.25 if repeats else 1.0
    return count > max(expected, 1.9) and count * np.log(count / expected) - count + expected >= _SURPRISING


@njit(cache=True, nogil=True)
def _cite(rated: _Rated, likes: list[int], lifts: np.ndarray, ordinary: float) -> tuple[float, int]:
    """Take the first two likes, and more while each beats an ordinary like. Give their lift and number."""
    total, used = 0.0, 0
    for movie in likes[:MOST_CITED]:
        if used >= 2 and lifts[rated.positions[movie]] < ordinary:
            break
        total, used = total + lifts[rated.positions[movie]], used + 1
    return (total, used) if total >= used * ordinary else (0.0, 0)


@njit(cache=True, nogil=True)
def _shared_genre(table: _Table, rated: _Rated, movie: int, likes: list[int], dislikes: list[int]) -> int:
    """Find the film's genre that most of `likes` have; in a tie the one liked more often, then the rarer."""
    best, best_support = -1, (0, 0.0)
    for entry in range(table.starts[movie], table.starts[movie + 1]):
        genre = table.columns[entry]
        if table.kinds[genre] != GENRE or not rated.slots[genre]:
            continue
        liked = len([other for other in likes if _has(table, other, genre)])
        disliked = len([other for other in dislikes if _has(table, other, genre)])
        support = (liked, np.float64(rated.counts[LIKE, rated.slots[genre]]) - table.catalogue_rates[genre])
        if (
            liked >= max(2, PAIR_COVERAGE * len(likes), LIKES_TO_A_DISLIKE * disliked)
            and support > best_support
        ):
            best, best_support = genre, support
    return best


@njit(cache=True, nogil=True)
def _has(table: _Table, movie: int, column: int) -> bool:
    for entry in range(table.starts[movie], table.starts[movie + 1]):
        if table.columns[entry] >= column:
            return table.columns[entry] == column
    return False
