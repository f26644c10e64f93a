"""Opening an account, and the invitations that allow it.

It is our own, since allauth's has no invitations, and the API must open accounts by the same rules.
"""

import secrets
from itertools import count

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recsite.accounts.addresses import offer_confirmation
from recsite.accounts.links import absolute_url
from recsite.accounts.models import (
    INVITATION_LIFETIME,
    NAME_TAKEN,
    Invitation,
    InvitationQuerySet,
    User,
    digest_of,
)
from recsite.accounts.passwords import check_new_password
from recsite.core.limits import Limit, client_address

INVITATION_SPENT = gettext_lazy("This invitation has been used or has expired. Ask for a new one.")


def sign_up(
    request: HttpRequest, *, username: str, password: str, email: str = "", invitation: str = ""
) -> User:
    """Raises PermissionDenied where the site's mode forbids it, TooManyAttempts or ValidationError."""
    check_sign_up_is_open(invitation)
    user = User(username=User.normalize_username(username), email=User.objects.normalize_email(email))
    errors: dict[str, list[ValidationError]] = {}
    for check in (lambda: _check_identity(user), lambda: check_new_password(password, user, "password")):
        try:
            check()
        except ValidationError as error:
            errors |= error.error_dict
    if errors:
        raise ValidationError(errors)
    _allowance().check(client_address(request))  # Before the hash, which is slow on purpose.
    user.set_password(password)
    admit(request, user=user, invitation=invitation)
    offer_confirmation(user)
    return user


def admit(request: HttpRequest, *, user: User, invitation: str) -> None:
    """Save a new member against the address's allowance and, where one is needed, the invitation."""
    _allowance().spend(client_address(request))
    try:
        with transaction.atomic():
            user.save()
            if not _open_invitations(invitation).update(used_at=timezone.now(), used_by=user):
                check_sign_up_is_open(invitation)
    except IntegrityError:
        raise ValidationError({"username": NAME_TAKEN}) from None


def check_sign_up_is_open(invitation: str) -> None:
    if settings.SIGN_UP == "closed":
        raise PermissionDenied(_("This site isn't taking new members."))
    if settings.SIGN_UP == "invitation" and not _open_invitations(invitation).exists():
        raise PermissionDenied(
            INVITATION_SPENT if invitation else _("You need an invitation to join this site.")
        )


def free_name(wanted: str) -> str:
    """Give this name or, if it is taken, the first free one of wanted2, wanted3 and so on."""
    names = (f"{wanted}{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if not _is_taken(name))


def _allowance() -> Limit:
    return Limit("sign-up", settings.SIGN_UPS_AN_HOUR, 3600)


def _is_taken(username: str) -> bool:
    return User.objects.named(username).exists() or User.objects.filter(username=username).exists()


def _check_identity(user: User) -> None:
    user.clean_fields(exclude=["password"])
    if _is_taken(user.username):
        raise ValidationError({"username": NAME_TAKEN})


def _open_invitations(key: str) -> InvitationQuerySet:
    return Invitation.objects.open().filter(digest=digest_of(key))


def issue_invitation(request: HttpRequest, *, invitation: Invitation) -> str:
    """Save a new invitation and give its link, which cannot be had again."""
    key = secrets.token_urlsafe(24)
    invitation.digest = digest_of(key)
    invitation.expires_at = timezone.now() + INVITATION_LIFETIME
    invitation.save()
    return absolute_url(request, f"{reverse('account_signup')}?invitation={key}")
