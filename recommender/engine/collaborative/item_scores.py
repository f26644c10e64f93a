"""Score each film of the head from one member's ratings, through the item weights."""

from __future__ import annotations

import numpy as np

from recommender.engine.collaborative.item_weights import ItemWeights, QuantizedMatrix
from recommender.engine.collaborative.scorers import votes
from recommender.engine.collaborative.timeline import ALL, JUST, LAST, LATELY, RECENT, Timeline
from recommender.engine.data import History

# In the order in which ItemScores.__init__ lists them.
ITEM_SCORE_NAMES = (
    *("ease_all", "ease_recent"),
    *("sequential_lately", "sequential_just", "sequential_last", "sequential_votes"),
)
# Choosing a film shows interest in its kind even if it is only middling, but a worse one turns one away.
_INTEREST_BY_STARS = (1, 2, 2.5, 3, 3.5), (-0.7, -0.4, -0.2, 0.5, 1)


class ItemScores:
    """Each score sums one table's rows over the history, weighed in one way, and has a mean square of 1."""

    def __init__(self, item_weights: ItemWeights, history: History, timeline: Timeline) -> None:
        self.item_weights = item_weights
        head_indices = item_weights.head_indices_of(history.movie_indices)
        self._inside = np.flatnonzero(head_indices >= 0)
        self._head_indices, stars = head_indices[self._inside], history.stars[self._inside]
        weights = timeline.weights[:, self._inside]
        voted, chosen = (
            weights * votes(stars),
            weights * np.interp(stars, *_INTEREST_BY_STARS).astype(np.float32),
        )
        self._parts: list[tuple[QuantizedMatrix, np.ndarray]] = [
            (item_weights.ease, voted[[ALL, RECENT]]),
            (item_weights.sequential, np.vstack([chosen[[LATELY, JUST, LAST]], voted[RECENT]])),
        ]
        # The last column, of zeros, is the one that head_index -1 finds.
        self._sums = np.zeros((len(ITEM_SCORE_NAMES), len(item_weights.head) + 1), np.float32)
        self._sums[:, :-1] = np.concatenate(
            [table.sums(self._head_indices, rows) for table, rows in self._parts]
        )
        own = self._sums[:, self._head_indices]
        squares = np.vecdot(self._sums, self._sums) - np.vecdot(own, own)
        self._scales = np.sqrt(np.maximum(squares, 0) / self._sums.shape[1]) + np.float32(1e-6)
        self._n_history = len(history)

    def at(self, head_indices: np.ndarray) -> np.ndarray:
        """Give (n, len(ITEM_SCORE_NAMES)) signals."""
        return np.arcsinh(self._sums[:, head_indices].T / self._scales)

    def total(self, rows: list[int]) -> np.ndarray:
        """Add up some of the signals for every head_index."""
        return np.arcsinh(self._sums[rows, :-1] / self._scales[rows, None]).sum(axis=0)

    def influence(self, head_indices: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        """Trace the gradient of films' scores at these signals back to the ratings: (n, n_history)."""
        gradients = (
            gradients * (head_indices >= 0)[:, None] / np.hypot(self._scales, self._sums[:, head_indices].T)
        )
        through, first = np.zeros((len(head_indices), len(self._head_indices)), np.float32), 0
        for table, weights in self._parts:
            through += table.weighted_cells(
                self._head_indices, head_indices, gradients[:, first : first + len(weights)] @ weights
            )
            first += len(weights)
        lifts = np.zeros((len(head_indices), self._n_history), np.float32)
        lifts[:, self._inside] = through
        return lifts
