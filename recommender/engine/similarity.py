"""Similarity between the rows of a sparse matrix, whether they are members or films.

    cosine   a·b / (|a| |b|)
    Pearson  the cosine of rows centred on the mean of their stored entries
    Jaccard  |A ∩ B| / |A ∪ B|, where A is the set of a's positive entries
    Dice     2 |A ∩ B| / (|A| + |B|)

Shrinkage multiplies each by n / (n + shrinkage), where n counts the entries that both rows have.
A row of zeros has similarity 0 to every other.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from recommender.engine.measures import DENOMINATORS
from recommender.engine.settings import Measure, Transform

ROUNDS_UP_FROM = 3.0


def transformed(rows: sp.csr_matrix, transform: Transform | str) -> sp.csr_matrix:
    """Round or centre each row's stars. A rating that becomes 0 stays stored: it is still a rating."""
    match Transform(transform):
        case Transform.RAW:
            return rows
        case Transform.ROUNDED:
            return _with_values(rows, rows.data >= ROUNDS_UP_FROM)
        case Transform.CENTRED:
            counts = np.diff(rows.indptr)
            means = _row_sums(rows, rows.data) / np.maximum(counts, 1)
            return _with_values(rows, rows.data - np.repeat(means.astype(np.float32), counts))


def prepared(rows: sp.csr_matrix, measure: Measure) -> tuple[sp.csr_matrix, np.ndarray]:
    """Give rows whose dot products are the measure's numerators, and the sizes of their sets."""
    if measure in (Measure.JACCARD, Measure.DICE):
        sets = _with_values(rows, rows.data > 0)
        return sets, _row_sums(sets, sets.data).astype(np.float32)
    if measure is Measure.PEARSON:
        rows = transformed(rows, Transform.CENTRED)
    norms = np.sqrt(_row_sums(rows, np.square(rows.data, dtype=np.float32)))
    # Centring equal values can leave rounding dust, which must not be scaled up into a direction.
    scales = np.divide(1, norms, out=np.zeros(len(norms), np.float32), where=norms > 1e-5)
    unit_rows = _with_values(rows, rows.data * np.repeat(scales, np.diff(rows.indptr)))
    return unit_rows, np.zeros(rows.shape[0], np.float32)


def nearest(
    rows: sp.csr_matrix, k: int, measure: Measure | str = "cosine", shrinkage: float = 0.0
) -> sp.csr_matrix:
    """Give a square matrix that holds, for each row, its k most similar other rows.

    Exact. Zeros are not stored, and of equal similarities the lower row wins. Time is the sum of the
    squared column counts, plus a quick pass over all pairs of rows that have entries. Memory is a copy of
    the input and the result.
    """
    # numba takes most of a second to import, and serving never searches for all neighbours.
    from recommender.engine.nearest_kernel import top_similarities

    if k < 0 or shrinkage < 0:
        raise ValueError("k and shrinkage cannot be negative.")
    measure, rows = Measure(measure), sp.csr_matrix(rows)
    if not np.isfinite(rows.data).all():
        raise ValueError("Rows must hold finite numbers.")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    # Most films of a large catalogue have no ratings. k of them are enough to outrank what is below 0.
    empty, n = np.diff(rows.indptr) == 0, rows.shape[0]
    kept = np.flatnonzero(~empty | (np.cumsum(empty) <= k))
    rows = sp.csr_matrix(
        (rows.data, rows.indices, rows.indptr[np.append(kept, n)]), (len(kept), rows.shape[1])
    )
    rows, sizes = prepared(rows, measure)
    found = top_similarities(rows, sizes, min(k, max(len(kept) - 1, 0)), DENOMINATORS[measure], shrinkage)
    starts = found.indptr[kept.searchsorted(np.arange(n + 1))]
    return sp.csr_matrix((found.data, kept[found.indices], starts), (n, n))


def _with_values(rows: sp.csr_matrix, values: np.ndarray) -> sp.csr_matrix:
    return sp.csr_matrix((values.astype(np.float32, copy=False), rows.indices, rows.indptr), rows.shape)


def _row_sums(rows: sp.csr_matrix, values: np.ndarray) -> np.ndarray:
    sums, filled = np.zeros(rows.shape[0]), np.diff(rows.indptr) > 0
    sums[filled] = np.add.reduceat(values, rows.indptr[:-1][filled], dtype=np.float64)
    return sums
