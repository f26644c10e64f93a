"""Every operation of the API, found from the URL list so that a new one can't be missed."""

from contextlib import contextmanager
from dataclasses import dataclass

from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import URLResolver, get_resolver

from recsite.web.api.docs import describe_api
from tests.api_client import ROOT

SHEET = b"title,year,rating\nDeadpool,2016,4.5\n"


@dataclass(frozen=True)
class Operation:
    method: str
    route: str  # Such as "ratings/{movie_id}/"
    parameters: tuple[str, ...]

    def __str__(self):
        return f"{self.method} {self.route}"

    @property
    def described(self):
        return describe_api()["paths"][ROOT + self.route][self.method.lower()]

    def call(self, client, world):
        """Make a good request about the owner's things."""
        return self.send(client, world, world.inputs.get(str(self), {}))

    def send(self, client, world, values):
        path = self.route.format(**world.ids)
        if self.method == "GET":
            return client.get(path, values)
        if "multipart/form-data" in self.described.get("requestBody", {}).get("content", {}):
            return client.upload(path, {"file": SimpleUploadedFile("ratings.csv", SHEET)} | values)
        return client.send(self.method, path, values)


def _find(patterns, prefix, parameters):
    for entry in patterns:
        route, names = prefix + str(entry.pattern), (*parameters, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from _find(entry.url_patterns, route, names)
        elif route.startswith("api/") and route != "api/v1/docs/":  # The one page, which is not JSON
            route = route.removeprefix("api/v1/").replace("<id:", "{").replace(">", "}")
            for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
                if hasattr(entry.callback.cls, method.lower()):
                    yield Operation(method, route, names)


def operations():
    return list(_find(get_resolver().url_patterns, "", ()))


@contextmanager
def undone():
    """Take back what happens inside, so that one fixture serves hundreds of requests."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    cache.clear()
