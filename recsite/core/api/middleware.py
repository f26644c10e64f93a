"""What holds for every answer under /api/, including those that Django gives before any view."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext_lazy as _

from recsite.core.api.errors import Error, describe_problem

MESSAGES = {
    400: _("The request is malformed, or its Host is not one of this site's names."),
    404: _("There is no such endpoint. /api/v1/schema/ lists them all."),
    500: _("Something went wrong on the server. The fault has been logged."),
}


def api_responses(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path_info.startswith("/api/"):
            return response
        status = response.status_code
        if status == 301:
            # A missing final slash. After a 301, clients would send a write again as a GET.
            response.status_code = 308
        elif status >= 400 and response.get("Content-Type") != "application/json":
            problem = describe_problem(status, MESSAGES.get(status, response.reason_phrase))
            # Changed in place, since Django would log a new response as another error.
            response.content = JsonResponse(Error(error=problem)).content
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        # A client may keep what it read, but asks with its ETag before using it. Writes can return tokens.
        is_read = request.method in ("GET", "HEAD")
        response.headers.setdefault("Cache-Control", "private, no-cache" if is_read else "no-store")
        return response

    return respond
