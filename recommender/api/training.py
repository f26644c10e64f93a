"""For staff: starting a retrain, following it, and reading evaluations."""

from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from recommender.models import Evaluation, TrainingRun
from recommender.training.report import evaluation_report
from recommender.training.runs.queue import cancel_run, fail_dead_runs, request_run
from recsite.accounts.api.views import StaffView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows
from recsite.core.languages.recorded import translate_recorded


class NewRunSerializer(serializers.Serializer):
    kind = Choice(
        [TrainingRun.Kind.REFRESH.value, TrainingRun.Kind.TUNE.value],
        required=False,
        help_text="By default a refresh, or a tuning if there has never been one.",
    )


class RunJson(TypedDict):
    id: int
    kind: TrainingRun.Kind
    trigger: TrainingRun.Trigger
    status: TrainingRun.Status
    finished: bool
    stage: TrainingRun.Stage | None
    progress: Annotated[float, "The share of the stage that is done."]
    cancel_requested: bool
    message: Annotated[str, "The error, or why the result is not live."]
    ratings: int | None
    raters: int | None
    movies: int | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class EvaluationSummaryJson(TypedDict):
    id: int
    run_id: int
    version: Annotated[int | None, "The model version. Null for a trial of settings."]
    went_live: bool
    created_at: datetime
    headline: Annotated[
        dict[str, Any] | None,
        "Precision, recall and nDCG at 10 beside “most popular”. Null if too few ratings.",
    ]


class EvaluationDetailJson(EvaluationSummaryJson):
    settings: dict[str, Any]
    figures: Annotated[dict[str, Any], "The dashboard's figures, by split, slice and model."]


def _present_run(run: TrainingRun) -> RunJson:
    return {
        "id": run.pk,
        "kind": TrainingRun.Kind(run.kind),
        "trigger": TrainingRun.Trigger(run.trigger),
        "status": TrainingRun.Status(run.status),
        "finished": run.finished,
        "stage": TrainingRun.Stage(run.stage) if run.stage else None,
        "progress": run.progress,
        "cancel_requested": run.cancel_requested,
        "message": translate_recorded(run.message),
        "ratings": run.n_ratings,
        "raters": run.n_members,
        "movies": run.n_movies,
        "created_at": run.created_at,
        "started_at": run.started_at,
        "finished_at": run.finished_at,
    }


def _summarise(evaluation: Evaluation) -> EvaluationSummaryJson:
    return {
        "id": evaluation.pk,
        "run_id": evaluation.run_id,
        "version": evaluation.version_number,
        "went_live": evaluation.went_live,
        "created_at": evaluation.created_at,
        "headline": evaluation.headline,
    }


class RunsView(StaffView):
    needs = {"GET": "recommender.view_trainingrun", "POST": "recommender.add_trainingrun"}

    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[RunJson]:
        """List training runs, newest first."""
        fail_dead_runs()
        return page_of_rows(request, query, TrainingRun.objects.all(), _present_run)

    @endpoint(body=NewRunSerializer, status=202)
    def post(self, request: Request, body: dict[str, Any]) -> RunJson:
        """Start a retrain.

        If a like one is already waiting, that is the one returned.
        """
        return _present_run(request_run(user=self.member, **body))


class RunView(StaffView):
    needs = {"GET": "recommender.view_trainingrun"}

    @endpoint()
    def get(self, request: Request, run_id: int) -> RunJson:
        """Follow a run until it is `finished`."""
        fail_dead_runs()
        return _present_run(get_object_or_404(TrainingRun, pk=run_id))


class CancelRunView(StaffView):
    needs = {"POST": "recommender.add_trainingrun"}

    @endpoint()
    def post(self, request: Request, run_id: int) -> RunJson:
        """Cancel a run, unless it has finished."""
        run = get_object_or_404(TrainingRun, pk=run_id)
        cancel_run(run=run, user=self.member)
        return _present_run(run)


class EvaluationsView(StaffView):
    needs = {"GET": "recommender.view_evaluation"}

    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[EvaluationSummaryJson]:
        """List evaluations, newest first."""
        return page_of_rows(request, query, Evaluation.objects.defer("figures", "settings"), _summarise)


class EvaluationView(StaffView):
    needs = {"GET": "recommender.view_evaluation"}

    @endpoint()
    def get(self, request: Request, evaluation_id: int) -> EvaluationDetailJson:
        """Read all the figures of an evaluation."""
        evaluation = get_object_or_404(Evaluation, pk=evaluation_id)
        return {**_summarise(evaluation), "settings": evaluation.settings, "figures": evaluation.figures}


class ReportView(StaffView):
    needs = {"GET": "recommender.view_evaluation"}

    @endpoint()
    def get(self, request: Request) -> dict[str, Any]:
        """Read the dashboard: the live version's evaluation, the trend and live results.

        It is what `manage.py evaluate --json` prints.
        """
        return evaluation_report()
