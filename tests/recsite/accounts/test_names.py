"""A name is one name in any letter case, on either database."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.urls import reverse

from recsite.accounts.lookup import find_account
from recsite.accounts.models import User
from recsite.accounts.signin import sign_in
from recsite.accounts.signup import sign_up
from tests.factories import PASSWORD, make_movie, make_user, rate


@pytest.mark.parametrize(("first", "second"), [("Émile", "émile"), ("Straße", "STRASSE"), ("Ёж", "ёЖ")])
def test_another_case_is_the_same_account(request_, db, first, second):
    member = make_user(first)

    assert sign_in(request_, username=second, password=PASSWORD) == find_account(second) == member
    with pytest.raises(ValidationError, match="taken"):
        sign_up(request_, username=second, password=PASSWORD)
    with pytest.raises(IntegrityError):
        make_user(second)


def test_namesakes_from_before_keep_their_own_accounts(request_, db):
    older, newer = make_user("Émile"), make_user("other")
    User.objects.filter(pk=newer.pk).update(username="émile")
    import_module("recsite.accounts.migrations.0002_names_and_addresses").fill_in_name_keys(apps, None)

    found = [sign_in(request_, username=name, password=PASSWORD) for name in ("Émile", "émile", "éMILE")]
    assert found == [older, newer, newer]
    found[1].full_clean()
    found[1].save()
    older.delete()
    with pytest.raises(ValidationError, match="taken"):
        sign_up(request_, username="ÉMILE", password=PASSWORD)


def test_the_admin_finds_a_member_in_any_case(admin_client):
    member = make_user("Émile")
    rate(member, {make_movie(): 4})

    for page in ("accounts_user", "catalog_rating"):
        assert (
            admin_client.get(reverse(f"admin:{page}_changelist"), {"q": "éMILE"}).context["cl"].result_count
            == 1
        )
    assert admin_client.get(reverse("see_as_member"), {"member": "éMILE"}).url.endswith(f"/{member.pk}/")
