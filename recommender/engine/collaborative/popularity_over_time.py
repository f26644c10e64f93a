"""What was popular when. Members choose among the films of their own time on the site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recommender.engine.data import LIKE_THRESHOLD, Columns, Ratings

N_PERIODS = 64
_SHARE_SCALE = 300
# Ratings about then; likes up to then; and likes by members last seen, or first seen, about then.
PERIOD_NAMES = ("popularity_now", "popularity_before", "popularity_leavers", "popularity_joiners")
LEAVERS = PERIOD_NAMES.index("popularity_leavers")
# What a period weighs beside its neighbour. Counts of members are the thinner, and so reach further.
_NOW_DECAY, _BEFORE_DECAY, _LEAVERS_DECAY, _JOINERS_DECAY = 0.4, 0.85, 0.93, 0.88
_IMAGINED_STAYERS = 0.15  # of all members, so that a film's first few likes don't make it a hit


@dataclass(frozen=True, eq=False)
class PopularityOverTime:
    """Time is cut into periods that hold equally many ratings."""

    ends: np.ndarray  # (n_periods,) times, or one NaN if no rating has a date
    shares: np.ndarray  # (n_periods, len(PERIOD_NAMES), n_movies + 1), on the scale of `log_share`

    def of(self, times: np.ndarray | float) -> np.ndarray:
        """An unknown time, like one after training, falls in the last period."""
        return np.asarray(self.ends[:-1].searchsorted(times))

    def columns(self, period: int, rows: np.ndarray) -> Columns:
        return dict(zip(PERIOD_NAMES, self.shares[period][:, rows].astype(np.float32), strict=True))


def log_share(count: np.ndarray, total: np.ndarray | float) -> np.ndarray:
    """0 for none, rising as a log from about one in three hundred. A sample gives the same as the whole."""
    return np.log1p(count * (_SHARE_SCALE / np.maximum(total, 1e-9)).astype(np.float32))


def from_log_share(share: np.ndarray, total: float) -> np.ndarray:
    return np.expm1(share) * np.float32(total / _SHARE_SCALE)


def fit_popularity_over_time(
    ratings: Ratings, first_rated: np.ndarray, joined: np.ndarray, left: np.ndarray
) -> PopularityOverTime:
    """Takes the times of each film's first rating, and of each member's first and last."""
    dated = ratings.times[~np.isnan(ratings.times)]
    sample = dated[:: len(dated) // 1_000_000 + 1]
    ends = (
        np.unique(np.quantile(sample, np.linspace(0, 1, N_PERIODS + 1)[1:]))
        if len(dated)
        else np.full(1, np.nan)
    )
    ends[-1] = dated.max() if len(dated) else np.nan
    n_periods, size = len(ends), len(first_rated)
    when, born, joined, left = (
        np.searchsorted(ends[:-1], t) for t in (ratings.times, first_rated, joined, left)
    )
    members, liked = ratings.member_indices, ratings.stars >= LIKE_THRESHOLD
    # A heavy rater's choice says less about a film than that of someone who picked only a few.
    rated = np.bincount(members, minlength=len(left))
    voice = (rated > 0) * (rated + 10.0) ** -0.25
    ahead = np.arange(n_periods) - np.arange(n_periods)[:, None]

    def smoothed(kernel: np.ndarray, periods: np.ndarray, weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(periods * size + ratings.movie_indices, weights, n_periods * size)
        return kernel.astype(np.float32) @ counts.reshape(n_periods, size).astype(np.float32)

    def of_ratings(kernel: np.ndarray, counted: np.ndarray | bool) -> np.ndarray:
        counts = smoothed(kernel, when, (voice**2)[members] * counted)
        return log_share(counts, counts.sum(axis=1, keepdims=True) / 100)

    def of_members(kernel: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """Count only members who stayed until a film arrived, so that a new hit can rival an old one."""
        by_leaving = np.bincount(periods * n_periods + left, voice, n_periods**2).reshape(
            n_periods, n_periods
        )
        staying = kernel @ by_leaving[:, ::-1].cumsum(axis=1)[:, ::-1]
        likes = smoothed(kernel, periods[members], voice[members] * liked)
        return log_share(likes, staying[:, born] + _IMAGINED_STAYERS * staying[:, :1])

    views = [
        of_ratings(_NOW_DECAY ** np.abs(ahead), True),
        of_ratings(_BEFORE_DECAY ** np.abs(ahead) * (ahead <= 0), liked),
        of_members(_LEAVERS_DECAY ** np.abs(ahead), left),
        of_members(_JOINERS_DECAY ** np.abs(ahead), joined),
    ]
    return PopularityOverTime(ends, np.stack(views, axis=1, dtype=np.float16))
