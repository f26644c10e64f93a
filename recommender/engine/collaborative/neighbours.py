"""Collaborative filtering by nearest neighbours: film to film, and member to member."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from recommender.engine.collaborative.scorers import Popular, from_stars, votes
from recommender.engine.data import History, Prediction, Ratings
from recommender.engine.measures import DENOMINATORS, from_dots
from recommender.engine.ordering import first_members
from recommender.engine.settings import Measure, Settings
from recommender.engine.similarity import nearest, prepared, transformed

# Larger sites are sampled. The first bounds the time of training, the second that of a request.
MOST_RATINGS_FOR_MOVIES = 4_000_000
MOST_RATINGS_FOR_MEMBERS = 1_000_000
# Similarity imagined for a neighbour with nothing to add, so that one faint neighbour moves stars little.
_DAMPING = 0.3


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Members are rows in canonical order, with no identities and no times."""

    similar_movies: sp.csr_matrix  # (n_movies, n_movies): each row holds a film's nearest
    stars: sp.csr_matrix  # (n_members, n_movies)
    compared: sp.csc_matrix  # the same, transformed and prepared for the measure
    sizes: np.ndarray  # (n_members,) as `prepared` gives them


def fit_neighbours(ratings: Ratings, n_movies: int, settings: Settings) -> Neighbours:
    by_movie = star_matrix(first_members(ratings, MOST_RATINGS_FOR_MOVIES), n_movies).T.tocsr()
    by_movie = transformed(by_movie, settings.transform)
    similar = nearest(by_movie, settings.movie_neighbours, settings.measure, settings.shrinkage)
    stars = star_matrix(first_members(ratings, MOST_RATINGS_FOR_MEMBERS), n_movies)
    compared, sizes = prepared(transformed(stars, settings.transform), settings.measure)
    return Neighbours(similar, stars, compared.tocsc(), sizes)


def star_matrix(ratings: Ratings, n_movies: int) -> sp.csr_matrix:
    cells = ratings.member_indices, ratings.movie_indices
    return sp.csr_matrix((ratings.stars, cells), (ratings.n_members, n_movies), np.float32)


@dataclass(frozen=True, eq=False)
class MovieNeighbours:
    """Each rated film votes for its nearest films (Deshpande and Karypis, 2004)."""

    neighbours: Neighbours
    popular: Popular

    def score(self, history: History) -> np.ndarray:
        known = self._known(history)
        scores = votes(known.stars) @ self.neighbours.similar_movies[known.movie_indices].maximum(0)
        return _padded(scores, self.popular)

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction:
        known = self._known(history)
        similar = self.neighbours.similar_movies[known.movie_indices].maximum(0)
        lift = (self.popular.surprises(known) @ similar) / (np.ones(len(known)) @ similar + _DAMPING)
        lift = _padded(lift, self.popular)[movie_indices]
        return from_stars(self.popular.baseline(history, movie_indices) + lift)

    def _known(self, history: History) -> History:
        return history.take(history.movie_indices < self.neighbours.stars.shape[1])


@dataclass(frozen=True, eq=False)
class MemberNeighbours:
    """The members most like this one vote for the films they rated (Resnick and others, 1994)."""

    neighbours: Neighbours
    popular: Popular
    settings: Settings

    def similarities(self, history: History) -> np.ndarray:
        """Compare a history with every stored member, as `nearest` compares two of its rows."""
        measure, compared = Measure(self.settings.measure), self.neighbours.compared
        own = transformed(sp.csr_matrix(history.stars[None]), self.settings.transform)
        own, size = prepared(own, measure)
        known = history.movie_indices < compared.shape[1]
        shared = compared[:, history.movie_indices[known]]
        found = from_dots(shared @ own.data[known], self.neighbours.sizes + size, *DENOMINATORS[measure])
        overlaps = np.bincount(shared.indices, minlength=len(found))
        return found * overlaps / np.maximum(overlaps + self.settings.shrinkage, 1)

    def score(self, history: History) -> np.ndarray:
        weights, theirs = self._nearest(history)
        scores = np.bincount(theirs.col, weights[theirs.row] * votes(theirs.data), len(self.popular.likes))
        return scores.astype(np.float32)

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction:
        weights, theirs = self._nearest(history)
        above = theirs.data - self.popular.mean_stars[theirs.col]
        above -= np.bincount(theirs.row, above)[theirs.row] / np.bincount(theirs.row)[theirs.row]
        sums, totals = (
            np.bincount(theirs.col, weights[theirs.row] * values, len(self.popular.likes))[movie_indices]
            for values in (above, 1)
        )
        return from_stars(self.popular.baseline(history, movie_indices) + sums / (totals + _DAMPING))

    def _nearest(self, history: History) -> tuple[np.ndarray, sp.coo_matrix]:
        found = self.similarities(history)
        best = np.argsort(-found, kind="stable")[: self.settings.member_neighbours]
        best = best[found[best] > 0]
        return found[best], self.neighbours.stars[best].tocoo()


def _padded(values: np.ndarray, popular: Popular) -> np.ndarray:
    """Give no opinion on films added since training."""
    return np.pad(values, (0, len(popular.likes) - len(values)))
