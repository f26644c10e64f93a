"""How recent each of a member's ratings is, measured from their latest one and not from the clock."""

from __future__ import annotations

import numpy as np

from recommender.engine.data import DAY, History

# Ways to weigh a history, as the rows of `Timeline.weights`.
ALL, LATELY, RECENT, JUST, LAST, SITTING, TODAY = range(7)
# From LATELY to LAST, each rating weighs this much of the one after it.
_RATES = np.array([[0.96], [0.91], [0.82], [0.4]])
# For SITTING and TODAY, a rating this many seconds older than the latest weighs a half.
_HALF_AGES = np.array([[300], [DAY]])


class Timeline:
    """Ratings with the same time, or with none, share their weight equally: they carry no order."""

    def __init__(self, history: History, worth: np.ndarray | None = None) -> None:
        """A row that is `worth` half a rating weighs half as much, and ages the earlier ones half as far."""
        worth = np.ones(len(history)) if worth is None else worth
        times = np.where(np.isnan(history.times), -np.inf, history.times)
        order = times.argsort()
        in_order, worth_since = times[order], np.append(worth[order][::-1].cumsum()[::-1], 0)
        self.dated = in_order[in_order > -np.inf]
        self.latest = self.dated[-1] if len(self.dated) else np.nan
        older, not_newer = (np.searchsorted(in_order, times, side) for side in ("left", "right"))
        # The cap keeps weights clear of subnormal floats, on which arithmetic is a hundred times slower.
        remaining = np.exp(np.maximum(np.log(_RATES) * worth_since, -25))
        ages = self.latest - times if len(self.dated) else np.zeros(len(times))
        self.weights = np.ones((TODAY + 1, len(times)), np.float32)
        self.weights[LATELY:SITTING] = (remaining[:, not_newer] - remaining[:, older]) / (
            (1 - _RATES) * (worth_since[older] - worth_since[not_newer])
        )
        self.weights[SITTING:] = _HALF_AGES / (_HALF_AGES + ages)
        self.weights *= worth

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average (n_history, k) values in every way: (7, k). An empty history gives 0."""
        return self.weights @ values / (self.weights.sum(axis=1, keepdims=True) + 0.2)
