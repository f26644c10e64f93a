import pytest
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ValidationError
from django.db import IntegrityError

from recommender.models import TrainingRun
from recommender.training.runs import queue
from tests.recommender.training.steps import let_the_lease_lapse

pytestmark = pytest.mark.django_db


def test_like_requests_share_one_waiting_run():
    first = queue.request_run(trigger="removal")

    assert queue.request_run(kind="refresh") == first
    assert queue.request_run(kind="tune") != first
    assert queue.request_run(kind="trial") != queue.request_run(kind="trial", overrides={"shrinkage": 3})


def test_a_request_during_a_run_is_kept_for_afterwards():
    running = queue.start_new_run("refresh", "command")
    waiting = queue.request_run(trigger="removal")

    assert queue.start_queued_run() is None
    assert queue.start_new_run("refresh", "command") is None
    queue.finish_run(running, "live")
    assert queue.start_queued_run() == waiting


def test_the_database_refuses_a_second_running_run():
    queue.start_new_run("refresh", "command")

    with pytest.raises(IntegrityError):
        TrainingRun.objects.create(status="running")


@pytest.mark.parametrize(
    ("asked", "field"),
    [
        ({"kind": "bake"}, "kind"),
        ({"kind": "refresh", "overrides": {"shrinkage": 3}}, "overrides"),
        ({"kind": "trial", "overrides": {"shrinkage": -1}}, "overrides"),
        ({"kind": "trial", "overrides": {"shrinkage": float("nan")}}, "overrides"),
        ({"kind": "trial", "overrides": {"colour": "red"}}, "overrides"),
    ],
)
def test_a_bad_request_names_its_field(asked, field):
    with pytest.raises(ValidationError) as caught:
        queue.request_run(**asked)

    assert list(caught.value.message_dict) == [field]
    assert not TrainingRun.objects.exists()


def test_a_job_that_keeps_killing_its_worker_is_tried_three_times():
    queue.request_run(trigger="removal")

    while queue.start_queued_run():
        let_the_lease_lapse()

    assert list(TrainingRun.objects.values_list("attempt", "status")) == [(n, "failed") for n in (3, 2, 1)]


def test_a_run_given_up_for_dead_cannot_record_success():
    run = queue.start_new_run("refresh", "command")
    let_the_lease_lapse()
    queue.fail_dead_runs()

    queue.finish_run(run, "live")

    assert run.status == "failed"


def test_cancelling_a_waiting_run_is_immediate_and_logged(boss):
    run = queue.request_run(user=boss)

    queue.cancel_run(run=run, user=boss)

    assert run.status == "cancelled"
    assert queue.start_queued_run() is None
    assert list(LogEntry.objects.order_by("id").values_list("user", "change_message")) == [
        (boss.pk, "Asked for a tuning."),
        (boss.pk, "Cancelled the run."),
    ]
