"""A child's profile from its making to its deletion. What it is shown is in web/test_as_a_child.py."""

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from catalog.ratings.lists import add_to_watchlist
from recommender.arrays import read_snapshot
from recsite.accounts import children
from recsite.accounts.children import add_child, change_child, set_pin
from recsite.accounts.models import User
from recsite.accounts.passwords import resettable_members
from recsite.membership.removal import delete_account, set_suspended
from tests.api_client import ApiClient, problem
from tests.factories import PASSWORD, make_movie, make_user, rate


@pytest.fixture
def child(member):
    set_pin(None, parent=member, pin="2580", password=PASSWORD)
    return add_child(parent=member, name="Mia", age=8)


@pytest.fixture
def child_client(member_client, child):
    member_client.post(f"/children/{child.pk}/switch/")
    return member_client


def who(client):
    return client.get("/browse/").context["user"].username


def test_switching_needs_nothing_and_switching_back_the_pin_or_password(child_client, child):
    for wrong in ({}, {"pin": "0000"}, {"password": "2580"}, {"pin": PASSWORD[:8]}):
        assert child_client.post("/switch-back/", wrong).status_code == 200
        assert who(child_client) == "Mia (maya)"
    for right in ({"pin": "2580"}, {"password": PASSWORD}):
        child_client.post("/switch-back/", right)
        assert who(child_client) == "maya"
        child_client.post(f"/children/{child.pk}/switch/")


def test_the_parents_session_is_over_after_a_switch(member_client, child, settings):
    earlier = Client()
    earlier.cookies[settings.SESSION_COOKIE_NAME] = member_client.session.session_key
    member_client.post(f"/children/{child.pk}/switch/")
    assert who(earlier) == ""


def test_guessing_locks_the_pin_on_every_device_until_the_password_is_given(child_client, child):
    for guess in range(children.PIN_TRIES):
        problem(ApiClient(child).post("auth/switch-back/", {"pin": f"{guess:04}"}), 400)
    assert "The PIN is locked" in child_client.post("/switch-back/", {"pin": "2580"}).text
    child_client.post("/switch-back/", {"password": PASSWORD})
    assert ApiClient(child).post("auth/switch-back/", {"pin": "2580"}).status_code == 200


def test_a_parent_without_a_password_needs_a_pin(client, db):
    parent = User.objects.create_user("noor")
    child = add_child(parent=parent, name="Ali", age=5)
    client.force_login(parent)
    assert "Set a PIN first" in client.post(f"/children/{child.pk}/switch/", follow=True).text
    client.post("/children/pin/", {"pin": "1379"})
    client.post(f"/children/{child.pk}/switch/")
    problem(ApiClient(child).post("auth/switch-back/", {"password": "anything"}), 400)
    client.post("/switch-back/", {"password": "anything"})
    assert who(client) == "Ali (noor)"


def test_an_app_switches_by_exchanging_tokens(member):
    parent = ApiClient(member)
    made = parent.post("children/", {"name": "Mia", "age": 8}).json()
    child = ApiClient(secret=parent.post(f"children/{made['id']}/tokens/", {}).json()["token"])
    assert child.read("me/").items() >= {"age": 8, "parent": "maya", "has_pin": False}.items()
    problem(child.put(f"children/{made['id']}/", {"name": "Mia", "age": 17}), 403)

    secret = child.post("auth/switch-back/", {"password": PASSWORD}).json()["token"]

    assert ApiClient(secret=secret).read("me/")["username"] == "maya"
    problem(child.get("me/"), 401)
    problem(parent.post("auth/switch-back/", {"password": PASSWORD}), 403)


def test_another_members_child_is_not_found(client, child, stranger):
    client.force_login(stranger)
    for action in ("", "switch/", "sign-out/", "delete/"):
        assert client.post(f"/children/{child.pk}/{action}", {"name": "M", "age": 17}).status_code == 404
    assert client.get(f"/children/{child.pk}/export/").status_code == 404


@pytest.mark.parametrize(("name", "age"), [("mia", 9), (" ", 8), ("x" * 31, 8), ("a\0", 8), ("Leo", 18)])
def test_bad_profiles_are_refused(child, member, name, age):
    with pytest.raises(ValidationError):
        add_child(parent=member, name=name, age=age)
    assert add_child(parent=member, name="Mia", age=8) == child == member.children.get()


def test_a_profile_cannot_sign_in_or_be_reset_and_counts_in_no_average(child):
    rate(child, {(movie := make_movie(minimum_age=0)): 5})
    movie.refresh_from_db()
    assert (sum(movie.spread), len(read_snapshot().user_ids)) == (0, 0)
    assert child not in resettable_members()
    problem(ApiClient().post("auth/login/", {"username": child.username, "password": PASSWORD}), 400)


@pytest.mark.parametrize("end", ["new password", "sign out", "suspension", "deletion"])
def test_what_ends_a_childs_sessions_and_tokens(child_client, child, member, end):
    api, admin = ApiClient(child), make_user(is_staff=True, is_superuser=True)
    match end:
        case "new password":
            member.set_password("seven quiet herons")
            member.save()
        case "sign out":
            ApiClient(member).delete(f"children/{child.pk}/tokens/")
        case "suspension":
            set_suspended(User.objects.filter(pk=member.pk), suspended=True, by=admin)
        case "deletion":
            delete_account(user=member)
    assert who(child_client) == ""
    problem(api.get("me/"), 401)


def test_a_profile_is_reinstated_only_with_its_parent(child, member):
    admin = make_user(is_staff=True, is_superuser=True)
    set_suspended(User.objects.filter(pk=member.pk), suspended=True, by=admin)
    assert set_suspended(User.objects.filter(pk=child.pk), suspended=False, by=admin) == 0
    assert set_suspended(User.objects.filter(pk=member.pk), suspended=False, by=admin) == 2


def test_the_admin_shows_a_profile_and_gives_it_no_password(client, child):
    client.force_login(make_user(is_staff=True, is_superuser=True))
    assert "maya" in client.get(f"/admin/accounts/user/{child.pk}/change/").text
    assert client.get(f"/admin/accounts/user/{child.pk}/password/").status_code == 403
    ticked = client.post(f"/admin/accounts/user/{child.pk}/change/", {"is_active": "on", "is_staff": "on"})
    assert (ticked.status_code, User.objects.get(pk=child.pk).is_staff) == (302, False)
    assert "Mia (maya)" in client.get(f"/admin/accounts/user/{child.parent_id}/delete/").text


def test_the_parents_export_holds_the_childs_data_and_no_pin(member, child):
    rate(child, {make_movie("Babe", minimum_age=0): 5})
    response = ApiClient(member).get("export/", {"format": "json"})
    [profile] = response.json()["children"]
    assert (profile["account"]["age"], profile["ratings"][0]["movie"]["title"]) == (8, "Babe")
    assert member.pin not in response.text


def test_an_app_reads_everything_again_when_the_age_changes(child):
    change_child(child=child, name="Mia", age=13)
    for age in (8, 13):
        add_to_watchlist(user=child, movie=make_movie(f"For {age}", minimum_age=age))
    api = ApiClient(child)
    first = api.read("changes/")
    assert (len(first["results"]), api.read("changes/", since=first["cursor"])["results"]) == (2, [])

    change_child(child=child, name="Mia", age=8)

    problem(api.get("changes/", {"since": first["cursor"]}), 410)
    assert [change["movie"]["title"] for change in api.read("changes/")["results"]] == ["For 8"]


def test_anyone_can_filter_by_age_and_a_child_cannot_widen_it(client, child):
    for title, age in (("Babe", 0), ("Shrek", 8), ("Heat", 17), ("Unknown", None)):
        make_movie(title, minimum_age=age, labelled_fields=["minimum_age"])

    def titles(api, age):
        return [movie["title"] for movie in api.read("movies/", suitable_for=age)["results"]]

    assert (titles(ApiClient(), 0), titles(ApiClient(), 99)) == (["Babe"], ["Babe", "Shrek", "Heat"])
    assert titles(ApiClient(child), 18) == ["Babe", "Shrek"]
    page = client.get("/browse/?suitable_for=0")
    assert [card.movie.title for card in page.context["cards"]] == ["Babe"]
    assert "(model-labelled)" in client.get(page.context["cards"][0].url).text


def test_a_young_child_is_asked_about_childrens_films_first(child):
    make_movie("Casablanca", minimum_age=8, genres=["Drama"])
    make_movie("Babe", minimum_age=0, genres=["Children"])
    assert [movie["title"] for movie in ApiClient(child).read("onboarding/")["movies"]] == [
        "Babe",
        "Casablanca",
    ]
