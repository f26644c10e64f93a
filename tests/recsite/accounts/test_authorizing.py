from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from recsite.accounts.models import User
from tests.api_client import ApiClient, problem
from tests.recsite.accounts.test_oidc import provider, visit  # noqa: F401

# The example in appendix B of RFC 7636
VERIFIER, CHALLENGE = (
    "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
    "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
)


def address(**asked):
    usual = {
        "redirect_uri": "org.example.films:/back",
        "code_challenge": CHALLENGE,
        "state": "a b",
        "device": "Pocket",
    }
    return f"/accounts/authorize/?{urlencode(usual | asked)}"


def answer(client, **form):
    back = urlsplit(client.post(address(), form)["Location"])
    assert (back.scheme, back.path) == ("org.example.films", "/back")
    return {name: value for name, [value] in parse_qs(back.query).items()}


def redeem(code, verifier=VERIFIER):
    return ApiClient().post("auth/code/", {"code": code, "code_verifier": verifier})


def test_an_app_gets_a_token_once_through_the_provider(client, provider):  # noqa: F811
    wanted = client.get(address(), follow=True).context["next"]
    page = client.get(visit(client, next=wanted).url)
    assert "Connect Pocket?" in page.text
    assert "form-action 'self' org.example.films:" in page["Content-Security-Policy"]

    given = answer(client, allow="")

    assert given["state"] == "a b"
    problem(redeem(given["code"], VERIFIER[::-1]), 400)
    api = ApiClient(secret=redeem(given["code"]).json()["token"])
    assert api.read("me/")["username"] == "noor"
    assert [token["device"] for token in api.read("auth/tokens/")["results"]] == ["Pocket"]
    problem(redeem(given["code"]), 400)


def test_cancelling_gives_no_code(member_client):
    assert answer(member_client) == {"error": "access_denied", "state": "a b"}


@pytest.mark.parametrize("change", [{"is_active": False}, {"password": "!new"}])
def test_suspension_or_a_new_password_ends_a_code(member_client, change):
    code = answer(member_client, allow="")["code"]
    User.objects.update(**change)
    problem(redeem(code), 400)


def test_a_code_goes_only_to_this_device_or_a_listed_site(member_client, settings):
    settings.CORS_ALLOWED_ORIGINS = ["https://app.example"]
    good = ["http://127.0.0.1:5000/back?x=1", "http://[::1]:80/", "https://app.example/back"]
    bad = [
        *(
            "https://elsewhere.invalid/",
            "https://app.example.invalid/",
            "//elsewhere.invalid",
            "",
            "http://[",
        ),
        *(
            "http://127.0.0.1@elsewhere.invalid/",
            "http://elsewhere.invalid\\@localhost/",
            "http://localhost:x/",
        ),
        *("javascript:alert(1)", "firefox://open-url", "org.example:/#part", "org.example:/\nSet-Cookie:a"),
    ]
    for uri in (*good, *bad):
        assert member_client.post(address(redirect_uri=uri)).status_code == (303 if uri in good else 400), uri
    for wrong in ({"code_challenge": ""}, {"code_challenge_method": "plain"}):
        assert member_client.get(address(**wrong)).status_code == 400
