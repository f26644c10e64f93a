"""Signing in through an OpenID Connect provider. django-allauth speaks the protocol; the rules are here."""

import logging
import re
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from recsite.accounts.models import User, digest_of
from recsite.accounts.signup import admit, check_sign_up_is_open, free_name
from recsite.accounts.views.base import refuse

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        # A subject is unique only at its provider: another provider's must not open the same account.
        sociallogin.account.uid = digest_of(f"{settings.OIDC_URL} {sociallogin.account.uid}")
        sociallogin.account.extra_data = {}
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Open an account for a newcomer. A matching name or address never joins them to an existing one."""
        if sociallogin.is_existing and not sociallogin.user.is_active:
            _stop(request, _("This account is suspended."))
        if sociallogin.is_existing or sociallogin.state["process"] == "connect":
            return
        invitation = sociallogin.state.get("data", {}).get("invitation", "")
        verified = [address.email for address in sociallogin.email_addresses if address.verified]
        email = verified[0] if verified else ""
        user = User(username=_username(sociallogin.user), email=email, confirmed_email=email)
        user.set_unusable_password()
        try:
            check_sign_up_is_open(invitation)
            with transaction.atomic():
                admit(request, user=user, invitation=invitation)
                sociallogin.user = sociallogin.account.user = user
                sociallogin.account.save()
        except PermissionDenied as error:
            _stop(request, str(error))
        except ValidationError as error:
            _stop(request, error.messages[0])
        sociallogin.state.setdefault("next", reverse("onboarding"))

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Any = None,
        extra_context: Any = None,
    ) -> None:
        logger.warning("Signing in through %s failed: %s", settings.OIDC_NAME, exception or error)
        _stop(
            request,
            _("Signing in through %(oidc_name)s was cancelled or didn't work. Try again.")
            % {"oidc_name": settings.OIDC_NAME},
        )

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")


def _username(proposed: User) -> str:
    name = User.normalize_username(proposed.username or proposed.first_name)
    return free_name(re.sub(r"[^\w.@+-]", "", name)[:140] or "member")


def _stop(request: HttpRequest, reason: str) -> NoReturn:
    raise ImmediateHttpResponse(refuse(request, _("Sign in"), reason))
