"""Saying whether the site can serve: GET /healthz, and 503 for any request while the database is down."""

from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.log import log_response

from recsite.accounts.models import User

HEALTH_PATHS = ("/healthz", "/healthz/")


def answer_health_checks(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """First in the chain, since a probe comes over plain HTTP, by any host name and without signing in."""

    def respond(request: HttpRequest) -> HttpResponse:
        if request.path_info not in HEALTH_PATHS:
            return get_response(request)
        try:
            User.objects.exists()
        except Error:
            status, text = 503, "The database does not answer.\n"
        else:
            status, text = 200, "ok\n"
        return HttpResponse(text, "text/plain", status, headers={"Cache-Control": "no-store"})

    return respond


class DatabaseOutageMiddleware(MiddlewareMixin):
    """An outage is no fault of the code, and a traceback for each request would bury the rest of the log."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Error) or (connection.connection and connection.is_usable()):
            return None
        response = HttpResponse(render_to_string("500.html"), status=503)
        cause = str(error).partition("\n")[0]
        log_response("The database does not answer: %s", cause, response=response, request=request)
        return response
