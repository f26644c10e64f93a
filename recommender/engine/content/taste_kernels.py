"""The loops over the film × feature table that a request runs.

A member's films have few of the catalogue's features, so each such feature gets a *slot* in the
member's own small tables. `slots[column]` is its number, and slot 0 stands for all the rest.
Whole-array steps stay outside the kernels, where they would take seconds to compile.
"""

from __future__ import annotations

import numpy as np
from numba import njit
from numba.extending import register_jitable

from recommender.engine.content.naive_bayes import TINY, smoothed

WIDTH = 4  # Values summed at a time. A constant lets the compiler unroll the inner loops.


# Both give unsigned numbers, which spare numba a test for a negative index at every use.
@register_jitable
def _span(starts: np.ndarray, row: int | np.uint32) -> range:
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
    """Sum the films' (n, WIDTH) values by feature, times count and times TF-IDF: (2 WIDTH, n_slots)."""
    sums = np.zeros((2 * WIDTH, n_slots), np.float32)
    for position, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            slot, count, weight = _slot(slots, columns[entry]), np.float32(counts[entry]), tfidf[entry]
            if slot:
                for value in range(WIDTH):
                    sums[value, slot] += count * values[position, value]
                    sums[WIDTH + value, slot] += weight * values[position, value]
    return sums


@njit(cache=True, nogil=True)
def assign_slots(
    starts: np.ndarray, columns: np.ndarray, movie_indices: np.ndarray, wanted: np.ndarray, muted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the films' features as `wanted` too. Give each column's slot, and each slot's column."""
    most = 2
    for movie in movie_indices:
        for entry in _span(starts, movie):
            wanted[np.uint32(columns[entry])] = 1
    for column in muted:
        wanted[column] = 0
    for column in range(len(wanted)):
        most += wanted[column]
    slots, found, last = np.zeros(len(wanted), np.int32), np.zeros(most, np.int32), np.uint32(0)
    for column in range(len(wanted)):  # With no branch, which would often be mispredicted.
        found[np.uint32(last + 1)] = column
        last = np.uint32(last + wanted[column])
        slots[column] = last * wanted[column]
    found[0] = -1
    return slots, found[:-1]


@njit(cache=True, nogil=True, error_model="numpy")
def compare_classes(
    likes: np.ndarray,
    dislikes: np.ndarray,
    rates: np.ndarray,
    edges: np.ndarray,
    totals: np.ndarray,
    sightings: np.ndarray,
    n_movies: int,
    alpha: float,
    population_movies: float,
) -> np.ndarray:
    """Give four rows with a value a slot: P(feature | like), P(feature | dislike), their ratio, and the
    ratio by bare counts. Kind k has the slots edges[k]:edges[k + 1], which are out of totals[:, k].
    """
    found = np.zeros((4, len(rates)), np.float32)
    for kind in range(len(sightings)):
        of_likes, of_dislikes = totals[0, kind], totals[1, kind]
        # What an average film adds to the totals: about 1, or its number of words.
        per_movie = (of_likes + of_dislikes) / max(n_movies, 1)
        # The like and the dislike that the prior imagines are ordinary films. They give the likes of a
        # member who has no dislikes something to stand out from.
        ordinary, population = alpha * per_movie + 1e-6, population_movies * max(per_movie, 1.0)
        liked, disliked, imagined = of_likes + ordinary, of_dislikes + ordinary, sightings[kind]
        for slot in _span(edges, kind):
            rate, met = rates[slot], likes[slot] + dislikes[slot]
            own = max(smoothed(met, of_likes + of_dislikes, population, rate), 1e-12)
            # Both classes are smoothed toward one rate, and in proportion to their size. Otherwise every
            # feature that the member has never met would count as evidence for the smaller class.
            share = imagined / (own * (liked + disliked))
            like = smoothed(likes[slot] + ordinary * rate, liked, liked * share, own)
            dislike = smoothed(dislikes[slot] + ordinary * rate, disliked, disliked * share, own)
            # The population stands in for an empty class.
            bare_like = likes[slot] / of_likes if of_likes else rate
            bare_dislike = dislikes[slot] / of_dislikes if of_dislikes else rate
            counted = max(bare_like, TINY) / max(bare_dislike, TINY) if met else 1.0
            # Caution may weaken what the counts say, but never reverse it or add to it.
            ratio = min(max(max(like, TINY) / max(dislike, TINY), min(counted, 1.0)), max(counted, 1.0))
            found[0, slot], found[1, slot], found[2, slot], found[3, slot] = like, dislike, ratio, counted
    return found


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
def invert(
    starts: np.ndarray,
    columns: np.ndarray,
    tfidf: np.ndarray,
    movie_indices: np.ndarray,
    slots: np.ndarray,
    n_slots: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List films by feature, as CSR: each slot's start, then the films' positions and TF-IDF values."""
    firsts = np.zeros(n_slots + 2, np.int32)
    for movie in movie_indices:
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            firsts[slot + 2] += slot > 0
    total = 0
    for each in range(n_slots + 2):
        total += firsts[each]
        firsts[each] = total
    positions, weights = np.zeros(total, np.int32), np.zeros(total, np.float32)
    # Each slot's start is kept one place on, and moves up as the slot is filled, to be the next one's.
    for position, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            slot = _slot(slots, columns[entry])
            if slot:
                place = np.uint32(firsts[slot + 1])
                positions[place], weights[place], firsts[slot + 1] = position, tfidf[entry], place + 1
    return firsts, positions, weights


@njit(cache=True, nogil=True)
def cosines(
    starts: np.ndarray,
    columns: np.ndarray,
    tfidf: np.ndarray,
    movie_indices: np.ndarray,
    slots: np.ndarray,
    n_inverted: int,
    firsts: np.ndarray,
    positions: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Give films' TF-IDF cosines to inverted ones, spending time only on the features that two share."""
    sums = np.zeros((len(movie_indices), n_inverted), np.float32)
    for row, movie in enumerate(movie_indices):
        for entry in _span(starts, movie):
            weight = tfidf[entry]
            for place in _span(firsts, _slot(slots, columns[entry])):
                sums[row, np.uint32(positions[place])] += weight * weights[place]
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
def sum_series(
    franchises: np.ndarray,
    previous_parts: np.ndarray,
    rated: np.ndarray,
    values: np.ndarray,
    movies: np.ndarray,
) -> np.ndarray:
    """Give each film WIDTH + 2 values: the sums of those of the rated films of its franchise, the first
    value of its previous part, and 1 if it has a previous part that is not rated.
    """
    places, positions = np.zeros(len(franchises), np.int32), np.zeros(len(franchises), np.int32)
    sums = np.zeros((len(rated) + 1, WIDTH), np.float32)
    for position, movie in enumerate(rated):
        positions[movie] = position + 1
        if not places[franchises[movie]]:
            places[franchises[movie]] = position + 1
        for value in range(WIDTH):
            sums[places[franchises[movie]], value] += values[position, value]
    found = np.zeros((len(movies), WIDTH + 2), np.float32)
    for position, movie in enumerate(movies):
        for value in range(WIDTH):
            found[position, value] = sums[places[franchises[movie]], value]
        earlier = previous_parts[movie]
        if earlier >= 0 and positions[earlier]:
            found[position, WIDTH] = values[positions[earlier] - 1, 0]
        elif earlier >= 0:
            found[position, WIDTH + 1] = 1
    return found


def indices(values: np.ndarray) -> np.ndarray:
    """Copy movie indices into the one array type that the kernels are compiled for."""
    return np.array(values, np.int32)
