"""Giving an app a token after the member has signed in with their browser, in whatever way they do.

It is the authorization code flow with PKCE (RFC 7636), as native apps use it (RFC 8252).
"""

import base64
import hashlib
import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from recsite.accounts.models import User, digest_of

CODE_SECONDS = 300
LOOPBACK = ("127.0.0.1", "::1", "localhost")
# With a dot, as in org.example.films. Browsers' own schemes, which would open any site, have none.
APP_SCHEME = re.compile(r"[a-z][a-z0-9+-]*(\.[a-z0-9+-]+)+")


def destination_of(redirect_uri: str) -> str:
    """Name where a code would go. It may reach only the member's device, or a site that the owner lists."""
    if re.fullmatch(r"[\w:/?\[\]!$&()*+,;=.~%-]+", redirect_uri, re.ASCII):
        try:
            parts = urlsplit(redirect_uri)
            origin, _port = f"{parts.scheme}://{parts.netloc}", parts.port
        except ValueError:
            pass
        else:
            if APP_SCHEME.fullmatch(parts.scheme):
                return parts.scheme
            if (
                parts.scheme == "http" and parts.hostname in LOOPBACK
            ) or origin in settings.CORS_ALLOWED_ORIGINS:
                return parts.netloc
    raise ValidationError(_("Use the app’s own scheme, this device or an origin in RECSITE_CORS_ORIGINS."))


def issue_code(*, user: User, device: str, challenge: str) -> str:
    grant = [user.pk, _password_stamp(user), device, challenge, secrets.token_urlsafe(12)]
    return signing.dumps(grant, salt=__name__)


def redeem_code(*, code: str, code_verifier: str) -> tuple[User, str]:
    """Give the member and the device's name, once, to the app that made the challenge."""
    answer = base64.urlsafe_b64encode(hashlib.sha256(code_verifier.encode()).digest()).rstrip(b"=")
    with suppress(signing.BadSignature, User.DoesNotExist):
        user_id, stamp, device, challenge, nonce = signing.loads(code, salt=__name__, max_age=CODE_SECONDS)
        user = User.objects.get(pk=user_id, is_active=True)
        is_sound = constant_time_compare(answer, challenge) and stamp == _password_stamp(user)
        if is_sound and cache.add(f"redeemed:{nonce}", True, 2 * CODE_SECONDS):
            return user, device
    raise ValidationError({"code": _("This code is used, expired or not for this verifier. Connect again.")})


def _password_stamp(user: User) -> str:
    """A new password ends every way in, a code too."""
    return digest_of(user.get_session_auth_hash())[:16]
