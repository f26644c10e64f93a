"""The OpenAPI description, and the page that lets a reader try it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from recsite.accounts.api.views import CatalogueView
from recsite.core.api.endpoints import endpoint


@cache
def describe_api() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator  # Slow to import, and seldom wanted.

    return SchemaGenerator().get_schema(public=True)


class SchemaView(CatalogueView):
    @endpoint()
    def get(self, request: Request) -> dict[str, Any]:
        """Read this description, as OpenAPI 3.1."""
        return describe_api()


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html", {"schema": describe_api()})
