from __future__ import annotations

import hashlib
import unicodedata
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.contrib.auth.models import UserManager as BaseUserManager
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from recsite.core.clock import pending

NAME_TAKEN = gettext_lazy("That name is taken.")
TOKEN_LIFETIME = timedelta(days=90)  # Since its last use.
INVITATION_LIFETIME = timedelta(days=14)
OLDEST_CHILD = 17


def digest_of(secret: str) -> str:
    """Hash a token for storage. A token is too random to guess, so it needs no salt or slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def username_key(username: str) -> str:
    """Give what every spelling of a name shares. Databases disagree on case beyond A to Z, so it's stored."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", username).casefold())


class UserQuerySet(models.QuerySet["User"]):
    def members(self) -> Self:
        """Keep the site's own people, without the raters of imported data sets."""
        return self.filter(dataset="")

    def named(self, username: str) -> Self:
        """Keep the member of this name in any letter case, since phones capitalise what is typed."""
        return self.members().filter(username_key=username_key(username))

    def find_member(self, username: str) -> User | None:
        """Among namesakes, choose the one whose letters beyond A to Z are in the typed case."""
        typed = User.normalize_username(username).encode(errors="replace").lower()
        found = self.named(username).order_by("namesake")
        return min(found, key=lambda user: user.username.encode().lower() != typed, default=None)


class UserManager(BaseUserManager["User"].from_queryset(UserQuerySet)):  # type: ignore[misc]
    def get_by_natural_key(self, username: str | None) -> User:
        return self.find_member(username or "") or super().get_by_natural_key(username)


class User(AbstractUser):
    """A member, a profile for their child, or a data set's rater. A suspended account is an inactive one."""

    dataset = models.CharField(
        gettext_lazy("dataset"), max_length=100, blank=True, editable=False, help_text="Empty for a member."
    )
    rater_id = models.BigIntegerField(
        null=True, editable=False, help_text="The rater's number in the data set."
    )
    is_sample = models.BooleanField(
        gettext_lazy("is sample"),
        default=False,
        help_text=gettext_lazy("An invented member who shows the site off."),
    )
    username_key = models.TextField(default="", db_default="", editable=False)
    namesake = models.PositiveSmallIntegerField(
        default=0,
        db_default=0,
        editable=False,
        help_text="Numbers the members who had names that differ only in case before that was refused.",
    )
    confirmed_email = models.EmailField(default="", db_default="", blank=True, editable=False)
    language = models.CharField(
        max_length=10,
        default="",
        db_default="",
        editable=False,
        help_text=gettext_lazy("Empty to follow the browser."),
    )

    # Kept by recsite.accounts.children.
    parent = models.ForeignKey("self", models.CASCADE, null=True, editable=False, related_name="children")
    age = models.PositiveSmallIntegerField(null=True, editable=False, help_text="A child's, in years.")
    pin = models.CharField(max_length=128, default="", db_default="", editable=False, help_text="Hashed.")
    pin_failures = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        verbose_name = gettext_lazy("user")
        verbose_name_plural = gettext_lazy("users")
        constraints = [
            models.UniqueConstraint(fields=["dataset", "rater_id"], name="one_account_a_rater"),
            models.UniqueConstraint(
                fields=["username_key", "namesake"],
                condition=Q(dataset=""),
                name="one_member_a_name",
                violation_error_message=NAME_TAKEN,
            ),
            models.CheckConstraint(
                condition=Q(dataset="", rater_id=None)
                | (~Q(dataset="") & Q(rater_id__isnull=False, password__startswith="!", is_staff=False)),
                name="raters_are_numbered_and_cannot_sign_in",
            ),
            models.CheckConstraint(
                condition=Q(parent=None, age=None)
                | Q(parent__isnull=False, age__isnull=False, age__lte=OLDEST_CHILD)
                & Q(password__startswith="!", is_staff=False, is_superuser=False),
                name="children_have_an_age_and_no_rights",
            ),
        ]

    def clean(self) -> None:
        super().clean()
        is_unchanged = User.objects.filter(pk=self.pk, username=self.username).exists()
        if self.dataset or is_unchanged or not self.username:  # A form leaves out a name that it refused.
            return
        if User.objects.named(self.username).exclude(pk=self.pk).exists():
            raise ValidationError({"username": NAME_TAKEN})

    def save(self, *, update_fields: Any = None, **options: Any) -> None:
        """Keep the columns that follow from the name and the address in step with them."""
        fields = None if update_fields is None else set(update_fields)
        if fields is None or "username" in fields:
            if (key := username_key(self.username)) != self.username_key:
                self.username_key, self.namesake = key, 0
            fields = fields and fields | {"username_key", "namesake"}
        if fields is None or "email" in fields:
            self.confirmed_email = self.email if self.email_is_confirmed else ""
            fields = fields and fields | {"confirmed_email"}
        super().save(update_fields=fields, **options)

    @property
    def is_child(self) -> bool:
        return self.age is not None

    @property
    def email_is_confirmed(self) -> bool:
        return bool(self.email) and self.email == self.confirmed_email


def age_limit(user: User | AnonymousUser | None) -> int | None:
    """Give the age that every film shown to someone must suit. Only a child's profile has one."""
    return user.age if isinstance(user, User) else None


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
    last_used_at = models.DateTimeField(
        default=timezone.now, help_text=gettext_lazy("Right to within a day.")
    )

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

    note = models.CharField(
        gettext_lazy("for"), max_length=100, blank=True, help_text=gettext_lazy("A reminder for staff.")
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(
        User,
        models.SET_NULL,
        verbose_name=gettext_lazy("created by"),
        null=True,
        editable=False,
        related_name="+",
    )
    expires_at = models.DateTimeField(gettext_lazy("expires at"), editable=False)
    used_at = models.DateTimeField(gettext_lazy("used at"), null=True, editable=False)
    used_by = models.ForeignKey(User, models.CASCADE, null=True, editable=False, related_name="+")

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = gettext_lazy("invitation")
        verbose_name_plural = gettext_lazy("invitations")

    def __str__(self) -> str:
        return f"Invitation {self.pk}"  # Not the note: the admin's log would keep a person's name for good.
