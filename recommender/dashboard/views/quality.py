"""The page that tells whether the picks are good, and its downloads."""

from __future__ import annotations

import csv
from typing import Any
from urllib.parse import urlencode

from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django_htmx.http import replace_url

from recommender.dashboard import charts, downloads, tables, wording
from recommender.dashboard.forms import ViewForm
from recommender.dashboard.views.common import admin_page
from recommender.dashboard.views.retraining import status_context
from recommender.engine.evaluation.offline import Metrics
from recommender.engine.evaluation.prediction_metrics import confusion
from recommender.feedback.impressions import KEPT_WEEKS
from recommender.models import Evaluation
from recommender.training import report
from recommender.training.live_results import live_results

LIVE_RESULTS_SECONDS = 60


@require_safe
def quality(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Show the live settings' evaluation, or any other by its number."""
    live, trend, results = report.live_evaluation(), report.trend(), _live_results()
    evaluation = live if pk is None else get_object_or_404(Evaluation, pk=pk)
    context = {
        "evaluation": evaluation,
        "is_live": evaluation == live,
        "verdict": wording.quality_verdict(evaluation),
        "trend_chart": trend and charts.trend_chart(trend),
        "trend_table": tables.trend_table(trend),
        "live_chart": charts.live_chart(results),
        "live_tables": results and tables.live_tables(results),
        "kept_weeks": KEPT_WEEKS,
    }
    if evaluation:
        context |= _evaluation_context(evaluation, ViewForm(request.GET).chosen())
        context["direction"] = evaluation.headline and wording.trend_verdict(evaluation, trend)
    return admin_page(request, "quality", _("Evaluation"), **context, **status_context())


@require_safe
def threshold(request: HttpRequest, pk: int) -> HttpResponse:
    """Redraw what the slider changes."""
    context = _threshold_context(get_object_or_404(Evaluation, pk=pk), ViewForm(request.GET).chosen())
    if not context["predictions"]:
        raise Http404
    response = render(request, "dashboard/_threshold.html", context)
    # In the page's own address, so that Back and reload show the same figures.
    return replace_url(response, f"?{urlencode(context['chosen'])}")


@require_safe
def download_evaluation(request: HttpRequest, pk: int) -> HttpResponse:
    return _csv(f"evaluation-{pk}", downloads.evaluation_rows(get_object_or_404(Evaluation, pk=pk)))


@require_safe
def download_trend(request: HttpRequest) -> HttpResponse:
    return _csv("trend", downloads.trend_rows(report.trend()))


@require_safe
def download_live_results(request: HttpRequest) -> HttpResponse:
    return _csv("live-results", downloads.live_rows(_live_results()))


def _live_results() -> list[Metrics]:
    """Counting them reads every pick shown in the last three months."""
    if (results := cache.get("live-results")) is None:
        results = live_results()
        cache.set("live-results", results, LIVE_RESULTS_SECONDS)
    return results


def _evaluation_context(evaluation: Evaluation, chosen: dict[str, Any]) -> dict[str, Any]:
    split = evaluation.figures["splits"][chosen["split"]]
    chosen = _among_its_slices(evaluation, chosen)
    slice_ = split["slices"][chosen["slice"]]
    return _threshold_context(evaluation, chosen) | {
        "form": ViewForm(initial=chosen),
        "split": split,
        "slice": slice_,
        "tiles": evaluation.headline and _tiles(evaluation.headline),
        "has_lists": slice_["lift"] is not None,
        "too_few_for_lists": wording.TOO_FEW_FOR_LISTS,
        "too_few_for_predictions": wording.TOO_FEW_FOR_PREDICTIONS,
        "top_ten_table": tables.top_ten_table(slice_),
        "lengths_table": tables.lengths_table(slice_),
        "slices_table": tables.slices_table(split, chosen["model"]),
        "neighbours_tables": tables.neighbours_tables(evaluation),
    }


def _among_its_slices(evaluation: Evaluation, chosen: dict[str, Any]) -> dict[str, Any]:
    """An evaluation from an earlier release has fewer slices."""
    measured = chosen["slice"] in evaluation.figures["splits"][chosen["split"]]["slices"]
    return chosen if measured else chosen | {"slice": "everyone"}


def _threshold_context(evaluation: Evaluation, chosen: dict[str, Any]) -> dict[str, Any]:
    chosen = _among_its_slices(evaluation, chosen)
    slice_ = evaluation.figures["splits"][chosen["split"]]["slices"][chosen["slice"]]
    predictions, percent = slice_["models"][chosen["model"]]["predictions"], chosen["threshold"]
    context = {"chosen": chosen, "model_name": wording.MODELS[chosen["model"]], "predictions": predictions}
    if not predictions:
        return context
    found = confusion(predictions["true_positives"], predictions["false_positives"], percent)
    return context | {
        "confusion": found,
        "scores": {
            _("Precision"): tables.cell(found["precision"], tables.PERCENT),
            _("Recall"): tables.cell(found["recall"], tables.PERCENT),
            "F1": tables.cell(found["f1"], tables.FRACTION),
            "RMSE": tables.cell(predictions["rmse"], tables.FRACTION),
        },
        "precision_recall_chart": charts.precision_recall_chart(predictions, percent),
        "thresholds_table": tables.thresholds_table(predictions),
        "calibration_chart": charts.calibration_chart(predictions),
        "calibration_table": tables.calibration_table(predictions),
        "predictions_table": tables.predictions_table(slice_, percent),
    }


def _tiles(headline: Metrics) -> list[dict[str, Any]]:
    labels = {"precision": _("Precision"), "recall": _("Recall")}
    meanings = {
        "precision": _("Of a member’s top ten, the share that they went on to rate and like."),
        "recall": _("Of the films that a member went on to like, the share found in their top ten."),
    }
    tiles = []
    for name, meaning in meanings.items():
        ours, popular = tables.with_bars(
            [headline[model][name] for model in ("blend", "popular")], tables.PERCENT
        )
        tiles.append({"name": labels[name], "meaning": meaning, "ours": ours, "popular": popular})
    return tiles


def _csv(name: str, rows: downloads.Rows) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=headers)
    csv.writer(response).writerows(rows)
    return response
