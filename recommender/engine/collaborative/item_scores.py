"""Score each film of the head from one member's ratings, through the item weights."""

from __future__ import annotations

import numpy as np

from recommender.engine.collaborative.item_weights import ItemWeights
from recommender.engine.collaborative.scorers import interest, votes
from recommender.engine.collaborative.timeline import ALL, JUST, LAST, LATELY, RECENT, Timeline
from recommender.engine.data import Columns, History

# For each table: a score's name, the span of history that it sums, and how it weighs stars.
_SCORES = {
    "ease": {"ease_all": (ALL, votes), "ease_recent": (RECENT, votes)},
    "sequential": {
        "sequential_lately": (LATELY, interest),
        "sequential_just": (JUST, interest),
        "sequential_last": (LAST, interest),
        "sequential_votes": (RECENT, votes),
    },
}
_NAMES = [name for scores in _SCORES.values() for name in scores]


class ItemScores:
    """Each score sums one table's rows over the history, weighed in one way, and has a mean square of 1."""

    def __init__(self, item_weights: ItemWeights, history: History, timeline: Timeline) -> None:
        self.item_weights, self._n_history = item_weights, len(history)
        head_indices = item_weights.head_indices_of(history.movie_indices)
        self._inside = np.flatnonzero(head_indices >= 0)
        self._head_indices, spans = head_indices[self._inside], timeline.weights[:, self._inside]
        by_stars = {weigh: weigh(history.stars[self._inside]) for weigh in (votes, interest)}
        self._parts = [
            (
                getattr(item_weights, table),
                np.array([spans[span] * by_stars[weigh] for span, weigh in scores.values()]),
            )
            for table, scores in _SCORES.items()
        ]
        # The last column, of zeros, is the one that head index -1 finds.
        self._sums = np.zeros((len(_NAMES), len(item_weights.head) + 1), np.float32)
        self._sums[:, :-1] = np.concatenate(
            [table.sums(self._head_indices, rows) for table, rows in self._parts]
        )
        own = self._sums[:, self._head_indices]
        squares = np.vecdot(self._sums, self._sums) - np.vecdot(own, own)
        self._scales = np.sqrt(np.maximum(squares, 0) / self._sums.shape[1]) + np.float32(1e-6)

    def columns(self, movie_indices: np.ndarray) -> Columns:
        head_indices = self.item_weights.head_indices_of(movie_indices)
        scores = np.arcsinh(self._sums[:, head_indices] / self._scales[:, None])
        return dict(zip(_NAMES, scores, strict=True)) | {"movie_in_head": head_indices >= 0}

    def total(self, weights: dict[str, float]) -> np.ndarray:
        """Give a weighted sum of some of the columns for every film of the head."""
        rows = [_NAMES.index(name) for name in weights]
        shares = np.array([*weights.values()], np.float32)
        return shares @ np.arcsinh(self._sums[rows, :-1] / self._scales[rows, None])

    def influence(self, movie_indices: np.ndarray, gradients: Columns) -> np.ndarray:
        """Trace the gradient of films' scores at these columns back to the ratings: (n, n_history)."""
        head_indices = self.item_weights.head_indices_of(movie_indices)
        at_sums = np.column_stack([gradients[name] for name in _NAMES]) * (head_indices >= 0)[:, None]
        at_sums /= np.hypot(self._scales, self._sums[:, head_indices].T)
        lifts = np.zeros((len(head_indices), self._n_history), np.float32)
        for table, weights in self._parts:
            own, at_sums = at_sums[:, : len(weights)], at_sums[:, len(weights) :]
            lifts[:, self._inside] += table.weighted_cells(self._head_indices, head_indices, own @ weights)
        return lifts
