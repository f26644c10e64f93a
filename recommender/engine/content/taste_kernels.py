"""The loops over the film × feature table that a request runs.

A member's films have few of the catalogue's features, so each such feature gets a *slot* in the
member's own small tables. `slots[column]` is its number, and slot 0 stands for all the rest.
Whole-array steps stay outside the kernels, where they would take seconds to compile.
"""

from __future__ import annotations

import numpy as np
from numba import njit
from numba.extending import register_jitable

WIDTH = 4  # Values summed at a time. A constant lets the compiler unroll the inner loops.


# Both give unsigned numbers, which spare numba a test for a negative index at every use.
@register_jitable
def _span(starts: np.ndarray, row: int) -> range:
    return range(np.uint64(starts[row]), np.uint64(starts[row + 1]))


@register_jitable
def _slot(slots: np.ndarray, column: int) -> np.uint32:
    return np.uint32(slots[np.uint32(column)])


@njit(cache=True, nogil=True)
def tally(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    tfidf: np.ndarray,
    movie_indices: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
    n_slots: int,
) -> np.ndarray:
    """Sum the films' (n, WIDTH) values by feature, times count and times TF-IDF: (n_slots, 2 WIDTH)."""
    sums = np.zeros((n_slots, 2 * WIDTH), np.float32)
    for position, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            slot, count, weight = _slot(slots, columns[entry]), np.float32(counts[entry]), tfidf[entry]
            for value in range(WIDTH):
                sums[slot, value] += count * values[position, value]
                sums[slot, WIDTH + value] += weight * values[position, value]
    return sums


@njit(cache=True, nogil=True)
def mark_features(
    starts: np.ndarray, columns: np.ndarray, movie_indices: np.ndarray, wanted: np.ndarray
) -> None:
    for movie in movie_indices:
        for entry in _span(starts, movie):
            wanted[np.uint32(columns[entry])] = True


@njit(cache=True, nogil=True)
def sum_entries(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    tfidf: np.ndarray,
    movie_indices: np.ndarray,
    slots: np.ndarray,
    groups: np.ndarray,
    n_groups: int,
    table: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Sum an (n_slots, 2 WIDTH + 1) table over each film's entries, in one pass.

    The first WIDTH values are weighted and summed by the slot's group: (n, n_groups, WIDTH). The next
    WIDTH are summed times TF-IDF, and the last one plainly: (n, WIDTH + 1).
    """
    grouped = np.zeros((len(movie_indices), n_groups, WIDTH), np.float32)
    whole = np.zeros((len(movie_indices), WIDTH + 1), np.float32)
    for position, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            if slot:
                group, weight, share = groups[slot], weights[entry], tfidf[entry]
                for value in range(WIDTH):
                    grouped[position, group, value] += weight * table[slot, value]
                    whole[position, value] += share * table[slot, WIDTH + value]
                whole[position, WIDTH] += table[slot, 2 * WIDTH]
    return grouped, whole


@njit(cache=True, nogil=True)
def spread(
    posting_starts: np.ndarray,
    postings: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    n_movies: int,
) -> np.ndarray:
    """Add each column's value, weighted, to every film that has it: (n_movies,)."""
    sums = np.zeros(n_movies, np.float32)
    for position, column in enumerate(columns):
        value = values[position]
        for entry in _span(posting_starts, column):
            sums[np.uint32(postings[entry])] += weights[entry] * value
    return sums


@njit(cache=True, nogil=True)
def cosines(
    starts: np.ndarray,
    columns: np.ndarray,
    tfidf: np.ndarray,
    few: np.ndarray,
    many: np.ndarray,
    slots: np.ndarray,
    n_slots: int,
) -> np.ndarray:
    """Give the TF-IDF cosine of two lists of films, over the features with slots: (len(many), len(few)).

    It lists the few by feature first, so that the time goes only on features that two films share.
    """
    ends = np.zeros(n_slots + 1, np.int32)
    for movie in few:
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            ends[slot + 1] += slot > 0
    for each in range(n_slots):
        ends[each + 1] += ends[each]
    postings, weights = np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.float32)
    # Each slot's start moves up as it is filled, until it is that slot's end.
    for position, movie in enumerate(few):
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            if slot:
                postings[ends[slot]], weights[ends[slot]] = position, tfidf[entry]
                ends[slot] += 1
    sums = np.zeros((len(many), len(few)), np.float32)
    for position, movie in enumerate(many):
        row = sums[position]
        for entry in _span(starts, movie):
            slot, weight = _slot(slots, columns[entry]), tfidf[entry]
            if slot:
                for place in range(np.uint32(ends[slot - 1]), np.uint32(ends[slot])):
                    row[postings[place]] += weight * weights[place]
    return sums


@njit(cache=True, nogil=True)
def first_slots(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    movie_indices: np.ndarray,
    slots: np.ndarray,
    n_slots: int,
) -> np.ndarray:
    """Lay out the films' weights in the first few slots as a dense table: (n, n_slots)."""
    table = np.zeros((len(movie_indices), n_slots), np.float32)
    for position, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            if slot >= n_slots:
                break
            table[position, slot] = weights[entry]
    return table


@njit(cache=True, nogil=True)
def sum_by_group(groups: np.ndarray, rated: np.ndarray, values: np.ndarray, movies: np.ndarray) -> np.ndarray:
    """For each film, sum the (len(rated), WIDTH) values of the rated films in its group."""
    places = np.zeros(len(groups), np.int32)
    sums = np.zeros((len(rated) + 1, WIDTH), np.float32)
    for position, movie in enumerate(rated):
        if not places[groups[movie]]:
            places[groups[movie]] = position + 1
        for value in range(WIDTH):
            sums[places[groups[movie]], value] += values[position, value]
    found = np.zeros((len(movies), WIDTH), np.float32)
    for position, movie in enumerate(movies):
        for value in range(WIDTH):
            found[position, value] = sums[places[groups[movie]], value]
    return found


def indices(values: np.ndarray) -> np.ndarray:
    """Copy movie indices into the one array type that the kernels are compiled for."""
    return np.array(values, np.int32)
