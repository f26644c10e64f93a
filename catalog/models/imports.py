"""Members' imports of their ratings."""

from __future__ import annotations

from datetime import datetime
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.models.fields import InstantField
from catalog.models.movies import Movie
from catalog.models.ratings import Rating


class Import(models.Model):
    """One uploaded file. The row is the job: a message to the broker only hurries it along."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting to start")
        RUNNING = "running", _("Importing")
        QUESTION = "question", _("Needs an answer")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        UNDONE = "undone", _("Undone")

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="imports")
    file_name = models.CharField(max_length=200)
    upload = models.FileField(blank=True, help_text="Kept only until the file has been read to its end.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    questions = models.JSONField(default=list)
    answers = models.JSONField(default=dict)
    language = models.CharField(max_length=10, blank=True, db_default="", help_text="That of its report.")
    error = models.TextField(blank=True)
    format = models.CharField(max_length=200, blank=True)
    notes = models.JSONField(default=list, help_text="How the file was read, in sentences.")
    total_rows = models.PositiveIntegerField(default=0)
    done_rows = models.PositiveIntegerField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(db_default=Now(), help_text="When it was queued or last worked on.")
    catalogue_seen = InstantField(null=True, help_text="The catalogue's last change when rows were matched.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("import_report", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def has_report(self) -> bool:
        return self.status == self.Status.DONE or (self.status == self.Status.FAILED and self.done_rows > 0)


class ImportRowQuerySet(models.QuerySet["ImportRow"]):
    def waiting(self) -> Self:
        """Keep the rows that will be applied once their film is known."""
        return self.filter(job__status=Import.Status.DONE, outcome__in=ImportRow.UNMATCHED)

    def reviewable(self) -> Self:
        """Keep the rows whose film the member may choose, or choose again."""
        rows = self.filter(job__status=Import.Status.DONE, mark__in=ImportRow.APPLIED_MARKS)
        return rows.exclude(outcome__in=ImportRow.SET_ASIDE)


class ImportRow(models.Model):
    """What one row of a file said, and what became of it."""

    class Mark(models.TextChoices):
        RATING = "rating", _("Rating")
        WATCHED = "watched", _("Watched, with no rating")
        NOTHING = "nothing", _("Listed, with no rating")
        WATCHLIST = "watchlist", _("Watchlist")
        SEEN = "seen", _("Hidden as seen")
        NOT_INTERESTED = "not_interested", _("Hidden as not interesting")
        NOT_SEEN = "not_seen", _("Answered “not seen”")
        MUTE = "mute", _("Taste rule: not because of this")
        NEVER = "never", _("Taste rule: never this")

    TASTE_RULES = (Mark.MUTE, Mark.NEVER)  # Such a row's one id is the feature's kind and key.
    APPLIED_MARKS = (Mark.RATING, Mark.WATCHED, Mark.WATCHLIST, Mark.SEEN, Mark.NOT_INTERESTED)

    class Outcome(models.TextChoices):
        RATED = "rated", _("Ratings imported")
        SEEN = "seen", _("Watched but not rated: marked “seen it”")
        WATCHLIST = "watchlist", _("Added to your watchlist")
        RESTORED = "restored", _("Hidden films, answers and taste rules restored")
        UNCHANGED = "unchanged", _("Already here")
        KEPT = "kept", _("What you have here was kept")
        REPEAT = "repeat", _("Repeats of another row")
        AMBIGUOUS = "ambiguous", _("Waiting for you to choose the film")
        MISSING = "missing", _("Not in the catalogue yet")
        SKIPPED = "skipped", _("Skipped")
        NOT_A_FILM = "not_a_film", _("Not a film")
        NO_RATING = "no_rating", _("No rating")
        BAD_ROW = "bad_row", _("Could not be read")

    UNMATCHED = (Outcome.AMBIGUOUS, Outcome.MISSING)
    SET_ASIDE = (Outcome.REPEAT, Outcome.BAD_ROW)

    job = models.ForeignKey(Import, models.CASCADE, related_name="rows", db_index=False)
    part = models.CharField(
        max_length=200, blank=True, help_text="The file within a ZIP, or the list's name."
    )
    line = models.PositiveIntegerField()
    title = models.CharField(max_length=500, blank=True, help_text="As written.")
    original_title = models.CharField(max_length=500, blank=True)
    year = models.PositiveSmallIntegerField(null=True)
    ids = models.JSONField(default=list, help_text="Pairs of source and outside id, the most trusted first.")
    unsure_type = models.BooleanField(default=False, help_text="It may be a series, so only an id decides.")
    details = models.JSONField(null=True, help_text="Its genres, directors and runtime, as written.")

    mark = models.CharField(max_length=20, choices=Mark, default=Mark.NOTHING)
    stars = models.FloatField(null=True)
    rough = models.BooleanField(default=False)
    source = models.PositiveSmallIntegerField(choices=Rating.Source, default=Rating.Source.IMPORT)
    marked_at = InstantField(null=True)

    outcome = models.CharField(max_length=20, choices=Outcome)
    note = models.CharField(max_length=300, blank=True)
    movie = models.ForeignKey(Movie, models.SET_NULL, null=True, related_name="import_rows")
    year_off = models.BooleanField(default=False)
    year_assumed = models.BooleanField(
        default=False, db_default=False, help_text="It has no year, and went to the film clearly meant."
    )
    candidates = models.JSONField(default=list, help_text="Ids of the films to choose from.")
    reviewed = models.BooleanField(default=False, help_text="The member chose the film or skipped the row.")
    change = models.JSONField(null=True, help_text="What undoing the row needs to know.")

    # Needed only while a file's rows are compared with each other.
    rank = 0  # A higher rank wins whatever the dates.
    twin_mark = ""  # Rows with one title and year may be two films if this differs.
    may_add_movie = False  # The row is proof enough that its film exists.
    may_be_an_episode = False  # Its title is like an episode's, so it is a film only if one is named so.

    objects = ImportRowQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["job", "outcome", "id"], name="import_row_by_outcome")]

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year and str(self.year) not in self.title else self.title

    @property
    def place(self) -> str:
        wording = gettext("%(part)s, row %(line)s") if self.part else gettext("row %(line)s")
        return wording % {"part": self.part, "line": self.line}

    @property
    def is_reviewable(self) -> bool:
        return self.mark in self.APPLIED_MARKS and self.outcome not in self.SET_ASIDE

    def record_change(self, **facts: object) -> None:
        self.change = {"at": timezone.now().isoformat(timespec="microseconds"), **facts}

    @property
    def changed_at(self) -> datetime:
        assert self.change
        return datetime.fromisoformat(self.change["at"])

    @property
    def written_at(self) -> datetime:
        """Give the time on the list entry that this row made, by which undoing knows it again."""
        return self.marked_at or self.changed_at
