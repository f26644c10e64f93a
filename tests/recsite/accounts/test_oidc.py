import pytest
import requests
from django.urls import reverse

from recsite.accounts.models import Invitation, User
from recsite.accounts.signup import issue_invitation
from tests.factories import PASSWORD, make_user
from tests.recsite.accounts.provider import provider_for

NOOR = {"sub": "17", "preferred_username": "noor", "email": "noor@example.org", "email_verified": True}


@pytest.fixture
def provider(settings, db):
    with provider_for(settings) as provider:
        provider.person = NOOR
        yield provider


def visit(client, page="account_provider", **fields):
    """Go to the provider and come back."""
    url = client.post(reverse(page), fields).context["url"]
    return client.get(requests.get(url, allow_redirects=False).headers["Location"])


def signed_in_as(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def test_a_newcomer_gets_an_account_and_returns_to_it(client, provider):
    assert visit(client).url == reverse("onboarding")
    noor = signed_in_as(client)
    assert (noor.username, noor.email, noor.has_usable_password()) == ("noor", "noor@example.org", False)
    assert noor.email_is_confirmed

    client.logout()
    provider.person = NOOR | {"preferred_username": "renamed"}
    assert visit(client, next="/accounts/").url == "/accounts/"
    assert signed_in_as(client) == noor


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post", "private_key_jwt"])
def test_the_secret_is_sent_in_whichever_way_the_provider_allows_this_client(client, provider, method):
    provider.allowed_method = method
    visit(client)

    assert bool(signed_in_as(client)) == method.startswith("client_secret")


def test_the_same_name_or_address_does_not_open_anothers_account(client, provider):
    make_user("Noor", email="noor@example.org")
    provider.person = NOOR | {"email_verified": False}
    visit(client)

    assert (signed_in_as(client).username, signed_in_as(client).email) == ("noor2", "")


def test_nor_does_the_same_subject_at_another_provider(client, provider, settings):
    visit(client)
    client.logout()
    with provider_for(settings) as other:
        other.person = {"sub": NOOR["sub"]}
        visit(client)

    assert signed_in_as(client).username == "member"


def test_a_newcomer_obeys_the_sign_up_mode(client, provider, settings, request_):
    settings.SIGN_UP = "invitation"
    key = issue_invitation(request_, invitation=Invitation()).partition("=")[2]

    assert visit(client).status_code == 403
    assert not User.objects.exists()
    visit(client, invitation=key)
    assert Invitation.objects.get().used_at

    client.logout()
    settings.SIGN_UP, settings.REQUIRE_SIGN_IN = "closed", True
    visit(client)
    assert signed_in_as(client).username == "noor"


def test_a_member_connects_and_disconnects(member_client, member, provider):
    assert visit(member_client, "account_connect", password=PASSWORD).url == reverse("account")
    member_client.logout()
    visit(member_client)
    assert signed_in_as(member_client) == member

    member_client.post(reverse("account_disconnect"), {"password": PASSWORD})
    member_client.logout()
    visit(member_client)
    assert signed_in_as(member_client).username == "noor"
    assert "Set a password first" in member_client.post(reverse("account_disconnect")).text


def test_a_suspended_member_is_told(client, provider):
    visit(client)
    client.logout()
    User.objects.update(is_active=False)

    assert "suspended" in visit(client).text
    assert signed_in_as(client) is None


@pytest.mark.parametrize("fault", [{"person": None}, {"audience": "another-client"}])
def test_a_refusal_or_a_token_for_another_client_signs_nobody_in(client, provider, fault):
    vars(provider).update(fault)

    assert visit(client).status_code == 403
    assert not User.objects.exists()


def test_a_callback_that_this_browser_did_not_start_is_refused(client, provider):
    url = client.post(reverse("account_provider")).context["url"]
    client.cookies.clear()

    assert client.get(requests.get(url, allow_redirects=False).headers["Location"]).status_code == 403


def test_a_provider_that_is_down_gets_a_message(client, settings, db):
    with provider_for(settings):
        pass

    assert "Home ID doesn" in client.post(reverse("account_provider")).text


def test_it_is_off_by_default(client, db):
    assert client.post(reverse("account_provider")).status_code == 404
    assert client.get("/accounts/oidc/sso/callback/").status_code == 404
