"""The queue of training runs: asking for one, taking the single lease, and giving it up."""

from __future__ import annotations

import logging
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import Movie
from recommender.engine.settings import Settings
from recommender.models import LEASE, RunPart, TrainingPlan, TrainingRun
from recommender.training.runs.audit import log_action
from recommender.training.runs.presence import is_anyone_present
from recsite.accounts.models import User
from recsite.core.queueing import queue_task

logger = logging.getLogger(__name__)
Kind, Status, Trigger = TrainingRun.Kind, TrainingRun.Status, TrainingRun.Trigger

MOST_ATTEMPTS = 3  # A run that keeps killing its worker, say by memory, must not do so for ever.
LONGEST_STALL = timedelta(minutes=15)  # for a process that is alive but silent, such as a suspended one


@transaction.atomic
def request_run(
    *,
    kind: str | None = None,
    trigger: str = Trigger.STAFF,
    user: User | None = None,
    overrides: dict[str, Any] | None = None,
) -> TrainingRun:
    """Queue a run, or give the like one that is already waiting. Only a trial takes `overrides`.

    With no `kind` it is a refresh, or `default_kind` if staff ask.
    """
    # The lock keeps a waiting run from starting, and reading the data, before the caller's changes commit.
    plan = TrainingPlan.objects.locked()
    kind = kind or (default_kind(plan) if trigger == Trigger.STAFF else Kind.REFRESH)
    overrides = _checked_overrides(kind, overrides or {})
    waiting = TrainingRun.objects.queued().filter(kind=kind)
    run = next((run for run in waiting if run.trial_overrides == overrides), None)
    run = run or TrainingRun.objects.create(
        kind=kind, trigger=trigger, requested_by=user, trial_overrides=overrides
    )
    if user:
        with translation.override(None):
            log_action(user, run, _("Asked for a %(kind)s.") % {"kind": run.get_kind_display().lower()})
    wake_workers()
    return run


def note_removal() -> None:
    """Call it in the transaction that takes ratings away with their accounts."""
    TrainingPlan.objects.locked()
    TrainingPlan.objects.update(removals=F("removals") + 1)


def default_kind(plan: TrainingPlan) -> str:
    """Tune if that has never been done, or was done on far fewer ratings."""
    if not plan.tuned_at:
        return Kind.TUNE
    counted = counted_ratings()
    return Kind.TUNE if counted > plan.tuned_ratings and plan.is_outgrown(counted) else Kind.REFRESH


def counted_ratings() -> int:
    """Add up the films' spreads, which is far quicker than counting rows. It leaves out quick answers."""
    return sum(map(sum, Movie.objects.values_list("spread", flat=True).iterator()))


def _checked_overrides(kind: str, overrides: dict[str, Any]) -> dict[str, Any]:
    if kind not in Kind.values:
        raise ValidationError(
            {"kind": _("Choose one of: %(choices)s.") % {"choices": ", ".join(Kind.values)}}
        )
    if overrides and kind != Kind.TRIAL:
        raise ValidationError({"overrides": _("Only a trial takes settings.")})
    if unknown := overrides.keys() - Settings().to_dict().keys():
        raise ValidationError(
            {"overrides": _("There is no setting called %(unknown)s.") % {"unknown": f"{min(unknown)!r}"}}
        )
    try:
        values = Settings.from_dict(overrides).to_dict()
    except ValueError as error:
        raise ValidationError({"overrides": str(error)}) from error
    return {name: values[name] for name in overrides}


def wake_workers() -> None:

    queue_task("recommender.tasks.train")


@transaction.atomic
def cancel_run(*, run: TrainingRun, user: User) -> None:
    """Drop a waiting run at once; a running one stops at its next step. A finished one is left alone."""
    TrainingPlan.objects.locked()
    unfinished = TrainingRun.objects.unfinished().filter(pk=run.pk)
    if unfinished.update(cancel_requested=True):
        unfinished.queued().update(status=Status.CANCELLED, finished_at=timezone.now())
        log_action(user, run, gettext_noop("Cancelled the run."))
    run.refresh_from_db()


@transaction.atomic
def start_queued_run() -> TrainingRun | None:
    run = TrainingRun.objects.queued().order_by("id").first() if _lease_is_free() else None
    return run and _start(run)


@transaction.atomic
def start_new_run(kind: str | None, trigger: str) -> TrainingRun | None:
    if not _lease_is_free():
        return None
    return _start(TrainingRun(kind=kind or default_kind(TrainingPlan.objects.current()), trigger=trigger))


def _lease_is_free() -> bool:
    TrainingPlan.objects.locked()
    fail_dead_runs()
    return not TrainingRun.objects.running().exists()


def _start(run: TrainingRun) -> TrainingRun:
    run.status, run.stage, run.started_at = Status.RUNNING, TrainingRun.Stage.READ, timezone.now()
    run.heartbeat_at = Now()
    run.save()
    run.refresh_from_db()
    return run


def finish_run(run: TrainingRun, status: str, message: str = "") -> None:
    """Record the outcome, unless the run was given up for dead in the meantime."""
    TrainingRun.objects.running().filter(pk=run.pk).update(
        status=status, message=message, finished_at=timezone.now()
    )
    RunPart.objects.filter(run=run).delete()
    run.refresh_from_db()
    logger.info("%s: %s. %s", run, run.get_status_display(), run.message)


@transaction.atomic
def requeue_run(run: TrainingRun) -> None:
    """Give up the lease, and leave the run for the next worker to do from the start."""
    TrainingRun.objects.running().filter(pk=run.pk).update(
        status=Status.QUEUED, stage="", progress=0, started_at=None
    )
    RunPart.objects.filter(run=run).delete()


def fail_dead_runs() -> None:
    """Free the lease of a run whose process is gone, and queue its job again."""
    if not TrainingRun.objects.silent_for(LEASE).exists():
        return
    with transaction.atomic():
        TrainingPlan.objects.locked()
        for run in TrainingRun.objects.silent_for(LONGEST_STALL if is_anyone_present() else LEASE):
            if run.cancel_requested:
                finish_run(run, Status.CANCELLED)
                continue
            fail_and_retry(run, _("Its process was killed, ran out of memory, or lost the database."))
            TrainingRun.objects.filter(pk=run.pk).update(finished_at=run.heartbeat_at)


@transaction.atomic
def fail_and_retry(run: TrainingRun, message: str) -> None:
    """End a run that something outside it broke, and queue its job again unless that has been done."""
    TrainingPlan.objects.locked()
    was_running = TrainingRun.objects.running().filter(pk=run.pk).exists()
    finish_run(run, Status.FAILED, message)
    if was_running and run.attempt < MOST_ATTEMPTS and run.trigger != Trigger.COMMAND:
        TrainingRun.objects.create(
            kind=run.kind,
            trigger=run.trigger,
            requested_by=run.requested_by,
            trial_overrides=run.trial_overrides,
            attempt=run.attempt + 1,
        )
