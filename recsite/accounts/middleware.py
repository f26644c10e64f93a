from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from recsite.accounts.children import is_closed_to_children
from recsite.accounts.models import age_limit


def keep_out_of_caches(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """Unless a view says otherwise. Back then shows what has changed since, and nothing after signing out."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return respond


class PrivateSiteMiddleware(LoginRequiredMiddleware):
    """On a private site, send visitors to sign in. API views are exempt here and answer 401 themselves."""

    def process_view(self, request: HttpRequest, *view: Any) -> Any:
        return super().process_view(request, *view) if settings.REQUIRE_SIGN_IN else None


class ChildMiddleware(MiddlewareMixin):
    """Keep a child's profile off the adults' pages. API views go by the token, and refuse for themselves."""

    def process_view(self, request: HttpRequest, *view: Any) -> Any:
        path = request.path_info
        if (
            is_closed_to_children(path)
            and not path.startswith("/api/")
            and age_limit(request.user) is not None
        ):
            return render(request, "accounts/for_adults.html", status=403)
        return None
