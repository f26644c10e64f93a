"""The dashboard's figures as rows for CSV, unrounded and one figure a row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from recommender.engine.evaluation.offline import Metrics
from recommender.engine.evaluation.prediction_metrics import confusion
from recommender.models import Evaluation
from recommender.training.live_results import OUTCOMES

Rows = Iterator[list[Any]]


def evaluation_rows(evaluation: Evaluation) -> Rows:
    yield ["split", "slice", "model", "figure", "value", "low", "high"]
    for split_name, split in evaluation.figures["splits"].items():
        for slice_name, slice_ in split["slices"].items():
            yield from ([split_name, slice_name, *row] for row in _slice_rows(slice_))
        for variant in split.get("neighbours", []):
            model = "{model}/{measure}/{transform}".format(**variant)
            yield from ([split_name, "neighbour_sample", model, *row] for row in _model_rows(variant))


def trend_rows(trend: list[Evaluation]) -> Rows:
    yield ["version", "measured_at", "ratings", "model", "figure", "value", "low", "high"]
    for evaluation in trend:
        about = [evaluation.version_number, evaluation.created_at.isoformat(), evaluation.run.n_ratings]
        for model in ("blend", "popular"):
            yield from ([*about, model, *row] for row in _figure_rows((evaluation.headline or {})[model]))


def live_rows(results: list[Metrics]) -> Rows:
    columns = ["week", "reason", "shown", *OUTCOMES]
    yield columns
    yield from ([result[name] for name in columns] for result in results)


def _slice_rows(slice_: Metrics) -> Rows:
    yield from (
        ["", *row]
        for row in _figure_rows({name: slice_[name] for name in slice_.keys() - {"lift", "models"}})
    )
    for name, model in slice_["models"].items():
        yield from ([name, *row] for row in _model_rows(model))


def _model_rows(model: Metrics) -> Rows:
    yield from _figure_rows(model["lists"] or {})
    if predictions := model["predictions"]:
        errors = {name: predictions[name] for name in ("rmse", "brier", "auc", "calibration_error")}
        yield from _figure_rows(
            errors | {f"like_{name}": value for name, value in predictions["confusion"].items()}
        )
        counts = predictions["true_positives"], predictions["false_positives"]
        for percent in range(len(counts[0])):
            found = confusion(*counts, percent)
            del found["threshold"]
            yield from _figure_rows({f"like_{name}@{percent}%": value for name, value in found.items()})


def _figure_rows(figures: Metrics) -> Rows:
    for name, figure in sorted(figures.items()):
        ends = (
            [figure[end] for end in ("value", "low", "high")]
            if isinstance(figure, dict)
            else [figure, None, None]
        )
        yield [name, *ends]
