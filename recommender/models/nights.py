"""Movie nights, their votes and what comes of them."""

from __future__ import annotations

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from catalog.models import Movie
from recsite.core.clock import is_pending

INVITATION_LIFETIME = timedelta(days=7)


class MovieNight(models.Model):
    """A group that gets picks together. It has no owner, and ends when its last guest leaves."""

    NAME_LENGTH = 80

    name = models.CharField(max_length=NAME_LENGTH)
    guests = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="movie_nights")
    watchlist_sharers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="nights_with_watchlist")
    invitation = models.CharField(max_length=64, unique=True, editable=False)
    invitation_expires_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def invitation_is_open(self) -> bool:
        return is_pending(self.invitation_expires_at, INVITATION_LIFETIME)

    def age_limit(self) -> int | None:
        """Give the age of the youngest child among the guests, which every film must suit."""
        return min((guest.age for guest in self.guests.all() if guest.age is not None), default=None)


class Vote(models.Model):
    """A film is on a night's ballot for as long as a guest has a vote or a veto on it."""

    class Choice(models.TextChoices):
        FOR = "for"
        VETO = "veto"

    night = models.ForeignKey(MovieNight, models.CASCADE, related_name="votes", db_index=False)
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="night_votes")
    choice = models.CharField(max_length=4, choices=Choice)
    nominated_at = models.DateTimeField(help_text="When the film got its first vote, which fixes its place.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["night", "movie", "user"], name="one_vote_a_film"),
            models.CheckConstraint(condition=Q(choice__in=["for", "veto"]), name="vote_choice_is_known"),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.choice} {self.movie}"


class Winner(models.Model):
    night = models.ForeignKey(MovieNight, models.CASCADE, related_name="winners")
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="+")
    chosen_at = models.DateTimeField(default=timezone.now)
    is_current = models.BooleanField(default=True, help_text="Until the next vote starts.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["night"], condition=Q(is_current=True), name="one_current_winner")
        ]

    def __str__(self) -> str:
        return f"{self.night} chose {self.movie}"


class RatingRequest(models.Model):
    """Asks a guest what they thought of a winner. It outlives the night, which they may leave at once."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="rating_requests", db_index=False
    )
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="+")
    winner = models.ForeignKey(Winner, models.SET_NULL, null=True, related_name="rating_requests")
    due_at = models.DateTimeField(help_text="When the film would be over.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "movie"], name="asked_once_a_film")]

    def __str__(self) -> str:
        return f"Ask {self.user} about {self.movie}"
