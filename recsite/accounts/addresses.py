"""A member's e-mail address, and the proof that it is theirs.

Confirming takes both the mailed key and the member's own session or token. The key alone would prove nothing
about a mistyped address, since its owner receives the key.
"""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from recsite.accounts.models import User, digest_of
from recsite.accounts.signin import confirm_password
from recsite.core.limits import Limit, TooManyAttempts
from recsite.core.queueing import queue_task

CONFIRMATION_LIFETIME = timedelta(days=3)
CONFIRMATIONS_BY_MEMBER = Limit("confirmation-member", 5, 3600)
CONFIRMATIONS_BY_MAILBOX = Limit("confirmation-mailbox", 5, 3600)


def change_email(request: HttpRequest, *, user: User, email: str, password: str) -> bool:
    """Set or clear the address. Once confirmed it can reset the password, so the password is asked for.

    Tell whether a link to confirm it was mailed.
    """
    try:
        email = User._meta.get_field("email").clean(User.objects.normalize_email(email), user)
    except ValidationError as error:
        raise ValidationError({"email": error.error_list}) from None
    confirm_password(request, user=user, password=password)
    user.email = email
    user.save(update_fields=["email"])
    return offer_confirmation(user)


def awaits_confirmation(user: User) -> bool:
    return settings.MAIL_IS_SET_UP and bool(user.email) and not user.email_is_confirmed


def offer_confirmation(user: User) -> bool:
    """Mail the link for a new address. Past the limit it stands unconfirmed, and the member can ask later."""
    if awaits_confirmation(user):
        with suppress(TooManyAttempts):
            request_confirmation(user)
            return True
    return False


def request_confirmation(user: User) -> None:
    check_mail_is_set_up()
    if not awaits_confirmation(user):
        raise ValidationError(_("There is no address to confirm."))
    CONFIRMATIONS_BY_MEMBER.spend(user.pk)
    CONFIRMATIONS_BY_MAILBOX.spend(user.email.lower())
    queue_task("recsite.accounts.tasks.send_confirmation_mail", user.pk, get_language())


def confirmation_path(user: User) -> str:
    return f"{reverse('account_confirm_email')}?key={_signer(user).sign('email')}"


def confirm_email(*, user: User, key: str) -> None:
    try:
        _signer(user).unsign(key.encode(errors="replace").decode(), CONFIRMATION_LIFETIME)
    except signing.BadSignature:
        text = _("This link has expired, or is for another account or address. Ask for a new one.")
        raise ValidationError({"key": text}) from None
    user.confirmed_email = user.email
    user.save(update_fields=["confirmed_email"])


def check_mail_is_set_up() -> None:
    if not settings.MAIL_IS_SET_UP:
        raise PermissionDenied(_("This site sends no mail. Ask its admin for a reset link."))


def _signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"confirm-email:{user.pk}:{digest_of(user.email)}", sep=".")
