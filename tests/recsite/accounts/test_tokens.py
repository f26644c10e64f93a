import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from recsite.accounts.devices import tokens
from recsite.accounts.devices.tokens import create_token, find_token
from recsite.accounts.models import DeviceToken
from recsite.accounts.tasks import clear_expired
from tests.factories import make_rater


def age(token, days):
    DeviceToken.objects.filter(pk=token.pk).update(last_used_at=timezone.now() - timedelta(days=days))


def test_a_token_is_stored_hashed_and_found_by_one_query(member, django_assert_num_queries):
    _, secret = create_token(user=member, name="Phone")

    assert secret[:12] not in str(DeviceToken.objects.values().get())
    with django_assert_num_queries(1):
        assert find_token(secret).user == member
    assert find_token(secret[:-1]) is find_token("\ud800\0") is None


def test_use_renews_a_token_without_a_write_in_the_request(member, tasks_run_here, django_assert_num_queries):
    token, secret = create_token(user=member)
    age(token, 89)

    with tasks_run_here(), django_assert_num_queries(1):
        assert find_token(secret)

    assert find_token(secret).expires_at > timezone.now() + timedelta(days=89)


def test_an_unused_token_ends_and_is_cleared(member):
    (old, secret), (fresh, _) = create_token(user=member), create_token(user=member)
    age(old, 91)

    assert find_token(secret) is None
    clear_expired()
    assert list(member.tokens.all()) == [fresh]


def test_a_suspended_members_token_is_refused(member):
    _, secret = create_token(user=member)
    member.is_active = False
    member.save()

    assert find_token(secret) is None


def test_a_rater_gets_no_token(db):
    with pytest.raises(ValidationError):
        create_token(user=make_rater())


def test_past_the_cap_the_least_used_goes(member, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 2)
    create_token(user=member, name="used")
    age(create_token(user=member, name="idle")[0], 5)
    create_token(user=member, name="new")

    assert {token.name for token in member.tokens.all()} == {"used", "new"}


def test_a_member_without_a_password_makes_and_revokes_a_token(client, member):
    member.set_unusable_password()
    member.save()
    client.force_login(member)

    made = client.post(reverse("account"), {"name": "<b>Script</b>"})
    secret = re.search(r"<pre>(\w+)</pre>", made.text)[1]

    assert "no-store" in made["Cache-Control"]
    page = client.get(reverse("account")).text
    assert "&lt;b&gt;Script" in page
    assert secret not in page
    client.post(reverse("account_revoke_token", args=[find_token(secret).pk]))
    assert find_token(secret) is None


def test_anothers_token_cannot_be_revoked(member_client, stranger):
    token, secret = create_token(user=stranger)

    assert member_client.post(reverse("account_revoke_token", args=[token.pk])).status_code == 404
    assert find_token(secret)
