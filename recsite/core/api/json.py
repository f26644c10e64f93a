"""The API reads and writes JSON, whatever the client says it would prefer."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from pydantic_core import PydanticSerializationError, to_json
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request


class JsonParser(JSONParser):
    """Lets NaN and Infinity through, so that the field which refuses them is named in the error."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return json.load(stream)
        except RecursionError:
            raise ParseError(_("The body is nested too deeply.")) from None
        except ValueError as error:
            raise ParseError(_("The body is not valid JSON: %(error)s") % {"error": error}) from None


class JsonRenderer(JSONRenderer):
    """Writes with pydantic's encoder, which is several times as fast as the standard library's."""

    def render(self, data: Any, *context: Any, **more: Any) -> bytes:
        if data is None:
            return b""
        try:
            return to_json(
                data, ensure_ascii=True, inf_nan_mode="null", fallback=self.encoder_class().default
            )
        except PydanticSerializationError:  # It refuses half a surrogate pair.
            return super().render(data, *context, **more)


class AlwaysJson(DefaultContentNegotiation):
    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
