import pytest

from recommender.models import TrainingPlan, TrainingRun
from recommender.training.runs import queue
from tests.recommender.training.steps import let_the_lease_lapse, live, retrain_on_more

SETTINGS = "/admin/retraining/settings/"
SCHEDULE = {"scheduled": "on", "refresh_minutes": 30, "tune_days": 7, "tune_growth": 20, "disk_budget": 500}


def test_a_run_is_started_followed_and_cancelled(staff_client):
    client = staff_client("add_trainingrun")

    page = client.post("/admin/retraining/start/", follow=True).text
    assert "waiting for a worker" in page
    assert "No worker is alive" in page

    run = queue.start_queued_run()
    TrainingRun.objects.update(stage="evaluate", progress=0.4)
    assert "evaluating, 40%" in client.get(f"/admin/retraining/runs/{run.pk}/progress/").text

    assert "stopping" in client.post(f"/admin/retraining/runs/{run.pk}/cancel/", follow=True).text
    queue.finish_run(run, "cancelled")
    assert client.get(f"/admin/retraining/runs/{run.pk}/progress/")["HX-Refresh"] == "true"


def test_a_dead_run_shows_as_failed_with_no_worker_to_notice(admin_client):
    run = queue.start_new_run("refresh", "command")
    let_the_lease_lapse()

    assert f"{run} failed." in admin_client.get("/admin/evaluation/").text
    assert "killed" in admin_client.get("/admin/recommender/trainingrun/").text


def test_one_click_rolls_back_and_another_lifts_it(staff_client, trained):
    client, old = staff_client("change_modelversion"), live()
    retrain_on_more()
    address = f"/admin/retraining/versions/{old.pk}/promote/"
    assert address in client.get("/admin/retraining/").text

    page = client.post(address, follow=True).text

    assert live() == old
    assert "Rolled back from version" in page
    assert "Lift the rollback" in page
    assert "Lift the rollback" not in client.post("/admin/retraining/lift-rollback/", follow=True).text


def test_saving_settings_stores_only_those_given_and_starts_a_run(staff_client):
    client = staff_client("change_trainingplan")

    client.post(SETTINGS, SCHEDULE)
    assert not TrainingRun.objects.exists()
    client.post(SETTINGS, SCHEDULE | {"model-shrinkage": "0", "model-measure": "dice"})

    plan = TrainingPlan.objects.get()
    assert (plan.refresh_minutes, plan.overrides) == (30, {"shrinkage": 0, "measure": "dice"})
    assert TrainingRun.objects.get().kind == "refresh"


def test_a_trial_saves_nothing(staff_client):
    client = staff_client("add_trainingrun")

    client.post(SETTINGS, SCHEDULE | {"model-shrinkage": "5", "trial": ""})

    run = TrainingRun.objects.get(kind="trial")
    assert run.trial_overrides == {"shrinkage": 5}
    assert client.get(f"{SETTINGS}from-run/{run.pk}/").context["model"]["shrinkage"].value() == 5
    assert (TrainingPlan.objects.get().refresh_minutes, TrainingPlan.objects.get().overrides) == (60, {})


@pytest.mark.parametrize(
    "wrong",
    [
        {"refresh_minutes": 0},
        {"model-shrinkage": "nan"},
        {"model-shrinkage": "-1"},
        {"model-measure": "guess"},
    ],
)
def test_a_wrong_value_is_marked_and_nothing_is_saved(admin_client, wrong):
    page = admin_client.post(SETTINGS, SCHEDULE | wrong).text

    assert page.count('aria-invalid="true"') == 1
    assert not TrainingPlan.objects.exists()


def test_an_old_tab_saves_only_its_own_edits_and_asks_before_replacing_a_later_one(admin_client):
    def stored():
        return TrainingPlan.objects.values_list("refresh_minutes", "tune_days", "overrides").get()

    admin_client.post(SETTINGS, SCHEDULE)
    old_tab = SCHEDULE | {"stored": admin_client.get(SETTINGS).context["stored"]}
    admin_client.post(SETTINGS, old_tab | {"refresh_minutes": 45, "model-shrinkage": "5"})

    admin_client.post(SETTINGS, old_tab | {"tune_days": 3})
    assert stored() == (45, 3, {"shrinkage": 5})

    page = admin_client.post(SETTINGS, old_tab | {"refresh_minutes": 10})
    assert "Minutes between refreshes: 45" in page.text
    assert stored() == (45, 3, {"shrinkage": 5})
    shown = {field.html_name: field.value() for name in ("schedule", "model") for field in page.context[name]}
    shown = {name: value for name, value in shown.items() if value is not None}
    admin_client.post(SETTINGS, shown | {"stored": page.context["stored"]})
    assert stored() == (10, 3, {"shrinkage": 5})
