"""Training runs, the model versions that they make, and what is measured about them."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog.models import Movie
from recsite.core.clock import is_recent
from recsite.core.database.leases import lapsed

# Work whose process has been silent for this long may be taken over.
LEASE = timedelta(seconds=20)
MEGABYTE = 1_000_000


def new_key() -> str:
    return uuid4().hex


def _between(low: int, high: int) -> list:
    return [MinValueValidator(low), MaxValueValidator(high)]


class TrainingPlanQuerySet(models.QuerySet["TrainingPlan"]):
    def current(self) -> TrainingPlan:
        return self.first() or TrainingPlan(pk=1)

    def locked(self) -> TrainingPlan:
        """Make every other change to runs and versions wait for this transaction."""
        return self.select_for_update().get_or_create(pk=1)[0]


class TrainingPlan(models.Model):
    """The one row that holds the admin's choices and what training remembers between runs."""

    scheduled = models.BooleanField(gettext_lazy("retrain on a schedule"), default=True)
    refresh_minutes = models.PositiveIntegerField(
        gettext_lazy("minutes between refreshes"),
        default=60,
        validators=_between(1, 43_200),
        help_text=gettext_lazy(
            "A refresh refits with the current settings. It is skipped when nothing has changed."
        ),
    )
    tune_days = models.PositiveIntegerField(
        gettext_lazy("days between tunings"),
        default=7,
        validators=_between(1, 365),
        help_text=gettext_lazy("Tuning also searches for settings and evaluates every model."),
    )
    tune_growth = models.PositiveIntegerField(
        gettext_lazy("tune early after growth of (%)"),
        default=20,
        validators=_between(1, 1000),
        help_text=gettext_lazy(
            "In the number of ratings since the last tuning. Shrinking by as much counts too."
        ),
    )
    disk_budget = models.PositiveIntegerField(
        gettext_lazy("disk budget for versions (MB)"),
        default=2000,
        validators=_between(1, 10_000_000),
        help_text=gettext_lazy("Older versions are deleted to stay within it. The live one is always kept."),
    )
    overrides = models.JSONField(default=dict, editable=False)

    tuned = models.JSONField(default=dict, editable=False)
    tuned_at = models.DateTimeField(null=True, editable=False)
    tuned_ratings = models.PositiveBigIntegerField(default=0, editable=False)
    tuned_fingerprint = models.CharField(max_length=64, editable=False)
    # Settings that scored worse than the live ones. Refreshes pass them over, so the model stays current.
    rejected = models.JSONField(default=dict, editable=False)
    rolled_back_at = models.DateTimeField(null=True, editable=False)
    # Counts the deletions and suspensions that took ratings away. A version with fewer still holds some.
    removals = models.PositiveIntegerField(default=0, editable=False)
    last_scheduled_at = models.DateTimeField(null=True, editable=False)
    worker_seen_at = models.DateTimeField(null=True, editable=False)

    objects = TrainingPlanQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = gettext_lazy("schedule and model settings")
        default_permissions = ["change"]
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_training_plan")]

    def __str__(self) -> str:
        return _("Schedule and model settings")

    @property
    def next_run_at(self) -> datetime | None:
        return self.last_scheduled_at and self.last_scheduled_at + timedelta(minutes=self.refresh_minutes)

    @property
    def is_due(self) -> bool:
        return self.scheduled and not is_recent(
            self.last_scheduled_at, timedelta(minutes=self.refresh_minutes)
        )

    def is_outgrown(self, n_ratings: int) -> bool:
        """Tell whether the number of ratings has moved far from what the settings were tuned on."""
        change = abs(n_ratings - self.tuned_ratings)
        return change > 0 and 100 * change >= self.tune_growth * self.tuned_ratings


class TrainingRunQuerySet(models.QuerySet["TrainingRun"]):
    def queued(self) -> Self:
        return self.filter(status=TrainingRun.Status.QUEUED)

    def running(self) -> Self:
        return self.filter(status=TrainingRun.Status.RUNNING)

    def unfinished(self) -> Self:
        return self.filter(status__in=TrainingRun.UNFINISHED)

    def silent_for(self, span: timedelta) -> Self:
        return self.running().filter(lapsed(span))


class TrainingRun(models.Model):
    """The row is the job: a message to the workers only tells them to look here."""

    class Kind(models.TextChoices):
        REFRESH = "refresh", gettext_lazy("Refresh")
        TUNE = "tune", gettext_lazy("Tuning")
        TRIAL = "trial", gettext_lazy("Trial of settings")

    class Trigger(models.TextChoices):
        SCHEDULE = "schedule", gettext_lazy("The schedule")
        STAFF = "staff", gettext_lazy("Staff")
        COMMAND = "command", gettext_lazy("The command line")
        SETUP = "setup", gettext_lazy("First start")
        REMOVAL = "removal", gettext_lazy("A change of accounts")
        UNREADABLE = "unreadable", gettext_lazy("An unreadable model")

    class Status(models.TextChoices):
        QUEUED = "queued", gettext_lazy("Queued")
        RUNNING = "running", gettext_lazy("Running")
        LIVE = "live", gettext_lazy("Went live")
        HELD = "held", gettext_lazy("Held")
        SKIPPED = "skipped", gettext_lazy("Not needed")
        EVALUATED = "evaluated", gettext_lazy("Evaluated")
        CANCELLED = "cancelled", gettext_lazy("Cancelled")
        FAILED = "failed", gettext_lazy("Failed")

    class Stage(models.TextChoices):
        READ = "read", gettext_lazy("Reading ratings")
        TUNE = "tune", gettext_lazy("Tuning")
        EVALUATE = "evaluate", gettext_lazy("Evaluating")
        FIT = "fit", gettext_lazy("Fitting")
        SAVE = "save", gettext_lazy("Saving")
        CHECK = "check", gettext_lazy("Checking")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(gettext_lazy("kind"), max_length=10, choices=Kind, default=Kind.REFRESH)
    trigger = models.CharField(gettext_lazy("started by"), max_length=10, choices=Trigger)
    requested_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    trial_overrides = models.JSONField(default=dict, blank=True)
    attempt = models.PositiveSmallIntegerField(default=1)
    status = models.CharField(
        gettext_lazy("status"), max_length=10, choices=Status, default=Status.QUEUED, db_index=True
    )
    stage = models.CharField(max_length=10, choices=Stage, blank=True)
    progress = models.FloatField(default=0, help_text="The share of the stage that is done.")
    cancel_requested = models.BooleanField(default=False)
    message = models.TextField(
        gettext_lazy("message"),
        blank=True,
        help_text=gettext_lazy("The error, or why the result is not live."),
    )
    n_ratings = models.PositiveBigIntegerField(gettext_lazy("ratings"), null=True)
    n_members = models.PositiveBigIntegerField(gettext_lazy("raters"), null=True)
    n_movies = models.PositiveBigIntegerField(gettext_lazy("films"), null=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(gettext_lazy("started at"), null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = TrainingRunQuerySet.as_manager()

    class Meta:
        verbose_name = gettext_lazy("training run")
        verbose_name_plural = gettext_lazy("training runs")
        ordering = ["-id"]
        default_permissions = ["add", "view"]
        constraints = [
            models.UniqueConstraint(
                fields=["status"], condition=Q(status="running"), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return _("Run %(pk)s") % {"pk": self.pk}

    @property
    def finished(self) -> bool:
        return self.status not in self.UNFINISHED

    @property
    def seconds(self) -> float | None:
        if not self.started_at:
            return None
        return ((self.finished_at or timezone.now()) - self.started_at).total_seconds()

    @property
    def duration(self) -> str:
        if self.seconds is None:
            return ""
        minutes, seconds = divmod(round(self.seconds), 60)
        return (
            _("%(minutes)s min %(seconds)s s") % {"minutes": minutes, "seconds": seconds}
            if minutes
            else f"{seconds} s"
        )


class RunPart(models.Model):
    """A piece of a run's tuning or evaluation that any worker may take. Deleted when the run ends."""

    run = models.ForeignKey(TrainingRun, models.CASCADE, related_name="parts")
    job = models.JSONField()
    result = models.JSONField(null=True)
    heartbeat_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Part {self.pk} of run {self.run_id}"


class ModelVersionQuerySet(models.QuerySet["ModelVersion"]):
    def live(self) -> ModelVersion | None:
        return self.filter(is_live=True).first()

    def readable(self) -> Self:
        return self.exclude(hold=ModelVersion.Hold.UNREADABLE)

    def fallbacks(self) -> Self:
        """Keep the versions that served before and are still trusted, the latest first."""
        return self.filter(is_live=False, went_live_at__isnull=False, hold="").order_by("-went_live_at")


class ModelVersion(models.Model):
    """A model whose files are whole in the default storage. They never change."""

    class Hold(models.TextChoices):
        WORSE = "worse", gettext_lazy("Worse than the live settings")
        COLLAPSE = "collapse", gettext_lazy("The data collapsed")
        ROLLBACK = "rollback", gettext_lazy("A rollback was in force")
        WITHDRAWN = "withdrawn", gettext_lazy("Rolled back")
        UNREADABLE = "unreadable", gettext_lazy("Unreadable")

    key = models.CharField(max_length=32, unique=True, default=new_key)
    run = models.OneToOneField(TrainingRun, models.PROTECT, related_name="version")
    files = models.JSONField(default=list)
    size = models.PositiveBigIntegerField(default=0)
    format = models.PositiveSmallIntegerField()
    settings = models.JSONField()
    fingerprint = models.CharField(max_length=64, help_text="Of the data, the settings and the format.")
    catalogue_changed_at = models.DateTimeField()
    removals = models.PositiveIntegerField(default=0, help_text="The plan’s count when the data was read.")
    created_at = models.DateTimeField(default=timezone.now)
    is_live = models.BooleanField(default=False)
    went_live_at = models.DateTimeField(null=True)
    hold = models.CharField(max_length=10, choices=Hold, blank=True)

    objects = ModelVersionQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = gettext_lazy("retraining and versions")
        default_permissions = ["change"]
        constraints = [
            models.UniqueConstraint(fields=["is_live"], condition=Q(is_live=True), name="one_live_version")
        ]

    def __str__(self) -> str:
        return _("Version %(pk)s") % {"pk": self.pk}

    @property
    def megabytes(self) -> float:
        return self.size / MEGABYTE


class Evaluation(models.Model):
    """The dashboard's figures for one choice of settings. It outlives the version's files."""

    run = models.ForeignKey(TrainingRun, models.PROTECT, related_name="evaluations")
    version_number = models.PositiveBigIntegerField(null=True, help_text="Empty for a trial.")
    went_live = models.BooleanField(default=False)
    settings = models.JSONField()
    headline = models.JSONField(null=True, help_text="Empty when there were too few ratings.")
    figures = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = gettext_lazy("evaluation dashboard")
        default_permissions = ["view"]
        permissions = [("see_as_member", "Can see a member's picks and reasons")]

    def __str__(self) -> str:
        return _("Evaluation %(pk)s") % {"pk": self.pk}


class Impression(models.Model):
    """The first time in a week that a film was shown to a member as a pick."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="impressions", db_index=False
    )
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="+")
    week = models.DateField(db_index=True, help_text="Its Monday.")
    shown_at = models.DateTimeField()
    reason_kind = models.CharField(max_length=20)
    days_shown = models.PositiveSmallIntegerField(default=1, help_text="On how many days of that week.")
    last_shown_on = models.DateField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "movie", "week"], name="shown_once_a_week")]

    def __str__(self) -> str:
        return f"{self.movie} shown to {self.user}"
