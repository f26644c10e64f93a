"""Predict a member's stars by Bayesian linear regression on a few dozen covariates of each film.

A member's ratings, less the films' means, are covariates · w + noise, with w drawn from N(0, Σ). Σ is learned
from all members by expectation-maximisation, so ten ratings already say a good deal about w.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack

from recommender.engine.collaborative.rating_stats import RatingStats
from recommender.engine.collaborative.scorers import STEADYING_RATINGS
from recommender.engine.data import Movies, Ratings
from recommender.engine.ordering import first_members, member_bounds

NOISE = 0.55  # variance, in squared stars
MOST_RATINGS = 2_000_000  # Larger sites are sampled.
_MOST_GENRES = 20
_MEMBERS_FOR_PRIOR = 600


@dataclass(frozen=True, eq=False)
class RatingRegression:
    """`values` are scaled so that w's prior is N(0, I). The last row stands for films added since."""

    values: np.ndarray  # (n_movies + 1, n_covariates)


def regress(covariates: np.ndarray, above: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the posterior mean of w and the Cholesky factor of its precision."""
    weighted = covariates.T * (weights / np.float32(NOISE))
    precision = weighted @ covariates
    precision.flat[:: len(precision) + 1] += 1
    factor, mean, _ = lapack.sposv(precision, weighted @ above)
    return mean, factor


def fit_rating_regression(ratings: Ratings, movies: Movies, stats: RatingStats) -> RatingRegression:
    """`ratings` are in canonical order."""
    ratings, size = first_members(ratings, MOST_RATINGS), len(movies) + 1
    members, movie_indices = ratings.member_indices, ratings.movie_indices
    rated, raters = np.bincount(members)[members], np.bincount(movie_indices)[movie_indices]
    above = ratings.stars - stats.usual_stars - stats.above_usual[movie_indices]
    surprises = above - np.bincount(members, above)[members] / (rated + STEADYING_RATINGS)
    # Without this damping the leading factors would describe only hits and heavy raters.
    damping = ((raters + 10) * (rated + 10) ** 0.5) ** -0.5
    years = np.nan_to_num((np.append(movies.years, np.nan) - 1995) / 15).clip(-4, 3)
    plain = [np.full(size, 4), 2 * stats.above_usual, stats.facts[:, 0] / 2 - 1, years, years**2 / 3]
    # The factors in front are only a first guess at each covariate's weight, in tenths of a star.
    columns = [
        np.column_stack(plain),
        2 * _genres(movies),
        0.6 * _factors(ratings, damping, size, rank=24),
        0.3 * _factors(ratings, damping * surprises, size, rank=16),
    ]
    values = 0.1 * np.concatenate(columns, axis=1, dtype=np.float32)
    bounds = np.unique(member_bounds(ratings))[: _MEMBERS_FOR_PRIOR + 1]
    for _ in range(3):
        values = values @ _prior_root(values, movie_indices, above, bounds)
    return RatingRegression(values)


def _prior_root(values: np.ndarray, movies: np.ndarray, above: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Take one EM step from Σ = I, and give the new Σ's Cholesky factor."""
    imagined = 50  # members who bear out the old Σ, so that a few real ones cannot distort it
    moments = imagined * np.eye(values.shape[1])
    for start, end in pairwise(bounds):
        mean, factor = regress(values[movies[start:end]], above[start:end], np.ones(end - start, np.float32))
        moments += lapack.spotri(factor)[0] + np.outer(mean, mean)
    # LAPACK fills in only the upper triangle, and NumPy reads only the lower.
    return np.linalg.cholesky(moments.T / (imagined + len(bounds) - 1)).astype(np.float32)


def _genres(movies: Movies) -> np.ndarray:
    common = Counter(genre for genres in movies.genres for genre in sorted(genres)).most_common(_MOST_GENRES)
    table = np.zeros((len(movies) + 1, len(common)), np.float32)
    for column, (genre, _) in enumerate(common):
        table[:-1, column] = [genre in genres for genres in movies.genres]
    return table


def _factors(ratings: Ratings, values: np.ndarray, size: int, rank: int) -> np.ndarray:
    """Give each film's place on the leading singular vectors, scaled to a mean square of 1 over ratings."""
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and serving never needs it.

    rank = min(rank, size // 10, ratings.n_members // 10)
    if not rank or not values.any():
        return np.zeros((size, 0), np.float32)
    cells = ratings.movie_indices, ratings.member_indices
    matrix = sp.csr_matrix((values, cells), (size, ratings.n_members), np.float32)
    left, strengths, _ = randomized_svd(matrix, rank, n_iter=3, random_state=0)
    factors = left * strengths
    return factors / np.sqrt(np.square(factors).mean(axis=1)[ratings.movie_indices].mean())
