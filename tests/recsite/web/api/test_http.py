"""What holds for every endpoint: errors, caching, compression, limits and CORS."""

import gzip
import json

import pytest

from tests.api_client import ApiClient, problem
from tests.factories import make_movie

pytestmark = pytest.mark.django_db
JSON = "application/json"


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "code"),
    [
        ("GET", "nothing/", {}, 404, "not_found"),
        ("GET", "/api/v2/movies/", {}, 404, "not_found"),
        ("GET", f"movies/{'9' * 40}/", {}, 404, "not_found"),
        ("GET", "movies/1/", {"headers": {"Accept": "text/html"}}, 404, "not_found"),
        ("PATCH", "movies/", {}, 405, "method_not_allowed"),
        ("POST", "docs/", {}, 405, "method_not_allowed"),
        ("GET", "site/", {"headers": {"Host": "elsewhere.test"}}, 400, "invalid"),
        ("GET", "movies/?" + "a=1&" * 2000, {}, 400, "invalid"),
        ("GET", "movies/", {"headers": {"Authorization": "Bearer é\x00"}}, 401, "not_authenticated"),
        ("POST", "auth/login/", {"data": '{"username": ', "content_type": JSON}, 400, "invalid"),
        ("POST", "auth/login/", {"data": b"\xff\xfe\xfd", "content_type": JSON}, 400, "invalid"),
        ("POST", "auth/login/", {"data": "[" * 100_000, "content_type": JSON}, 400, "invalid"),
        ("POST", "auth/login/", {"data": " " * 3_000_000, "content_type": JSON}, 413, "too_large"),
        ("POST", "auth/login/", {"data": "a=1", "content_type": "text/plain"}, 415, "unsupported_media_type"),
        ("POST", "auth/login/", {"headers": {"Transfer-Encoding": "chunked"}}, 411, "length_required"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_has_the_one_shape(method, path, options, status, code):
    assert problem(ApiClient().generic(method, path, **options), status)["code"] == code


def test_a_fault_of_the_server_has_the_same_shape_and_tells_nothing(monkeypatch):
    monkeypatch.setattr("catalog.api.movies.browse_movies", lambda **_: 1 / 0)

    error = problem(ApiClient(raise_request_exception=False).get("movies/"), 500)

    assert "division" not in error["message"]


def test_an_error_names_its_fields():
    assert problem(ApiClient().post("auth/login/", {"username": 5}), 400) == {
        "code": "invalid",
        "message": "username: Not a valid string. password: This field is required.",
        "fields": {"username": ["Not a valid string."], "password": ["This field is required."]},
    }


def test_a_missing_slash_redirects_without_turning_a_write_into_a_read():
    response = ApiClient().post("auth/login")

    assert (response.status_code, response["Location"]) == (308, "/api/v1/auth/login/")


@pytest.mark.parametrize("path", ["movies/?limit=5", "recommendations/?limit=5", "ratings/?limit=3"])
def test_an_etag_holds_through_compression_until_the_member_rates(fan, trained, path):
    api, zipped = ApiClient(fan), {"Accept-Encoding": "gzip"}
    plain, first = api.get(path), api.get(path, headers=zipped)
    assert json.loads(gzip.decompress(first.content)) == plain.json()
    assert first["Cache-Control"] == "private, no-cache"
    known = zipped | {"If-None-Match": first["ETag"]}

    assert api.get(path, headers=known).status_code == 304

    top = plain.json()["results"][0]
    api.put(f"ratings/{top.get('movie', top)['id']}/", {"stars": 2.5})
    assert api.get(path, headers=known).status_code == 200


def test_the_general_limit_counts_a_members_devices_together(member, stranger, settings):
    settings.MEMBER_REQUESTS_A_MINUTE = 2
    phone, tablet = ApiClient(member), ApiClient(member)

    responses = [phone.get("me/"), tablet.get("movies/"), phone.get("me/"), ApiClient(stranger).get("me/")]

    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert 0 < int(responses[2]["Retry-After"]) <= 60
    assert phone.get(f"movies/{make_movie().pk}/cover/").status_code == 200


def test_a_visitor_is_limited_by_address_whatever_it_claims(settings):
    settings.VISITOR_REQUESTS_A_MINUTE = 2

    responses = [ApiClient().get("movies/", headers={"X-Forwarded-For": f"203.0.113.{n}"}) for n in range(3)]

    assert [response.status_code for response in responses] == [200, 200, 429]


def test_cors_is_off_unless_origins_are_set(settings):
    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "PUT"}
        responses = (
            ApiClient().options("ratings/1/", headers=headers),
            ApiClient().get("none/", headers=headers),
        )
        return {response.get("Access-Control-Allow-Origin") for response in responses}

    assert allowed("https://app.example") == {None}

    settings.CORS_ALLOWED_ORIGINS = ["https://app.example"]
    assert allowed("https://app.example") == {"https://app.example"}
    assert allowed("https://other.example") == {None}
