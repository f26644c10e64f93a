from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from recsite.accounts.addresses import confirm_email, confirmation_path
from recsite.accounts.models import DeviceToken, Invitation, User
from recsite.accounts.passwords import reset_path
from recsite.accounts.signup import issue_invitation
from recsite.accounts.tasks import renew_token
from tests.api_client import ApiClient, problem
from tests.factories import PASSWORD, make_movie, make_rater, rate

pytestmark = pytest.mark.django_db
NEW_PASSWORD = " seven quiet herons "


def log_in(username="maya", password=PASSWORD, **options):
    return ApiClient().post("auth/login/", {"username": username, "password": password}, **options)


def register(**body):
    return ApiClient().post("auth/register/", {"username": "noor", "password": PASSWORD} | body)


def test_registering_gives_a_working_token_that_is_stored_only_as_a_hash():
    response = register(device="Noor's phone")

    secret = response.json()["token"]
    assert (response.status_code, response["Cache-Control"]) == (201, "no-store")
    assert ApiClient(secret=secret).read("me/")["username"] == "noor"
    assert DeviceToken.objects.get().name == "Noor's phone"
    assert secret not in str(DeviceToken.objects.values().get())


def test_registering_names_every_field_at_fault(member):
    assert set(problem(register(username="MAYA", password="123"), 400)["fields"]) == {"username", "password"}


def test_registering_obeys_the_sign_up_mode(settings, rf):
    key = issue_invitation(rf.get("/"), invitation=Invitation()).partition("=")[2]
    settings.SIGN_UP = "closed"
    assert "isn't taking new members" in problem(register(invitation=key), 403)["message"]

    settings.SIGN_UP = "invitation"
    problem(register(), 403)
    assert register(invitation=key).status_code == 201
    problem(register(username="other", invitation=key), 403)


def test_one_address_may_open_only_so_many_accounts(settings):
    settings.SIGN_UPS_AN_HOUR = 2

    assert [register(username=f"new{number}").status_code for number in range(3)] == [201, 201, 429]


def test_site_tells_how_to_join_even_when_private_and_with_a_stale_token(settings):
    settings.REQUIRE_SIGN_IN, settings.SIGN_UP, settings.OIDC_NAME = True, "invitation", "Family ID"

    assert ApiClient(secret="stale").read("site/") == {
        "sign_up": "invitation",
        "sign_in_methods": ["password", "oidc"],
        "authorize_url": "http://testserver/accounts/authorize/",
        "oidc_name": "Family ID",
        "password_reset_by_mail": False,
        "private": True,
    }


def test_wrong_passwords_unknown_names_and_raters_get_the_same_answer(member):
    attempts = [log_in(password="wrong"), log_in("nobody"), log_in(make_rater().username)]

    assert len({str(problem(response, 400)) for response in attempts}) == 1


def test_failures_on_the_form_and_the_api_share_a_limit_that_a_forged_header_does_not_lift(member, client):
    for number in range(3):
        client.post("/accounts/login/", {"username": "maya", "password": "wrong"})
        log_in(password="wrong", headers={"X-Forwarded-For": f"203.0.113.{number}"})

    response = log_in(headers={"X-Forwarded-For": "203.0.113.99"})

    assert problem(response, 429)["code"] == "throttled"
    assert 0 < int(response["Retry-After"]) <= 300


def test_each_device_is_listed_and_can_be_revoked_twice(member):
    phone = ApiClient(member)
    made = phone.post("auth/tokens/", {"password": PASSWORD, "device": "Tablet"}).json()
    listed = phone.read("auth/tokens/")["results"]
    assert [(one["device"], one["current"]) for one in listed] == [("Tablet", False), ("tests", True)]

    assert [phone.delete(f"auth/tokens/{made['id']}/").status_code for _ in range(2)] == [204, 204]
    problem(ApiClient(secret=made["token"]).get("me/"), 401)
    assert phone.post("auth/logout/").status_code == 204
    assert phone.get("me/")["WWW-Authenticate"] == "Bearer"


def test_a_token_alone_cannot_make_another_or_change_the_account(member):
    api = ApiClient(member)

    for response in (
        api.post("auth/tokens/"),
        api.put("me/email/", {"email": "thief@example.org"}),
        api.post("me/delete/", {"password": "wrong"}),
    ):
        assert list(problem(response, 400)["fields"]) == ["password"]


def test_use_renews_a_token_without_a_write_on_the_way(member, monkeypatch):
    queued, api = [], ApiClient(member)
    monkeypatch.setattr("recsite.accounts.devices.tokens.queue_task", lambda *call: queued.append(call))
    member.tokens.update(last_used_at=timezone.now() - timedelta(days=3))

    with CaptureQueriesContext(connection) as queries:
        api.read("me/")

    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]
    assert queued == [(renew_token.name, api.token.pk)]


def test_expired_tokens_suspended_members_and_sessions_do_not_sign_in(member, stranger, member_client):
    expired, suspended = ApiClient(member), ApiClient(stranger)
    member.tokens.update(last_used_at=timezone.now() - timedelta(days=4000))
    User.objects.filter(pk=stranger.pk).update(is_active=False)

    for client in (expired, suspended, member_client):
        problem(client.get("/api/v1/me/"), 401)


def test_changing_the_password_revokes_the_other_tokens(member):
    phone, tablet = ApiClient(member), ApiClient(member)
    change = {"old_password": PASSWORD, "new_password": NEW_PASSWORD}
    assert (
        "old_password" in problem(phone.post("me/password/", change | {"old_password": "x"}), 400)["fields"]
    )
    assert (
        "new_password" in problem(phone.post("me/password/", change | {"new_password": "x"}), 400)["fields"]
    )

    assert phone.post("me/password/", change).status_code == 204

    assert (phone.get("me/").status_code, tablet.get("me/").status_code) == (200, 401)
    assert log_in(password=NEW_PASSWORD).status_code == 200


def test_a_reset_key_works_once_and_revokes_every_token(member):
    phone = ApiClient(member)
    body = {"key": reset_path(member).partition("=")[2], "new_password": NEW_PASSWORD}

    assert ApiClient().post("auth/password-reset/confirm/", body).status_code == 204

    assert "key" in problem(ApiClient().post("auth/password-reset/confirm/", body), 400)["fields"]
    problem(phone.get("me/"), 401)
    assert log_in(password=NEW_PASSWORD).status_code == 200


def test_a_reset_mail_is_queued_only_for_a_confirmed_address_and_the_answer_does_not_tell(
    member, settings, monkeypatch
):
    def ask(email):
        return ApiClient().post("auth/password-reset/", {"email": email}).status_code

    queued = []
    monkeypatch.setattr(
        "recsite.accounts.passwords.queue_task", lambda name, user_id, language: queued.append(user_id)
    )
    changed = ApiClient(member).put("me/email/", {"email": "maya@example.org", "password": PASSWORD})
    assert changed.json()["email"] == "maya@example.org"
    assert ask("maya@example.org") == 403

    settings.MAIL_IS_SET_UP = True
    assert (ask("maya@example.org"), queued) == (204, [])
    member.refresh_from_db()
    confirm_email(user=member, key=confirmation_path(member).partition("=")[2])
    assert ApiClient(member).get("me/").json()["email_confirmed"]
    assert (ask("maya@example.org"), ask("nobody@example.org"), queued) == (204, 204, [member.pk])


def test_deleting_the_account_removes_it_and_its_ratings(member):
    api, movie = ApiClient(member), make_movie()
    rate(member, {movie: 4})

    assert api.post("me/delete/", {"password": PASSWORD}).status_code == 204

    assert not User.objects.exists()
    assert not movie.ratings.exists()
    problem(api.get("me/"), 401)
