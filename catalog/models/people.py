"""Actors and directors, and their credits."""

from __future__ import annotations

from typing import Any, Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from catalog.models.movies import Movie, name_key, reads_korean
from recsite.accounts.models import User, age_limit
from recsite.core.addresses import path_to


class PersonQuerySet(models.QuerySet["Person"]):
    def visible_to(self, user: User | AnonymousUser | None) -> Self:
        """For a child, keep the people of the films that they may see."""
        if age_limit(user) is None:
            return self.all()
        return self.filter(pk__in=Credit.objects.visible_to(user).values("person"))


class Person(models.Model):
    """Namesakes are told apart by their Wikidata id or their qualifier, where a source gives one."""

    name = models.CharField(_("name"), max_length=200, db_index=True)
    name_key = models.CharField(max_length=200, default="", db_index=True, editable=False)
    qualifier = models.CharField(
        _("qualifier"), max_length=60, blank=True, help_text=_("For a namesake, such as “director”.")
    )
    wikidata_id = models.CharField(_("wikidata id"), max_length=20, blank=True, db_index=True)
    korean_name = models.CharField(_("korean name"), max_length=200, blank=True)

    objects = PersonQuerySet.as_manager()

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")

    def __str__(self) -> str:
        return f"{self.name} ({self.qualifier})" if self.qualifier else self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name_key = name_key(self.name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return path_to("person", self.pk)

    @property
    def local_name(self) -> str:
        return self.korean_name if self.korean_name and reads_korean() else self.name


class CreditQuerySet(models.QuerySet["Credit"]):
    def visible_to(self, user: User | AnonymousUser | None) -> Self:
        return (
            self.all() if age_limit(user) is None else self.filter(movie__in=Movie.objects.visible_to(user))
        )

    def in_billing_order(self) -> Self:
        return self.order_by(F("billing").asc(nulls_last=True), "id")


class Credit(models.Model):
    class Role(models.TextChoices):
        ACTOR = "actor", _("Actor")
        DIRECTOR = "director", _("Director")

    movie = models.ForeignKey(Movie, models.CASCADE, related_name="credits", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="credits")
    role = models.CharField(max_length=10, choices=Role)
    billing = models.PositiveSmallIntegerField(null=True, blank=True, help_text=_("A lead's place, from 0."))

    objects = CreditQuerySet.as_manager()

    class Meta:
        verbose_name = _("credit")
        verbose_name_plural = _("credits")
        constraints = [
            models.UniqueConstraint(fields=["movie", "role", "person"], name="one_credit_a_role"),
            models.CheckConstraint(condition=Q(role__in=["actor", "director"]), name="credit_role_is_known"),
        ]

    def __str__(self) -> str:
        return f"{self.person}, {self.role}"
