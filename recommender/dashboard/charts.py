"""The geometry of the dashboard's line charts. The template `_chart.html` draws them as SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from recommender.dashboard.tables import FEWEST_SHOWN, outcome_totals
from recommender.dashboard.wording import OUTCOME_NAMES, TREND_POINTS
from recommender.engine.evaluation.offline import Metrics
from recommender.engine.evaluation.prediction_metrics import confusion
from recommender.models import Evaluation
from recommender.training.live_results import OUTCOMES

WIDTH, HEIGHT = 400, 250
LEFT, RIGHT, TOP, BOTTOM = 62, 380, 12, 204
MOST_LABELS = 6
FEWEST_IN_A_BIN = 20
_FIFTHS = [(step / 5, f"{step / 5:.0%}") for step in range(6)]

Point = tuple[float, float]
Ticks = Sequence[tuple[float, str]]


@dataclass
class Series:
    name: str
    style: str  # A class of the stylesheet: first, second, third or guide
    points: Sequence[Point]
    dots: Sequence[Point]
    whiskers: Sequence[tuple[float, float, float]]


@dataclass
class Chart:
    """The vertical axis runs from zero to its last tick, and the horizontal one from 0 to 1."""

    title: str
    x_label: str
    y_label: str
    x_ticks: Ticks
    y_ticks: Ticks
    series: list[Series] = field(default_factory=list)

    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM}

    def add(
        self,
        name: str,
        style: str,
        points: Sequence[Point],
        dots: Sequence[Point] = (),
        whiskers: Sequence[tuple[float, float, float]] = (),
    ) -> None:
        placed = ([(self._x(x), self._y(y)) for x, y in given] for given in (points, dots))
        spans = [(self._x(x), self._y(low), self._y(high)) for x, low, high in whiskers]
        self.series.append(Series(name, style, next(placed), next(placed), spans))

    @property
    def columns(self) -> Ticks:
        return [(self._x(value), label) for value, label in self.x_ticks]

    @property
    def gridlines(self) -> Ticks:
        return [(self._y(value), label) for value, label in self.y_ticks]

    def _x(self, value: float) -> float:
        return round(LEFT + value * (RIGHT - LEFT), 1)

    def _y(self, value: float) -> float:
        return round(BOTTOM - value / self.y_ticks[-1][0] * (BOTTOM - TOP), 1)


def percent_ticks(highest: float) -> Ticks:
    """Give round steps from zero to at least `highest`."""
    step = next(step for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if highest <= 5 * step)
    count = max(math.ceil(highest / step), 1)
    return [(number * step, f"{100 * number * step:.3g}%") for number in range(count + 1)]


def _evenly(labels: Sequence[str]) -> tuple[list[float], Ticks]:
    """Space things out in order, and label as many as fit, the latest among them."""
    places = [(number + 0.5) / len(labels) for number in range(len(labels))]
    return places, list(zip(places, labels, strict=True))[:: -math.ceil(len(labels) / MOST_LABELS)]


def trend_chart(trend: list[Evaluation]) -> Chart:
    trend = trend[-TREND_POINTS:]
    places, ticks = _evenly([str(evaluation.version_number) for evaluation in trend])
    headlines: list[Metrics] = [evaluation.headline or {} for evaluation in trend]
    lines = {
        (name, style): [headline[model]["precision"] for headline in headlines]
        for model, name, style in (
            ("blend", _("The picks"), "first"),
            ("popular", _("Most popular"), "second"),
        )
    }
    highest = max(estimate["high"] for line in lines.values() for estimate in line)
    chart = Chart(
        _("Precision by version"), _("Version"), _("Precision of the top ten"), ticks, percent_ticks(highest)
    )
    for (name, style), line in lines.items():
        points = [(x, estimate["value"]) for x, estimate in zip(places, line, strict=True)]
        spans = [(x, estimate["low"], estimate["high"]) for x, estimate in zip(places, line, strict=True)]
        chart.add(name, style, points, points, spans)
    return chart


def precision_recall_chart(predictions: Metrics, percent: int) -> Chart:
    counts = predictions["true_positives"], predictions["false_positives"]
    curve = {
        threshold: (found["recall"], found["precision"])
        for threshold in range(101)
        if None not in (found := confusion(*counts, threshold)).values()
    }
    chart = Chart(_("Precision against recall"), _("Recall"), _("Precision"), _FIFTHS, _FIFTHS)
    chart.add(_("This model"), "first", list(curve.values()), [curve[percent]] if percent in curve else [])
    if curve:
        chart.add(_("Guessing"), "guide", [(0, curve[0][1]), curve[0]])
    return chart


def calibration_chart(predictions: Metrics) -> Chart:
    bins = [bin_ for bin_ in predictions["calibration"] if bin_["ratings"] >= FEWEST_IN_A_BIN]
    points = [(bin_["promised"], bin_["liked"]) for bin_ in bins]
    chart = Chart(_("Calibration"), _("Chance given"), _("Share really liked"), _FIFTHS, _FIFTHS)
    chart.add(_("This model"), "first", points, points)
    chart.add(_("Perfect"), "guide", [(0, 0), (1, 1)])
    return chart


def live_chart(results: list[Metrics]) -> Chart | None:
    totals = outcome_totals(results, lambda result: result["week"])
    weeks = {week: total for week, total in totals.items() if total["shown"] >= FEWEST_SHOWN}
    if not weeks:
        return None
    places, ticks = _evenly([date_format(day, _("j M")) for day in map(date.fromisoformat, weeks)])
    shares = {name: [total[name] / total["shown"] for total in weeks.values()] for name in OUTCOMES}
    scale = percent_ticks(max(map(max, shares.values())))
    chart = Chart(_("What became of the picks"), _("Week of"), _("Share of picks shown"), ticks, scale)
    for name, style in zip(OUTCOMES, ("first", "third", "second"), strict=True):
        points = list(zip(places, shares[name], strict=True))
        chart.add(str(OUTCOME_NAMES[name]), style, points, points)
    return chart
