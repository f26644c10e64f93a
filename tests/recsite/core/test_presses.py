import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections
from django.test import Client

from recsite.accounts.models import Invitation, User
from recsite.core.presses import repeats
from tests.factories import PASSWORD, make_movie, make_user


def browser(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def form_at(client, url, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(url).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def twin(client):
    """The same browser, before any later answer has reached it."""
    other = browser()
    other.cookies = deepcopy(client.cookies)
    return other


@pytest.fixture
def admin(db):
    return browser(make_user(is_staff=True, is_superuser=True))


def invite(admin, form):
    return re.search(r"invitation=([\w-]+)", admin.post("/admin/accounts/invitation/add/", form).text)[1]


def test_reloading_the_invitation_page_shows_the_same_link(admin):
    form = form_at(admin, "/admin/accounts/invitation/add/", note="Jo")
    key = invite(admin, form)
    admin.post("/nights/", form_at(admin, "/nights/"))
    assert invite(admin, form) == key
    assert Invitation.objects.count() == 1
    assert invite(admin, form_at(admin, "/admin/accounts/invitation/add/", note="Jo")) != key


@pytest.mark.parametrize("first_answer_arrives", [False, True])
def test_a_second_press_on_sign_up_ends_signed_in(admin, settings, first_answer_arrives):
    settings.SIGN_UP = "invitation"
    url = f"/accounts/signup/?invitation={invite(admin, form_at(admin, '/admin/accounts/invitation/add/'))}"
    client = browser()
    form = form_at(client, url, username="jo", password=PASSWORD)
    (client if first_answer_arrives else twin(client)).post(url, form)
    assert client.post(url, form)["Location"] == "/welcome/"
    assert client.get("/accounts/").context["user"].username == "jo"


def test_presses_that_arrive_together_act_once(transactional_db):
    client = browser()
    form = form_at(client, "/accounts/signup/", username="jo", password=PASSWORD)

    def press(client):
        try:
            return client.post("/accounts/signup/", form).cookies["sessionid"].value
        finally:
            connections.close_all()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(press, [twin(client) for _ in range(3)]))) == 1
    assert User.objects.count() == 1


def test_a_file_sent_twice_is_one_import_and_another_file_is_another(member):
    client = browser(member)
    form = form_at(client, "/import/")

    def send(stars):
        file = SimpleUploadedFile("mine.csv", f"Title,Year,Rating\nHeat,1995,{stars}\n".encode())
        return client.post("/import/", form | {"file": file})["Location"]

    assert send(4.5) == send(4.5) != send(3.5)
    assert member.imports.count() == 2


def test_a_press_that_follows_another_is_no_repeat(member):
    client, url = browser(member), f"/films/{make_movie().pk}/"
    form = form_at(client, url)
    for action in ("save", "unsave", "save"):
        client.post(f"{url}mark/", form | {"action": action}, headers={"HX-Request": "true"})
    assert member.watchlist.exists()


def test_an_answer_is_kept_from_the_cache_and_from_the_next_person(member, monkeypatch):
    client, stored = browser(member), []
    monkeypatch.setattr(cache, "set", lambda *entry, put=cache.set: (stored.append(entry), put(*entry)))
    form = form_at(client, "/accounts/", name="Phone")
    secret = client.post("/accounts/", form).context["secret"]
    assert secret in client.post("/accounts/", form).text
    assert stored
    assert secret not in repr(stored)
    client.logout()
    client.get("/accounts/login/")
    assert client.post("/accounts/", form).status_code == 403
    assert member.tokens.count() == 1


def test_a_repeat_stops_waiting_for_a_slow_first_press(member, monkeypatch):
    client = browser(member)
    form = form_at(client, "/accounts/", name="Phone")
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0)
    monkeypatch.setattr(repeats._Press, "remember", lambda press, response: None)
    client.post("/accounts/", form)
    assert client.post("/accounts/", form).status_code == 409
    assert member.tokens.count() == 1
