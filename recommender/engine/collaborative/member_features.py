"""How one member rates: how much, how fast, how generously, and what sort of film."""

from __future__ import annotations

import numpy as np

from recommender.engine.collaborative.rating_regression import RatingRegression, regress
from recommender.engine.collaborative.rating_stats import RatingStats
from recommender.engine.collaborative.timeline import ALL, JUST, LAST, LATELY, SITTING, TODAY, Timeline
from recommender.engine.data import DAY, YEAR, History

AXES = ("raters", "stars", "age")  # Three ways in which films differ, and members' choices with them.
_SPANS = {"all": ALL, "lately": LATELY, "just": JUST}
_MOODS = {"lately": LATELY, "just": JUST, "last": LAST, "sitting": SITTING}
_PACE = ("size", "sitting", "today", "span", "pace", "ordered", "period", "since")
MEMBER_NAMES = (
    *(f"pace_{name}" for name in _PACE),
    *(f"rating_{name}" for name in ("stars", "above", "error", "whole", "top")),
    *(f"rating_liked_{span}" for span in _SPANS),
    *(f"mood_{span}" for span in _MOODS),
    *(f"choice_{axis}_{span}" for span in ("all", "just") for axis in AXES),
)


class MemberFeatures:
    def __init__(
        self, history: History, stats: RatingStats, regression: RatingRegression, years: np.ndarray
    ) -> None:
        self.stats, self.years, self.timeline = stats, years, Timeline(history)
        self.period = int(stats.periods.of(self.timeline.latest))
        self.now = self.timeline.latest if len(self.timeline.dated) else stats.periods.ends[-1]
        rows, weights = stats.rows(history.movie_indices), self.timeline.weights
        above = history.stars - stats.usual_stars - stats.above_usual[rows]
        own = regression.values[rows]
        overall = regress(own, above, weights[ALL])[0]
        errors = above - own @ overall
        # A second regression, on what the first missed of late, follows a drifting taste or standard.
        drift = regress(own, errors, 0.5 * weights[LATELY] + 0.15 * weights[TODAY])[0]
        self.leanings = np.column_stack([overall, drift])  # regression @ leanings = stars above a film's mean
        axes, stars = self.axes(history.movie_indices), history.stars
        columns = (
            stars - stats.usual_stars,
            above,
            errors**2,
            stars % 1 == 0,
            stars == 5,
            history.liked - 0.5,
            errors,
        )
        means = self.timeline.means(np.column_stack([*columns, axes]))
        self.generosity, self.centres = means[ALL, 1], means[[ALL, JUST], len(columns) :]
        self.spreads = np.sqrt(self.timeline.means((axes - self.centres[1]) ** 2)[JUST] + 0.05)
        rating_style = means[ALL, :2], np.sqrt(means[LATELY, 2:5]), means[list(_SPANS.values()), 5]
        parts = self._pace(len(history)), *rating_style, means[list(_MOODS.values()), 6], self.centres.ravel()
        self.signals = np.concatenate(parts, dtype=np.float32)  # in the order of MEMBER_NAMES

    def axes(self, movie_indices: np.ndarray) -> np.ndarray:
        """Place films on the AXES: (n, 3). A film of unknown age counts as ten years old."""
        ages = np.float32(1970 + self.now / YEAR) - self.years[movie_indices]
        ages = np.log1p(np.where(np.isnan(ages), 10, np.maximum(ages, 0)) / 2)
        return np.column_stack([self.stats.facts[self.stats.rows(movie_indices), :2], ages])

    def _pace(self, size: int) -> np.ndarray:
        weights, periods = self.timeline.weights, self.stats.periods
        dated = self.timeline.dated if len(self.timeline.dated) else np.zeros(1)
        amounts = [
            size,
            *weights[[SITTING, TODAY]].sum(axis=1),
            (dated[-1] - dated[0]) / DAY,
            (dated[-1] - dated[-6:][0]) / 60,
            weights[LAST].max(
                initial=0
            ),  # 1 if the latest rating stands alone, and less the more tie with it
            min(len(periods.ends) - 1 - self.period, 8),
            np.fmax(self.now - periods.ends[-1], 0) / YEAR,
        ]
        return np.log1p(amounts)
