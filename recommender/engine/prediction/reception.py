"""How each film is received: its ratings, steadied by what its content and reputation lead one to expect."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from recommender.engine.content.model import ContentModel
from recommender.engine.data import LIKE_THRESHOLD, NEUTRAL_STARS, Ratings, shrunk_mean

MEMBER_SHRINKAGE = 4  # Ratings imagined at the usual value, which steady a member's mean.
MOVIE_SHRINKAGE = 7  # The same for a film, at the value expected of it. Noise over spread of film means.
_LIKES_SHRINKAGE = 12  # A like or dislike says less than stars do.
_LIKES_PER_STAR = 0.33
_TRUST_IN_REPUTATION = 0.8  # Until there are ratings to correct it by.
_NOISE = 0.65  # A usual member's variance about the baseline, in squared stars.
_REGULARIZATION = 2.5
_SCALES_OF_KINDS = np.array([1, 1, 1, 1.2, 0.9, 0.5, 0.3], np.float32)


@dataclass(frozen=True, eq=False)
class Reception:
    """A rating is about `usual_stars` + the member's bias + the film's (Koren's baseline, 2008)."""

    usual_stars: float
    usual_log_raters: float  # of the film of an average rating
    raters: np.ndarray
    biases: np.ndarray  # Stars above the usual, allowing for harsh and generous raters.
    like_biases: np.ndarray  # The same for the share of likes.
    # The ridge regression that gives the expected bias, kept for films added since training.
    fact_weights: np.ndarray
    feature_names: np.ndarray
    feature_weights: np.ndarray

    def with_movies(self, content: ContentModel, no_audience: np.ndarray) -> Reception:
        """Give the films added since what is expected of them. `no_audience` embeds an unrated film."""
        added = np.arange(len(self.biases), len(content))
        rows, entries = content.entries_of(added)
        names = content.names[content.columns[entries]]
        places = np.searchsorted(self.feature_names, names)
        is_known = np.append(self.feature_names, b"")[places] == names
        values = is_known * np.append(self.feature_weights, 0)[places] * content.weights[entries]
        unrated = np.zeros(len(added), np.float32)
        expected = _by_reputation(content, self.usual_stars)[added] + np.bincount(rows, values, len(added))
        facts = _facts(content, added, unrated, np.tile(no_audience, (len(added), 1)))
        expected = (expected + facts @ self.fact_weights).astype(np.float32)
        return replace(
            self,
            raters=np.append(self.raters, unrated),
            biases=np.append(self.biases, expected),
            like_biases=np.append(self.like_biases, _LIKES_PER_STAR * expected),
        )

    def residuals(self, movie_indices: np.ndarray, stars: np.ndarray) -> np.ndarray:
        """Give how far ratings lie above their films' usual stars."""
        return stars - np.float32(self.usual_stars) - self.biases[movie_indices]


def fit_reception(ratings: Ratings, content: ContentModel, audiences: np.ndarray) -> Reception:
    """`audiences` embeds who rated each film: films that the same people choose fare alike."""
    members, movies, size = ratings.member_indices, ratings.movie_indices, len(content)
    raters = np.bincount(movies, minlength=size).astype(np.float32)
    usual = float((ratings.stars.sum(dtype=np.float64) + 10 * NEUTRAL_STARS) / (len(ratings) + 10))
    above = ratings.stars - np.float32(usual)
    biases = expected = _by_reputation(content, usual)
    for _ in range(4):
        member_biases = member_means(ratings, above - biases[movies])[members]
        biases = _shrunk(np.bincount(movies, above - member_biases, size), raters, expected, MOVIE_SHRINKAGE)
    # A member whose ratings are erratic says less about a film.
    squares = np.square(above - member_biases - biases[movies])
    trust = ((_NOISE + member_means(ratings, squares - _NOISE)) ** -0.7)[members]
    trust *= len(trust) / max(trust.sum(dtype=np.float64), 1e-9)
    counts, sums = (np.bincount(movies, trust * values, size) for values in (1, above - member_biases))
    facts, scales = (
        _facts(content, np.arange(size), raters, audiences[:size]),
        _SCALES_OF_KINDS[content.kinds],
    )
    features = content.weights * scales[content.columns], content.columns, content.starts
    table = sp.hstack([sp.csr_array(facts), sp.csr_array(features, (size, len(scales)))], "csr")
    weights = _ridge(table, sums / np.maximum(counts, 1e-9) - expected, counts)
    expected = expected + table @ weights
    liked = (ratings.stars >= LIKE_THRESHOLD).astype(np.float32)
    liked -= liked.sum(dtype=np.float64) / max(len(liked), 1) + _LIKES_PER_STAR * member_biases
    fact_weights, feature_weights = np.split(weights.astype(np.float32), [facts.shape[1]])
    return Reception(
        usual,
        float(raters @ np.log1p(raters) / max(len(ratings), 1)),
        raters,
        _shrunk(sums, counts, expected, MOVIE_SHRINKAGE),
        _shrunk(
            np.bincount(movies, trust * liked, size), counts, _LIKES_PER_STAR * expected, _LIKES_SHRINKAGE
        ),
        fact_weights,
        content.names[feature_weights != 0],
        (feature_weights * scales)[feature_weights != 0],
    )


def _shrunk(sums: np.ndarray, counts: np.ndarray, expected: np.ndarray, shrinkage: float) -> np.ndarray:
    return shrunk_mean(sums, counts, shrinkage, expected).astype(np.float32)


def member_means(ratings: Ratings, values: np.ndarray) -> np.ndarray:
    """Average one value a rating for each member, shrunk toward 0."""
    members, size = ratings.member_indices, ratings.n_members
    means = shrunk_mean(
        np.bincount(members, values, size), np.bincount(members, minlength=size), MEMBER_SHRINKAGE
    )
    return means.astype(np.float32)


def log_lengths(runtimes: np.ndarray) -> np.ndarray:
    """Say how much longer than usual films are. One of unknown length is usual."""
    return np.where(runtimes > 0, np.log(np.minimum(np.maximum(runtimes, 50), 220) / 105), 0)


def _by_reputation(content: ContentModel, usual_stars: float) -> np.ndarray:
    return _TRUST_IN_REPUTATION * np.nan_to_num(content.reputations - np.float32(usual_stars))


def _facts(
    content: ContentModel, movie_indices: np.ndarray, raters: np.ndarray, audiences: np.ndarray
) -> np.ndarray:
    """Scale each so that a weight of a few tenths is about as likely for one as for another."""
    ages = np.nan_to_num((content.years[movie_indices] - 1995) / 20).clip(-4, 1)
    lengths = 4 * log_lengths(content.runtimes[movie_indices])
    reputations = content.reputations[movie_indices] - NEUTRAL_STARS
    columns = [np.ones(len(ages)), ages, ages**2 / 3, lengths, content.fame[movie_indices], np.log1p(raters)]
    return np.column_stack([*columns, np.nan_to_num(reputations), ~np.isnan(reputations), 0.3 * audiences])


def _ridge(table: sp.csr_array, means: np.ndarray, raters: np.ndarray) -> np.ndarray:
    """Regress films' mean residuals on their rows, trusting each mean as far as its raters allow."""
    from scipy.sparse.linalg import lsqr  # Serving never needs it.

    rated = np.flatnonzero(raters)
    if not len(rated):
        return np.zeros(table.shape[1])
    trust = np.sqrt(raters[rated] / (raters[rated] + MOVIE_SHRINKAGE), dtype=np.float64)
    rows = sp.diags_array(trust) @ table[rated]
    return lsqr(rows, trust * means[rated], damp=_REGULARIZATION, iter_lim=40)[0]
