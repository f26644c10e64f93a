"""Starting and following runs, choosing the live version, and the schedule and settings."""

from __future__ import annotations

import json
from typing import Any

from django.contrib import messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from recommender.dashboard.forms import PlanForms
from recommender.dashboard.views.common import admin_page, staff
from recommender.engine.settings import Settings
from recommender.models import ModelVersion, TrainingPlan, TrainingRun
from recommender.training.registry import versions
from recommender.training.registry.retention import KEPT_DAYS
from recommender.training.report import last_run
from recommender.training.runs import queue
from recommender.training.runs.schedule import change_plan, worker_warning

SHOWN_RUNS = SHOWN_ACTIONS = 12
Stage = TrainingRun.Stage

may_train = permission_required("recommender.add_trainingrun", raise_exception=True)
may_choose_version = permission_required("recommender.change_modelversion", raise_exception=True)


def status_context() -> dict[str, Any]:
    """Describe what is live and what is going on, for the top of each page."""
    latest, live = last_run(), ModelVersion.objects.select_related("run").live()
    unfinished = TrainingRun.objects.unfinished()
    active = unfinished.running().first() or unfinished.last()
    undecided = ModelVersion.objects.filter(hold__in=[ModelVersion.Hold.WORSE, ModelVersion.Hold.COLLAPSE])
    plan = TrainingPlan.objects.current()
    held = undecided.select_related("run").first()
    is_overtaken = (
        held and live and held.pk < live.pk and not (plan.overrides and held.settings == plan.rejected)
    )
    return {
        "plan": plan,
        "live": live,
        "active": active,
        "stages": active and _stages(active),
        "failed": latest if latest and latest.status == TrainingRun.Status.FAILED else None,
        "held": None if is_overtaken else held,
        "worker_warning": worker_warning(),
    }


def _stages(run: TrainingRun) -> list[tuple[str, str]]:
    passed_over = {
        TrainingRun.Kind.REFRESH: [Stage.TUNE, Stage.EVALUATE],
        TrainingRun.Kind.TRIAL: [Stage.TUNE, Stage.FIT, Stage.SAVE, Stage.CHECK],
    }.get(TrainingRun.Kind(run.kind), [])
    stages = [stage for stage in Stage if stage not in passed_over or stage == run.stage]
    now = stages.index(Stage(run.stage)) if run.stage else -1
    return [
        (str(stage.label), "done" if place < now else "current" if place == now else "coming")
        for place, stage in enumerate(stages)
    ]


@require_safe
def retraining(request: HttpRequest) -> HttpResponse:
    status = status_context()
    history = TrainingRun.objects.select_related("requested_by").annotate(evaluation_id=Max("evaluations"))
    actions = LogEntry.objects.filter(content_type__app_label="recommender").select_related("user")
    kept = ModelVersion.objects.select_related("run")
    return admin_page(
        request,
        "retraining",
        _("Retraining"),
        runs=history.order_by("-id")[:SHOWN_RUNS],
        versions=kept,
        rollbacks=[version for version in kept if versions.is_rollback(version, status["live"])],
        rolled_back_from=versions.rolled_back_from(),
        rollback_target=versions.rollback_target(),
        actions=actions[:SHOWN_ACTIONS],
        kept_days=KEPT_DAYS,
        **status,
    )


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Redraw a run's progress, and have the page reloaded once the run has ended."""
    queue.fail_dead_runs()
    run = get_object_or_404(TrainingRun, pk=pk)
    if run.finished:
        return HttpResponseClientRefresh()
    return render(request, "dashboard/_progress.html", {"active": run, "stages": _stages(run)})


@require_POST
@may_train
def start(request: HttpRequest) -> HttpResponse:
    queue.request_run(kind=queue.Kind.TUNE if "tune" in request.POST else None, user=staff(request))
    return redirect("retraining")


@require_POST
@may_train
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    queue.cancel_run(run=get_object_or_404(TrainingRun, pk=pk), user=staff(request))
    return redirect("retraining")


@require_POST
@may_choose_version
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    try:
        versions.promote_version(version=version, user=staff(request))
        messages.success(request, _("%(version)s is live.") % {"version": version})
    except ValidationError as error:
        messages.error(request, error.messages[0])
    return redirect("retraining")


@require_POST
@may_choose_version
def lift_rollback(request: HttpRequest) -> HttpResponse:
    versions.lift_rollback(user=staff(request))
    messages.success(request, _("The rollback is lifted. The next version that passes its checks goes live."))
    return redirect("retraining")


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Edit the plan. Given a trial's run, the form starts from the settings that it tried."""
    user, is_trial = staff(request), "trial" in request.POST
    tried = None if pk is None else get_object_or_404(TrainingRun, pk=pk, kind=queue.Kind.TRIAL)
    if request.method != "POST":
        plan = TrainingPlan.objects.current()
        shown = PlanForms.values_of(plan, tried.trial_overrides if tried else plan.overrides)
        return _settings_page(request, PlanForms(plan, initial=shown))
    if not user.has_perm("recommender.add_trainingrun" if is_trial else "recommender.change_trainingplan"):
        raise PermissionDenied
    forms = PlanForms(TrainingPlan.objects.current(), request.POST)
    if not forms.model.is_valid() or not (is_trial or forms.schedule.is_valid()):
        return _settings_page(request, forms)
    if is_trial:
        queue.request_run(kind=queue.Kind.TRIAL, user=user, overrides=forms.model.overrides)
        messages.success(request, _("The settings are being evaluated. Nothing was saved or changed."))
        return redirect("retraining")
    with transaction.atomic():
        plan = TrainingPlan.objects.locked()
        values, contested = forms.merged_into(plan)
        if contested:
            return _settings_page(request, PlanForms(plan, initial=values), contested)
        run = change_plan(user=user, **forms.as_plan_fields(values))
    messages.success(request, _("Saved. They go live if they pass the checks.") if run else _("Saved."))
    return redirect("retraining")


def _settings_page(request: HttpRequest, forms: PlanForms, contested: Any = ()) -> HttpResponse:
    plan = forms.plan
    return admin_page(
        request,
        "settings",
        _("Schedule and settings"),
        schedule=forms.schedule,
        model=forms.model,
        stored=json.dumps(forms.stored),
        contested=contested,
        passed_over=Settings.from_dict(plan.tuned | plan.overrides).to_dict() == plan.rejected,
    )
