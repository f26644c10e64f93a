"""How one member rates: how much, how fast, and what sort of film."""

from __future__ import annotations

import numpy as np

from recommender.engine.collaborative.appetite import UNKNOWN_AGE
from recommender.engine.collaborative.cold_start import USUAL_REPUTATION, ColdStart
from recommender.engine.collaborative.rating_stats import RatingStats
from recommender.engine.collaborative.scorers import STEADYING_RATINGS
from recommender.engine.collaborative.timeline import ALL, JUST, LAST, SITTING, TODAY, Timeline
from recommender.engine.content.model import ContentModel
from recommender.engine.data import DAY, YEAR, Columns, History

# Ways in which films differ, and members' choices with them.
AXES = ("audience", "stars", "age", "coldness")
_LEAST_VARIANCE = 0.05


class MemberFeatures:
    def __init__(
        self,
        history: History,
        timeline: Timeline,
        content: ContentModel,
        stats: RatingStats,
        cold_start: ColdStart,
    ) -> None:
        self.timeline, self.content, self.stats, self.cold_start = timeline, content, stats, cold_start
        self.period = int(stats.periods.of(timeline.latest))
        self.now = timeline.latest if len(timeline.dated) else stats.periods.ends[-1]
        if not len(timeline.dated):  # The member's newest film may tell a later time.
            newest = np.fmax.reduce(content.years[history.movie_indices], initial=1970)
            self.now = np.fmax(self.now, (float(newest) + 1 - 1970) * YEAR)
        axes = self._axes(history.movie_indices)
        above = history.stars - stats.usual_stars - stats.above_usual[stats.rows(history.movie_indices)]
        means = timeline.means(np.column_stack([axes, history.liked - 0.5, above]))
        self.centres, liked, generosity = means[:, :-2], means[:, -2], means[:, -1]
        self.spreads = np.sqrt(timeline.means((axes - self.centres[JUST]) ** 2)[JUST] + _LEAST_VARIANCE)
        self._own = self._pace()
        for span, row in (("all", ALL), ("just", JUST)):
            self._own |= {f"liked_{span}": liked[row], f"generosity_{span}": generosity[row]}
            self._own |= {f"choice_{axis}_{span}": c for axis, c in zip(AXES, self.centres[row], strict=True)}

    def columns(self, movie_indices: np.ndarray) -> Columns:
        """Give the member's own figures, and how far each film is from their usual choices."""
        axes = self._axes(movie_indices)
        gaps = {"all": axes - self.centres[ALL], "just": axes - self.centres[JUST]}
        gaps["far"] = np.log1p(np.abs(gaps["just"]) / self.spreads)
        on_site = (self.now - self.stats.first_rated[self.stats.rows(movie_indices)]) / YEAR
        return {
            "movie_age": axes[:, AXES.index("age")],
            "movie_time_on_site": np.where(np.isnan(on_site), 0, np.arcsinh(np.maximum(on_site, -1))),
            **{f"gap_{axis}_{span}": gap[:, n] for span, gap in gaps.items() for n, axis in enumerate(AXES)},
            **self._own,
        }

    def _axes(self, movie_indices: np.ndarray) -> np.ndarray:
        ages = np.float32(1970 + self.now / YEAR) - self.content.years[movie_indices]
        ages = np.log1p(np.where(np.isnan(ages), UNKNOWN_AGE, np.maximum(ages, 0)) / 2)
        rows = self.stats.rows(movie_indices)
        coldness = self.cold_start.coldness[movie_indices]
        reputed = np.nan_to_num(self.content.reputations[movie_indices] - USUAL_REPUTATION)
        steadied = STEADYING_RATINGS / (STEADYING_RATINGS + self.stats.raters[rows])
        stars = 3 * (self.stats.above_usual[rows] + steadied * reputed)
        return np.column_stack([self.cold_start.audience[movie_indices], stars, ages, coldness])

    def _pace(self) -> Columns:
        weights, periods = self.timeline.weights, self.stats.periods
        dated = self.timeline.dated if len(self.timeline.dated) else np.zeros(1)
        amounts = {
            "pace_size": weights[ALL].sum(),
            "pace_sitting": weights[SITTING].sum(),
            "pace_today": weights[TODAY].sum(),
            "pace_days": (dated[-1] - dated[0]) / DAY,
            "pace_minutes_for_five": (dated[-1] - dated[-6:][0]) / 60,
            "pace_ordered": weights[LAST].max(initial=0),  # Less, the more ratings tie with the latest
            "pace_periods_ago": min(len(periods.ends) - 1 - self.period, 8),
            "pace_years_since_training": np.fmax(self.now - periods.ends[-1], 0) / YEAR,
        }
        return dict(zip(amounts, np.log1p(list(amounts.values())), strict=True))
