"""Changing and resetting a password."""

import re

from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from recsite.accounts.addresses import check_mail_is_set_up
from recsite.accounts.models import DeviceToken, User, UserQuerySet
from recsite.accounts.signin import confirm_password
from recsite.core.limits import Limit, client_address
from recsite.core.queueing import queue_task

MAX_PASSWORD_LENGTH = 1000
RESETS_BY_ADDRESS = Limit("reset-address", 20, 3600)
RESETS_BY_MAILBOX = Limit("reset-mailbox", 5, 3600)
RESET_SPENT = gettext_lazy("This link has been used or has expired. Ask for a new one.")


def check_new_password(password: str, user: User, field: str) -> None:
    if len(password) > MAX_PASSWORD_LENGTH:
        raise ValidationError(
            {field: _("Use at most %(limit)s characters.") % {"limit": MAX_PASSWORD_LENGTH}}
        )
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({field: error.error_list}) from None


def change_password(
    request: HttpRequest, *, user: User, old_password: str, new_password: str, keep: DeviceToken | None = None
) -> None:
    """Set the password, ending every session and every token but `keep`."""
    confirm_password(request, user=user, password=old_password, field="old_password")
    check_new_password(new_password, user, "new_password")
    user.set_password(new_password)
    with transaction.atomic():
        user.save(update_fields=["password"])  # Revokes all tokens: see RevokeOnPasswordChange.
        if keep:
            keep.save()


def request_password_reset(request: HttpRequest, *, email: str) -> None:
    """Mail a link to each member who confirmed this address. The answer doesn't tell if there is one."""
    check_mail_is_set_up()
    RESETS_BY_ADDRESS.spend(client_address(request))
    RESETS_BY_MAILBOX.spend(email.lower())
    for user_id in resettable_by_mail().filter(email__iexact=email).values_list("id", flat=True):
        queue_task("recsite.accounts.tasks.send_reset_mail", user_id, get_language())


def resettable_members() -> UserQuerySet:
    return User.objects.members().filter(is_active=True, parent=None)


def resettable_by_mail() -> UserQuerySet:
    return resettable_members().filter(confirmed_email=F("email")).exclude(email="")


def reset_path(user: User) -> str:
    """Give the path of a link that works until the password changes or the member signs in."""
    return f"{reverse('account_reset_confirm')}?key={user.pk}-{default_token_generator.make_token(user)}"


def member_to_reset(key: str) -> User:
    parts = re.fullmatch(r"([0-9]{1,18})-([0-9a-z-]+)", key)
    user = parts and resettable_members().filter(pk=int(parts[1])).first()
    if not (parts and user and default_token_generator.check_token(user, parts[2])):
        raise ValidationError({"key": RESET_SPENT})
    return user


def reset_password(*, key: str, new_password: str) -> User:
    """Set the password from a reset link's key, ending every session and token."""
    user = member_to_reset(key)
    check_new_password(new_password, user, "new_password")
    user.set_password(new_password)
    user.save(update_fields=["password"])
    return user
