"""Find the liked films that a film resembles in some way that can be put into words."""

from __future__ import annotations

import numpy as np
from numba import njit
from numba.extending import register_jitable

from recommender.engine.content.features import ACTOR, DIRECTOR, GENRE, KEYWORD, WORD
from recommender.engine.content.taste import LIKE
from recommender.engine.explain.people import Tables, find_entry, is_overshadowed

MOST_MOVIES, MOST_SHARED = 2, 2
_CANDIDATES = 8  # likes a film, by lift and cosine, that are compared feature by feature
_REAL_PART = 0.5  # One film in common is a link only through a leading actor.
# A feature counts -log(its share of the catalogue): drama 0.8, crime 2.2, westerns 3.6, "heist" 5.
_TELLING_SUBJECTS, _TELLING_GENRES = 4.6, 3.4
# How far the genres must agree, from 0 to 1: beside a subject or person in common, and alone.
_SOME_GENRES, _SAME_GENRES = 0.25, 0.6
_DEVOTED = 0.95  # of the likes
_LOOSE, _SERIES = 0.01, 12.0  # What a broad genre alone is worth in the same units, and being of one series


@njit(cache=True, nogil=True)
def find_movies(
    tables: Tables, movies: np.ndarray, lifts: np.ndarray, ordinary: np.ndarray, closeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each film a row of cited movie indices and then the columns they share, each padded with -1.

    Films of the same series share that, and no column is named. The second array marks the films whose
    likeness is only that of a broad genre.
    """
    found = np.full((len(movies), MOST_MOVIES + MOST_SHARED), -1, np.int32)
    is_loose = np.zeros(len(movies), np.bool_)
    for row, movie in enumerate(movies):
        candidates = _candidates(tables, movie, lifts[row], ordinary[row], closeness[row])
        merits, shared = np.zeros(len(candidates)), np.full((len(candidates), MOST_SHARED), -1, np.int32)
        best, closest = -1, 0.0
        for place, other in enumerate(candidates):
            # By lift alone, the latest likes would be cited for everything.
            lift = lifts[row, tables.positions[other]]
            likeness = _compare(tables, movie, other, shared[place])
            merits[place], closest = np.sqrt(np.sqrt(lift)) * likeness, max(closest, likeness)
            if merits[place] > (merits[best] if best >= 0 else 0):
                best = place
        if best < 0:
            continue
        found[row, 0], is_loose[row] = candidates[best], closest <= _LOOSE
        for place in range(MOST_SHARED):
            found[row, MOST_MOVIES + place] = shared[best, place]
        runner_up = 0.6 * merits[best]
        for place, other in enumerate(candidates):
            if (
                place != best
                and merits[place] > runner_up
                and _shares_too(tables, movie, other, shared[best])
            ):
                runner_up, found[row, 1] = merits[place], other
    return found, is_loose


@register_jitable
def _candidates(
    tables: Tables, movie: int, lifts: np.ndarray, ordinary: float, closeness: np.ndarray
) -> np.ndarray:
    chosen, merits, count = np.empty(_CANDIDATES + 1, np.int32), np.zeros(_CANDIDATES + 1), 0
    for position, other in enumerate(tables.movie_indices):
        if lifts[position] <= ordinary:
            continue
        resemblance = closeness[position] + (tables.franchises[other] == tables.franchises[movie])
        merit, place = np.sqrt(np.sqrt(lifts[position])) * resemblance, count
        while place and merits[place - 1] < merit:
            chosen[place], merits[place], place = chosen[place - 1], merits[place - 1], place - 1
        chosen[place], merits[place], count = other, merit, min(count + 1, _CANDIDATES)
    return chosen[:count]


@register_jitable
def _compare(tables: Tables, movie: int, other: int, shared: np.ndarray) -> float:
    """Say how telling two films' likeness is, or 0 if not enough. Fill `shared` with what to name."""
    if tables.franchises[movie] == tables.franchises[other]:
        return _SERIES
    common_genres = all_genres = subjects = 0.0
    described = differ = False
    person, person_worth, worths = -1, 0.0, np.zeros(MOST_SHARED)
    for entry in range(tables.starts[other], tables.starts[other + 1]):
        described |= tables.kinds[tables.columns[entry]] == KEYWORD
        if tables.kinds[tables.columns[entry]] == GENRE:
            all_genres -= np.log(tables.catalogue_rates[tables.columns[entry]])
    reached, last = tables.starts[other], tables.starts[other + 1]
    for entry in range(tables.starts[movie], tables.starts[movie + 1]):
        column = tables.columns[entry]
        kind, slot = tables.kinds[column], tables.slots[column]
        while reached < last and tables.columns[reached] < column:  # Both are in order of column.
            reached += 1
        theirs = reached if slot and reached < last and tables.columns[reached] == column else -1
        differ |= described and kind == KEYWORD and theirs < 0
        if theirs < 0 and kind != GENRE:
            continue
        worth = -np.log(tables.catalogue_rates[column])
        if kind == GENRE:
            common_genres += worth * (theirs >= 0)
            all_genres += worth * (theirs < 0)
        # What the member tends to dislike is no reason, though a liked film has it.
        if theirs < 0 or tables.evidence[slot] < 0:
            continue
        if kind in (DIRECTOR, ACTOR):
            part = min(tables.billing[entry], tables.billing[theirs])
            if part >= _REAL_PART and part * worth > person_worth:
                if kind == ACTOR and is_overshadowed(tables, column, np.full(1, other, np.int32)):
                    continue
                person, person_worth = column, part * worth
            continue
        if kind == KEYWORD or (kind == WORD and tables.tag_counts[entry] and tables.tag_counts[theirs]):
            subjects += worth
        elif kind != GENRE:
            continue
        if worth > worths[0]:
            worths[1], shared[1], worths[0], shared[0] = worths[0], shared[0], worth, column
        elif worth > worths[1]:
            worths[1], shared[1] = worth, column
    agreement = common_genres / all_genres if all_genres else 1.0
    if agreement >= _SOME_GENRES and person_worth > subjects:
        shared[0], shared[1] = person, -1
    elif shared[0] < 0 or agreement < _SOME_GENRES:
        return 0.0
    elif subjects < _TELLING_SUBJECTS and (
        agreement < _SAME_GENRES or common_genres + subjects < _TELLING_GENRES or (differ and not subjects)
    ):
        # A broad genre is a real link for someone who likes little else.
        genre, n_likes = shared[0], tables.liked.sum()
        if n_likes < 3 or tables.counts[LIKE, tables.slots[genre]] < _DEVOTED * n_likes:
            return _LOOSE * agreement
    return min((person_worth + subjects + common_genres) * (0.3 + agreement) / 2, _SERIES - 1)


@register_jitable
def _shares_too(tables: Tables, movie: int, other: int, shared: np.ndarray) -> bool:
    """A second film is cited only if what is said of the first is true of it."""
    if shared[0] < 0:
        return tables.franchises[movie] == tables.franchises[other]
    for column in shared:
        entry = find_entry(tables, other, column) if column >= 0 else 0
        if entry < 0 or (column >= 0 and tables.billing[entry] < _REAL_PART):
            return False
    return True
