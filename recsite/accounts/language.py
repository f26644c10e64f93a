"""Which language a request is answered in: the member's choice, or a visitor's, or else the browser's.

The API goes by Accept-Language alone, so a choice made on the site never changes what a program reads.
"""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.middleware import get_user
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _

from recsite.accounts.models import User

Responder = Callable[[HttpRequest], HttpResponse]
# A cover's address tells its language, and learning who asks would cost two queries for each.
_IMPERSONAL = ("/api/", "/covers/")


def choose_language(*, user: User, language: str) -> None:
    """An empty choice leaves it to the browser."""
    codes = dict(settings.LANGUAGES)
    if language and language not in codes:
        raise ValidationError({"language": _("Choose one of: %(choices)s.") % {"choices": ", ".join(codes)}})
    user.language = language
    user.save(update_fields=["language"])


def use_browsers_language(get_response: Responder) -> Responder:
    """It runs before the session is read, so that even a refusal or an outage is in that language."""

    def respond(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
        translation.activate(translation.get_language_from_request(request))
        try:
            response = get_response(request)
            response.headers.setdefault(
                "Content-Language", translation.get_language() or settings.LANGUAGE_CODE
            )
        finally:
            translation.deactivate()
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return respond


def use_members_language(get_response: Responder) -> Responder:
    def respond(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(_IMPERSONAL):
            request.user = get_user(request)  # In place of its lazy stand-in, which slows each later use.
            if chosen := getattr(request.user, "language", ""):
                translation.activate(chosen)
        return get_response(request)

    return respond
