"""The compiled loops that build and read film-by-film tables."""

from __future__ import annotations

import numpy as np
from numba import njit

_compiled = njit(cache=True, nogil=True, fastmath=True)


@_compiled
def add_cooccurrences(
    table: np.ndarray, head_indices: np.ndarray, ends: np.ndarray, decay: np.ndarray
) -> None:
    """Add decay[s] at (i, j) each time that a member rated j with s other films since i.

    `head_indices` lists members' films in order, and ends[p] is where the list of entry p's member ends.
    """
    # Going through the table a row at a time, and not a member at a time, keeps that row in the cache.
    starts = np.zeros(len(table) + 1, np.int64)
    for head_index in head_indices:
        starts[head_index + 1] += 1
    starts = np.cumsum(starts)
    places, filled = np.empty(len(head_indices), np.int32), starts.copy()
    for place, head_index in enumerate(head_indices):
        places[filled[head_index]] = place
        filled[head_index] += 1
    for head_index in range(len(table)):
        row = table[head_index]
        for place in places[starts[head_index] : starts[head_index + 1]]:
            later = head_indices[place + 1 : min(ends[place], place + 1 + len(decay))]
            for step in range(len(later)):
                row[later[step]] += decay[step]


@_compiled
def weighted_rows(levels: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give weights @ levels[rows] without copying the rows, and skipping zero weights."""
    sums = np.zeros((len(weights), levels.shape[1]), np.float32)
    for view in range(len(weights)):
        total, places = sums[view], np.flatnonzero(weights[view])
        # Four rows at a time: the limit is reading and writing `total`, not the arithmetic.
        whole = len(places) // 4 * 4
        for first in range(0, whole, 4):
            p, q, r, s = places[first], places[first + 1], places[first + 2], places[first + 3]
            a, b, c, d = levels[rows[p]], levels[rows[q]], levels[rows[r]], levels[rows[s]]
            w, x, y, z = weights[view, p], weights[view, q], weights[view, r], weights[view, s]
            for j in range(len(total)):
                total[j] += (
                    w * np.float32(a[j]) + x * np.float32(b[j]) + y * np.float32(c[j]) + z * np.float32(d[j])
                )
        for p in places[whole:]:
            a, w = levels[rows[p]], weights[view, p]
            for j in range(len(total)):
                total[j] += w * np.float32(a[j])
    return sums
