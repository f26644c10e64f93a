"""Describe films as they look from one member's history. The blend learns what each signal is worth."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.engine.collaborative.ease import Relations, fit_relations
from recommender.engine.collaborative.item_scores import PULL_NAMES, Pulls
from recommender.engine.collaborative.member_features import AXES, HABIT_NAMES, Habits
from recommender.engine.collaborative.popularity import FACT_NAMES, Crowd, fit_crowd
from recommender.engine.collaborative.popularity_over_time import ERA_NAMES
from recommender.engine.collaborative.rating_regression import Traits, fit_traits
from recommender.engine.collaborative.scorers import votes
from recommender.engine.collaborative.session_knn import Following, Trails, fit_trails
from recommender.engine.collaborative.timeline import LATELY, RECENT
from recommender.engine.content import taste
from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import YEAR, Dataset, Feature, History
from recommender.engine.settings import Settings
from recommender.engine.squashing import squash

# Counts of raters mean something else in a fold than in the whole, and these two add nothing.
_TASTE_COLUMNS = [place for place, name in enumerate(taste.SIGNAL_NAMES) if not name.endswith("crowd_raters")]
_BAYES = taste.SIGNAL_NAMES.index("bayes_log_odds")
SIGNAL_NAMES = (
    *PULL_NAMES,
    "trail",
    *FACT_NAMES,
    *ERA_NAMES,
    *("crowd_in_head", "film_age", "film_time_on_site", "film_fame"),
    *(f"gap_{axis}_{span}" for span in ("all", "just", "far") for axis in AXES),
    *("stars", "stars_drift", "stars_lift"),
    "content_score",
    *(f"content_{taste.SIGNAL_NAMES[place]}" for place in _TASTE_COLUMNS),
    *HABIT_NAMES,
)
_ROUGH_PULLS = [PULL_NAMES.index(n) for n in ("ease_all", "ease_recent", "leads_to_lately", "leads_to_just")]
_ROUGH_TRAIL = 1.5  # times the weight of a pull
_DEVOTION, _USUAL_DEVOTION = 1.0, 0.4
_ROUGH_ERA = ERA_NAMES.index("era_leavers")


@dataclass(frozen=True, eq=False)
class Sources:
    """The fitted models from which signals come."""

    content: ContentModel
    crowd: Crowd
    relations: Relations
    trails: Trails
    traits: Traits


def fit_sources(dataset: Dataset, content: ContentModel, settings: Settings) -> Sources:
    """`dataset` is in canonical order."""
    crowd = fit_crowd(dataset.ratings, len(dataset.movies))
    relations = fit_relations(dataset.ratings, crowd.raters[:-1], settings)
    trails = fit_trails(dataset.ratings, len(dataset.movies), crowd.eras)
    return Sources(content, crowd, relations, trails, fit_traits(dataset.ratings, dataset.movies, crowd))


class Signals:
    def __init__(self, sources: Sources, history: History, muted: frozenset[Feature] = frozenset()) -> None:
        self.sources, self.history = sources, history
        self.habits = Habits(history, sources.crowd, sources.traits, sources.content.years)
        self.taste = Taste(sources.content, history, muted, self.habits.timeline.weights[RECENT])
        self.pulls = Pulls(sources.relations, history, self.habits.timeline)
        self.following = Following(
            sources.trails, sources.crowd.eras, history, self.habits.timeline, len(sources.content)
        )
        # A few ratings say less than the crowd does.
        self._pull_weight = 0.2 * sources.crowd.trust * len(history) / (len(history) + 15)

    @cached_property
    def content_scores(self) -> np.ndarray:
        """How well each film's content suits the member, in standard deviations of the catalogue."""
        scores = self.taste.scores()
        scores = scores - scores.mean()
        return scores / (np.sqrt(scores @ scores / len(scores)) + np.float32(0.1))

    @cached_property
    def rough_scores(self) -> np.ndarray:
        """Score the whole catalogue by a fixed rule: it picks candidates, and the blend corrects it."""
        crowd, trust = self.sources.crowd, self.sources.crowd.trust
        # Few members keep to one genre, so the blend can hardly learn that those who do want more of it.
        by_content = 0.2 * (2 - trust) + _DEVOTION * max(self.taste.devotion - _USUAL_DEVOTION, 0)
        scores = by_content * self.content_scores + 0.3 * (1 - trust) * self.sources.content.fame
        scores[: crowd.n_movies] += (
            0.3 * trust * crowd.eras.shares[self.habits.era, _ROUGH_ERA, :-1].astype(np.float32)
        )
        scores[self.sources.relations.head] += self._pull_weight * self.pulls.total(_ROUGH_PULLS)
        scores[self.following.movies] += _ROUGH_TRAIL * self._pull_weight * self.following.signals
        return scores

    def of_movies(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give float32 of shape (n, len(SIGNAL_NAMES)), never NaN."""
        crowd, habits = self.sources.crowd, self.habits
        rows, slots = crowd.rows(movie_indices), self.sources.relations.slots_of(movie_indices)
        axes, tastes = habits.axes(movie_indices), squash(self.taste.signals(movie_indices))
        gaps, matches = [axes - centre for centre in habits.centres], self.content_scores[movie_indices]
        on_site = (habits.now - crowd.first_rated[rows]) / YEAR
        lift, drift = (self.sources.traits.values[rows] @ habits.leanings).T
        # Where few have rated a film its traits say little, and its content must speak for it.
        evidence = tastes[:, _BAYES] - squash(np.log(self.taste.prior[0] / self.taste.prior[1]))
        hunch = (0.25 * evidence + 0.1 * squash(matches)) / (1 + crowd.trust * crowd.raters[rows] / 10)
        columns = [
            self.pulls.at(slots),
            self.following.at(movie_indices),
            crowd.facts[rows],
            crowd.eras.shares[habits.era][:, rows].T,
            slots >= 0,
            axes[:, AXES.index("age")],
            np.where(np.isnan(on_site), 0, squash(np.maximum(on_site, -1))),
            self.sources.content.fame[movie_indices],
            *gaps,
            np.log1p(np.abs(gaps[-1]) / habits.spreads),
            crowd.usual_stars + crowd.above_usual[rows] + lift + hunch,
            drift,
            lift - habits.generosity,
            matches,
            tastes[:, _TASTE_COLUMNS],
            np.broadcast_to(habits.signals, (len(rows), len(HABIT_NAMES))),
        ]
        return np.concatenate([c[:, None] if c.ndim == 1 else c for c in columns], axis=1, dtype=np.float32)

    def influence(self, movie_indices: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Share out films' scores among the ratings, given the blend's gradient: (n, n_history).

        It is a first-order estimate, which leaves out the blend's aversion to dislikes.
        """
        trail_slopes = slopes[:, SIGNAL_NAMES.index("trail")] + _ROUGH_TRAIL * self._pull_weight
        by_trails = self.following.influence(movie_indices, trail_slopes)
        slopes = slopes[:, : len(PULL_NAMES)].copy()
        slopes[:, _ROUGH_PULLS] += self._pull_weight
        weights = votes(self.history.stars) * (1 + self.habits.timeline.weights[LATELY])
        by_content = self.taste.closeness(movie_indices) * (2 * weights / np.float32(len(weights) + 4) ** 0.5)
        by_pulls = self.pulls.influence(self.sources.relations.slots_of(movie_indices), slopes)
        return by_content + by_pulls + by_trails
