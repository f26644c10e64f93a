import re

import pytest
from django.urls import URLResolver, get_resolver, reverse

from tests.factories import make_movie

# What a visitor needs in order to get in.
OPEN = re.compile(
    r"/accounts/(login|signup|logout|password/reset|oidc/$|oidc/\w+/callback)|/admin/login/"
    r"|/api/v1/(site/|auth/(login|register|password|code))"
    r"|/language/|/manifest.webmanifest|/service-worker.js"
)


def every_path(patterns, prefix="/"):
    for entry in patterns:
        path = prefix + re.sub(r"\(\?P<[^)]*\)|<[^>]*>", "1", str(entry.pattern)).strip("^$")
        yield from every_path(entry.url_patterns, path) if isinstance(entry, URLResolver) else [path]


@pytest.fixture(autouse=True)
def _private(settings, db):
    settings.REQUIRE_SIGN_IN = True


def test_a_visitor_gets_no_page_and_no_endpoint(client):
    make_movie(pk=1)
    paths = [path for path in every_path(get_resolver().url_patterns) if not OPEN.match(path)]

    def is_shut(response):
        return response.status_code == 401 or "/login/" in response.get("Location", "")

    assert {reverse("browse"), reverse("movie", args=[1]), "/api/v1/movies/"} <= set(paths)
    assert [path for path in paths if not is_shut(client.get(path))] == []


def test_the_way_in_and_the_health_check_stay_open(client):
    for path in (reverse("account_login"), "/healthz", "/static/recsite/base.css"):
        assert client.get(path).status_code == 200


def test_a_member_sees_the_site(member_client):
    assert member_client.get(reverse("browse")).status_code == 200
