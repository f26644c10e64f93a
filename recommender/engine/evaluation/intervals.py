"""95% intervals. The member is the unit of sampling, since one member's ratings are not independent."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TypedDict

import numpy as np

DRAWS = 2000
FEWEST_MEMBERS = 10  # Resampling fewer gives an interval that is far too narrow.
_NORMAL_95 = 1.96


class Estimate(TypedDict):
    value: float
    low: float | None
    high: float | None


def ratio_estimate(above: np.ndarray, below: np.ndarray, power: float = 1) -> Estimate | None:
    """Estimate (Σ above / Σ below) ** power from one pair a member, by the percentile bootstrap."""
    if not below.sum():
        return None
    value = float((above.sum() / below.sum()) ** power)
    if len(below) >= FEWEST_MEMBERS:
        counts = _resamples(len(below))
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = (counts @ above / (counts @ below)) ** power
            low, high = np.percentile(ratios[~np.isnan(ratios)], [2.5, 97.5])
        if np.isfinite(high):
            return {"value": value, "low": float(low), "high": float(high)}
    return {"value": value, "low": None, "high": None}


def mean_estimate(values: np.ndarray) -> Estimate | None:
    """NaN marks a member for whom the measure is undefined."""
    known = ~np.isnan(values)
    return ratio_estimate(np.where(known, values, 0), known.astype(float))


def coverage_estimate(lists: Sequence[np.ndarray], n_movies: int) -> Estimate:
    """Estimate the share of films in at least one of this many lists, by the jackknife.

    The bootstrap would be biased: a resample repeats members, so it always holds fewer distinct films.
    """
    times_listed = np.bincount(np.concatenate(lists), minlength=n_movies)
    lost_without = np.array([(times_listed[movies] == 1).sum() for movies in lists])
    value = np.count_nonzero(times_listed) / n_movies
    margin = _NORMAL_95 * np.sqrt((len(lists) - 1) * lost_without.var()) / n_movies
    return {
        "value": float(value),
        "low": float(max(value - margin, 0)),
        "high": float(min(value + margin, 1)),
    }


@lru_cache(maxsize=2)
def _resamples(n_members: int) -> np.ndarray:
    """Give how often each member is drawn: (DRAWS, n_members). Seeded, so that figures repeat."""
    drawn = np.random.default_rng(0).integers(n_members, size=(DRAWS, n_members))
    return np.array([np.bincount(row, minlength=n_members) for row in drawn], float)
