"""Turning endpoints and their return types into OpenAPI."""

import inspect
import re
from datetime import datetime
from http import HTTPStatus
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

from django.conf import settings
from django.http import HttpResponseBase
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent, resolve_type_hint
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework.fields import CharField
from rest_framework.permissions import AllowAny

from recsite.accounts.api.views import CatalogueView, StaffView
from recsite.accounts.children import is_closed_to_children
from recsite.core.api.endpoints import Endpoint
from recsite.core.api.errors import Error

Schema = dict[str, Any]

RETRY_AFTER = OpenApiParameter(
    "Retry-After", int, OpenApiParameter.HEADER, required=True, description="In seconds.", response=[429]
)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "recsite.accounts.api.access.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> Schema:
        return {"type": "http", "scheme": "bearer"}


class RowSchema(OpenApiSerializerFieldExtension):
    target_class = "recsite.core.api.fields.Row"

    def map_serializer_field(self, auto_schema: AutoSchema, direction: Any) -> Schema:
        shape = auto_schema.resolve_serializer(self.target.shape, direction).ref
        return {"anyOf": [shape, {"description": "Any other row is reported as invalid."}]}


class EndpointSchema(AutoSchema):
    @property
    def handler(self) -> Any:
        return getattr(self.view, self.method.lower())

    @property
    def declared(self) -> Endpoint:
        return self.handler.endpoint

    def get_operation_id(self) -> str:
        name = type(self.view).__name__.removesuffix("View")
        return self.method.lower() + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)

    def get_summary(self) -> str:
        return (inspect.getdoc(self.handler) or "").partition("\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return (inspect.getdoc(self.handler) or "").partition("\n")[2].strip()

    def get_auth(self) -> list[Any]:
        token_is_optional = isinstance(self.view, CatalogueView) and not settings.REQUIRE_SIGN_IN
        return super().get_auth() + [{}] * token_is_optional

    def get_override_parameters(self) -> list[Any]:
        return [RETRY_AFTER] if self.declared.query is None else [RETRY_AFTER, self.declared.query]

    def get_request_serializer(self) -> Any:
        return self.declared.body

    def get_response_serializers(self) -> Any:
        returned = get_type_hints(self.handler)["return"]
        status, content = self.declared.status, None
        if returned is NoneType:
            status = 204
        elif not (isinstance(returned, type) and issubclass(returned, HttpResponseBase)):
            content = self.describe(returned)
        else:  # A download, whose view lists its `media_types`.
            files = {
                (status, kind): OpenApiResponse(
                    {"type": "object" if "json" in kind else "string"}, "The file"
                )
                for kind in self.view.media_types  # type: ignore[attr-defined]
            }
            return files | self.error_responses()
        return {status: OpenApiResponse(content, HTTPStatus(status).phrase)} | self.error_responses()

    def error_responses(self) -> dict[Any, Any]:
        statuses = {429, *self.declared.errors}
        if self.declared.query is not None:
            statuses |= {400}
        if self.declared.body is not None:
            statuses |= {400, 411, 413, 415}
        if AllowAny not in self.view.permission_classes:
            statuses |= {401}
        if isinstance(self.view, StaffView) or is_closed_to_children(self.path):
            statuses |= {403}
        if "{" in self.path:
            statuses |= {404}
        error = self.describe(Error)
        return {status: OpenApiResponse(error, HTTPStatus(status).phrase) for status in sorted(statuses)}

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # A page is described whole by its return type.

    def _insert_field_validators(self, field: Any, schema: Schema) -> None:
        super()._insert_field_validators(field, schema)
        if isinstance(field, CharField):
            schema.setdefault("pattern", r"^[^\x00]*$")

    def describe(self, hint: Any, item: Any = None) -> Schema:
        """Give the JSON Schema of a type hint, in which a type variable stands for `item`."""
        origin, arguments = get_origin(hint), get_args(hint)
        if isinstance(hint, TypeVar):
            return self.describe(item)
        if is_typeddict(origin or hint):
            return self.describe_object(origin or hint, *arguments)
        if origin is Annotated:
            return self.describe(arguments[0], item) | {"description": arguments[1]}
        if origin is list:
            return {"type": "array", "items": self.describe(arguments[0], item)}
        if origin in (Union, UnionType):
            return {"anyOf": [self.describe(argument, item) for argument in arguments]}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.describe(arguments[1], item)}
        if hint is Any:
            return {}
        if hint is NoneType:
            return {"type": "null"}
        if hint is datetime:
            return {"type": "string", "format": "date-time"}
        return resolve_type_hint(hint)

    def describe_object(self, shape: Any, item: Any = None) -> Schema:
        name = (item.__name__ if item else "") + shape.__name__
        component = ResolvedComponent(name, ResolvedComponent.SCHEMA, object=shape)
        if component not in self.registry:
            hints = get_type_hints(shape, include_extras=True)
            component.schema = {
                "type": "object",
                "properties": {key: self.describe(hint, item) for key, hint in hints.items()},
                "required": list(hints),
            }
            if shape.__doc__:
                component.schema["description"] = inspect.cleandoc(shape.__doc__)
            self.registry.register(component)
        return component.ref
