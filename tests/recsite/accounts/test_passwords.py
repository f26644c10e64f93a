import re

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from recsite.accounts.devices.tokens import create_token, find_token
from recsite.accounts.passwords import change_password, reset_password, reset_path
from recsite.accounts.signin import sign_in
from tests.factories import PASSWORD, make_rater, make_user

NEW = "another road entirely"


def key_of(user):
    return reset_path(user).partition("=")[2]


def test_a_change_keeps_this_device_and_revokes_the_others(request_, member):
    (phone, kept), (_, other) = create_token(user=member), create_token(user=member)

    change_password(request_, user=member, old_password=PASSWORD, new_password=NEW, keep=phone)

    assert (find_token(kept), find_token(other)) == (phone, None)
    assert sign_in(request_, username="maya", password=NEW) == member


def test_any_way_of_setting_a_password_revokes_tokens(member):
    _, secret = create_token(user=member)
    member.set_password(NEW)  # As `changepassword` and the admin do.
    member.save()

    assert find_token(secret) is None


def test_the_page_needs_the_old_password_and_ends_other_sessions(member_client, member):
    other, url = Client(), reverse("account_change_password")
    other.force_login(member)

    refused = member_client.post(url, {"old_password": "a guess", "new_password": NEW})
    assert list(refused.context["form"].errors) == ["old_password"]
    member_client.post(url, {"old_password": PASSWORD, "new_password": NEW})

    assert [each.get(reverse("account")).status_code for each in (member_client, other)] == [200, 302]


def test_a_member_without_a_password_sets_one(client, request_, member):
    member.set_unusable_password()
    member.save()
    client.force_login(member)

    client.post(reverse("account_change_password"), {"new_password": NEW})

    assert sign_in(request_, username="maya", password=NEW) == member


def test_changing_the_address_needs_the_password(member_client, member):
    for password, expected in (("a guess", ""), (PASSWORD, "maya@example.org")):
        member_client.post(
            reverse("account_change_email"), {"email": "maya@EXAMPLE.org", "password": password}
        )
        member.refresh_from_db()
        assert member.email == expected


def test_a_mailed_link_works_once(client, inbox, tasks_run_here, db):
    _, secret = create_token(
        user=make_user("maya", email="maya@example.org", confirmed_email="maya@example.org")
    )
    url = reverse("account_reset_password")
    with tasks_run_here():
        known = client.post(url, {"email": "Maya@example.org"}, HTTP_HOST="localhost")
        unknown = client.post(url, {"email": "nobody@example.org"})

    assert (known.status_code, known.url) == (unknown.status_code, unknown.url)
    [mail] = inbox
    assert mail["To"] == "maya@example.org"
    link = re.search(r"http://testserver/\S+", mail.get_content())[0]
    assert client.post(link, {"new_password": "short"}).status_code == 200
    assert client.post(link, {"new_password": NEW}).status_code == 302
    assert client.get(reverse("account")).status_code == 200
    assert find_token(secret) is None
    assert Client().post(link, {"new_password": PASSWORD}).status_code == 403


def test_a_mailbox_cannot_be_flooded(client, settings, db):
    settings.MAIL_IS_SET_UP = True
    url, form = reverse("account_reset_password"), {"email": "maya@example.org"}

    assert [client.post(url, form, REMOTE_ADDR=f"10.0.0.{n}").status_code for n in range(6)][-2:] == [
        302,
        429,
    ]


def test_without_mail_the_page_says_whom_to_ask(client, db):
    assert "Ask its admin" in client.get(reverse("account_reset_password")).text


def test_a_reset_lifts_the_limit_on_failures(request_, member):
    for _ in range(6):
        with pytest.raises(ValidationError):
            sign_in(request_, username="maya", password="a guess")

    reset_password(key=key_of(member), new_password=NEW)

    assert sign_in(request_, username="maya", password=NEW) == member


def test_only_an_active_members_own_key_resets(member, stranger):
    borrowed = f"{stranger.pk}-{key_of(member).partition('-')[2]}"
    malformed = [
        "",
        "-",
        "²-a",
        "9" * 5000,
        f"{member.pk}-",
        f"{member.pk}-\0-\ud800",
        f"{member.pk}-1-\ud800",
    ]
    for key in [key_of(make_rater()), key_of(make_user(is_active=False)), borrowed, *malformed]:
        with pytest.raises(ValidationError, match="has expired"):
            reset_password(key=key, new_password=NEW)
