"""Describe films as they look from one member's history. The blend learns what each signal is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.appetite import Appetite, Strata
from recommender.engine.collaborative.cold_start import ColdStart, fit_cold_start
from recommender.engine.collaborative.item_scores import ItemScores
from recommender.engine.collaborative.item_weights import ItemWeights, fit_item_weights
from recommender.engine.collaborative.member_features import MemberFeatures, MovieFacts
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

# The retrieval rule. Each weight is in log-odds for a unit of its signal, rounded from a conditional logit on
# two MovieLens sets. Where there are two, they are for an empty history and for a long one.
_ITEM_WEIGHTS = {"ease_all": 0.22, "ease_recent": 0.1, "sequential_lately": 0.17, "sequential_just": 0.18}
_SESSION_WEIGHT, _APPETITE_WEIGHT = 0.6, 0.25
_POPULARITY_WEIGHTS, _CONTENT_WEIGHTS = (1.0, 0.4), (0.15, 0.5)
_FAME_WEIGHT, _REPUTATION_WEIGHT = 1.7, 0.27
# What content and an inferred audience gain where members say nothing: of a cold film, or on a small site.
_LONE_CONTENT_WEIGHT, _LONE_AUDIENCE_WEIGHT = 0.2, 0.3
_DEVOTION_WEIGHT, _USUAL_DEVOTION = 1.0, 0.4
_UNRELEASED_WEIGHT = 2.0
_HALF_HISTORY = 15  # With this many ratings, a history is halfway to long.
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

    @cached_property
    def movie_facts(self) -> MovieFacts:
        return MovieFacts.of(self.content, self.stats, self.cold_start)

    @cached_property
    def renown(self) -> np.ndarray:
        """The part of each film's retrieval score that is the same for everyone."""
        return _FAME_WEIGHT * self.content.fame + _REPUTATION_WEIGHT * self.movie_facts.acclaim

    @cached_property
    def lone_content_weights(self) -> np.ndarray:
        return _LONE_CONTENT_WEIGHT * (1 - self.stats.trust * (1 - self.cold_start.coldness))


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
        self.member = MemberFeatures(history, timeline, sources.movie_facts, stats)
        self.appetite = Appetite(sources.strata, history, timeline, self.member.now)
        self.taste = Taste(content, history, muted, timeline.weights[RECENT])
        self.item_scores = ItemScores(sources.item_weights, history, timeline)
        self.session_scores = SessionScores(sources.sessions, stats.periods, history, timeline, len(content))
        self._settled = len(history) / (len(history) + _HALF_HISTORY)
        self._confidence = stats.trust * self._settled

    @cached_property
    def content_scores(self) -> np.ndarray:
        """How well each film's content suits the member, in standard deviations of the catalogue."""
        scores = self.taste.scores()
        scores -= scores.mean()
        scores /= np.sqrt(scores @ scores / len(scores)) + np.float32(0.1)
        return scores

    @cached_property
    def retrieval_scores(self) -> np.ndarray:
        """Score the whole catalogue by a fixed rule: it picks candidates, and the blend corrects it."""
        sources, stats = self.sources, self.sources.stats
        by_content, by_popularity = (
            empty + self._settled * (long - empty) for empty, long in (_CONTENT_WEIGHTS, _POPULARITY_WEIGHTS)
        )
        # Few members keep to one kind of film, so the blend can hardly learn that those who do want more.
        by_content += _DEVOTION_WEIGHT * max(self.taste.devotion - _USUAL_DEVOTION, 0)
        scores = (by_content + sources.lone_content_weights) * self.content_scores + sources.renown
        scores += stats.trust * (by_popularity + _LONE_AUDIENCE_WEIGHT) * sources.cold_start.unseen_audience
        then = stats.periods.shares[self.member.period, LEAVERS, :-1].astype(np.float32)
        scores[: stats.n_movies] += stats.trust * by_popularity * then
        by_year = _APPETITE_WEIGHT * np.asarray(sum(self.appetite.lifts.values()))
        # The blend never meets films that came out after a member's last rating.
        if len(self.timeline.dated):
            ages = self.appetite.ages
            by_year -= _UNRELEASED_WEIGHT * (ages < 0) * np.log1p(np.abs(ages - 1))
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
            "movie_reputation": self.sources.movie_facts.acclaim[movie_indices],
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
