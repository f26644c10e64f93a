"""The figures that the dashboard, `evaluate` and the API all show."""

from __future__ import annotations

from typing import Any

from recommender.engine.settings import Settings
from recommender.models import Evaluation, ModelVersion, TrainingRun
from recommender.training.live_results import live_results
from recommender.training.runs.queue import fail_dead_runs


def live_evaluation() -> Evaluation | None:
    """Give the latest evaluation of the live version's settings."""
    live = ModelVersion.objects.live()
    if live is None:
        return None
    wanted = Settings.from_dict(live.settings)
    evaluated = Evaluation.objects.values_list("id", "settings")
    found = next((pk for pk, settings in evaluated if Settings.from_dict(settings) == wanted), None)
    return Evaluation.objects.select_related("run").filter(pk=found).first() if found else None


def trend() -> list[Evaluation]:
    """Give the evaluations of versions that went live, oldest first."""
    measured = Evaluation.objects.filter(went_live=True, headline__isnull=False)
    return list(measured.select_related("run").defer("figures").order_by("id"))


def last_run() -> TrainingRun | None:
    """Give the run that started last, or else one that is waiting."""
    fail_dead_runs()
    runs = TrainingRun.objects.all()
    return runs.exclude(started_at=None).order_by("-started_at").first() or runs.first()


def evaluation_report() -> dict[str, Any]:
    run, live, evaluation = last_run(), ModelVersion.objects.live(), live_evaluation()
    return {
        "last_run": run and {"id": run.pk, "status": run.status, "kind": run.kind, "message": run.message},
        "live_version": live and {"id": live.pk, "settings": live.settings},
        "evaluation": evaluation and _summary(evaluation) | evaluation.figures,
        "trend": [_summary(earlier) for earlier in trend()],
        "live_results": live_results(),
    }


def _summary(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "id": evaluation.pk,
        "version": evaluation.version_number,
        "created_at": evaluation.created_at.isoformat(),
        "ratings": evaluation.run.n_ratings,
        "settings": evaluation.settings,
        "headline": evaluation.headline,
    }
