"""Django limits a form's fields but not its files, which it writes to disk before a view sees them."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

MAX_BODY_MEGABYTES = 128  # Each upload page has a lower limit of its own, with a better message.


def refuse_huge_bodies(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    def respond(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        if str(length).isdecimal() and float(length) > MAX_BODY_MEGABYTES * 2**20:
            return HttpResponse(
                _("No request may be over %(limit)s MB.\n") % {"limit": MAX_BODY_MEGABYTES}, "text/plain", 413
            )
        return get_response(request)

    return respond
