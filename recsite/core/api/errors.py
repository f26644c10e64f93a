"""The one shape of every error."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Annotated, Any

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, RequestDataTooBig, ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler
from typing_extensions import TypedDict

from recsite.core.limits import TooManyAttempts

CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    410: "cursor_expired",
    411: "length_required",
    413: "too_large",
    415: "unsupported_media_type",
    429: "throttled",
}


class Problem(TypedDict):
    code: Annotated[str, f"One of {', '.join(CODES.values())} or error."]
    message: Annotated[str, "For people to read."]
    fields: Annotated[dict[str, list[str]], "Messages by field or parameter. Nested names have dots."]


class Error(TypedDict):
    error: Problem


class Conflict(exceptions.APIException):
    status_code = HTTPStatus.CONFLICT


class Gone(exceptions.APIException):
    status_code = HTTPStatus.GONE


class LengthRequired(exceptions.APIException):
    status_code = HTTPStatus.LENGTH_REQUIRED
    default_detail = gettext_lazy("Send the body with a Content-Length, not in chunks.")


class TooLarge(exceptions.APIException):
    status_code = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


def describe_problem(status: int, detail: Any) -> Problem:
    """Describe a message, or the nested lists and dictionaries of messages that validation gives."""
    fields: dict[str, list[str]] = {}
    sentences = []
    for field, message in _flatten(detail, ()):
        sentences.append(f"{field}: {message}" if field else message)
        if field:
            fields.setdefault(field, []).append(message)
    return {"code": CODES.get(status, "error"), "message": " ".join(sentences), "fields": fields}


def _flatten(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            general = key in (NON_FIELD_ERRORS, api_settings.NON_FIELD_ERRORS_KEY)
            yield from _flatten(inner, path if general else (*path, str(key)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten(inner, path)
    else:
        yield ".".join(path), str(detail)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    response = exception_handler(_as_api_exception(error), context)
    if response is not None:
        detail = response.data if response.status_code == 400 else response.data["detail"]
        response.data = Error(error=describe_problem(response.status_code, detail))
    return response


def _as_api_exception(error: Exception) -> Exception:
    if isinstance(error, TooManyAttempts):
        return exceptions.Throttled(error.retry_after, _("Too many requests."))
    if isinstance(error, ValidationError):
        return exceptions.ValidationError(
            error.message_dict if hasattr(error, "error_dict") else error.messages
        )
    if isinstance(error, exceptions.ParseError):
        return exceptions.ValidationError(error.detail)
    if isinstance(error, exceptions.UnsupportedMediaType):
        return exceptions.UnsupportedMediaType(
            "", _("%(detail)s Set Content-Type as the schema says.") % {"detail": error.detail}
        )
    if isinstance(error, RequestDataTooBig):
        return TooLarge(
            _("A body may hold %(data_upload_max_memory_size)s bytes at most.")
            % {"data_upload_max_memory_size": f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,}"}
        )
    return error
