"""How one member rates: how much, how fast, and what sort of film."""

from __future__ import annotations

from dataclasses import dataclass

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
_AGE = AXES.index("age")
_LEAST_VARIANCE = 0.05


@dataclass(frozen=True, eq=False)
class MovieFacts:
    """What members' choices are measured by. It is derived from a model, not stored."""

    acclaim: np.ndarray  # reputation less the usual, or 0 where unknown
    axes: np.ndarray  # (n_movies, len(AXES)), with the year in place of the age

    @classmethod
    def of(cls, content: ContentModel, stats: RatingStats, cold_start: ColdStart) -> MovieFacts:
        rows = stats.rows(np.arange(len(content)))
        acclaim = np.nan_to_num(content.reputations - USUAL_REPUTATION)
        steadied = STEADYING_RATINGS / (STEADYING_RATINGS + stats.raters[rows])
        stars = 3 * (stats.above_usual[rows] + steadied * acclaim)
        return cls(acclaim, np.column_stack([cold_start.audience, stars, content.years, cold_start.coldness]))


class MemberFeatures:
    def __init__(self, history: History, timeline: Timeline, movies: MovieFacts, stats: RatingStats) -> None:
        self.timeline, self.movies, self.stats = timeline, movies, stats
        self.period = int(stats.periods.of(timeline.latest))
        self.now = timeline.latest if len(timeline.dated) else stats.periods.ends[-1]
        if not len(timeline.dated):  # The member's newest film may tell a later time.
            newest = np.fmax.reduce(movies.axes[history.movie_indices, _AGE], initial=1970)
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
            "movie_age": axes[:, _AGE],
            "movie_time_on_site": np.where(np.isnan(on_site), 0, np.arcsinh(np.maximum(on_site, -1))),
            **{f"gap_{axis}_{span}": gap[:, n] for span, gap in gaps.items() for n, axis in enumerate(AXES)},
            **self._own,
        }

    def _axes(self, movie_indices: np.ndarray) -> np.ndarray:
        axes = self.movies.axes.take(movie_indices, axis=0)
        ages = np.float32(1970 + self.now / YEAR) - axes[:, _AGE]
        axes[:, _AGE] = np.log1p(np.where(np.isnan(ages), UNKNOWN_AGE, np.maximum(ages, 0)) / 2)
        return axes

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
