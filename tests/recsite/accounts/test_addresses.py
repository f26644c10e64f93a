import re

import pytest
from django.test import Client
from django.urls import reverse

from recsite.accounts.addresses import confirmation_path
from recsite.accounts.models import User
from tests.factories import PASSWORD, make_user

ADDRESS = "maya@example.org"


@pytest.fixture
def gets_a_reset_link(inbox, tasks_run_here):
    def ask(address):
        before = len(inbox)
        with tasks_run_here():
            Client().post(reverse("account_reset_password"), {"email": address})
        return len(inbox) > before

    return ask


def test_only_the_member_can_confirm_and_only_then_does_the_address_reset(
    client, inbox, tasks_run_here, gets_a_reset_link, stranger
):
    with tasks_run_here():
        client.post(reverse("account_signup"), {"username": "maya", "password": PASSWORD, "email": ADDRESS})
    link = re.search(r"http://testserver/\S+", inbox[0].get_content())[0]

    owner_of_the_mailbox = Client()
    assert owner_of_the_mailbox.post(link).url.startswith(reverse("account_login"))
    User.objects.filter(pk=stranger.pk).update(email=ADDRESS)
    owner_of_the_mailbox.force_login(stranger)
    assert owner_of_the_mailbox.post(link).status_code == 403
    assert ADDRESS in client.get(link).text
    assert not gets_a_reset_link(ADDRESS)

    assert "Your address is confirmed" in client.post(link, follow=True).text
    assert gets_a_reset_link(ADDRESS)


def test_a_new_address_must_be_confirmed_anew_however_it_is_set(client, gets_a_reset_link, db):
    member = make_user("maya", email=ADDRESS, confirmed_email=ADDRESS)
    old_link = confirmation_path(member)
    member.email = "mistyped@example.org"
    member.save(update_fields=["email"])
    client.force_login(member)

    assert client.post(old_link).status_code == 403
    assert not gets_a_reset_link(member.email)
    assert User.objects.get().confirmed_email == ""


def test_an_existing_member_asks_for_the_link_but_cannot_flood_a_mailbox(client, inbox, tasks_run_here, db):
    client.force_login(make_user("maya", email=ADDRESS))
    assert "until you confirm it" in client.get(reverse("account")).text

    with tasks_run_here():
        pages = [client.post(reverse("account_send_confirmation"), follow=True).text for _ in range(6)]

    assert len(inbox) == 5
    assert "on its way" in pages[0]
    assert "Too many attempts" in pages[-1]
