"""Choose the films that a new member is asked about."""

from __future__ import annotations

import numpy as np

from recommender.engine.content.features import DIRECTOR
from recommender.engine.content.model import ContentModel
from recommender.engine.data import Ratings

RUN_LENGTH = 120
_POOL = 400  # The best-known films, from which the run is chosen.
_MOST_MEMBERS = 5000
_MEMBERS_TO_TRUST = 50  # With this many raters, their ratings count as much as the films' content.


def choose_onboarding(content: ContentModel, ratings: Ratings) -> np.ndarray:
    """Order well-known films so that each answer says most about what the earlier ones left open.

    Opinions of the films are taken as jointly normal, with a covariance from ratings and from content.
    Each step picks the film whose answer would remove the most variance from the rest, weighted by
    the chance of its having been seen, then conditions on it (a pivoted Cholesky factorisation).
    """
    known = _renown(content)
    ranked = np.argsort(-known, kind="stable")
    ranked = ranked[content.previous_parts[ranked] < 0]
    pool = ranked[np.sort(np.unique(content.franchises[ranked], return_index=True)[1])][:_POOL]
    covariance = _covariance(content, ratings, pool)
    seen = known[pool]
    run: list[int] = []
    for _ in range(min(RUN_LENGTH, len(pool))):
        variances = covariance.diagonal() + 0.5  # One answer is a noisy reading of a taste.
        gains = seen * np.sqrt(seen @ covariance**2 / variances)
        gains[run] = -1
        run.append(best := int(gains.argmax()))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / variances[best]
    return pool[run].astype(np.int32)


def _renown(content: ContentModel) -> np.ndarray:
    """Estimate how widely each film is seen: by fame, until there are raters enough to say."""
    fame = (content.fame / max(content.fame.max(initial=0), 1e-9)) ** 4
    return content.raters + _MEMBERS_TO_TRUST / 5 * fame + 0.01


def _covariance(content: ContentModel, ratings: Ratings, pool: np.ndarray) -> np.ndarray:
    broad = np.zeros((len(pool), content.kind_starts[DIRECTOR]))  # Genres, decades and languages.
    for place, movie in enumerate(pool):
        columns = content.columns[content.entries(movie)]
        broad[place, columns[columns < broad.shape[1]]] = 1
    opinions = _opinions(ratings, pool, len(content))
    trust = len(opinions) / (len(opinions) + 4 * _MEMBERS_TO_TRUST) * 0.8
    broad -= broad.sum(axis=0) / max(len(pool), 1)
    return trust * _correlations(opinions.T) + (1 - trust) * _correlations(broad)


def _opinions(ratings: Ratings, pool: np.ndarray, n_movies: int) -> np.ndarray:
    """Give member × pool stars, less each member's and film's mean, and 0 where unrated."""
    places = np.full(n_movies, -1, np.int16)
    places[pool] = np.arange(len(pool))
    stride = -(-max(ratings.n_members, 1) // _MOST_MEMBERS)
    kept = np.flatnonzero(ratings.member_indices % stride == 0)
    kept = kept[places[ratings.movie_indices[kept]] >= 0]
    stars = np.zeros((ratings.n_members // stride + 1, len(pool)), np.float32)
    stars[ratings.member_indices[kept] // stride, places[ratings.movie_indices[kept]]] = ratings.stars[kept]
    stars = stars[np.count_nonzero(stars, axis=1) >= 2]
    rated = stars > 0
    for axis in (1, 0):
        stars -= rated * stars.sum(axis, keepdims=True) / (rated.sum(axis, keepdims=True) + 1e-9)
    return stars


def _correlations(rows: np.ndarray) -> np.ndarray:
    rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3)
    return rows @ rows.T
