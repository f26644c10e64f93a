"""Which people a member's likes point to, and in which genre: the rules of reasons and shelves alike."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from recommender.engine.content.billing import LEADING
from recommender.engine.content.features import ACTOR, DIRECTOR, GENRE
from recommender.engine.content.taste import DISLIKE, LIKE, Taste

MOST_CITED = 5
PAIR_COVERAGE = 0.5  # A genre narrows a taste for an actor if it covers this share of the likes with them,
_LIKES_TO_A_DISLIKE = 1.5  # and is mostly liked among their films.
_PAIR_BONUS, _DIRECTOR_BONUS = 1.6, 1.5
_SURPRISING = 2.0  # Luck reaches this about once in forty.
_STAR_RATE = 0.03  # Only in a small collection is an actor in a greater share of the films.


class Tables(NamedTuple):
    """The arrays of a `ContentModel`, then of a `Taste`, in the form that compiled code takes."""

    starts: np.ndarray
    columns: np.ndarray
    billing: np.ndarray
    places: np.ndarray
    tag_counts: np.ndarray
    tfidf: np.ndarray
    kinds: np.ndarray
    rates: np.ndarray
    catalogue_rates: np.ndarray
    franchises: np.ndarray
    posting_starts: np.ndarray
    postings: np.ndarray
    posting_billing: np.ndarray
    movie_indices: np.ndarray
    positions: np.ndarray
    liked: np.ndarray
    slots: np.ndarray
    counts: np.ndarray
    evidence: np.ndarray

    @classmethod
    def of(cls, taste: Taste) -> Tables:
        own = cls._fields.index("movie_indices")
        shared = (getattr(taste.content, name) for name in cls._fields[:own])
        return cls(*shared, *(getattr(taste, name) for name in cls._fields[own:]))


@njit(cache=True, nogil=True)
def find_entry(tables: Tables, movie: int, column: int) -> int:
    """Give a film's entry for a feature, or -1."""
    for entry in range(tables.starts[movie], tables.starts[movie + 1]):
        if tables.columns[entry] >= column:
            return entry if tables.columns[entry] == column else -1
    return -1


@njit(cache=True, nogil=True)
def pair_supports(
    tables: Tables, n_genres: int, likes: np.ndarray, dislikes: np.ndarray, coverage: float
) -> np.ndarray:
    """Say how well each genre narrows a taste that rests on these films, by column: 0 where it doesn't.

    Support is the number of the likes in the genre. Its fraction breaks ties: for the genre that the member
    likes more often, and then for the rarer.
    """
    counts, supports = np.zeros((2, n_genres)), np.zeros(n_genres)
    for side, movies in enumerate((likes, dislikes)):
        for movie in movies:
            for entry in range(tables.starts[movie], tables.starts[movie + 1]):
                if tables.columns[entry] >= n_genres:
                    break
                counts[side, tables.columns[entry]] += 1
    for genre in range(n_genres):
        liked, slot = counts[LIKE, genre], tables.slots[genre]
        if slot and liked >= max(2, coverage * len(likes), _LIKES_TO_A_DISLIKE * counts[DISLIKE, genre]):
            favour = np.float64(tables.counts[LIKE, slot]) - tables.catalogue_rates[genre]
            supports[genre] = liked + 1e-3 * favour / len(tables.liked)
    return supports


@njit(cache=True, nogil=True)
def is_overshadowed(tables: Tables, actor: int, likes: np.ndarray) -> bool:
    """Say whether an actor is in these likes only as company for another, who is in them all and more.

    Such are a star's regular stuntman and sidekick. Someone known to have led them, or two of them, is not.
    """
    led = 0
    for movie in likes:
        led += 0 < tables.places[find_entry(tables, movie, actor)] <= 2
    if led >= min(2, len(likes)):
        return False
    own = tables.counts[LIKE, tables.slots[actor]]
    for entry in range(tables.starts[likes[0]], tables.starts[likes[0] + 1]):
        other = tables.columns[entry]
        if tables.kinds[other] == ACTOR and tables.counts[LIKE, tables.slots[other]] > own:
            together = 0
            for movie in likes:
                found = find_entry(tables, movie, other)
                together += found >= 0 and tables.billing[found] >= LEADING
            if together == len(likes):
                return True
    return False


@njit(cache=True, nogil=True)
def find_people(
    tables: Tables,
    n_genres: int,
    movies: np.ndarray,
    lifts: np.ndarray,
    ordinary: np.ndarray,
    least: np.ndarray,
) -> np.ndarray:
    """Give each film a row of genre column, person column and cited movie indices, padded with -1.

    `lifts` is how much each like lifts each film. Those cited lift it as much as `ordinary` ones,
    and together by at `least` some amount.
    """
    found = np.full((len(movies), 2 + MOST_CITED), -1, np.int32)
    n_likes = tables.liked.sum()
    for row, movie in enumerate(movies):
        best = 0.0
        for entry in range(tables.starts[movie], tables.starts[movie + 1]):
            person = tables.columns[entry]
            kind, slot = tables.kinds[person], tables.slots[person]
            if (
                kind not in (DIRECTOR, ACTOR)
                or tables.billing[entry] < LEADING
                or tables.counts[LIKE, slot]
                < (2 if kind == ACTOR else 1)  # Spares most of a cast the search.
            ):
                continue
            likes, dislikes = _rated_with(tables, person, lifts[row])
            genre = -1
            if kind == ACTOR:
                expected = n_likes * min(tables.rates[person], _STAR_RATE)
                if not _beyond_chance(tables, likes, expected) or is_overshadowed(tables, person, likes):
                    continue
                genre = _best_genre(
                    tables, movie, pair_supports(tables, n_genres, likes, dislikes, PAIR_COVERAGE)
                )
            if genre < 0 and (
                tables.counts[LIKE, slot] <= tables.counts[DISLIKE, slot] or tables.evidence[slot] < 0
            ):
                continue
            cited, lift, outside = np.full(MOST_CITED, -1, np.int32), 0.0, 0
            used = 0
            for other in likes:
                own_lift = lifts[row, tables.positions[other]]
                # Take the first two, and more while each beats an ordinary like.
                if used == MOST_CITED or (used >= 2 and own_lift < ordinary[row]):
                    break
                if genre < 0 or find_entry(tables, other, genre) >= 0:
                    cited[used], used, lift = other, used + 1, lift + own_lift
                    outside += tables.franchises[other] != tables.franchises[movie]
            # One shared actor is a coincidence, and a sequel is better explained by its own series.
            if outside < (1 if kind == DIRECTOR and used == 1 else 2) or lift < max(
                used * ordinary[row], least[row]
            ):
                continue
            bonus = _DIRECTOR_BONUS if kind == DIRECTOR else _PAIR_BONUS if genre >= 0 else 1.0
            merit = lift * bonus * np.sqrt(tables.billing[entry] * tables.counts[LIKE, slot])
            if merit > best:
                best = merit
                found[row, 0], found[row, 1] = genre, person
                for place in range(MOST_CITED):
                    found[row, 2 + place] = cited[place]
    return found


@register_jitable
def _rated_with(tables: Tables, person: int, lifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List a person's real parts in likes that lift the film, weightiest first, and in dislikes."""
    first, last = tables.posting_starts[person], tables.posting_starts[person + 1]
    likes, dislikes = np.empty(last - first, np.int32), np.empty(last - first, np.int32)
    n_likes = n_dislikes = 0
    for entry in range(first, last):
        movie = tables.postings[entry]
        position = tables.positions[movie]
        if position < 0 or tables.posting_billing[entry] < LEADING:
            continue
        if not tables.liked[position]:
            dislikes[n_dislikes], n_dislikes = movie, n_dislikes + 1
        elif lifts[position] > 0:
            place = n_likes
            while place and lifts[tables.positions[likes[place - 1]]] < lifts[position]:
                likes[place], place = likes[place - 1], place - 1
            likes[place], n_likes = movie, n_likes + 1
    return likes[:n_likes], dislikes[:n_dislikes]


@register_jitable
def _beyond_chance(tables: Tables, likes: np.ndarray, expected: float) -> bool:
    """Say whether an actor is in more of the likes than luck would put them in, by Poisson deviance."""
    count = 0.0
    for place, movie in enumerate(likes):
        repeats = False
        for other in likes[:place]:
            repeats |= tables.franchises[other] == tables.franchises[movie]
        count += 0.25 if repeats else 1.0
    return count > max(expected, 1.9) and count * np.log(count / expected) - count + expected >= _SURPRISING


@register_jitable
def _best_genre(tables: Tables, movie: int, supports: np.ndarray) -> int:
    best, best_support = -1, 0.0
    for entry in range(tables.starts[movie], tables.starts[movie + 1]):
        genre = tables.columns[entry]
        if tables.kinds[genre] == GENRE and supports[genre] > best_support:
            best, best_support = genre, supports[genre]
    return best
