"""Starting runs when they are due. Celery beat asks often; the admin's plan decides."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from recommender.models import ModelVersion, TrainingPlan, TrainingRun
from recommender.training.runs.audit import log_action
from recommender.training.runs.queue import Kind, Status, Trigger, fail_dead_runs, request_run, wake_workers
from recsite.accounts.models import User
from recsite.core.clock import is_recent, recent

TUNING_RETRY = timedelta(days=1)
LONGEST_SILENCE = timedelta(seconds=60)


@transaction.atomic
def change_plan(*, user: User, **values: Any) -> TrainingRun | None:
    """Store validated fields of the plan. New overrides start a run, whose checks decide if they go live."""
    plan = TrainingPlan.objects.locked()
    changes = {name: value for name, value in values.items() if getattr(plan, name) != value}
    if changes:
        TrainingPlan.objects.update(**changes)
        sentence = gettext_noop("Set %(name)s to %(value)s.")
        log_action(
            user, plan, " ".join(sentence % {"name": name, "value": value} for name, value in changes.items())
        )
    return request_run(kind=Kind.REFRESH, user=user) if "overrides" in changes else None


def worker_warning() -> str:
    """Say plainly why runs would not start, or nothing if they would."""
    seen_at, runs = TrainingPlan.objects.current().worker_seen_at, TrainingRun.objects
    if not is_recent(seen_at, LONGEST_SILENCE):
        return _("No worker is alive, or the schedule is not running, so the model is not being retrained.")
    busy = runs.running().exists() or runs.filter(recent("heartbeat_at", LONGEST_SILENCE)).exists()
    if not busy and runs.queued().exclude(recent("created_at", LONGEST_SILENCE)).exists():
        return _("No training worker is alive: a run is waiting and nothing has taken it.")
    return ""


def follow_schedule() -> None:
    fail_dead_runs()
    with transaction.atomic():
        plan = TrainingPlan.objects.locked()
        plan.worker_seen_at = now = timezone.now()
        if not TrainingRun.objects.running().exists():
            if plan.is_due or _awaits_first_figures(plan):
                plan.last_scheduled_at = now
                request_run(kind=Kind.TUNE if tuning_is_due(plan) else Kind.REFRESH, trigger=Trigger.SCHEDULE)
            elif TrainingRun.objects.queued().exists():
                wake_workers()  # The first message may have been lost with a worker or the broker.
        plan.save()


def _awaits_first_figures(plan: TrainingPlan) -> bool:
    """The first tuning follows the first model at once, since the dashboard is empty until it ends."""
    tried = plan.tuned_at or TrainingRun.objects.filter(kind=Kind.TUNE).exists()
    return plan.scheduled and not tried and tuning_is_due(plan)


def tuning_is_due(plan: TrainingPlan) -> bool:
    """The first model comes from a quick refresh, and a tuning that fails doesn't stop the refreshes."""
    live = ModelVersion.objects.live()
    last = TrainingRun.objects.filter(kind=Kind.TUNE).first()
    if live is None:
        return False
    if last and last.status in (Status.FAILED, Status.CANCELLED) and is_recent(last.created_at, TUNING_RETRY):
        return False
    if not is_recent(plan.tuned_at, timedelta(days=plan.tune_days)):
        return True
    fitted = TrainingRun.objects.filter(status__in=[Status.LIVE, Status.HELD]).first() or live.run
    return plan.is_outgrown(fitted.n_ratings or 0)
