"""One member's picks and predictions, worked out from their ratings as they are now."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.scorers import Scorer
from recommender.engine.content.taste import Taste
from recommender.engine.data import NO_MARKS, Feature, FeedbackKind, History, Marks, Prediction
from recommender.engine.model import Model
from recommender.engine.prediction.predictor import MemberPredictor
from recommender.engine.ranking import discovery
from recommender.engine.ranking.discovery import NO_SHOWINGS, Showings
from recommender.engine.ranking.reranker import Reranker, largest
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.variety import vary
from recommender.engine.settings import Algorithm

# By FeedbackKind: the stars that stand in for a mark, and how much of a rating it is worth.
STARS_OF_FEEDBACK = np.array([np.nan, 3.5, 3.5, 1.0], np.float32)
WORTH_OF_FEEDBACK = np.array([1, 0.6, 0.5, 0.5])
BATCH, SHELF_BATCH = 250, 75  # films that the network reorders at a time, for a whole list and for a shelf
_BULK = 5  # More marks than this in one second come from an import, whose time says nothing of the films.


class Member:
    """Make one for each request: it remembers what it has worked out.

    `history` holds the ratings alone, from which stars and likes are predicted. Picks come from `feedback`:
    the ratings and then the marks, each standing in as a rating of the kind in `feedback_kinds`.
    """

    def __init__(
        self, model: Model, history: History, muted: frozenset[Feature] = frozenset(), marks: Marks = NO_MARKS
    ) -> None:
        self.model, self.history, self.muted = model, history, muted
        self._unrated = np.ones(len(model.movie_ids), bool)
        self._unrated[history.movie_indices] = False
        unrated = self._unrated[marks.movie_indices]
        kinds = marks.kinds[unrated]
        self.feedback_kinds = np.append(np.full(len(history), FeedbackKind.RATED, np.int8), kinds)
        self.feedback = History(
            np.append(history.movie_indices, marks.movie_indices[unrated]),
            np.append(history.stars, STARS_OF_FEEDBACK[kinds]),
            np.append(history.times, _own_times(marks)[unrated]),
        )
        self._scores: dict[Algorithm, np.ndarray] = {}

    @cached_property
    def taste(self) -> Taste:
        # Chances alone are not worth the reranker's signals, but once it has them its taste will do.
        wider = self.ranking_taste if "_reranker" in vars(self) else None
        if wider and len(self.feedback) == len(self.history):
            return wider
        return Taste(self.model.content, self.history, self.muted, wider=wider)

    @cached_property
    def predictor(self) -> MemberPredictor:
        return MemberPredictor(self.model.predictor, self.taste)

    @property
    def ranking_taste(self) -> Taste:
        return self._reranker.signals.taste

    def rank(
        self,
        allowed: np.ndarray | None,
        count: int,
        algorithm: Algorithm = Algorithm.BLEND,
        obscurity: float = 0.0,
        showings: Showings = NO_SHOWINGS,
    ) -> np.ndarray:
        """List the best unrated films among those allowed. Simple models break ties by popularity.

        A shorter list is a prefix of a longer one, and variety rules can put a lower score above a higher.
        `obscurity` runs from -1, for familiar films, to 1, for hidden gems.
        """
        return self.rank_each([allowed], count, algorithm, obscurity, showings, BATCH)[0]

    def rank_each(
        self,
        masks: Sequence[np.ndarray | None],
        count: int,
        algorithm: Algorithm,
        obscurity: float,
        showings: Showings,
        batch: int,
    ) -> list[np.ndarray]:
        """Make several lists at once, which costs little more than one."""
        offers = [self._offered(allowed, obscurity) for allowed in masks]
        bonus = discovery.dial_bonus(self.model.familiarity, obscurity)
        if self._is_blend(algorithm) and offers:
            n_seen = int(np.count_nonzero(self.feedback_kinds <= FeedbackKind.SEEN))
            bonus += discovery.canon_bonus(self.model.sources.cold_start, n_seen)
            discovery.sink_ignored(bonus, showings)
            orders = self._reranker.orders(offers, bonus, count, batch)
        else:
            orders = [self._simple_order(offered, bonus, count, algorithm) for offered in offers]
        return [vary(self.model.content, *pair, count) for pair in zip(orders, offers, strict=True)]

    def _offered(self, allowed: np.ndarray | None, obscurity: float) -> np.ndarray:
        offered = self._unrated.copy() if allowed is None else self._unrated & allowed
        if obscurity > 0:
            places, previous_parts = self.model.renown_places, self.model.content.previous_parts
            offered &= ~discovery.too_well_known(places, previous_parts, offered, obscurity)
        return offered

    def _simple_order(
        self, offered: np.ndarray, bonus: np.ndarray, count: int, algorithm: Algorithm
    ) -> np.ndarray:
        movies = self.model.by_popularity[offered[self.model.by_popularity]]
        keys = self.score(movies, algorithm)
        if bonus.any():  # Each simple model has a scale of its own, so the dial moves places instead.
            keys = bonus[movies] - np.log(10 + np.searchsorted(np.sort(-keys), -keys))
        best = largest(keys, count + BATCH)
        return movies[best[np.lexsort((best, -keys[best]))]]

    def score(self, movie_indices: np.ndarray, algorithm: Algorithm = Algorithm.BLEND) -> np.ndarray:
        """Give what the ranking sorts by, before the discovery and variety rules."""
        if self._is_blend(algorithm):
            return self._reranker.scores(movie_indices)
        if algorithm not in self._scores:
            self._scores[algorithm] = self._scorer(algorithm).score(self.feedback)
        return self._scores[algorithm][movie_indices]

    def predict(self, movie_indices: np.ndarray, algorithm: Algorithm = Algorithm.BLEND) -> Prediction:
        if algorithm == Algorithm.BLEND:
            return self.predictor.predict(movie_indices)
        return self._scorer(algorithm).predict(self.history, movie_indices)

    def influence(self, movie_indices: np.ndarray) -> np.ndarray:
        """Estimate how much each row of `feedback` lifts each film's score: (n_movies, n_feedback)."""
        return self._reranker.influence(movie_indices)

    def _is_blend(self, algorithm: Algorithm) -> bool:
        return algorithm == Algorithm.BLEND and len(self.feedback) > 0

    def _scorer(self, algorithm: Algorithm) -> Scorer:
        """With no ratings to go on, the blend gives way to what is popular."""
        return self.model.scorer(Algorithm.POPULAR if algorithm == Algorithm.BLEND else algorithm, self.muted)

    @cached_property
    def _reranker(self) -> Reranker:
        signals = Signals(
            self.model.sources, self.feedback, self.muted, WORTH_OF_FEEDBACK[self.feedback_kinds]
        )
        return Reranker(self.model.blend, signals)


def _own_times(marks: Marks) -> np.ndarray:
    if len(marks.times) <= _BULK:
        return marks.times
    _, seconds, counts = np.unique(marks.times // 1, return_inverse=True, return_counts=True)
    return np.where(counts[seconds] > _BULK, np.nan, marks.times)
