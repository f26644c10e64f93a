"""Add up the evidence for a member's liking of a film.

    log-odds of a like = generosity + reception + neighbours + own films + features

Each term is a weighted sum of a few covariates that come from its own evidence, and no term scales another.
So a term is its evidence's whole share of the chance. Predicted stars are the same sum with other weights.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recommender.engine.content.features import DIRECTOR
from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import (
    HIGHEST_STARS,
    LIKE_THRESHOLD,
    LOWEST_STARS,
    NEUTRAL_STARS,
    Prediction,
    Ratings,
)
from recommender.engine.ordering import first_members
from recommender.engine.prediction.embeddings import fit_embedding
from recommender.engine.prediction.gaussian_process import GaussianProcess
from recommender.engine.prediction.reception import MEMBER_SHRINKAGE, Reception, fit_reception, member_means
from recommender.engine.prediction.user_knn import UserKnn, Votes, fit_user_knn

STARS, LOG_ODDS = range(2)  # The columns of `Predictor.weights`.
SUREST = 0.99  # No evidence here makes a like, or a dislike, surer than this.
# Larger sites are sampled. The first bounds the time of training, the second that of a request.
MOST_RATINGS_FOR_EMBEDDINGS, MOST_RATINGS_FOR_NEIGHBOURS = 2_000_000, 400_000


class Term(StrEnum):
    GENEROSITY = "generosity"
    RECEPTION = "reception"
    NEIGHBOURS = "neighbours"
    OWN_MOVIES = "own_movies"
    FEATURES = "features"


class Covariate(NamedTuple):
    term: Term
    usual: tuple[float, float]  # Its weights where there is little to learn them from: stars, and log-odds.
    bounds: tuple[float, float] = (0, np.inf)  # On its log-odds weight, so that it reads the right way round.


_FREE = (-np.inf, np.inf)
# Below 1, so that no step says more than the counts that it shows. Likeness could do much of the same work,
# and the floor leaves it to the counts, which a member can check and correct.
_TEMPERED = (0.6, 1)
COVARIATES = {
    "generosity": Covariate(Term.GENEROSITY, (0.5, 0.6)),
    "generosity_stars": Covariate(Term.GENEROSITY, (0.5, 0.5)),
    "generosity_likes": Covariate(Term.GENEROSITY, (0, 1.2)),
    "generosity_odds": Covariate(Term.GENEROSITY, (0, 0.25)),
    "generosity_steadiness": Covariate(Term.GENEROSITY, (0, 0.5)),
    "whole_stars": Covariate(Term.GENEROSITY, (0, -0.7), _FREE),
    "history_size": Covariate(Term.GENEROSITY, (-0.06, -0.1), _FREE),
    "usual_stars": Covariate(Term.RECEPTION, (1.1, 2.0)),
    "bias": Covariate(Term.RECEPTION, (0.75, 1.15)),
    "like_bias": Covariate(Term.RECEPTION, (0.4, 2.0)),
    "obscurity": Covariate(Term.RECEPTION, (0, 0), _FREE),
    "neighbours": Covariate(Term.NEIGHBOURS, (0.35, 0.9), (0.3, np.inf)),
    "own_stars": Covariate(Term.OWN_MOVIES, (0.9, 1.2)),
    "own_likes": Covariate(Term.OWN_MOVIES, (0, 1.0)),
    "broad_features": Covariate(Term.FEATURES, (0.1, 0.6), _TEMPERED),  # Genre, decade and language
    "narrow_features": Covariate(Term.FEATURES, (0.15, 0.8), _TEMPERED),  # People, keywords and tags
}
USUAL_WEIGHTS = np.array([covariate.usual for covariate in COVARIATES.values()])
_TERMS_OF_COVARIATES = np.array([[one.term == term for one in COVARIATES.values()] for term in Term], float)
_FEATURE_ROWS = [list(COVARIATES).index(name) for name in ("broad_features", "narrow_features")]
_OWN_ROWS = [list(COVARIATES).index(name) for name in ("own_stars", "own_likes")]


class FeatureTerms(NamedTuple):
    """A feature counts in two ways, and a correction ends both."""

    entries: np.ndarray
    by_counts: np.ndarray  # Its part of the features term
    by_likeness: np.ndarray  # Its part of the own films term, from making rated films alike

    @property
    def log_odds(self) -> np.ndarray:
        return self.by_counts + self.by_likeness


@dataclass(frozen=True, eq=False)
class Predictor:
    reception: Reception
    audiences: np.ndarray  # An embedding of who rated each film
    verdicts: np.ndarray  # The same, of how they rated it
    user_knn: UserKnn
    weights: np.ndarray  # (len(COVARIATES), 2)

    def with_movies(self, content: ContentModel) -> Predictor:
        return replace(self, reception=self.reception.with_movies(content, self.audiences[-1]))


def fit_predictor(ratings: Ratings, content: ContentModel, weights: np.ndarray = USUAL_WEIGHTS) -> Predictor:
    """`ratings` are in canonical order. `calibration.fit_weights` learns the weights."""
    sample, size = first_members(ratings, MOST_RATINGS_FOR_EMBEDDINGS), len(content)
    audiences = fit_embedding(sample, np.ones(len(sample)), size, rank=24)
    reception = fit_reception(ratings, content, audiences)
    residuals = reception.residuals(sample.movie_indices, sample.stars)
    residuals -= member_means(sample, residuals)[sample.member_indices]
    verdicts = fit_embedding(sample, residuals, size, rank=16)
    few = first_members(sample, MOST_RATINGS_FOR_NEIGHBOURS)
    return Predictor(reception, audiences, verdicts, fit_user_knn(few, residuals[: len(few)], size), weights)


class MemberPredictor:
    """The predictor as it applies to one member, with their ratings as they are now."""

    def __init__(self, predictor: Predictor, taste: Taste) -> None:
        self.predictor, self.taste = predictor, taste
        # A page's chances and reasons ask about the same films, so each film's figures are kept.
        self._rows: dict[int, int] = {}
        self._known = np.zeros((0, len(COVARIATES) + len(Votes._fields)))
        self.process = GaussianProcess(taste, predictor.reception, predictor.audiences, predictor.verdicts)

    def predict(self, movie_indices: np.ndarray) -> Prediction:
        stars, log_odds = (self.covariates(movie_indices) @ self.predictor.weights).T
        return Prediction(
            _within(NEUTRAL_STARS + stars, LOWEST_STARS, HIGHEST_STARS),
            _within(expit(log_odds), 1 - SUREST, SUREST),
        )

    def terms(self, movie_indices: np.ndarray) -> dict[Term, np.ndarray]:
        """Give each term's log-odds for each film."""
        parts = self.covariates(movie_indices) * self.predictor.weights[:, LOG_ODDS]
        return dict(zip(Term, _TERMS_OF_COVARIATES @ parts.T, strict=True))

    def feature_terms(self, movie_index: int) -> FeatureTerms:
        """Say what each of one film's features adds to its log-odds."""
        taste, weights = self.taste, self.predictor.weights[:, LOG_ODDS]
        _, entries, is_narrow, evidence = self._features(np.array([movie_index]))
        by_counts = evidence * weights[_FEATURE_ROWS][is_narrow]
        # Where the counts and the likeness of films disagree, the likeness is not put down to the feature.
        room = (
            taste.counted_evidence(taste.slots[taste.content.columns[entries]]) * (by_counts != 0) - by_counts
        )
        by_likeness = self.process.lifts_by_feature(entries) @ weights[_OWN_ROWS]
        return FeatureTerms(
            entries, by_counts, _within(by_likeness, np.minimum(room, 0), np.maximum(room, 0))
        )

    def votes(self, movie_indices: np.ndarray) -> Votes:
        return Votes(*self._figures(movie_indices)[:, len(COVARIATES) :].T)

    def covariates(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give (n, len(COVARIATES)) values."""
        return self._figures(movie_indices)[:, : len(COVARIATES)]

    def _figures(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give each film's covariates and then its votes."""
        rows, movies = self._rows, np.asarray(movie_indices).tolist()
        if new := [movie for movie in dict.fromkeys(movies) if movie not in rows]:
            self._known = np.concatenate([self._known, self._work_out(np.array(new, np.int32))])
            rows.update(zip(new, count(len(rows))))
        return self._known.take([rows[movie] for movie in movies], axis=0)

    def _work_out(self, movies: np.ndarray) -> np.ndarray:
        reception = self.predictor.reception
        own_stars, own_likes = self.process.lifts(movies).T
        rows, _, is_narrow, evidence = self._features(movies)
        broad, narrow = np.bincount(2 * rows + is_narrow, evidence, 2 * len(movies)).reshape(-1, 2).T
        # The member may be among the stored ones, and would be their own neighbour for a film they rated.
        is_new = self.taste.positions.take(movies) < 0
        votes = np.array(self.predictor.user_knn.votes(self._nearness, movies), np.float64) * is_new
        columns = self._habits | {
            "usual_stars": reception.usual_stars - NEUTRAL_STARS,
            "bias": reception.biases[movies],
            "like_bias": reception.like_biases[movies],
            "obscurity": 1 / (1 + reception.raters[movies]),
            "neighbours": votes[0],
            "own_stars": own_stars,
            "own_likes": own_likes,
            "broad_features": broad,
            "narrow_features": narrow,
        }
        values = np.empty((self._known.shape[1], len(movies)))
        for place, name in enumerate(COVARIATES):
            values[place] = columns[name]
        values[len(COVARIATES) :] = votes
        return values.T

    def _features(self, movie_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Only what could be shown as a step counts. Bit parts and plots still make films alike."""
        content = self.taste.content
        rows, entries = content.entries_of(movie_indices)
        is_narrow = (content.kinds[content.columns[entries]] >= DIRECTOR).astype(np.intp)
        return rows, entries, is_narrow, self.taste.entry_evidence(entries) * content.nameable(entries)

    @cached_property
    def _nearness(self) -> np.ndarray:
        above = self.process.observed[:, 0]
        residuals = above - above.sum() / (len(above) + MEMBER_SHRINKAGE)
        return self.predictor.user_knn.similarities(self.taste.movie_indices, residuals)

    @cached_property
    def _habits(self) -> dict[str, float]:
        """All are 0 for a member with no ratings, who so gets the chance that anyone has."""
        process, history = self.process, self.taste.history
        stars, likes = process.generosity.tolist()
        latest, size = history.stars[process.window], len(process.window)
        n_likes, expected = np.count_nonzero(latest >= LIKE_THRESHOLD), process.expected_likes[process.window]
        n_expected, strays = float(expected.sum()), process.observed[process.window, 0] - stars
        steadiness = -math.log((float(strays @ strays) + 5 * 0.7) / ((size + 5) * 0.7)) / 2
        odds = math.log((n_likes + 1) / (size - n_likes + 1) * (size - n_expected + 1) / (n_expected + 1))
        # People begin with their favourites, which say little of the rest.
        settled = len(history) / (len(history) + 15)
        return {
            "generosity": stars,
            "generosity_stars": settled * stars,
            "generosity_likes": settled * likes,
            "generosity_odds": settled * odds,
            # Half a star above the line is a surer like from someone whose ratings hardly vary.
            "generosity_steadiness": steadiness
            * (self.predictor.reception.usual_stars + stars - NEUTRAL_STARS),
            # Someone who never gives half stars needs to reach four for a like.
            "whole_stars": (np.count_nonzero(latest % 1 == 0) - 0.7 * size) / (size + 5),
            # Keen raters run out of the films that they were keenest to see.
            "history_size": math.log1p(len(history) / 100),
        }


def _within(values: np.ndarray, lows: np.ndarray | float, highs: np.ndarray | float) -> np.ndarray:
    """`np.clip` takes several times as long over a page's few values."""
    return np.minimum(np.maximum(values, lows), highs)
