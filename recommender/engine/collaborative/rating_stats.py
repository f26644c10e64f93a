"""What all members together make of each film."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recommender.engine.collaborative.popularity_over_time import (
    PopularityOverTime,
    fit_popularity_over_time,
    log_share,
)
from recommender.engine.collaborative.scorers import STEADYING_RATINGS, Popular
from recommender.engine.data import LIKE_THRESHOLD, NEUTRAL_STARS, Columns, Ratings, shrunk_mean

FACT_NAMES = ("movie_raters", "movie_stars", "movie_likes", "movie_uptake", "movie_none")
_FEW_MEMBERS = 15  # With this many, other members count for half.


@dataclass(frozen=True, eq=False)
class RatingStats:
    """Each per-film array has one entry more, which stands for any film added since training."""

    n_members: int
    usual_stars: float
    departures: np.ndarray  # the time of each member's last rating, sorted
    raters: np.ndarray
    likes: np.ndarray
    above_usual: np.ndarray  # mean stars less the usual, allowing for harsh and generous raters
    first_rated: np.ndarray  # times
    facts: np.ndarray  # (n_movies + 1, len(FACT_NAMES))
    periods: PopularityOverTime

    @property
    def n_movies(self) -> int:
        return len(self.raters) - 1

    @property
    def trust(self) -> float:
        """How far to go by other members, from 0 to 1: hardly at all when there are only a few."""
        return self.n_members**2 / (self.n_members**2 + _FEW_MEMBERS**2)

    def rows(self, movie_indices: np.ndarray) -> np.ndarray:
        return np.minimum(movie_indices, self.n_movies)

    def columns(self, rows: np.ndarray) -> Columns:
        return dict(zip(FACT_NAMES, self.facts[rows].T, strict=True))

    def popular(self, fame: np.ndarray) -> Popular:
        rows = self.rows(np.arange(len(fame)))
        return Popular(self.likes[rows] + fame, self.usual_stars + self.above_usual[rows])


def fit_rating_stats(ratings: Ratings, n_movies: int) -> RatingStats:
    members, movies, size = ratings.member_indices, ratings.movie_indices, n_movies + 1
    raters, rated = np.bincount(movies, minlength=size), np.bincount(members, minlength=ratings.n_members)
    likes = np.bincount(movies[ratings.stars >= LIKE_THRESHOLD], minlength=size)
    n_members = int(np.count_nonzero(rated))
    usual = float((ratings.stars.sum(dtype=np.float64) + 10 * NEUTRAL_STARS) / (len(ratings) + 10))
    above, stars = np.zeros(size), ratings.stars - usual
    for _ in range(3):
        member_biases = shrunk_mean(
            np.bincount(members, stars - above[movies], len(rated)), rated, STEADYING_RATINGS
        )
        above = shrunk_mean(
            np.bincount(movies, stars - member_biases[members], size), raters, STEADYING_RATINGS
        )
    first_rated = _extremes(np.fmin, movies, ratings.times, size)
    joined, left = (_extremes(pick, members, ratings.times, len(rated)) for pick in (np.fmin, np.fmax))
    gone_before = np.searchsorted(np.sort(left), np.nan_to_num(first_rated, nan=-np.inf))
    facts = [
        log_share(raters, n_members),
        3 * above,
        log_share(likes, n_members),
        log_share(likes, n_members - gone_before + 10),
        raters == 0,
    ]
    return RatingStats(
        n_members,
        usual,
        departures=np.sort(left[rated > 0]),
        raters=raters.astype(np.float32),
        likes=likes.astype(np.float32),
        above_usual=above.astype(np.float32),
        first_rated=first_rated,
        facts=np.stack(facts, axis=1, dtype=np.float32),
        periods=fit_popularity_over_time(ratings, first_rated, joined, left),
    )


def _extremes(pick: np.ufunc, groups: np.ndarray, times: np.ndarray, size: int) -> np.ndarray:
    extremes = np.full(size, np.nan)
    pick.at(extremes, groups, times)
    return extremes
