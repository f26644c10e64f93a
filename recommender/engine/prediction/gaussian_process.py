"""What a member's own ratings say of other films, by Gaussian process regression.

Each rating, less its film's usual value, is one observation. Two observations covary as far as their films
are alike, and as far as they were made in one mood. With K the covariances among the n ratings y, and k
those of a new film to them, the prediction is k · (K + noise)⁻¹ y (Rasmussen and Williams, 2006, chapter 2).
That is a sum with one term a rated film, so the films that count most can be named.

The variances, in squared stars, are those that best predicted members' later ratings in three MovieLens sets.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from scipy.linalg import lapack
from scipy.special import expit

from recommender.engine.content import splicing
from recommender.engine.content.features import GENRE
from recommender.engine.content.taste import Taste
from recommender.engine.data import DAY, NEUTRAL_STARS
from recommender.engine.ordering import chronological
from recommender.engine.prediction.reception import MOVIE_SHRINKAGE, Reception, log_lengths

WINDOW = 160  # The latest ratings that take part, as the cost is cubic. Twice as many gain 0.1% of RMSE.
# A member's habit, its drift over this many ratings, and the mood of a day.
_HABIT, _DRIFT, _DRIFT_RATINGS, _MOOD = 0.16, 0.035, 30, 0.04
# Straight-line tastes: for acclaim, popularity, length and each genre, and along each axis of two embeddings.
_ACCLAIM, _POPULARITY, _LENGTH, _GENRE, _AUDIENCE_AXIS, _VERDICT_AXIS = 0.09, 0.01, 0.13, 0.03, 0.0035, 0.0002
_VARIANCES = np.array([_ACCLAIM, _POPULARITY, _LENGTH, _GENRE, _AUDIENCE_AXIS, _VERDICT_AXIS], np.float32)
# Tastes for what is close: in content, in a franchise, in years and in audience.
_CONTENT, _FRANCHISE, _ERA, _ERA_YEARS, _AUDIENCE, _AUDIENCE_FALL = 0.27, 0.15, 0.05, 10, 0.06, 3
_FAR_AUDIENCE = _AUDIENCE * math.exp(-_AUDIENCE_FALL)  # Of two films whose audiences are unrelated
_NOISE, _NOISE_OF_UNRATED = 0.12, 0.6  # The second is the doubt about an unrated film's usual value.
_ALL_LIKENESS = 0.7  # What the tastes above add up to for a usual film.
_CLOSE = 0.5  # The share of the greatest likeness from which a rated film may be called like another.
_BEFORE_GENRES = 3  # Columns of `_Placed.linear`
_ODDS_PER_STAR = 1.6  # Before anything is known of who is rating.


class _Placed(NamedTuple):
    movie_indices: np.ndarray
    linear: np.ndarray
    audience: np.ndarray  # Unit vectors
    eras: np.ndarray  # exp(year / _ERA_YEARS), up to a constant, and 0 where unknown
    franchises: np.ndarray


class GaussianProcess:
    """Each answer has two values along its last axis: in stars, and in the share of likes."""

    def __init__(
        self, taste: Taste, reception: Reception, audiences: np.ndarray, verdicts: np.ndarray
    ) -> None:
        self._taste, self._reception, self._audiences, self._verdicts = taste, reception, audiences, verdicts
        history, order = taste.history, chronological(taste.history)
        self.window, self._older = order[-WINDOW:], order[:-WINDOW]
        usual = reception.usual_stars + reception.biases[history.movie_indices]
        self.expected_likes = expit(_ODDS_PER_STAR * (usual - NEUTRAL_STARS))  # Of anyone
        self.observed = np.array([history.stars - usual, taste.liked - self.expected_likes]).T
        self._rated = self._place(history.movie_indices[self.window])
        self._last: tuple[list[int] | None, np.ndarray] = None, np.zeros(0)
        self._inverted = taste.invert(self._rated.movie_indices)
        raters = reception.raters[self._rated.movie_indices]
        noise = _NOISE + _NOISE_OF_UNRATED * MOVIE_SHRINKAGE / (MOVIE_SHRINKAGE + raters)
        moods, self._next = _moods(history.times[self.window])
        alike = self._likeness(self._rated)
        observed = self.observed[self.window]
        # Before looking at a film, all that films differ by is noise.
        self.generosity = self._next @ _solve(moods.copy(), noise + _ALL_LIKENESS, observed)
        self._weights = _solve(np.add(alike, moods, out=alike), noise, observed)
        self._older_residuals = self.observed[self._older] - self.generosity

    def lifts(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give what the likeness of films to rated ones adds to `generosity`: (n, 2)."""
        likeness = self._likeness_of(movie_indices)
        near = (likeness + self._next) @ self._weights - self.generosity
        return near + self._by_franchise(movie_indices) @ self._older_residuals

    def contributions(self, movie_index: int) -> np.ndarray:
        """Give each rating's term in one film's lift, in stars. It is 0 for an unlike film."""
        movies, terms = np.array([movie_index]), np.zeros(len(self.observed))
        alike = self._likeness_of(movies)[0] * (self._rated.movie_indices != movie_index)
        terms[self.window] = alike * (alike >= _CLOSE * alike.max(initial=0)) * self._weights[:, 0]
        terms[self._older] = self._by_franchise(movies)[0] * self._older_residuals[:, 0]
        return terms

    def lifts_by_feature(self, entries: np.ndarray) -> np.ndarray:
        """Give the part of a film's lift that comes through each of its entries: (n_entries, 2)."""
        taste, content, inverted = self._taste, self._taste.content, self._inverted
        slots = taste.slots[content.columns[entries]]
        places, theirs = splicing.ranges(inverted.firsts, slots)
        terms = inverted.tfidf[theirs] * self._weights[inverted.positions[theirs]].T
        lifts = np.array([np.bincount(places, side, len(slots)) for side in terms], np.float64).T
        lifts *= _CONTENT * content.tfidf[entries, None]
        genres = ((slots > 0) & (slots < taste.spans[GENRE].stop)).nonzero()[0]
        in_genres = self._rated.linear[:, _BEFORE_GENRES - 1 + slots[genres]].T @ self._weights
        lifts[genres] += _GENRE**0.5 * content.weights[entries[genres], None] * in_genres
        return lifts

    def _by_franchise(self, movie_indices: np.ndarray) -> np.ndarray:
        """Weigh the ratings from before the window. Only an earlier part says enough to be looked up."""
        franchises = self._taste.content.franchises
        fellows = franchises[movie_indices, None] == franchises[self._taste.movie_indices[self._older]]
        return fellows / (fellows.sum(axis=1, keepdims=True, dtype=np.float32) + 3)

    def _place(self, movie_indices: np.ndarray) -> _Placed:
        taste, reception = self._taste, self._reception
        rows = np.minimum(movie_indices, len(self._audiences) - 1)
        audiences, (years, runtimes) = self._audiences.take(rows, 0), taste.measured(movie_indices)
        traits = [
            reception.biases.take(movie_indices),
            np.log1p(reception.raters.take(movie_indices)) - reception.usual_log_raters,
            log_lengths(runtimes),
        ]
        parts = [np.array(traits).T, taste.genres(movie_indices), audiences, self._verdicts.take(rows, 0)]
        variances = _VARIANCES.repeat([1, 1, 1, *(part.shape[1] for part in parts[1:])])
        return _Placed(
            movie_indices,
            np.concatenate(parts, axis=1, dtype=np.float32) * np.sqrt(variances),
            (audiences / np.sqrt(np.vecdot(audiences, audiences)[:, None] + 1e-9)).astype(np.float32),
            np.fmax(np.exp((years - 2000) / _ERA_YEARS), 0),  # fmax turns the NaN of an unknown year into 0.
            taste.content.franchises.take(movie_indices),
        )

    def _likeness_of(self, movie_indices: np.ndarray) -> np.ndarray:
        """A film's chance and its explanation both ask."""
        if (asked := movie_indices.tolist()) != self._last[0]:
            self._last = asked, self._likeness(self._place(movie_indices))
        return self._last[1]

    def _likeness(self, movies: _Placed) -> np.ndarray:
        """Give the covariance of some films with those of the window."""
        rated, contents = self._rated, self._taste.cosines(movies.movie_indices, self._inverted)
        # A copy, as the product of an array with its own transpose takes a slower way.
        alike = movies.linear.copy() @ rated.linear.T
        audiences = (_AUDIENCE_FALL * movies.audience) @ rated.audience.T
        np.exp(audiences, out=audiences)
        _add_closeness(
            alike, contents, audiences, movies.eras, rated.eras, movies.franchises, rated.franchises
        )
        return alike


@register_jitable(error_model="numpy")
def _fading(one: Any, other: Any) -> float:
    """Give exp(-|a - b|) from exp(a) and exp(b), or 0 if either is 0."""
    return min(one, other) / max(max(one, other), np.float32(1e-30))


@njit(cache=True, nogil=True, error_model="numpy")
def _add_closeness(
    alike: np.ndarray,
    contents: np.ndarray,
    audiences: np.ndarray,
    eras: np.ndarray,
    rated_eras: np.ndarray,
    franchises: np.ndarray,
    rated_franchises: np.ndarray,
) -> None:
    for row in range(len(eras)):
        era, franchise = eras[row], franchises[row]
        for rated in range(len(rated_eras)):
            alike[row, rated] += (
                _CONTENT * contents[row, rated]
                + _FAR_AUDIENCE * audiences[row, rated]
                + _ERA * _fading(era, rated_eras[rated])
                + (_FRANCHISE if franchise == rated_franchises[rated] else 0.0)
            )


def _moods(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the covariance of ratings made at these times, oldest first, and that of a later one with them."""
    if not len(times):
        return np.zeros((0, 0), np.float32), np.zeros(0, np.float32)
    times = np.where(np.isnan(times), 0, times)  # Undated ratings are as one long-ago day.
    places, days = np.zeros((2, len(times) + 1), np.float32)
    # Tied times share a place, since they carry no order.
    places[:-1] = (times.searchsorted(times, "left") + times.searchsorted(times, "right")) / 2
    places[-1], days[:-1] = 1.1 * len(times) + 1, (times - times[-1]) / DAY
    moods = np.empty((len(times) + 1, len(times)), np.float32)
    _fill_moods(moods, np.exp(places / _DRIFT_RATINGS), days)
    return moods[:-1], moods[-1]


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_moods(moods: np.ndarray, places: np.ndarray, days: np.ndarray) -> None:
    for row in range(len(days)):
        place, day = places[row], days[row]
        for other in range(len(days) - 1):
            mood = np.float32(_MOOD) / (np.float32(1) + abs(day - days[other]))
            moods[row, other] = _HABIT + _DRIFT * _fading(place, places[other]) + mood


def _solve(covariances: np.ndarray, noise: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Overwrites `covariances`."""
    if not len(noise):
        return np.zeros(observed.shape, np.float32)
    covariances.flat[:: len(noise) + 1] += noise
    return lapack.sposv(covariances.T, observed, overwrite_a=True)[1]
