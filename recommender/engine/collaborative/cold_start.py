"""Give every film an *audience*, how widely it is liked: inferred at first, and measured as ratings arrive.

The inference is a ridge regression on fame, reputation, genres, language and the record of a film's people
and franchise. It is fitted on the films that members have had the time to rate, whether or not they did.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.popularity_over_time import LEAVERS
from recommender.engine.collaborative.rating_stats import RatingStats
from recommender.engine.content.features import GENRE, LANGUAGE
from recommender.engine.content.model import ContentModel
from recommender.engine.data import YEAR

USUAL_REPUTATION = 3.35  # stars, for a film that has none
_HALF_EXPOSURE = 20  # With this many members active since its release, a film's audience is half inferred.
_EXPOSURE_A_RATER = 3  # A rating shows that some others had the chance to give one.
_LAST_YEAR = 9999
_MOST_FEATURES = 30
_PENALTY = 0.5
_OBSCURE_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class ColdStart:
    features: np.ndarray  # the names of the genres and languages that it reads, since their columns move
    weights: np.ndarray
    fame_ladder: np.ndarray  # year + fame of every film, sorted
    first_new_year: float  # Few members have been active since the films of this year came out.
    # One value a film.
    coldness: np.ndarray  # from 0 to 1, when no member has had the time to rate it
    observed: np.ndarray  # likes by the latest members, on the scale of `log_share`
    inferred: np.ndarray

    @cached_property
    def audience(self) -> np.ndarray:
        return self.observed + self.coldness * (self.inferred - self.observed)

    @cached_property
    def unseen_audience(self) -> np.ndarray:
        """The part of the inferred audience that has had no time to show in ratings."""
        return self.coldness * self.inferred

    def with_movies(self, content: ContentModel, movie_indices: np.ndarray) -> ColdStart:
        """Infer afresh for these films alone, which were added or edited since training."""
        added = 0, len(content) - len(self.coldness)
        coldness = np.pad(self.coldness, added, constant_values=1)
        observed, inferred = np.pad(self.observed, added), np.pad(self.inferred, added)
        covariates = _covariates(content, movie_indices, self.features, self.fame_ladder, observed)
        inferred[movie_indices] = np.maximum(covariates @ self.weights, 0)
        return replace(self, coldness=coldness, observed=observed, inferred=inferred)


def fit_cold_start(content: ContentModel, stats: RatingStats) -> ColdStart:
    movies = np.arange(len(content))
    departures = stats.departures[~np.isnan(stats.departures)]
    if (
        2 * len(departures) < stats.n_members
    ):  # With few dates, every film must be taken to have had its chance.
        departures = np.full(stats.n_members, (_LAST_YEAR - 1970) * YEAR)
    # Few see a film before the end of the year of its release.
    released = (content.years.astype(np.float64) + 1 - 1970) * YEAR
    exposure = len(departures) - np.searchsorted(departures, released)
    exposure = np.maximum(exposure, _EXPOSURE_A_RATER * stats.raters[:-1])
    coldness = (_HALF_EXPOSURE / (_HALF_EXPOSURE + exposure)).astype(np.float32)
    observed = stats.periods.shares[-1, LEAVERS, :-1].astype(np.float32)
    broad = np.flatnonzero(np.isin(content.kinds, (GENRE, LANGUAGE)))
    commonest = broad[np.argsort(-np.diff(content.posting_starts)[broad], kind="stable")[:_MOST_FEATURES]]
    features, ladder = content.names[commonest], np.sort(_rungs(content, movies))
    covariates = _covariates(content, movies, features, ladder, observed)
    # Only the famous few reach a list on an inferred audience, so it is for them that the fit must be right.
    weighted = covariates.T * ((1 - coldness) ** 2 * (_OBSCURE_WEIGHT + content.fame.astype(np.float64) ** 4))
    gram = weighted @ covariates + _PENALTY * np.eye(covariates.shape[1])
    weights = np.linalg.solve(gram, weighted @ observed).astype(np.float32)
    first_new_year = (
        float(1970 + departures[-_HALF_EXPOSURE] // YEAR) if len(departures) >= _HALF_EXPOSURE else 0.0
    )
    inferred = np.maximum(covariates @ weights, 0)
    return ColdStart(features, weights, ladder, first_new_year, coldness, observed, inferred)


def _rungs(content: ContentModel, movie_indices: np.ndarray) -> np.ndarray:
    return np.nan_to_num(content.years[movie_indices]).astype(np.float64) + content.fame[movie_indices]


def _covariates(
    content: ContentModel, movies: np.ndarray, features: np.ndarray, ladder: np.ndarray, observed: np.ndarray
) -> np.ndarray:
    """Describe films by what can be known of them before anyone has rated them."""
    # Sources measure fame on scales of their own, so a film's place among those of its year matters too.
    rungs, fame = _rungs(content, movies), content.fame[movies]
    level = (ladder.searchsorted(rungs, "left") + ladder.searchsorted(rungs, "right")) / 2
    prominence = 4 * fame * (ladder.searchsorted(np.floor(rungs) + 1) - level + 3) ** -0.5
    acclaim = np.nan_to_num(content.reputations[movies] - USUAL_REPUTATION)
    recency = np.nan_to_num(content.years[movies] - 1995).clip(-40, 15) / 50
    franchises = content.franchises[movies]
    fellows = np.bincount(content.franchises)[franchises] - 1
    franchise = (np.bincount(content.franchises, observed)[franchises] - observed[movies]) / (fellows + 1)
    columns = [np.ones(len(movies)), fame, fame**4, prominence, acclaim * fame, acclaim * fame**4]
    columns += [recency, recency * fame, fellows > 0, franchise, *content.standing[movies].T]
    for name, column in zip(features, content.names.searchsorted(features), strict=True):
        having = np.zeros(len(content), bool)
        if content.names[column : column + 1].tolist() == [name]:
            having[content.movies_with(column)] = True
        columns.append(having[movies] * fame)
    return np.array(columns, np.float32).T
