import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from recsite.accounts.models import User
from recsite.accounts.signin import sign_in
from recsite.core.limits import TooManyAttempts, client_address
from tests.factories import PASSWORD, make_rater, make_user

URL = "/accounts/login/"


def attempt(client, username="maya", password="a wrong guess", url=URL, **extra):
    return client.post(url, {"username": username, "password": password}, **extra)


def test_signing_in_forgives_letter_case_and_goes_on_to_the_page_asked_for(client, member):
    assert attempt(client, "Maya", PASSWORD, f"{URL}?next=/accounts/").url == "/accounts/"


def test_next_cannot_lead_off_the_site(client, member):
    assert attempt(client, "maya", PASSWORD, f"{URL}?next=//elsewhere.invalid/").url == reverse("home")


def test_signing_out_ends_the_session(member_client):
    member_client.post(reverse("account_logout"))

    assert member_client.get(reverse("account")).status_code == 302


def test_form_function_and_admin_share_one_limit(client, request_, db):
    make_user("maya", is_staff=True)
    for number in range(2):
        attempt(client, "MAYA", HTTP_X_FORWARDED_FOR=f"10.0.0.{number}")
        attempt(client, url=reverse("admin:login"))
    with pytest.raises(ValidationError, match="don't match"):
        sign_in(request_, username="maya", password="a wrong guess")

    refused = attempt(client, password=PASSWORD)
    assert (refused.status_code, int(refused["Retry-After"]) <= 300) == (429, True)
    assert "Too many attempts" in attempt(client, password=PASSWORD, url=reverse("admin:login")).text
    with pytest.raises(TooManyAttempts):
        sign_in(request_, username="maya", password=PASSWORD)


def test_a_strangers_guesses_lock_out_neither_the_owner_nor_the_household(client, member, stranger):
    for _ in range(6):
        attempt(client)

    assert attempt(client, "sam", PASSWORD).status_code == 302
    assert attempt(client, "maya", PASSWORD, REMOTE_ADDR="10.1.1.1").status_code == 302


def test_a_right_guess_among_many_sent_at_once_gets_no_verdict(request_, member, monkeypatch):
    def overtaken_by_five_failures(password):
        monkeypatch.undo()
        for _ in range(5):
            attempt(Client())
        return True

    monkeypatch.setattr(User, "check_password", staticmethod(overtaken_by_five_failures))

    with pytest.raises(TooManyAttempts):
        sign_in(request_, username="maya", password=PASSWORD)


def test_guessing_across_names_is_limited(client, db):
    assert [attempt(client, f"name{n}").status_code for n in range(31)] == [200] * 30 + [429]


def test_signing_in_rightly_is_never_limited(request_, member):
    assert all(sign_in(request_, username="maya", password=PASSWORD) == member for _ in range(40))


def test_suspended_members_and_raters_stay_out(client, db):
    make_user("maya", is_active=False)
    rater = make_rater()

    assert attempt(client, "maya", PASSWORD).status_code == 200
    assert attempt(client, rater.username, rater.password).status_code == 200
    client.force_login(rater)
    assert client.get(reverse("account")).status_code == 302


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "expected"),
    [
        (0, "10.0.0.1", "1.1.1.1", "10.0.0.1"),
        (1, "10.0.0.1", "6.6.6.6, 1.1.1.1", "1.1.1.1"),
        (2, "10.0.0.1", "6.6.6.6,1.1.1.1, 10.0.0.2", "1.1.1.1"),
        (1, "10.0.0.1", "", "10.0.0.1"),
        (0, "::ffff:10.0.0.1", "", "10.0.0.1"),
        (0, "2001:db8:0:1:aaaa::7", "", "2001:db8:0:1::/64"),
    ],
)
def test_client_address(rf, settings, proxies, peer, forwarded, expected):
    settings.TRUSTED_PROXIES = proxies

    assert client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == expected


def test_nothing_a_client_forwards_moves_its_address(rf, settings):
    settings.TRUSTED_PROXIES = 1

    @given(st.text())
    def check(forged):
        assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=f"{forged}, 1.1.1.1")) == "1.1.1.1"

    check()
