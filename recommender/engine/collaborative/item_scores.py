"""How strongly one member's ratings pull each film of the head, through the film-by-film tables."""

from __future__ import annotations

import numpy as np

from recommender.engine.collaborative.ease import Relations, Table
from recommender.engine.collaborative.scorers import votes
from recommender.engine.collaborative.timeline import ALL, JUST, LAST, LATELY, RECENT, Timeline
from recommender.engine.data import History
from recommender.engine.squashing import squash

# In the order in which Pulls.__init__ lists them.
PULL_NAMES = (
    *("ease_all", "ease_recent"),
    *("leads_to_lately", "leads_to_just", "leads_to_last", "leads_to_votes"),
)
# Choosing a film shows interest in its kind even if it is only middling, but a worse one turns one away.
_INTEREST_BY_STARS = (1, 2, 2.5, 3, 3.5), (-0.7, -0.4, -0.2, 0.5, 1)


class Pulls:
    """Each pull sums one table's rows over the history, weighed in one way, and has a mean square of 1."""

    def __init__(self, relations: Relations, history: History, timeline: Timeline) -> None:
        self.relations = relations
        slots = relations.slots_of(history.movie_indices)
        self._inside = np.flatnonzero(slots >= 0)
        self._slots, stars = slots[self._inside], history.stars[self._inside]
        weights = timeline.weights[:, self._inside]
        voted, chosen = (
            weights * votes(stars),
            weights * np.interp(stars, *_INTEREST_BY_STARS).astype(np.float32),
        )
        self._parts: list[tuple[Table, np.ndarray]] = [
            (relations.liked, voted[[ALL, RECENT]]),
            (relations.leads_to, np.vstack([chosen[[LATELY, JUST, LAST]], voted[RECENT]])),
        ]
        # The last column, of zeros, is the one that slot -1 finds.
        self._sums = np.zeros((len(PULL_NAMES), len(relations.head) + 1), np.float32)
        self._sums[:, :-1] = np.concatenate([table.sums(self._slots, rows) for table, rows in self._parts])
        own = self._sums[:, self._slots]
        squares = np.vecdot(self._sums, self._sums) - np.vecdot(own, own)
        self._scales = np.sqrt(np.maximum(squares, 0) / self._sums.shape[1]) + np.float32(1e-6)
        self._n_history = len(history)

    def at(self, slots: np.ndarray) -> np.ndarray:
        """Give (n, len(PULL_NAMES)) signals."""
        return squash(self._sums[:, slots].T / self._scales)

    def total(self, rows: list[int]) -> np.ndarray:
        """Add up some of the signals for every slot."""
        return squash(self._sums[rows, :-1] / self._scales[rows, None]).sum(axis=0)

    def influence(self, slots: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Trace the gradient of films' scores at these signals back to the ratings: (n, n_history)."""
        slopes = slopes * (slots >= 0)[:, None] / np.hypot(self._scales, self._sums[:, slots].T)
        through, first = np.zeros((len(slots), len(self._slots)), np.float32), 0
        for table, weights in self._parts:
            through += table.weighted_cells(
                self._slots, slots, slopes[:, first : first + len(weights)] @ weights
            )
            first += len(weights)
        lifts = np.zeros((len(slots), self._n_history), np.float32)
        lifts[:, self._inside] = through
        return lifts
