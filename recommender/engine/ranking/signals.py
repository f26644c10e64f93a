"""Describe films as they look from one member's history. The blend learns what each signal is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.appetite import Appetite, Strata
from recommender.engine.collaborative.cold_start import USUAL_REPUTATION, ColdStart, fit_cold_start
from recommender.engine.collaborative.item_scores import ItemScores
from recommender.engine.collaborative.item_weights import ItemWeights, fit_item_weights
from recommender.engine.collaborative.member_features import MemberFeatures
from recommender.engine.collaborative.popularity_over_time import LEAVERS
from recommender.engine.collaborative.rating_stats import RatingStats, fit_rating_stats
from recommender.engine.collaborative.scorers import votes
from recommender.engine.collaborative.session_knn import SessionIndex, SessionScores, fit_session_index
from recommender.engine.collaborative.timeline import JUST, LATELY, RECENT, Timeline
from recommender.engine.content import taste
from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import Columns, Feature, History, Movies, TrainingData
from recommender.engine.settings import Settings

# The retrieval rule. Each weight is in log-odds for a unit of its signal. A cold film has no item scores, so
# its inferred audience and its content count for more.
_ITEM_WEIGHTS = dict.fromkeys(("ease_all", "ease_recent", "sequential_lately", "sequential_just"), 0.2)
_SESSION_WEIGHT = 0.3
_POPULARITY_WEIGHT, _COLD_POPULARITY_WEIGHT = 0.3, 0.5
_APPETITE_WEIGHT = 0.3
_CONTENT_WEIGHT, _COLD_CONTENT_WEIGHT = 0.2, 0.15
_DEVOTION_WEIGHT, _USUAL_DEVOTION = 1.0, 0.4
_HALF_HISTORY = 15  # With this many ratings, item scores have half their weight.
_TAKEN_OVER = 0.8  # The share that best matched the effect of really deleting ratings.


@dataclass(frozen=True, eq=False)
class Sources:
    """The fitted models from which signals come."""

    content: ContentModel
    stats: RatingStats
    item_weights: ItemWeights
    sessions: SessionIndex
    cold_start: ColdStart

    def with_movies(self, movies: Movies) -> Sources:
        content = self.content.with_movies(movies)
        changed = np.flatnonzero(np.isin(content.movie_ids, movies.ids))
        return replace(self, content=content, cold_start=self.cold_start.with_movies(content, changed))

    @cached_property
    def strata(self) -> Strata:
        return Strata.of(self.content, self.cold_start)


def fit_sources(data: TrainingData, content: ContentModel, settings: Settings) -> Sources:
    """`data` is in canonical order."""
    stats = fit_rating_stats(data.ratings, len(data.movies))
    item_weights = fit_item_weights(data.ratings, stats.raters[:-1], settings)
    sessions = fit_session_index(data.ratings, len(data.movies), stats.periods)
    return Sources(content, stats, item_weights, sessions, fit_cold_start(content, stats))


class Signals:
    def __init__(
        self,
        sources: Sources,
        history: History,
        muted: frozenset[Feature] = frozenset(),
        weights: np.ndarray | None = None,
    ) -> None:
        """`weights` says how much of a rating each row of the history is worth."""
        self.sources, self.history, self.timeline = sources, history, Timeline(history, weights)
        content, stats, timeline = sources.content, sources.stats, self.timeline
        self.member = MemberFeatures(history, timeline, content, stats, sources.cold_start)
        self.appetite = Appetite(sources.strata, history, timeline, self.member.now)
        self.taste = Taste(content, history, muted, timeline.weights[RECENT])
        self.item_scores = ItemScores(sources.item_weights, history, timeline)
        self.session_scores = SessionScores(sources.sessions, stats.periods, history, timeline, len(content))
        self._confidence = stats.trust * len(history) / (len(history) + _HALF_HISTORY)

    @cached_property
    def content_scores(self) -> np.ndarray:
        """How well each film's content suits the member, in standard deviations of the catalogue."""
        scores = self.taste.scores()
        scores = scores - scores.mean()
        return scores / (np.sqrt(scores @ scores / len(scores)) + np.float32(0.1))

    @cached_property
    def retrieval_scores(self) -> np.ndarray:
        """Score the whole catalogue by a fixed rule: it picks candidates, and the blend corrects it."""
        stats, cold_start, trust = self.sources.stats, self.sources.cold_start, self.sources.stats.trust
        # Few members keep to one genre, so the blend can hardly learn that those who do want more of it.
        devotion = _DEVOTION_WEIGHT * max(self.taste.devotion - _USUAL_DEVOTION, 0)
        scores = (_CONTENT_WEIGHT * (2 - trust) + devotion) * self.content_scores
        scores += _POPULARITY_WEIGHT * (1 - trust) * self.sources.content.fame
        then = stats.periods.shares[self.member.period, LEAVERS, :-1].astype(np.float32)
        scores[: stats.n_movies] += _POPULARITY_WEIGHT * trust * then
        when_cold = _COLD_POPULARITY_WEIGHT * cold_start.inferred + _COLD_CONTENT_WEIGHT * self.content_scores
        scores += trust * cold_start.coldness * when_cold
        by_year = _APPETITE_WEIGHT * np.asarray(sum(self.appetite.lifts.values()))
        # The blend never meets films that came out after a member's last rating.
        if len(self.timeline.dated):
            by_year -= (self.appetite.ages < 0) * np.log1p(np.abs(self.appetite.ages - 1))
        scores += by_year.astype(np.float32)[self.sources.strata.years]
        scores[self.sources.item_weights.head] += self._confidence * self.item_scores.total(_ITEM_WEIGHTS)
        scores[self.session_scores.movies] += self._confidence * _SESSION_WEIGHT * self.session_scores.signals
        return scores

    def columns(self, movie_indices: np.ndarray) -> Columns:
        """Give every signal for these films, never NaN."""
        content, stats, cold_start = self.sources.content, self.sources.stats, self.sources.cold_start
        rows = stats.rows(movie_indices)
        tastes = zip(taste.SIGNAL_NAMES, np.arcsinh(self.taste.signals(movie_indices)).T, strict=True)
        return {
            **self.item_scores.columns(movie_indices),
            **self.session_scores.columns(movie_indices),
            **self.appetite.columns(movie_indices),
            **stats.columns(rows),
            **stats.periods.columns(self.member.period, rows),
            **self.member.columns(movie_indices),
            "movie_coldness": cold_start.coldness[movie_indices],
            "movie_audience": cold_start.audience[movie_indices],
            "movie_inferred_audience": cold_start.inferred[movie_indices],
            "movie_fame": content.fame[movie_indices],
            "movie_reputation": np.nan_to_num(content.reputations[movie_indices] - USUAL_REPUTATION),
            "content_score": self.content_scores[movie_indices],
            # Counts of raters mean something else in a fold than in the whole.
            **{f"content_{name}": values for name, values in tastes if not name.endswith("_raters")},
        }

    def influence(self, movie_indices: np.ndarray, gradients: Columns) -> np.ndarray:
        """Share out films' scores among the ratings, given the blend's gradient: (n, n_history).

        It is a first-order estimate, which leaves out the blend's aversion to dislikes.
        """
        by_rule = _ITEM_WEIGHTS | {"session_knn": _SESSION_WEIGHT}
        gradients = gradients | {name: gradients[name] + self._confidence * w for name, w in by_rule.items()}
        weights = votes(self.history.stars) * (1 + self.timeline.weights[LATELY])
        lifts = self.taste.closeness(movie_indices) * (2 * weights / np.float32(len(weights) + 4) ** 0.5)
        for source in (self.item_scores, self.session_scores):
            lifts += source.influence(movie_indices, gradients)
        # Signals are weighted means, so the other ratings take over much of a deleted one's weight.
        recency = self.timeline.weights[[LATELY, RECENT, JUST]]
        shares = (recency / (recency.sum(axis=1, keepdims=True) + 0.5)).mean(axis=0)
        return lifts - _TAKEN_OVER * np.maximum(lifts.sum(axis=1, keepdims=True), 0) * shares


def stack(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """Give float32 of shape (n_movies, len(names))."""
    table = np.empty((len(names), len(columns["content_score"])), np.float32)
    for row, name in enumerate(names):
        table[row] = columns[name]
    return table.T
