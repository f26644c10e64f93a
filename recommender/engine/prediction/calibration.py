"""Learn what each covariate of the predictor is worth, from ratings that were hidden from all the rest.

The chance is a logistic regression, fitted by log loss, so it is calibrated with no step after it. A prior
holds each weight near its usual value, which is all that a small site has to go by.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.special import expit

from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import LIKE_THRESHOLD, NEUTRAL_STARS, History, Ratings
from recommender.engine.forks import map_in_forks
from recommender.engine.ordering import first_members, member_bounds
from recommender.engine.prediction.predictor import (
    COVARIATES,
    LOG_ODDS,
    STARS,
    USUAL_WEIGHTS,
    MemberPredictor,
    fit_predictor,
)

MOST_RATINGS, MOST_MEMBERS = 1_000_000, 1200  # Larger sites are sampled.
_FEWEST_MEMBERS = 10  # With fewer, the weights would describe those people.
_FOLDS = 4
_NEWCOMERS = 0.3  # The share of members who are also tried with their first few ratings alone.
_NEWCOMERS_AHEAD = 40  # ratings. A first few are soon followed by many, less enthusiastic.
_MOST_AHEAD = 150
# Ratings imagined to bear out the usual weights. One member's ratings are far from independent.
_PRIOR_RATINGS = 1500

# The ratings that it hides, and moments as rows: start:cut are a history, and cut:end what was rated next.
_Fold = tuple[np.ndarray, list[tuple[int, int, int]]]


def fit_weights(ratings: Ratings, content: ContentModel) -> np.ndarray:
    """`ratings` are in canonical order."""
    if ratings.n_members < _FEWEST_MEMBERS:
        return USUAL_WEIGHTS
    examples = _examples(first_members(ratings, MOST_RATINGS), content)
    if not examples:
        return USUAL_WEIGHTS
    covariates, stars = (np.concatenate(parts) for parts in zip(*examples, strict=True))
    shares = np.concatenate([np.full(len(ahead), len(ahead) ** -0.3) for _, ahead in examples])
    shares /= shares.mean()
    firmness = _PRIOR_RATINGS * (np.square(covariates).mean(axis=0) + 1e-3)
    weights = USUAL_WEIGHTS.copy()
    errors = stars - NEUTRAL_STARS - covariates @ weights[:, STARS]
    weights[:, STARS] += _newton_step(covariates, shares, shares * errors, firmness, np.zeros(len(weights)))
    weights[:, LOG_ODDS] = _logistic(covariates, stars >= LIKE_THRESHOLD, shares, firmness / 5)
    return weights


def _examples(ratings: Ratings, content: ContentModel) -> list[tuple[np.ndarray, np.ndarray]]:
    """Give the covariates and stars of what members rated after some moment, from a fit without them."""
    everyone = History(ratings.movie_indices, ratings.stars, ratings.times)

    def describe(fold: _Fold) -> list[tuple[np.ndarray, np.ndarray]]:
        hidden, moments = fold
        predictor, examples = fit_predictor(ratings.take(~hidden), content), []
        for start, cut, end in moments:
            member = MemberPredictor(predictor, Taste(content, everyone.take(slice(start, cut))))
            examples.append((member.covariates(ratings.movie_indices[cut:end]), ratings.stars[cut:end]))
        return examples

    return list(chain.from_iterable(map_in_forks(describe, list(_folds(ratings)))))


def _folds(ratings: Ratings) -> Iterator[_Fold]:
    rng, bounds = np.random.default_rng(0), member_bounds(ratings).tolist()
    for fold in range(_FOLDS):
        hidden, moments = np.zeros(len(ratings), bool), []
        for member in range(fold, min(ratings.n_members, MOST_MEMBERS), _FOLDS):
            start, end = bounds[member : member + 2]
            cut = start + max(int((end - start) * rng.uniform(0.6, 0.85)), 1)
            moments.append((start, cut, min(end, cut + _MOST_AHEAD)))
            if rng.random() < _NEWCOMERS:
                cuts = (start + rng.integers([0, 4], [4, 15])).tolist()
                moments += [(start, early, min(end, early + _NEWCOMERS_AHEAD)) for early in cuts]
                cut = start
            hidden[cut:end] = True
        yield hidden, [(start, cut, end) for start, cut, end in moments if cut < end]


def _logistic(
    covariates: np.ndarray, liked: np.ndarray, shares: np.ndarray, firmness: np.ndarray
) -> np.ndarray:
    """Run Newton's method. A weight that leaves its bounds is pinned there, and the rest make up for it."""
    lows, highs = np.array([covariate.bounds for covariate in COVARIATES.values()]).T
    weights = prior = USUAL_WEIGHTS[:, LOG_ODDS]
    for _ in range(8):
        chances = expit(covariates @ weights)
        # The floor on the curvature keeps a step from overshooting where the data are separable.
        curvatures = shares * np.maximum(chances * (1 - chances), 0.05)
        stepped = weights + _newton_step(
            covariates, curvatures, shares * (liked - chances), firmness, weights - prior
        )
        weights = stepped.clip(lows, highs)
        prior, firmness = np.where(
            stepped != weights, [weights, np.full(len(weights), 1e12)], [prior, firmness]
        )
    return weights.clip(lows, highs)


def _newton_step(
    covariates: np.ndarray,
    curvatures: np.ndarray,
    errors: np.ndarray,
    firmness: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    hessian = (covariates.T * curvatures) @ covariates + np.diag(firmness)
    return np.linalg.solve(hessian, errors @ covariates - firmness * offsets)
