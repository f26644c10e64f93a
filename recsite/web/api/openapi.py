"""Turning endpoints and their return types into OpenAPI.

Before Python 3.12, pydantic reads only the `TypedDict` of `typing_extensions`.
"""

import inspect
import json
import re
from functools import cache
from http import HTTPStatus
from types import NoneType
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints

from django.conf import settings
from django.http import HttpResponseBase
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentIdentity, ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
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
    target_class = "recsite.core.api.fields.BatchRow"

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

    def describe(self, hint: Any) -> Schema:
        """Give the JSON Schema of a type, and register each `TypedDict` in it as a component."""
        described, components = _describe(hint)
        for name, schema in components.items():
            # With an identity, two shapes of one name are reported.
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, ComponentIdentity(schema))
            self.registry.register_on_missing(component)
        return described


class ResponseSchema(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        """`PickJson` is published as `Pick`, and `Page[PickJson]` as `PickPage`."""
        name = re.sub(r"Json\b", "", name)
        return super().normalize_name(re.sub(r"^(\w+)\[(\w+)]$", r"\2\1", name))

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def float_schema(self, schema: Any) -> Schema:
        return super().float_schema(schema) | {"format": "double"}

    def enum_schema(self, schema: Any) -> Schema:
        return self.literal_schema({"type": "literal", "expected": schema["members"]})

    def typed_dict_schema(self, schema: Any) -> Schema:
        """Fields are described in plain strings, so that serving a request never imports pydantic."""
        described = super().typed_dict_schema(schema)
        del described["title"]
        for name, hint in get_type_hints(schema["cls"], include_extras=True).items():
            hint = get_args(hint)[0] if get_origin(hint) is NotRequired else hint
            if get_origin(hint) is Annotated:
                described["properties"][name]["description"] = get_args(hint)[1]
        return described

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value


@cache
def _describe(hint: Any) -> tuple[Schema, dict[str, Schema]]:
    schemas, shared = TypeAdapter.json_schemas(
        [(None, "serialization", TypeAdapter(hint))],
        ref_template="#/components/schemas/{model}",
        schema_generator=ResponseSchema,
    )
    components = shared.get("$defs", {})
    # Enums are spelt out where they are used, since their names, such as `Status`, recur.
    enums = {name: components.pop(name) for name in list(components) if "enum" in components[name]}

    def inline(part: Schema) -> Schema:
        enum = enums.get(part.get("$ref", "").rpartition("/")[2])
        return enum | {key: value for key, value in part.items() if key != "$ref"} if enum else part

    return schemas[None, "serialization"], json.loads(json.dumps(components), object_hook=inline)


def forbid_null_characters(result: Schema, **context: Any) -> Schema:
    """Say of all free text in requests what DRF enforces and drf-spectacular leaves out."""
    operations = [operation for path in result["paths"].values() for operation in path.values()]
    fields = [
        parameter["schema"] for operation in operations for parameter in operation.get("parameters", ())
    ]
    for name, body in result["components"]["schemas"].items():
        if name.endswith("Request"):
            fields += body.get("properties", {}).values()
    for field in fields:
        field = field.get("items", field)
        if field.get("type") in ("string", ["string", "null"]) and not field.keys() & {"enum", "format"}:
            field.setdefault("pattern", r"^[^\x00]*$")
    return result
