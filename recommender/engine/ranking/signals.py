"""Describe films as they look from one member's history. The blend learns what each signal is worth."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.item_scores import ITEM_SCORE_NAMES, ItemScores
from recommender.engine.collaborative.item_weights import ItemWeights, fit_item_weights
from recommender.engine.collaborative.member_features import AXES, MEMBER_NAMES, MemberFeatures
from recommender.engine.collaborative.popularity_over_time import PERIOD_NAMES
from recommender.engine.collaborative.rating_regression import RatingRegression, fit_rating_regression
from recommender.engine.collaborative.rating_stats import FACT_NAMES, RatingStats, fit_rating_stats
from recommender.engine.collaborative.scorers import votes
from recommender.engine.collaborative.session_knn import SessionIndex, SessionScores, fit_session_index
from recommender.engine.collaborative.timeline import LATELY, RECENT
from recommender.engine.content import taste
from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import YEAR, Feature, History, TrainingData
from recommender.engine.settings import Settings

# Counts of raters mean something else in a fold than in the whole, and these two add nothing.
_TASTE_COLUMNS = [place for place, name in enumerate(taste.SIGNAL_NAMES) if not name.endswith("crowd_raters")]
_BAYES = taste.SIGNAL_NAMES.index("bayes_log_odds")
SIGNAL_NAMES = (
    *ITEM_SCORE_NAMES,
    "session_knn",
    *FACT_NAMES,
    *PERIOD_NAMES,
    *("movie_in_head", "movie_age", "movie_time_on_site", "movie_fame"),
    *(f"gap_{axis}_{span}" for span in ("all", "just", "far") for axis in AXES),
    *("stars", "stars_drift", "stars_lift"),
    "content_score",
    *(f"content_{taste.SIGNAL_NAMES[place]}" for place in _TASTE_COLUMNS),
    *MEMBER_NAMES,
)
_RETRIEVING_ITEM_SCORES = [
    ITEM_SCORE_NAMES.index(n) for n in ("ease_all", "ease_recent", "sequential_lately", "sequential_just")
]
_SESSION_WEIGHT = 1.5  # times that of an item score
_DEVOTION, _USUAL_DEVOTION = 1.0, 0.4
_RETRIEVING_POPULARITY = PERIOD_NAMES.index("popularity_leavers")


@dataclass(frozen=True, eq=False)
class Sources:
    """The fitted models from which signals come."""

    content: ContentModel
    stats: RatingStats
    item_weights: ItemWeights
    sessions: SessionIndex
    regression: RatingRegression


def fit_sources(data: TrainingData, content: ContentModel, settings: Settings) -> Sources:
    """`data` is in canonical order."""
    stats = fit_rating_stats(data.ratings, len(data.movies))
    item_weights = fit_item_weights(data.ratings, stats.raters[:-1], settings)
    sessions = fit_session_index(data.ratings, len(data.movies), stats.periods)
    return Sources(
        content, stats, item_weights, sessions, fit_rating_regression(data.ratings, data.movies, stats)
    )


class Signals:
    def __init__(self, sources: Sources, history: History, muted: frozenset[Feature] = frozenset()) -> None:
        self.sources, self.history = sources, history
        self.member = MemberFeatures(history, sources.stats, sources.regression, sources.content.years)
        self.taste = Taste(sources.content, history, muted, self.member.timeline.weights[RECENT])
        self.item_scores = ItemScores(sources.item_weights, history, self.member.timeline)
        self.session_scores = SessionScores(
            sources.sessions, sources.stats.periods, history, self.member.timeline, len(sources.content)
        )
        # A few ratings say less than the stats does.
        self._item_weight = 0.2 * sources.stats.trust * len(history) / (len(history) + 15)

    @cached_property
    def content_scores(self) -> np.ndarray:
        """How well each film's content suits the member, in standard deviations of the catalogue."""
        scores = self.taste.scores()
        scores = scores - scores.mean()
        return scores / (np.sqrt(scores @ scores / len(scores)) + np.float32(0.1))

    @cached_property
    def retrieval_scores(self) -> np.ndarray:
        """Score the whole catalogue by a fixed rule: it picks candidates, and the blend corrects it."""
        stats, trust = self.sources.stats, self.sources.stats.trust
        # Few members keep to one genre, so the blend can hardly learn that those who do want more of it.
        by_content = 0.2 * (2 - trust) + _DEVOTION * max(self.taste.devotion - _USUAL_DEVOTION, 0)
        scores = by_content * self.content_scores + 0.3 * (1 - trust) * self.sources.content.fame
        scores[: stats.n_movies] += (
            0.3
            * trust
            * stats.periods.shares[self.member.period, _RETRIEVING_POPULARITY, :-1].astype(np.float32)
        )
        scores[self.sources.item_weights.head] += self._item_weight * self.item_scores.total(
            _RETRIEVING_ITEM_SCORES
        )
        scores[self.session_scores.movies] += (
            _SESSION_WEIGHT * self._item_weight * self.session_scores.signals
        )
        return scores

    def of_movies(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give float32 of shape (n, len(SIGNAL_NAMES)), never NaN."""
        stats, member = self.sources.stats, self.member
        rows, head_indices = (
            stats.rows(movie_indices),
            self.sources.item_weights.head_indices_of(movie_indices),
        )
        axes, tastes = member.axes(movie_indices), np.arcsinh(self.taste.signals(movie_indices))
        gaps, matches = [axes - centre for centre in member.centres], self.content_scores[movie_indices]
        on_site = (member.now - stats.first_rated[rows]) / YEAR
        lift, drift = (self.sources.regression.values[rows] @ member.leanings).T
        # Where few have rated a film its regression say little, and its content must speak for it.
        evidence = tastes[:, _BAYES] - np.arcsinh(np.log(self.taste.prior[0] / self.taste.prior[1]))
        hunch = (0.25 * evidence + 0.1 * np.arcsinh(matches)) / (1 + stats.trust * stats.raters[rows] / 10)
        columns = [
            self.item_scores.at(head_indices),
            self.session_scores.at(movie_indices),
            stats.facts[rows],
            stats.periods.shares[member.period][:, rows].T,
            head_indices >= 0,
            axes[:, AXES.index("age")],
            np.where(np.isnan(on_site), 0, np.arcsinh(np.maximum(on_site, -1))),
            self.sources.content.fame[movie_indices],
            *gaps,
            np.log1p(np.abs(gaps[-1]) / member.spreads),
            stats.usual_stars + stats.above_usual[rows] + lift + hunch,
            drift,
            lift - member.generosity,
            matches,
            tastes[:, _TASTE_COLUMNS],
            np.broadcast_to(member.signals, (len(rows), len(MEMBER_NAMES))),
        ]
        return np.concatenate([c[:, None] if c.ndim == 1 else c for c in columns], axis=1, dtype=np.float32)

    def influence(self, movie_indices: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        """Share out films' scores among the ratings, given the blend's gradient: (n, n_history).

        It is a first-order estimate, which leaves out the blend's aversion to dislikes.
        """
        session_gradients = (
            gradients[:, SIGNAL_NAMES.index("session_knn")] + _SESSION_WEIGHT * self._item_weight
        )
        by_sessions = self.session_scores.influence(movie_indices, session_gradients)
        gradients = gradients[:, : len(ITEM_SCORE_NAMES)].copy()
        gradients[:, _RETRIEVING_ITEM_SCORES] += self._item_weight
        weights = votes(self.history.stars) * (1 + self.member.timeline.weights[LATELY])
        by_content = self.taste.closeness(movie_indices) * (2 * weights / np.float32(len(weights) + 4) ** 0.5)
        by_items = self.item_scores.influence(
            self.sources.item_weights.head_indices_of(movie_indices), gradients
        )
        return by_content + by_items + by_sessions
