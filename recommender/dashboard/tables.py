"""The evaluation's figures laid out as tables, for the page and for the terminal alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recommender.dashboard.wording import CHOICES, MODELS, OUTCOME_NAMES, REASONS, SLICES
from recommender.engine.evaluation.offline import LIST_LENGTHS, Metrics
from recommender.engine.evaluation.prediction_metrics import confusion
from recommender.engine.settings import Algorithm
from recommender.models import Evaluation
from recommender.training.live_results import OUTCOMES

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

FEWEST_SHOWN = 20  # A share of fewer picks says next to nothing.
PERCENT, FRACTION, COUNT, BITS = "{:.1%}", "{:.3f}", "{:,}", "{:.2f}"
_LIST_METRICS = {
    "precision": (gettext_lazy("Precision"), PERCENT),
    "recall": (gettext_lazy("Recall"), PERCENT),
    "ndcg": ("nDCG", FRACTION),
}


@dataclass
class Cell:
    text: StrOrPromise
    interval: str = ""
    missing: bool = False
    bar: dict[str, str] | None = None  # Where the value and its interval lie, as percentages of a width.


@dataclass
class ResultRow:
    label: StrOrPromise
    cells: list[Cell]
    stressed: bool = False


@dataclass
class ResultTable:
    caption: str
    columns: Sequence[StrOrPromise]
    rows: list[ResultRow] = field(default_factory=list)


TOO_FEW = Cell(gettext_lazy("too few"), missing=True)


def cell(figure: Any, shape: str) -> Cell:
    """Show a number, or an estimate with its interval."""
    if figure is None:
        return TOO_FEW
    if not isinstance(figure, dict):
        return Cell(shape.format(figure))
    ends = [] if figure["low"] is None else [shape.format(figure[end]).rstrip("%") for end in ("low", "high")]
    return Cell(shape.format(figure["value"]), "–".join(ends))


def dig(figures: Any, *path: str) -> Any:
    for name in path:
        figures = figures and figures[name]
    return figures


def with_bars(estimates: list[Any], shape: str) -> list[Cell]:
    cells = [cell(estimate, shape) for estimate in estimates]
    top = max((estimate["high"] or 0 for estimate in estimates if estimate), default=0)
    for shown, estimate in zip(cells, estimates, strict=True):
        if top and shown.interval:
            shown.bar = {end: f"{estimate[end] / top:.1%}" for end in ("value", "low", "high")}
    return cells


def _list_cells(models: list[Metrics]) -> list[list[Cell]]:
    bars = with_bars([dig(model, "lists", "precision@10") for model in models], PERCENT)
    return [
        [bar, cell(dig(model, "lists", "recall@10"), PERCENT), cell(dig(model, "lists", "ndcg@10"), FRACTION)]
        for bar, model in zip(bars, models, strict=True)
    ]


def _by_model(table: ResultTable, rows: Iterable[list[Cell]]) -> ResultTable:
    table.rows = [
        ResultRow(MODELS[name], cells, name == Algorithm.BLEND)
        for name, cells in zip(MODELS, rows, strict=True)
    ]
    return table


def top_ten_table(slice_: Metrics) -> ResultTable:
    models = [slice_["models"][name] for name in MODELS]
    others = {"coverage": PERCENT, "novelty": BITS, "diversity": FRACTION}
    columns = [
        _("Model"),
        _("Precision"),
        _("Recall"),
        "nDCG",
        _("Coverage"),
        _("Novelty (bits)"),
        _("Diversity"),
    ]
    rows = (
        cells + [cell(dig(model, "lists", name), shape) for name, shape in others.items()]
        for model, cells in zip(models, _list_cells(models), strict=True)
    )
    return _by_model(ResultTable(_("Each model’s top ten"), columns), rows)


def lengths_table(slice_: Metrics) -> ResultTable:
    keys = [(name, k) for name in _LIST_METRICS for k in LIST_LENGTHS]
    columns = [_("Model"), *(f"{_LIST_METRICS[name][0]}@{k}" for name, k in keys)]
    rows = (
        [
            cell(dig(slice_["models"][model], "lists", f"{name}@{k}"), _LIST_METRICS[name][1])
            for name, k in keys
        ]
        for model in MODELS
    )
    return _by_model(ResultTable(_("Lists of 5, 10 and 20"), columns), rows)


def predictions_table(slice_: Metrics, percent: int = 50) -> ResultTable:
    columns = [_("Model"), "TP", "FP", "FN", "TN", _("Precision"), _("Recall"), "F1"]
    columns += ["AUC", _("Brier"), _("Calibration error"), _("RMSE (stars)")]

    def cells(predictions: Metrics | None) -> list[Cell]:
        if not predictions:
            return [TOO_FEW] * (len(columns) - 1)
        return _confusion_cells(predictions, percent) + [
            cell(predictions[name], FRACTION) for name in ("auc", "brier", "calibration_error", "rmse")
        ]

    rows = (cells(slice_["models"][model]["predictions"]) for model in MODELS)
    return _by_model(
        ResultTable(_("Each model, calling a like from %(percent)s%%") % {"percent": percent}, columns), rows
    )


def _confusion_cells(predictions: Metrics, percent: int) -> list[Cell]:
    found = confusion(predictions["true_positives"], predictions["false_positives"], percent)
    counts = [cell(found[name], COUNT) for name in ("tp", "fp", "fn", "tn")]
    return [
        *counts,
        cell(found["precision"], PERCENT),
        cell(found["recall"], PERCENT),
        cell(found["f1"], FRACTION),
    ]


def thresholds_table(predictions: Metrics) -> ResultTable:
    columns = [_("Threshold"), "TP", "FP", "FN", "TN", _("Precision"), _("Recall"), "F1"]
    rows = [ResultRow(f"{percent}%", _confusion_cells(predictions, percent)) for percent in range(0, 100, 10)]
    return ResultTable(_("Precision and recall by threshold"), columns, rows)


def calibration_table(predictions: Metrics) -> ResultTable:
    rows = [
        ResultRow(
            f"{bin_['from']:.0%}–{bin_['to']:.0%}",
            [cell(bin_["ratings"], COUNT), cell(bin_["promised"], PERCENT), cell(bin_["liked"], PERCENT)],
        )
        for bin_ in predictions["calibration"]
    ]
    return ResultTable(
        _("Calibration"), [_("Chance given"), _("Ratings"), _("Mean chance"), _("Liked")], rows
    )


def slices_table(split: Metrics, model: str = Algorithm.BLEND) -> ResultTable:
    labels = {name: label for name, label in SLICES.items() if name in split["slices"]}
    slices = [split["slices"][name] for name in labels]
    models = [slice_["models"][model] for slice_ in slices]
    rows = [
        ResultRow(
            label,
            [
                cell(slice_["members_with_likes"], COUNT),
                *cells,
                cell(dig(slice_, "models", Algorithm.POPULAR, "lists", "precision@10"), PERCENT),
                cell(dig(slice_, "models", model, "predictions", "rmse"), FRACTION),
            ],
        )
        for label, slice_, cells in zip(labels.values(), slices, _list_cells(models), strict=True)
    ]
    columns = [
        _("Who"),
        _("Members"),
        _("Precision"),
        _("Recall"),
        "nDCG",
        _("Precision of most popular"),
        _("RMSE (stars)"),
    ]
    return ResultTable(_("%(models)s: the top ten for each slice") % {"models": MODELS[model]}, columns, rows)


def neighbours_tables(evaluation: Evaluation) -> list[ResultTable]:
    variants = evaluation.figures["splits"]["latest"].get("neighbours", [])
    columns = [_("Measure and ratings"), _("Precision"), _("Recall"), "nDCG", _("RMSE (stars)")]
    tables = {
        variant["model"]: ResultTable(
            _("%(models)s: top ten") % {"models": MODELS[variant["model"]]}, columns
        )
        for variant in variants
    }
    for variant, cells in zip(variants, _list_cells(variants), strict=True):
        label = f"{CHOICES[variant['measure']]}, {CHOICES[variant['transform']].lower()}"
        in_use = all(variant[name] == evaluation.settings.get(name) for name in ("measure", "transform"))
        cells.append(cell(dig(variant, "predictions", "rmse"), FRACTION))
        tables[variant["model"]].rows.append(
            ResultRow(_("%(label)s (in use)") % {"label": label} if in_use else label, cells, in_use)
        )
    return list(tables.values())


def trend_table(trend: list[Evaluation]) -> ResultTable:
    figures = [
        (("blend", "precision"), PERCENT),
        (("popular", "precision"), PERCENT),
        (("blend", "recall"), PERCENT),
        (("blend", "ndcg"), FRACTION),
        (("blend", "rmse"), FRACTION),
    ]
    rows = [
        ResultRow(
            f"{evaluation.version_number}, {timezone.localdate(evaluation.created_at)}",
            [cell(evaluation.run.n_ratings, COUNT)]
            + [cell(dig(evaluation.headline, *path), shape) for path, shape in figures],
        )
        for evaluation in reversed(trend)
    ]
    columns = [
        _("Version"),
        _("Ratings"),
        _("Precision"),
        _("Precision of most popular"),
        _("Recall"),
        "nDCG",
        _("RMSE (stars)"),
    ]
    return ResultTable(_("The top ten, by version"), columns, rows)


def outcome_totals(results: list[Metrics], key: Callable[[Metrics], str]) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        totals[key(result)].update({name: result[name] for name in ("shown", *OUTCOMES)})
    return totals


def live_tables(results: list[Metrics]) -> list[ResultTable]:
    """Give the outcomes by week, by kind of reason, and by both."""

    def reason(result: Metrics) -> str:
        return str(REASONS.get(result["reason"]) or result["reason"])

    def cells(total: Counter[str]) -> list[Cell]:
        shown = total["shown"]
        shares = (cell(total[name] / shown if shown >= FEWEST_SHOWN else None, PERCENT) for name in OUTCOMES)
        return [cell(shown, COUNT), *shares]

    groupings: dict[str, Callable[[Metrics], str]] = {
        _("Week"): lambda result: result["week"],
        _("Reason"): reason,
        _("Week and reason"): lambda result: f"{result['week']}: {reason(result)}",
    }
    return [
        ResultTable(
            _("Picks by %(heading)s") % {"heading": heading.lower()},
            [heading, _("Shown"), *(OUTCOME_NAMES[name] for name in OUTCOMES)],
            [ResultRow(label, cells(total)) for label, total in outcome_totals(results, key).items()],
        )
        for heading, key in groupings.items()
    ]
