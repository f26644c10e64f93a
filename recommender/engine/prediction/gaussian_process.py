"""What a member's own ratings say of other films, by Gaussian process regression.

Each rating, less its film's usual value, is one observation. Two observations covary as far as their films
are alike, and as far as they were made in one mood. With K the covariances among the n ratings y, and k
those of a new film to them, the prediction is k · (K + noise)⁻¹ y (Rasmussen and Williams, 2006, chapter 2).
That is a sum with one term a rated film, so the films that count most can be named.

The variances, in squared stars, are those that best predicted members' later ratings in three MovieLens sets.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from recommender.engine.content.features import GENRE
from recommender.engine.content.taste import Taste
from recommender.engine.data import DAY, NEUTRAL_STARS, FeatureKind
from recommender.engine.ordering import chronological
from recommender.engine.prediction.reception import MOVIE_SHRINKAGE, Reception, log_lengths

WINDOW = 160  # The latest ratings that take part, as the cost is cubic. Twice as many gain 0.1% of RMSE.
# A member's habit, its drift over this many ratings, and the mood of a day.
_HABIT, _DRIFT, _DRIFT_RATINGS, _MOOD = 0.16, 0.035, 30, 0.04
# Straight-line tastes: for acclaim, popularity, length and each genre, and along each axis of two embeddings.
_ACCLAIM, _POPULARITY, _LENGTH, _GENRE, _AUDIENCE_AXIS, _VERDICT_AXIS = 0.09, 0.01, 0.13, 0.03, 0.0035, 0.0002
# Tastes for what is close: in content, in a franchise, in years and in audience.
_CONTENT, _FRANCHISE, _ERA, _ERA_YEARS, _AUDIENCE, _AUDIENCE_FALL = 0.27, 0.15, 0.05, 10, 0.06, 3
_NOISE, _NOISE_OF_UNRATED = 0.12, 0.6  # The second is the doubt about an unrated film's usual value.
_ALL_LIKENESS = 0.7  # What the tastes above add up to for a usual film.
_CLOSE = 0.5  # The share of the greatest likeness from which a rated film may be called like another.
_ODDS_PER_STAR = 1.6  # Before anything is known of who is rating.


class _Placed(NamedTuple):
    movie_indices: np.ndarray
    linear: np.ndarray
    audience: np.ndarray  # Unit vectors
    years: np.ndarray


class GaussianProcess:
    """Each answer has two values along its last axis: in stars, and in the share of likes."""

    def __init__(
        self, taste: Taste, reception: Reception, audiences: np.ndarray, verdicts: np.ndarray
    ) -> None:
        self._taste, self._reception, self._audiences, self._verdicts = taste, reception, audiences, verdicts
        history, order = taste.history, chronological(taste.history)
        self.window, self._older = order[-WINDOW:], order[:-WINDOW]
        usual = reception.usual_stars + reception.biases[history.movie_indices]
        self.expected_likes = expit(
            _ODDS_PER_STAR * (usual - NEUTRAL_STARS)
        )  # of anyone, for each rated film
        self.observed = np.column_stack([history.stars - usual, history.liked - self.expected_likes])
        self._rated = self._place(history.movie_indices[self.window])
        raters = reception.raters[self._rated.movie_indices]
        noise = _NOISE + _NOISE_OF_UNRATED * MOVIE_SHRINKAGE / (MOVIE_SHRINKAGE + raters)
        moods, self._next = _moods(history.times[self.window])
        alike = self._likeness(self._rated)
        observed = self.observed[self.window]
        # Before looking at a film, all that films differ by is noise.
        self.generosity = self._next @ _solve(moods.copy(), noise + _ALL_LIKENESS, observed)
        self._weights = _solve(np.add(alike, moods, out=alike), noise, observed)

    def lifts(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give what the likeness of films to rated ones adds to `generosity`: (n, 2)."""
        likeness = self._likeness(self._place(movie_indices))
        near = (likeness + self._next) @ self._weights - self.generosity
        return near + self._by_franchise(movie_indices) @ (self.observed[self._older] - self.generosity)

    def contributions(self, movie_index: int) -> np.ndarray:
        """Give each rating's term in one film's lift, in stars. It is 0 for an unlike film."""
        movies, terms = np.array([movie_index]), np.zeros(len(self.observed))
        alike = self._likeness(self._place(movies))[0] * (self._rated.movie_indices != movie_index)
        terms[self.window] = alike * (alike >= _CLOSE * alike.max(initial=0)) * self._weights[:, 0]
        terms[self._older] = (
            self._by_franchise(movies)[0] * (self.observed[self._older] - self.generosity)[:, 0]
        )
        return terms

    def lifts_by_feature(self, entries: np.ndarray) -> np.ndarray:
        """Give the part of a film's lift that comes through each of its entries: (n_entries, 2)."""
        taste, content = self._taste, self._taste.content
        columns = content.columns[entries]
        rows, theirs = content.entries_of(self._rated.movie_indices)
        places = np.searchsorted(columns, content.columns[theirs])
        is_shared = (np.append(columns, -1)[places] == content.columns[theirs]) & (
            taste.slots[content.columns[theirs]] > 0
        )
        rows, theirs, places = rows[is_shared], theirs[is_shared], places[is_shared]
        alike = _CONTENT * content.tfidf[entries[places]] * content.tfidf[theirs]
        is_genre = content.kinds[columns[places]] == GENRE
        alike += _GENRE * is_genre * content.weights[entries[places]] * content.weights[theirs]
        return np.column_stack(
            [np.bincount(places, alike * side, len(entries)) for side in self._weights[rows].T]
        )

    def _by_franchise(self, movie_indices: np.ndarray) -> np.ndarray:
        """Weigh the ratings from before the window. Only an earlier part says enough to be looked up."""
        franchises = self._taste.content.franchises
        fellows = franchises[movie_indices, None] == franchises[self._taste.movie_indices[self._older]]
        return fellows / (fellows.sum(axis=1, keepdims=True, dtype=np.float32) + 3)

    def _place(self, movie_indices: np.ndarray) -> _Placed:
        taste, reception = self._taste, self._reception
        rows = np.minimum(movie_indices, len(self._audiences) - 1)
        audiences, runtimes = self._audiences[rows], taste.measured(FeatureKind.RUNTIME, movie_indices)
        linear = [
            _ACCLAIM**0.5 * reception.biases[movie_indices, None],
            _POPULARITY**0.5 * (np.log1p(reception.raters[movie_indices, None]) - reception.usual_log_raters),
            _LENGTH**0.5 * log_lengths(runtimes)[:, None],
            _GENRE**0.5 * taste.genres(movie_indices),
            _AUDIENCE_AXIS**0.5 * audiences,
            _VERDICT_AXIS**0.5 * self._verdicts[rows],
        ]
        return _Placed(
            movie_indices,
            np.concatenate(linear, axis=1, dtype=np.float32),
            audiences / np.sqrt(np.vecdot(audiences, audiences)[:, None] + 1e-9),
            taste.measured(FeatureKind.YEAR, movie_indices),
        )

    def _likeness(self, movies: _Placed) -> np.ndarray:
        """Give the covariance of some films with those of the window."""
        rated, franchises = self._rated, self._taste.content.franchises
        alike = _CONTENT * self._taste.cosines(movies.movie_indices, rated.movie_indices)
        alike += movies.linear @ rated.linear.T
        alike += _AUDIENCE * np.exp(_AUDIENCE_FALL * (movies.audience @ rated.audience.T - 1))
        # fmax turns the NaN of an unknown year into 0.
        alike += _ERA * np.fmax(np.exp(np.abs(movies.years[:, None] - rated.years) / -_ERA_YEARS), 0)
        alike[franchises[movies.movie_indices, None] == franchises[rated.movie_indices]] += _FRANCHISE
        return alike


def _moods(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the covariance of ratings made at these times, oldest first, and that of a later one with them."""
    if not len(times):
        return np.zeros((0, 0), np.float32), np.zeros(0, np.float32)
    times = np.nan_to_num(times)  # Undated ratings are as one long-ago day.
    # Tied times share a place, since they carry no order.
    places = (times.searchsorted(times, "left") + times.searchsorted(times, "right")) / (2 * _DRIFT_RATINGS)
    places = np.append(places, (1.1 * len(times) + 1) / _DRIFT_RATINGS).astype(np.float32)
    days = np.append((times - times[-1]) / DAY, 0).astype(np.float32)
    moods = _DRIFT * np.exp(-np.abs(places[:, None] - places[:-1]))
    moods += _MOOD / (1 + np.abs(days[:, None] - days[:-1]))
    moods += _HABIT
    return moods[:-1], moods[-1]


def _solve(covariances: np.ndarray, noise: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Overwrites `covariances`."""
    if not len(noise):
        return np.zeros(observed.shape, np.float32)
    covariances.flat[:: len(noise) + 1] += noise
    return lapack.sposv(covariances.T, observed, overwrite_a=True)[1]
