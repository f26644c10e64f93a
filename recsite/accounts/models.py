from __future__ import annotations

import hashlib
from datetime import datetime, timedelta
from typing import ClassVar, Self

from django.contrib.auth.models import AbstractUser
from django.contrib.auth.models import UserManager as BaseUserManager
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from recsite.core.clock import pending

NAME_TAKEN = "That name is taken."
TOKEN_LIFETIME = timedelta(days=90)  # Since its last use.
INVITATION_LIFETIME = timedelta(days=14)


def digest_of(secret: str) -> str:
    """Hash a token for storage. A token is too random to guess, so it needs no salt or slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class UserQuerySet(models.QuerySet["User"]):
    def members(self) -> Self:
        """Keep the site's own people, without the raters of imported data sets."""
        return self.filter(dataset="")

    def named(self, username: str) -> Self:
        """Keep the member of this name in any letter case, since phones capitalise what is typed."""
        name = User.normalize_username(username)
        return self.members().alias(lower=Lower("username")).filter(lower=Lower(models.Value(name)))


class UserManager(BaseUserManager["User"].from_queryset(UserQuerySet)):  # type: ignore[misc]
    pass


class User(AbstractUser):
    """A member, or a rater of an imported data set. A suspended account is an inactive one."""

    dataset = models.CharField(max_length=100, blank=True, editable=False, help_text="Empty for a member.")
    rater_id = models.BigIntegerField(
        null=True, editable=False, help_text="The rater's number in the data set."
    )
    is_sample = models.BooleanField(default=False, help_text="An invented member who shows the site off.")

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "rater_id"], name="one_account_a_rater"),
            models.UniqueConstraint(Lower("username"), condition=Q(dataset=""), name="one_member_a_name"),
            models.CheckConstraint(
                condition=Q(dataset="", rater_id=None)
                | (~Q(dataset="") & Q(rater_id__isnull=False, password__startswith="!", is_staff=False)),
                name="raters_are_numbered_and_cannot_sign_in",
            ),
        ]

    def clean(self) -> None:
        super().clean()
        if not self.dataset and User.objects.named(self.username).exclude(pk=self.pk).exists():
            raise ValidationError({"username": NAME_TAKEN})


class DeviceTokenQuerySet(models.QuerySet["DeviceToken"]):
    def live(self) -> Self:
        return self.filter(last_used_at__gt=timezone.now() - TOKEN_LIFETIME)

    def expired(self) -> Self:
        return self.filter(last_used_at__lte=timezone.now() - TOKEN_LIFETIME)


class DeviceToken(models.Model):
    """What one app or script signs in to the API with. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(default=timezone.now, help_text="Right to within a day.")

    objects = DeviceTokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def expires_at(self) -> datetime:
        return self.last_used_at + TOKEN_LIFETIME


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        return self.filter(pending("expires_at", INVITATION_LIFETIME), used_at=None)


class Invitation(models.Model):
    """Lets one person sign up. Only the hash of its key is kept."""

    note = models.CharField("for", max_length=100, blank=True, help_text="A reminder for staff.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    expires_at = models.DateTimeField(editable=False)
    used_at = models.DateTimeField(null=True, editable=False)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.note or f"Invitation {self.pk}"
