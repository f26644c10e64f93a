"""The blend as it applies to one member: scores, the films worth scoring, and what each rating adds."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from recommender.engine.data import YEAR, Prediction
from recommender.engine.ranking.blend import Blend
from recommender.engine.ranking.signals import SIGNAL_NAMES, Signals

BATCH = 250  # The networks reorder the films by retrieval score in batches of this many.
_LANDMARKS = 48  # films of the head, evenly spaced from the most rated to the least
_LEADERS = 60  # best films by the retrieval score, whose scores say what a place near the top is worth
_CLOSE_MATCHES = 10  # The films that best fit a member by content are not doubted for being unrated.
_DOUBT = 2.0  # score lost for each standard deviation of content score short of those


class Reranker:
    """The blend learns from what other members chose, so it cannot vouch for a film that none has tried.

    Two kinds of untried film therefore claim a place by content, and score no less than that place is worth:
    new films among the member's very best matches, and rare films when the member often likes rare films.
    """

    def __init__(self, blend: Blend, signals: Signals) -> None:
        self.blend, self.signals = blend, signals
        self.content, self.stats = signals.sources.content, signals.sources.stats
        self._row_of = np.full(len(self.content), -1, np.int32)
        self._described, self._learned = np.zeros((0, len(SIGNAL_NAMES)), np.float32), np.zeros(0, np.float32)

    def order(self, movies: np.ndarray, bonus: np.ndarray, count: int) -> np.ndarray:
        """Give at least `count` of these films, if there are as many, best first by score plus bonus."""
        retrieval = self.signals.retrieval_scores[movies] + bonus[movies]
        retrieval[self._claims[movies] < _LEADERS] = np.inf
        # Half a batch to spare, for the films that variety rules hold back.
        n_batches = (count + BATCH // 2) // BATCH + 1
        best = largest(retrieval, n_batches * BATCH)
        movies = movies[best[np.argsort(-retrieval[best], kind="stable")]]
        return movies[np.lexsort((-(self.scores(movies) + bonus[movies]), np.arange(len(movies)) // BATCH))]

    def scores(self, movie_indices: np.ndarray) -> np.ndarray:
        """Training fixes only the differences between one member's scores. Measuring them from the same
        landmark films for everyone makes a score comparable before and after a change of ratings."""
        head = self.signals.sources.item_weights.head
        landmarks, claims = head[:: len(head) // _LANDMARKS + 1], self._claims[movie_indices]
        capped = self._rare[movie_indices] if self._rare_spacing else np.zeros(len(claims), bool)
        leaders = self._leaders if capped.any() or (claims < _LEADERS).any() else landmarks[:0]
        rows = self._rows(np.concatenate([movie_indices, landmarks, leaders]))
        scores, of_landmarks, leading = np.split(
            self._learned[rows], np.cumsum([len(claims), len(landmarks)])
        )
        if len(leading):
            leading = -np.sort(-leading)
            scores[capped] = np.minimum(scores[capped], leading[-1])  # They get their claims and no more.
            scores = np.maximum(scores, np.interp(claims, np.arange(len(leading)), leading, right=-np.inf))
        return scores - of_landmarks.sum() / max(len(landmarks), 1)

    def predict(self, movie_indices: np.ndarray) -> Prediction:
        rows = self._rows(movie_indices)
        return self.blend.predict(self._described[rows])

    def influence(self, movie_indices: np.ndarray) -> np.ndarray:
        """Estimate how far each film's score would fall without each rating."""
        rows = self._rows(movie_indices)
        return self.signals.influence(movie_indices, self.blend.gradients(self._described[rows]))

    def _rows(self, movie_indices: np.ndarray) -> np.ndarray:
        """Describe and score each film once, and give the rows in which that is kept."""
        missing = np.sort(np.asarray(movie_indices)[self._row_of[movie_indices] < 0])
        if len(missing):
            missing = missing[np.append(True, missing[1:] != missing[:-1])]  # np.unique is far slower.
            signals = self.signals.of_movies(missing)
            self._row_of[missing] = len(self._learned) + np.arange(len(missing))
            self._described = np.concatenate([self._described, signals])
            scores = self.blend.scores(signals, self.signals.retrieval_scores[missing])
            self._learned = np.append(self._learned, scores - self._doubts(missing))
        return self._row_of[movie_indices]

    def _doubts(self, movie_indices: np.ndarray) -> np.ndarray:
        """Mark an unrated film down by how far its content is from a close match: little else is known."""
        untried = self.content.raters[movie_indices] == 0
        if not untried.any():
            return np.zeros(len(untried), np.float32)
        shortfall = np.maximum(self._close_match - self.signals.content_scores[movie_indices], 0)
        return _DOUBT * self.stats.trust * shortfall * untried

    @cached_property
    def _close_match(self) -> np.float32:
        matches = self.signals.content_scores[self._unrated]
        return matches[largest(matches, _CLOSE_MATCHES)].min() if len(matches) else np.float32(0)

    @cached_property
    def _leaders(self) -> np.ndarray:
        rivals = self._unrated[~self._rare[self._unrated]] if self._rare_spacing else self._unrated
        return rivals[largest(self.signals.retrieval_scores[rivals], _LEADERS)]

    @cached_property
    def _unrated(self) -> np.ndarray:
        unrated = np.ones(len(self.content), bool)
        unrated[self.signals.history.movie_indices] = False
        return np.flatnonzero(unrated)

    @cached_property
    def _claims(self) -> np.ndarray:
        """The place that each film claims, counting from 0. Most claim none, which is infinity."""
        content, history = self.content, self.signals.history
        claims = np.full(len(content), np.inf, np.float32)
        if not history.liked.any():
            return claims
        this_year = 1970 + np.floor(self.stats.periods.ends[-1] / YEAR)
        new = (content.raters == 0) & (np.abs(content.years - this_year) <= 1)
        new[self.stats.n_movies :] = True
        if new.any():
            best = self._best_matches(self._unrated)
            claims[best] = np.where(new[best], 2.5 + np.arange(len(best)), np.inf)
        if self._rare_spacing:
            best = self._best_matches(self._unrated[self._rare[self._unrated]])
            claims[best] = np.minimum(claims[best], self._rare_spacing * (np.arange(len(best)) + 0.6))
        return claims

    @cached_property
    def _rare(self) -> np.ndarray:
        return self.content.raters <= 1

    @cached_property
    def _rare_spacing(self) -> float:
        """How many other films to put between rare ones, or 0 if the member has no special taste for them."""
        history = self.signals.history
        rare = self._rare[history.movie_indices[history.liked]]
        # Likes of rare films, beyond what everyone's ratings show and beyond chance.
        excess = (rare - self.stats.rare_share - 0.1).sum() - 1.5
        return max(0.4 * (len(rare) + 3) / excess, 0.5) if excess > 0 and self.stats.trust > 0.5 else 0.0

    def _best_matches(self, movies: np.ndarray) -> np.ndarray:
        matches = self.signals.content_scores
        best = movies[largest(matches[movies], _LEADERS)]
        return best[np.argsort(-matches[best], kind="stable")]


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Give the positions of the `count` largest values, in no order. Of equal values the first are taken."""
    if count >= len(values) or not count:
        return np.arange(min(count, len(values)))
    cut = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > cut)
    return np.concatenate([above, np.flatnonzero(values == cut)[: count - len(above)]])
