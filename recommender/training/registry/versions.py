"""Changing which version is live: promotion, rollback, and stepping back from a damaged one."""

from __future__ import annotations

import logging

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from recommender.engine.model_files import UnreadableModel
from recommender.models import Evaluation, ModelVersion, TrainingPlan, TrainingRun
from recommender.training.registry.storage import verify_version
from recommender.training.runs.audit import log_action
from recommender.training.runs.queue import request_run
from recsite.accounts.models import User

logger = logging.getLogger(__name__)
Hold = ModelVersion.Hold


def make_live(version: ModelVersion) -> None:
    """Call it with the plan locked."""
    ModelVersion.objects.filter(is_live=True).update(is_live=False)
    now = timezone.now()  # A clock that ran ahead must not leave a version the latest to fall back on.
    ModelVersion.objects.filter(went_live_at__gt=now).update(went_live_at=now)
    version.is_live, version.went_live_at, version.hold = True, timezone.now(), ""
    version.save()
    Evaluation.objects.filter(version_number=version.pk).update(went_live=True)


def promote_version(*, version: ModelVersion, user: User) -> None:
    """Put a kept version live. Going back to one that served before is a rollback, and holds."""
    if not is_readable(version):
        raise ValidationError(
            {"version": _("%(version)s cannot be read, so it cannot go live.") % {"version": version}}
        )
    with transaction.atomic():
        plan, live = TrainingPlan.objects.locked(), ModelVersion.objects.live()
        if not ModelVersion.objects.filter(pk=version.pk).exists():
            raise ValidationError({"version": _("%(version)s has been deleted.") % {"version": version}})
        if version == live:
            return
        going_back = is_rollback(version, live)
        if going_back:
            ModelVersion.objects.readable().filter(is_live=True).update(hold=Hold.WITHDRAWN)
        plan.rolled_back_at = timezone.now() if going_back else None
        if version.settings == plan.rejected:
            plan.rejected = {}
        plan.save()
        make_live(version)
        rollback = gettext_noop("Rolled back from version %(number)s.") % {"number": live and live.pk}
        log_action(user, version, rollback if going_back else gettext_noop("Promoted."))
        refit_without_the_removed()


def refit_without_the_removed() -> None:
    """Queue a refresh if the live version holds ratings that were removed. No rollback holds that one."""
    if ModelVersion.objects.filter(is_live=True, removals__lt=TrainingPlan.objects.current().removals):
        request_run(trigger=TrainingRun.Trigger.REMOVAL)


def is_rollback(version: ModelVersion, live: ModelVersion | None) -> bool:
    """Tell whether putting it live goes back. Returning to a newer one that was rolled back does not."""
    if live is None or version.went_live_at is None:
        return False
    return version.hold != Hold.WITHDRAWN or version.pk < live.pk


def rollback_target() -> ModelVersion | None:
    """Give the trusted version that served last, whatever its number."""
    return ModelVersion.objects.live() and ModelVersion.objects.fallbacks().first()


def rolled_back_from() -> ModelVersion | None:
    """Give the version that the rollback in force took out of service."""
    if not TrainingPlan.objects.current().rolled_back_at:
        return None
    return ModelVersion.objects.filter(hold=Hold.WITHDRAWN).order_by("-went_live_at").first()


@transaction.atomic
def lift_rollback(*, user: User) -> None:
    plan = TrainingPlan.objects.locked()
    if plan.rolled_back_at:
        plan.rolled_back_at = None
        plan.save()
        log_action(user, plan, gettext_noop("Lifted the rollback."))
        request_run(kind=TrainingRun.Kind.REFRESH, user=user)


def is_readable(version: ModelVersion) -> bool:
    """Check the version's files, and record it on the version and its run if they are bad."""
    if version.hold == Hold.UNREADABLE:
        return False
    with translation.override(None):  # A member's request may find the fault, and the record is in English.
        return _verify_and_record(version)


def _verify_and_record(version: ModelVersion) -> bool:
    try:
        verify_version(version)
    except UnreadableModel as error:
        logger.error("%s is unreadable: %s", version, error)
        ModelVersion.objects.filter(pk=version.pk).update(hold=Hold.UNREADABLE)
        TrainingRun.objects.filter(pk=version.run_id).update(
            status=TrainingRun.Status.FAILED,
            message=_("%(version)s was later found unreadable. %(error)s")
            % {"version": version, "error": error},
        )
        return False
    return True


def check_live_version() -> bool:
    """Tell whether the live version is sound. If it isn't, put the last good one back in service."""
    live = ModelVersion.objects.live()
    if live is None or is_readable(live):
        return True
    # With nothing to fall back on it stays live, so that processes with a sound copy keep serving it.
    if fallback := next(filter(is_readable, ModelVersion.objects.fallbacks()), None):
        with transaction.atomic():
            TrainingPlan.objects.locked()
            if ModelVersion.objects.live() == live:
                make_live(fallback)
    return False


def replace_unreadable_version() -> None:
    if not check_live_version():
        request_run(kind=TrainingRun.Kind.REFRESH, trigger=TrainingRun.Trigger.UNREADABLE)
