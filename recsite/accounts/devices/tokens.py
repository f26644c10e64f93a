"""Device tokens for the API. django-rest-knox would write to the database on reads, to keep one alive."""

import secrets
from datetime import timedelta

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from recsite.accounts.models import DeviceToken, User, digest_of
from recsite.core.clock import is_recent
from recsite.core.database.plain_reads import read_instance
from recsite.core.queueing import queue_task

MAX_TOKENS = 100
RENEW_AFTER = timedelta(days=1)


def create_token(*, user: User, name: str = "") -> tuple[DeviceToken, str]:
    """Give the new row and its secret, which cannot be had again. Past the cap, the least used one goes."""
    secret = secrets.token_hex(32)
    token = DeviceToken(user=user, name=name.strip() or _("Unnamed device"), digest=digest_of(secret))
    token.clean_fields(exclude=["user"])
    if user.dataset:
        raise ValidationError({"username": _("An imported rater cannot sign in.")})
    token.save()
    surplus = user.tokens.order_by("-last_used_at", "-id").values_list("id", flat=True)[MAX_TOKENS:]
    DeviceToken.objects.filter(pk__in=list(surplus)).delete()
    return token, secret


def find_token(secret: str) -> DeviceToken | None:
    """Give the live token with this secret, with its active user, and keep it alive. One query, no write."""
    token = read_instance(DeviceToken, "digest", digest_of(secret), related="user")
    if not token or token.expires_at <= timezone.now() or not token.user.is_active:
        return None
    if not is_recent(token.last_used_at, RENEW_AFTER) and cache.add(f"renewing-token:{token.pk}", True, 600):
        queue_task("recsite.accounts.tasks.renew_token", token.pk)
    return token


def sign_out_child(child: User) -> None:
    child.set_unusable_password()  # A new one, and sessions are tied to it.
    child.save(update_fields=["password"])
    child.tokens.all().delete()


class RevokeOnPasswordChange:
    """Listed among the password validators, which Django tells of a change however it was made."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return _("A new password signs out every other device.")

    def password_changed(self, password: str, user: User) -> None:
        user.tokens.all().delete()
        for child in user.children.all():  # From there, a PIN would lead back in.
            sign_out_child(child)
