from collections import Counter

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.models import STAR_VALUES, Movie, Rating
from recommender.feedback.movie_nights import start_night
from recommender.models import MovieNight, TrainingRun
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.models import Invitation, User
from recsite.membership import removal
from recsite.membership.removal import delete_account
from tests.factories import PASSWORD, make_movie, make_rater, make_user, rate

LIST = "/admin/accounts/user/"


@pytest.fixture
def raters(db, monkeypatch):
    monkeypatch.setattr(removal, "ACCOUNTS_AT_ONCE", 2)
    movies = [make_movie(), make_movie()]
    raters = [make_rater() for _ in range(5)]
    for number, rater in enumerate(raters):
        rate(rater, dict.fromkeys(movies, 1 + number))
    return raters


def assert_spreads_are_right():
    counts = Counter(Rating.objects.trusted().filter(rough=False).values_list("movie_id", "stars"))
    for movie in Movie.objects.all():
        assert movie.spread == [counts[movie.pk, stars] for stars in STAR_VALUES]


def act(client, action, users, **fields):
    return client.post(LIST, {"action": action, "_selected_action": [user.pk for user in users], **fields})


def test_deletion_leaves_nothing_of_the_member_and_starts_a_retrain(
    member_client, member, raters, admin_client
):
    rate(member, dict.fromkeys(Movie.objects.all(), 5))
    create_token(user=member)
    start_night(user=member, name="Friday")
    act(admin_client, "make_reset_link", [member])
    url = reverse("account_delete")

    assert "within 30 days" in member_client.post(url, {"password": "a guess"}).text
    assert member.ratings.count() == 2
    member_client.post(url, {"password": PASSWORD})

    assert [model for model in apps.get_models() if "maya" in str(list(model.objects.values()))] == []
    assert not MovieNight.objects.exists()
    assert Rating.objects.count() == 10
    assert_spreads_are_right()
    assert TrainingRun.objects.queued().get().trigger == "removal"


def test_the_last_admin_stays(admin_user):
    with pytest.raises(ValidationError, match="without an admin"):
        delete_account(user=admin_user)


def test_suspension_is_reversible_repeatable_and_logged(admin_client, raters):
    steps = [("suspend", raters[:3], 4), ("suspend", raters[:4], 2), ("reinstate", raters, 10)]
    for action, chosen, counted in steps:
        act(admin_client, action, chosen)
        assert Rating.objects.trusted().count() == counted
        assert_spreads_are_right()

    assert Counter(LogEntry.objects.values_list("change_message", flat=True)) == {
        "Suspended.": 4,
        "Reinstated.": 4,
    }
    assert TrainingRun.objects.queued().count() == 1


def test_the_active_box_suspends_too(admin_client, raters, member):
    rate(member, dict.fromkeys(Movie.objects.all(), 5))
    admin_client.post(f"{LIST}{member.pk}/change/", {"username": "maya2"})
    admin_client.post(f"{LIST}{raters[0].pk}/change/", {})

    assert {user.username for user in User.objects.filter(is_active=False)} == {"maya2", raters[0].username}
    assert_spreads_are_right()


def test_the_admin_refuses_a_name_that_differs_only_in_case(admin_client, member, stranger):
    page = admin_client.post(f"{LIST}{member.pk}/change/", {"username": "SAM", "is_active": 1})

    assert "That name is taken" in page.text


def test_deleting_in_the_admin_keeps_spreads_right(admin_client, raters):
    act(admin_client, "suspend", raters[:1])

    assert "Ratings: 6" in act(admin_client, "delete_selected", raters[:3]).text
    act(admin_client, "delete_selected", raters[:3], post="yes")
    admin_client.post(f"{LIST}{raters[3].pk}/delete/", {"post": "yes"})

    assert Rating.objects.count() == 2
    assert_spreads_are_right()


def test_admins_cannot_suspend_or_delete_themselves(admin_client, admin_user):
    act(admin_client, "suspend", [admin_user])
    act(admin_client, "delete_selected", [admin_user], post="yes")

    assert User.objects.get().is_active


def test_staff_cannot_take_over_an_admin_or_raise_themselves(client, admin_user, member):
    staff = make_user("moderator", is_staff=True)
    staff.user_permissions.set(apps.get_model("auth.Permission").objects.filter(codename__endswith="_user"))
    client.force_login(staff)

    assert act(client, "make_reset_link", [admin_user]).status_code == 302
    assert client.get(f"{LIST}{admin_user.pk}/password/").status_code == 403
    act(client, "suspend", [admin_user])
    act(client, "delete_selected", [admin_user], post="yes")
    for user in (staff, member):
        client.post(
            f"{LIST}{user.pk}/change/", {"username": user.username, "is_active": 1, "is_superuser": 1}
        )

    assert list(User.objects.filter(is_superuser=True, is_active=True)) == [admin_user]


def test_staff_hand_out_links_without_mail(admin_client, member, settings):
    settings.SIGN_UP = "invitation"
    reset = act(admin_client, "make_reset_link", [member]).context["link"]
    invitation = admin_client.post("/admin/accounts/invitation/add/", {"note": "Noor"}).context["link"]

    assert Client().post(reset, {"new_password": "another road entirely"}).status_code == 302
    assert Client().post(invitation, {"username": "noor", "password": PASSWORD}).status_code == 302
    assert Invitation.objects.get().used_at


def test_a_rater_gets_no_password_and_no_link(admin_client, raters):
    assert admin_client.get(f"{LIST}{raters[0].pk}/password/").status_code == 403
    assert act(admin_client, "make_reset_link", raters[:1]).status_code == 302


def test_the_list_costs_the_same_however_many_accounts(admin_client, raters, django_assert_num_queries):
    with CaptureQueriesContext(connection) as before:
        admin_client.get(LIST)
    for _ in range(5):
        make_rater()

    with django_assert_num_queries(len(before)):
        page = admin_client.get(LIST)
    assert page.text.count('"field-rating_count">2<') == 5
    assert len(admin_client.get(LIST, {"kind": "members"}).context["cl"].result_list) == 1


def test_deletion_removes_an_upload_that_is_still_waiting(member_client, member):
    upload = SimpleUploadedFile("ratings.csv", b"title,year,rating\nHeat,1995,4\n")
    member_client.post(reverse("import"), {"file": upload})
    assert len(default_storage.listdir("uploads")[1]) == 1

    delete_account(user=member)

    assert default_storage.listdir("uploads")[1] == []


@pytest.mark.parametrize("kept", ["is_staff", "is_superuser"])
def test_the_only_admin_cannot_step_down(admin_client, admin_user, kept):
    address = reverse("admin:accounts_user_change", args=[admin_user.pk])
    form = {"username": admin_user.username, "is_active": "on", kept: "on"}

    assert "without an admin" in admin_client.post(address, form).text
    assert User.objects.filter(is_staff=True, is_superuser=True).exists()
    make_user(is_staff=True, is_superuser=True)
    assert admin_client.post(address, form).status_code == 302


def test_what_staff_did_outlives_their_account_without_its_name(admin_client, member):
    curious, client = make_user("curious", is_staff=True, is_superuser=True), Client()
    client.force_login(curious)
    client.get(reverse("see_as_member", args=[member.pk]))

    delete_account(user=curious)

    page = admin_client.get(reverse("admin:admin_logentry_changelist")).text
    assert "Looked at the member’s picks" in page
    assert f"Former staff {curious.pk}" in page
    assert "curious" not in page
    assert "ormer staff" not in admin_client.get(reverse("admin:accounts_user_changelist")).text


def test_the_admin_explains_that_a_new_accounts_name_is_taken(admin_client, member):
    form = {"username": "MAYA", "password1": PASSWORD, "password2": PASSWORD}
    page = admin_client.post(reverse("admin:accounts_user_add"), form)
    assert list(page.context["adminform"].form.errors) == ["username"]
