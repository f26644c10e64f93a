"""Who is asking, whether they may, and how often."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from recsite.accounts.devices.tokens import find_token
from recsite.accounts.models import DeviceToken, User
from recsite.core.limits import Limit, client_address


class BearerToken(BaseAuthentication):
    """The only way in. The site's session cookie counts for nothing here, so no request can be forged."""

    def authenticate(self, request: Request) -> tuple[User, DeviceToken] | None:
        scheme, _, secret = request._request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = find_token(secret.strip())
        if token is None:
            raise AuthenticationFailed(gettext("This token is unknown, expired or revoked. Sign in again."))
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class VisitorsUnlessPrivate(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.is_authenticated or not settings.REQUIRE_SIGN_IN


class PermittedStaff(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        needed = view.needs.get("GET" if request.method == "HEAD" else request.method)
        # A method that the view lacks needs nothing, and goes on to its 405.
        return request.user.is_staff and (needed is None or request.user.has_perm(needed))


class GeneralLimit(BaseThrottle):
    """Counts by member, over all their devices, or else by address. Raises TooManyAttempts."""

    def allow_request(self, request: Request, view: object) -> bool:
        if request.user.is_authenticated:
            Limit("api-member", settings.MEMBER_REQUESTS_A_MINUTE, 60).spend(request.user.pk)
        else:
            Limit("api-visitor", settings.VISITOR_REQUESTS_A_MINUTE, 60).spend(client_address(request))
        return True
