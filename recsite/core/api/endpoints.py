"""What every endpoint is made of.

Serializers check what comes in. What goes out is a `TypedDict`, built by hand because a serializer
would take longer than the rest of the request; its type is the schema, and mypy holds the two together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpResponseBase
from django.urls import register_converter
from django.urls.converters import IntConverter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListField, Serializer
from rest_framework.views import APIView

from recsite.core.api.errors import LengthRequired


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"  # A longer number would overflow in the database.


register_converter(IdConverter, "id")


@dataclass(frozen=True)
class Endpoint:
    query: Serializer | None
    body: Serializer | None
    status: int
    errors: tuple[int, ...]


def endpoint(
    *,
    query: type[Serializer] | None = None,
    body: type[Serializer] | None = None,
    status: int = 200,
    errors: tuple[int, ...] = (),
) -> Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]:
    """Make a method an endpoint, which its docstring and return type describe in the schema.

    The method gets the checked `query` and `body` as dictionaries. It returns what to send, or None for
    204. `errors` adds to the statuses that follow from its input, address and permissions.
    """
    # One instance serves all requests: `run_validation` keeps no state, and copying fields is slow.
    declared = Endpoint(query() if query else None, body() if body else None, status, errors)

    def decorate(method: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        @wraps(method)
        def respond(view: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
            if declared.query is not None:
                arguments["query"] = declared.query.run_validation(_read_query(request, declared.query))
            if declared.body is not None:
                arguments["body"] = declared.body.run_validation(_read_body(request))
            result = method(view, request, **arguments)
            if isinstance(result, HttpResponseBase):
                return result
            return Response(result, status=204 if result is None else status)

        respond.endpoint = declared  # type: ignore[attr-defined]
        return respond

    return decorate


def _read_query(request: Request, serializer: Serializer) -> dict[str, Any]:
    # A plain dictionary, because given a QueryDict, DRF would take `?limit=` for no limit at all.
    return {
        name: values if isinstance(serializer.fields.get(name), ListField) else values[-1]
        for name, values in request.query_params.lists()
    }


def _read_body(request: Request) -> Any:
    # Django would read a chunked body as an empty one, and the error would blame the fields.
    if "HTTP_TRANSFER_ENCODING" in request.META and not request.META.get("CONTENT_LENGTH"):
        raise LengthRequired
    return request.data
