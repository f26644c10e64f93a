import pytest
from django.contrib.admin.models import LogEntry

from recommender.dashboard.urls import urlpatterns
from recommender.feedback import impressions
from recommender.models import TrainingPlan, TrainingRun

ADDRESSES = [f"/admin/{pattern.pattern}".replace("<int:pk>", "1") for pattern in urlpatterns]
ACTIONS = [
    ("/admin/retraining/start/", {}),
    ("/admin/retraining/runs/1/cancel/", {}),
    ("/admin/retraining/versions/1/promote/", {}),
    ("/admin/retraining/lift-rollback/", {}),
    ("/admin/retraining/settings/", {}),
    ("/admin/retraining/settings/", {"trial": ""}),
]


def test_members_and_visitors_are_sent_to_sign_in(member_client, django_user_model):
    for _ in ("member", "visitor"):
        for address in ADDRESSES:
            for response in (member_client.get(address), member_client.post(address)):
                assert response.url.startswith("/admin/login/"), address
        member_client.logout()


def test_any_staff_can_read_the_dashboard_but_not_act(staff_client):
    client = staff_client()

    link = "/admin/recommender/evaluation/"
    assert link in client.get("/admin/").text
    assert client.get(link).url == "/admin/evaluation/"
    for address in ("/admin/evaluation/", "/admin/retraining/", "/admin/retraining/settings/"):
        assert "main-action" not in client.get(address).text
    assert [client.post(*action).status_code for action in ACTIONS] == [403] * len(ACTIONS)
    assert not TrainingRun.objects.exists()
    assert not TrainingPlan.objects.exists()


def test_seeing_as_a_member_needs_the_permission_and_each_look_is_logged(
    staff_client, fan, trained, monkeypatch
):
    monkeypatch.setattr(impressions, "_waiting", {})
    address = f"/admin/see-as-member/{fan.pk}/"
    assert staff_client("view_user", "change_user").get(address).status_code == 403
    client = staff_client("see_as_member")

    page = client.get("/admin/see-as-member/", {"member": "maya"}, follow=True)
    client.get(address)

    assert "Because you liked action with Ryan Reynolds" in page.text
    looks = LogEntry.objects.values_list("user", "object_repr")
    assert list(looks) == [(page.context["user"].pk, f"Member {fan.pk}")] * 2
    assert impressions._waiting == {}


@pytest.mark.parametrize("name", ["nobody", "a\x00b"])
def test_an_unknown_member_is_an_error_on_the_form(staff_client, name):
    page = staff_client("see_as_member").get("/admin/see-as-member/", {"member": name})

    assert page.context["form"].errors.keys() == {"member"}
