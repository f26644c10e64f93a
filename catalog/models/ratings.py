"""What members say about films."""

from __future__ import annotations

from typing import Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog.models.fields import InstantField
from catalog.models.movies import Movie
from recsite.accounts.models import User

STAR_VALUES = tuple(halves / 2 for halves in range(1, 11))
ROUGH_LIKE, ROUGH_DISLIKE = 4.0, 2.0  # What a quick answer is worth to the models.


Row = TypeVar("Row", bound=models.Model)


def of_visible_movies(marks: models.QuerySet[Row], user: User) -> models.QuerySet[Row]:
    """Keep a member's own rows about films that they may see. A child's age, or a film's, can change."""
    return marks.filter(movie__in=Movie.objects.visible_to(user)) if user.is_child else marks


class RatingQuerySet(models.QuerySet["Rating"]):
    def trusted(self) -> Self:
        """Leave out suspended accounts and children's profiles, as averages and training do.

        With a few profiles, a member could otherwise make up five raters and read off another's stars.
        """
        return self.filter(user__is_active=True, user__age=None)


class Rating(models.Model):
    """Written through catalog.ratings, which keeps each film's spread in step."""

    class Source(models.IntegerChoices):
        SITE = 1, gettext_lazy("Site")
        API = 2, "API"
        IMPORT = 3, gettext_lazy("Import")
        DATASET = 4, gettext_lazy("Data set")

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        verbose_name=gettext_lazy("user"),
        related_name="ratings",
        db_index=False,
    )
    movie = models.ForeignKey(
        Movie, models.CASCADE, verbose_name=gettext_lazy("movie"), related_name="ratings"
    )
    stars = models.FloatField(gettext_lazy("stars"), choices=[(stars, f"{stars:g}") for stars in STAR_VALUES])
    rated_at = InstantField(gettext_lazy("rated at"), null=True, blank=True)
    source = models.PositiveSmallIntegerField(gettext_lazy("source"), choices=Source, default=Source.SITE)
    rough = models.BooleanField(
        gettext_lazy("rough"),
        default=False,
        help_text=gettext_lazy("A quick like or dislike, never shown as stars."),
    )

    objects = RatingQuerySet.as_manager()

    class Meta:
        verbose_name = gettext_lazy("rating")
        verbose_name_plural = gettext_lazy("ratings")
        constraints = [
            models.UniqueConstraint(fields=["user", "movie"], name="one_rating_a_film"),
            models.CheckConstraint(condition=Q(stars__in=STAR_VALUES), name="rating_in_half_stars"),
        ]

    def __str__(self) -> str:
        return _("%(user)s on %(movie)s") % {"user": self.user, "movie": self.movie}

    @property
    def shown_stars(self) -> float | None:
        return None if self.rough else self.stars

    @property
    def verdict(self) -> str | None:
        """Give "like" or "dislike" for a quick answer, and None for real stars."""
        if not self.rough:
            return None
        return "like" if self.stars == ROUGH_LIKE else "dislike"


class WatchlistEntry(models.Model):
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        verbose_name=gettext_lazy("user"),
        related_name="watchlist",
        db_index=False,
    )
    movie = models.ForeignKey(
        Movie, models.CASCADE, verbose_name=gettext_lazy("movie"), related_name="watchlist_entries"
    )
    added_at = models.DateTimeField(gettext_lazy("added at"), default=timezone.now)

    class Meta:
        verbose_name = gettext_lazy("watchlist entry")
        verbose_name_plural = gettext_lazy("watchlist entries")
        constraints = [models.UniqueConstraint(fields=["user", "movie"], name="on_a_watchlist_once")]

    def __str__(self) -> str:
        return _("%(user)s saved %(movie)s") % {"user": self.user, "movie": self.movie}


class HiddenMovie(models.Model):
    class Reason(models.TextChoices):
        NOT_INTERESTED = "not_interested", gettext_lazy("Not interested")
        SEEN = "seen", gettext_lazy("Seen it")

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        verbose_name=gettext_lazy("user"),
        related_name="hidden_movies",
        db_index=False,
    )
    movie = models.ForeignKey(
        Movie, models.CASCADE, verbose_name=gettext_lazy("movie"), related_name="hidings"
    )
    reason = models.CharField(gettext_lazy("reason"), max_length=20, choices=Reason)
    hidden_at = models.DateTimeField(gettext_lazy("hidden at"), default=timezone.now)

    class Meta:
        verbose_name = gettext_lazy("hidden movie")
        verbose_name_plural = gettext_lazy("hidden movies")
        constraints = [
            models.UniqueConstraint(fields=["user", "movie"], name="hidden_once"),
            models.CheckConstraint(
                condition=Q(reason__in=["not_interested", "seen"]), name="hiding_reason_is_known"
            ),
        ]

    def __str__(self) -> str:
        return _("%(user)s hid %(movie)s") % {"user": self.user, "movie": self.movie}
