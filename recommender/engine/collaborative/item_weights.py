"""Tables of how much having rated one film says about another.

Each costs O(n³) to solve and O(n²) to keep, so only the *head* of the catalogue, its most-rated films,
takes part. A film's position in the head is its *head index*.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg

from recommender.engine.collaborative.pair_kernels import add_cooccurrences, weighted_rows
from recommender.engine.collaborative.scorers import Popular, from_stars, votes
from recommender.engine.data import LIKE_THRESHOLD, History, Prediction, Ratings
from recommender.engine.ordering import first_members, member_bounds
from recommender.engine.settings import Settings

MOST_RATINGS = 12_000_000  # Larger sites are sampled.

# A larger head than the ratings can support takes far longer to solve, and ranks no better.
_RATINGS_A_HEAD_MOVIE, _SMALL_HEAD = 50, 1000
_SEQUENCE_DECAY = 0.975 ** np.arange(1, 180)  # by distance in a history, until it is down to a hundredth
_BACKWARD_WEIGHT = 0.3
_NEGLIGIBLE = 0.01  # of the largest weight


@dataclass(frozen=True, eq=False)
class QuantizedMatrix:
    """A matrix kept as bytes with a scale for each row. Reading it is bound by memory, not arithmetic."""

    levels: np.ndarray  # int8
    scales: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> QuantizedMatrix:
        """Overwrites `values`. A film says nothing about itself, so the diagonal is dropped."""
        np.fill_diagonal(values, 0)
        scales = np.maximum(values.max(axis=1, initial=1e-20), -values.min(axis=1, initial=0)) / 127
        values /= scales[:, None]
        levels = np.rint(values, out=values).astype(np.int8, order="C")
        levels.flags.writeable = False  # As when memory-mapped, so that numba compiles one kernel.
        return cls(levels, scales)

    def sums(self, head_indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Add up these rows, once for each row of weights: (len(weights), n_head)."""
        sizes = np.abs(weights)
        weights = (
            weights
            * self.scales[head_indices]
            * (sizes > _NEGLIGIBLE * sizes.max(axis=1, keepdims=True, initial=0))
        )
        return weighted_rows(self.levels, head_indices, np.ascontiguousarray(weights, np.float32))

    def weighted_cells(self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Give weights[c, r] times the cell at (rows[r], columns[c]), reading no row that is negligible."""
        sizes = np.abs(weights).max(axis=0, initial=0)
        kept = np.flatnonzero(sizes > _NEGLIGIBLE * sizes.max(initial=0))
        cells, places = np.zeros_like(weights), rows[kept] * len(self.levels) + columns[:, None]
        cells[:, kept] = self.levels.take(places) * self.scales[rows[kept]]
        return cells * weights


@dataclass(frozen=True, eq=False)
class ItemWeights:
    head: np.ndarray  # the movie index at each head index
    head_indices: np.ndarray  # each film's head index or -1, and a last -1 for films added since training
    ease: QuantizedMatrix  # EASE on who liked what
    sequential: QuantizedMatrix  # a regression of what members rate next on what they have rated lately

    def head_indices_of(self, movie_indices: np.ndarray) -> np.ndarray:
        return self.head_indices.take(movie_indices, mode="clip")


def fit_item_weights(ratings: Ratings, raters: np.ndarray, settings: Settings) -> ItemWeights:
    """`ratings` are in canonical order."""
    supported = max(len(ratings) // _RATINGS_A_HEAD_MOVIE, _SMALL_HEAD)
    head = np.argsort(-raters, kind="stable")[: min(settings.head_size, supported, int((raters >= 2).sum()))]
    head_indices = np.full(len(raters) + 1, -1, np.int32)
    head_indices[head] = np.arange(len(head))
    ratings = first_members(ratings, MOST_RATINGS)
    ratings = ratings.take(head_indices[ratings.movie_indices] >= 0)
    ratings, size = replace(ratings, movie_indices=head_indices[ratings.movie_indices]), len(head)
    likes, dated = ratings.take(ratings.stars >= LIKE_THRESHOLD), ratings.take(~np.isnan(ratings.times))
    return ItemWeights(
        head.astype(np.int32),
        head_indices,
        _ease(likes, size, settings.ease_penalty),
        _sequential(dated, size, settings.sequence_penalty),
    )


def _ease(likes: Ratings, size: int, penalty: float) -> QuantizedMatrix:
    """EASE (Steck, 2019): with P = inv(XᵀX + penalty · I), B[i, j] = -P[i, j] / P[j, j]."""
    inverse = _inverse(likes, _cooccurrences(likes, size, np.ones(size)), penalty)
    inverse /= -inverse.diagonal()
    return QuantizedMatrix.of(inverse)


def _sequential(ratings: Ratings, size: int, penalty: float) -> QuantizedMatrix:
    """Ridge regression from a decayed history to what comes next, and a little to what came before."""
    counts = _cooccurrences(ratings, size, _SEQUENCE_DECAY)
    return QuantizedMatrix.of(_inverse(ratings, counts, penalty) @ (counts + _BACKWARD_WEIGHT * counts.T))


def _cooccurrences(ratings: Ratings, size: int, decay: np.ndarray) -> np.ndarray:
    table, ends = np.zeros((size, size), np.float32), member_bounds(ratings)[1:].astype(np.int32)
    head_indices = ratings.movie_indices.astype(np.uint16)
    add_cooccurrences(table, head_indices, ends[ratings.member_indices], decay.astype(np.float32))
    return table


def _inverse(ratings: Ratings, counts: np.ndarray, penalty: float) -> np.ndarray:
    """Invert the Gram matrix of pairs in either order, plus penalty · I."""
    gram = counts + counts.T
    np.fill_diagonal(gram, np.bincount(ratings.movie_indices, minlength=len(gram)) + penalty)
    return scipy.linalg.inv(gram.T, overwrite_a=True, check_finite=False)


@dataclass(frozen=True, eq=False)
class Ease:
    """A film's score is the sum of its weights from the member's likes, less those from their dislikes."""

    item_weights: ItemWeights
    popular: Popular

    def score(self, history: History) -> np.ndarray:
        return self._spread(history, votes(history.stars))

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction:
        lift = self._spread(history, self.popular.surprises(history))[movie_indices]
        return from_stars(self.popular.baseline(history, movie_indices) + lift)

    def _spread(self, history: History, weights: np.ndarray) -> np.ndarray:
        head_indices = self.item_weights.head_indices_of(history.movie_indices)
        scores = np.zeros(len(self.popular.likes), np.float32)
        sums = self.item_weights.ease.sums(head_indices[head_indices >= 0], weights[None, head_indices >= 0])
        scores[self.item_weights.head] = sums[0]
        return scores
