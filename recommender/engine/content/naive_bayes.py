"""Naive Bayes of four kinds, for any number of classes, in log space.

Each kind is made from counts, so the caller may count in whatever way is quickest, and holds only
its own likelihoods. Evidence of several kinds combines by adding log-likelihoods. K is the number
of classes and F the number of features; tables have shape (K, F).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

# Stands in for a likelihood of zero, whose log would turn sums into NaN. Only unsmoothed counts give one.
TINY = 1e-30


class Smoothing(NamedTuple):
    """Imagine `weight` more observations of each class, a share `rate` of which have the feature."""

    weight: np.ndarray | float
    rate: np.ndarray | float

    @classmethod
    def laplace(cls, outcomes: int, alpha: float = 1.0) -> Smoothing:
        """Imagine each of the possible outcomes `alpha` times."""
        return cls(alpha * outcomes, 1 / outcomes)

    def estimate(self, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return smoothed(counts, totals, self.weight, self.rate)


@register_jitable(error_model="numpy")
def smoothed(count: Any, total: Any, weight: Any, rate: Any) -> Any:
    """Give (count + weight * rate) / (total + weight), or the rate where nothing was observed."""
    return rate + (count - total * rate) / (total + weight + TINY)


def log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, TINY))


def class_prior(class_counts: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    """Give the (K,) chances of the classes before any evidence: all equal when nothing was observed."""
    return Smoothing.laplace(len(class_counts), alpha).estimate(class_counts, class_counts.sum())


@dataclass(frozen=True)
class DiscreteLikelihood:
    """The kinds whose likelihood is a smoothed share: counts[k, f] out of totals[k].

    A sample's log-likelihood is linear in its features. A film has a few dozen of a hundred thousand, so
    each kind gives the terms of that sum, and the caller adds up those that apply.
    """

    likelihoods: np.ndarray

    @staticmethod
    def totals(counts: np.ndarray, samples: np.ndarray) -> np.ndarray:
        """Say what (K, F) counts, taken from (K,) samples, are out of: (K,)."""
        return counts.sum(axis=1)


class Bernoulli(DiscreteLikelihood):
    """Each feature is there or not, and its absence is evidence too."""

    @staticmethod
    def totals(counts: np.ndarray, samples: np.ndarray) -> np.ndarray:
        return samples

    @property
    def log_absent(self) -> np.ndarray:
        return log(1 - self.likelihoods)


class Categorical(DiscreteLikelihood):
    """A sample has one of the F values, or none where it is unknown. Totals count the known."""


class Multinomial(DiscreteLikelihood):
    """A sample is a bag of words, each drawn on its own. Totals count words."""


@dataclass(frozen=True)
class Gaussian:
    """A measured value, normally distributed in each class. A leading axis holds several such values."""

    means: np.ndarray  # (K,)
    variances: np.ndarray  # (K,)

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        classes: np.ndarray,
        weight: float = 0,
        mean: np.ndarray | float = 0,
        variance: np.ndarray | float = 1,
    ) -> Gaussian:
        """Fit to (n,) values and (K, n) class membership, skipping NaN.

        Each class also gets `weight` imagined samples with the given mean and variance.
        """
        known = ~np.isnan(values)
        offsets = np.where(known, values - np.asarray(mean, np.float64), 0)
        totals, sums, squares = np.array([known, offsets, offsets * offsets]) @ classes.T
        shifts, squares = smoothed(sums, totals, weight, 0.0), smoothed(squares, totals, weight, variance)
        return cls(mean + shifts, np.maximum(squares - shifts * shifts, 1e-9))

    def log_likelihood(self, values: np.ndarray) -> np.ndarray:
        """Map (n,) values to (n, K). NaN is no evidence."""
        values, means, variances = values[..., None, :], self.means[..., None], self.variances[..., None]
        density = -0.5 * (np.log(2 * np.pi * variances) + np.square(values - means) / variances)
        return np.where(np.isnan(values), 0, density).swapaxes(-1, -2)
