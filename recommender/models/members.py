"""What members tell the recommender beyond their ratings."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models import Movie
from recommender.engine.data import Feature, FeatureKind

NEVER_KINDS = ["genre", "actor", "director", "decade", "language"]


class TasteRule(models.Model):
    """A member's correction of what the site has learned about one feature."""

    class Effect(models.TextChoices):
        MUTE = "mute", _("Not because of this")
        NEVER = "never", _("Never show this")

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="taste_rules", db_index=False
    )
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in FeatureKind])
    key = models.CharField(max_length=100, blank=True)
    effect = models.CharField(max_length=10, choices=Effect)
    created_at = models.DateTimeField(default=timezone.now)
    was_muted = models.BooleanField(default=False, help_text="Undoing this “never” brings the mute back.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "kind", "key"], name="one_rule_a_feature"),
            models.CheckConstraint(
                condition=Q(effect="mute") | Q(effect="never", kind__in=NEVER_KINDS),
                name="rule_effect_fits_its_kind",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.effect} {self.kind} {self.key}"

    @property
    def feature(self) -> Feature:
        return Feature(FeatureKind(self.kind), self.key)


class UnseenMovie(models.Model):
    """A "not seen" answer in the first run of films. It is not asked again, but can be recommended."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="unseen_movies", db_index=False
    )
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="+")
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "movie"], name="unseen_once")]

    def __str__(self) -> str:
        return f"{self.user} has not seen {self.movie}"
