"""Those who leave do not live on in the live model or in invitations."""

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from recommender.models import TrainingPlan, TrainingRun
from recommender.training.pipeline import train_now, train_queued
from recommender.training.registry.versions import promote_version
from recsite.accounts.models import Invitation, User
from recsite.accounts.signup import sign_up
from recsite.membership.removal import delete_account, set_suspended
from tests.factories import PASSWORD
from tests.recommender.training.steps import add_a_rater, live, retrain_on_more


@pytest.fixture
def versions(fan):
    return train_now(kind="refresh").version, retrain_on_more().version


@pytest.mark.parametrize("how", ["deleted", "suspended", "deleted before the rollback"])
def test_under_a_rollback_the_live_settings_are_refitted_without_them(versions, fan, admin_user, how):
    old, new = versions
    TrainingPlan.objects.update(overrides={"smoothing": 7})
    if how == "deleted before the rollback":
        delete_account(user=fan)
        TrainingRun.objects.queued().delete()
    promote_version(version=old, user=admin_user)
    if how == "deleted":
        delete_account(user=fan)
    elif how == "suspended":
        set_suspended(User.objects.filter(pk=fan.pk), suspended=True, by=admin_user)

    train_queued()

    refitted = live()
    assert (refitted.run.n_members, refitted.settings) == (new.run.n_members - 1, old.settings)
    assert refitted != old
    add_a_rater()
    assert train_now(kind="refresh").status == "held"


def test_an_account_without_ratings_does_not_disturb_a_rollback(versions, stranger, admin_user):
    promote_version(version=versions[0], user=admin_user)
    delete_account(user=stranger)
    train_queued()

    assert live() == versions[0]


def test_an_invitations_note_goes_with_the_member_and_never_enters_the_log(admin_client, rf):
    page = admin_client.post(reverse("admin:accounts_invitation_add"), {"note": "Noor Haddad"})
    key = page.context["link"].partition("=")[2]

    delete_account(user=sign_up(rf.post("/"), username="noor", password=PASSWORD, invitation=key))

    assert not Invitation.objects.exists()
    assert "Noor" not in str(list(LogEntry.objects.values()))
