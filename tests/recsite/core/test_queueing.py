import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import Celery
from django.conf import settings
from django.db import transaction
from kombu import Connection

from recsite.celery import app
from recsite.core import queueing
from recsite.core.queueing import queue_task
from tests.processes import ROOT, free_port


def open_queue(folder):
    connection = Connection(
        transport="recsite.core.broker:Transport", transport_options={"folder": str(folder)}
    )
    return connection.SimpleQueue("default", no_ack=True)


def use_broker(monkeypatch, url, **options):
    other = Celery(set_as_current=False, fixups=[])
    other.conf.update(broker_url=url, task_default_queue="default", **options)
    monkeypatch.setattr("recsite.celery.app", other)


def drain(queue):
    while True:
        try:
            yield queue.get_nowait().payload
        except queue.Empty:
            return


def test_each_message_reaches_one_worker_whole(tmp_path):
    def send_and_receive(first):
        queue, received = open_queue(tmp_path), []
        for number in range(first, first + 50):
            queue.put([number, "x" * 20_000])
            received += [payload[0] for payload in drain(queue)]
        return received

    with ThreadPoolExecutor(4) as pool:
        received = [number for part in pool.map(send_and_receive, range(0, 200, 50)) for number in part]

    assert sorted(received) == list(range(200))


def test_messages_keep_their_order_past_a_damaged_one(tmp_path):
    queue = open_queue(tmp_path)
    (tmp_path / "0.default.msg").touch()
    for number in range(12):
        queue.put([number])

    assert list(drain(queue)) == [[number] for number in range(12)]
    assert list(tmp_path.iterdir()) == []


def test_a_task_is_queued_only_if_its_transaction_commits(
    tmp_path, db, django_capture_on_commit_callbacks, monkeypatch
):
    options = {
        "broker_transport": "recsite.core.broker:Transport",
        "broker_transport_options": {"folder": tmp_path},
    }
    use_broker(monkeypatch, "filesystem://localhost", **options)
    with django_capture_on_commit_callbacks(execute=True):
        queue_task("task", "kept")
        with transaction.atomic():
            queue_task("task", "undone")
            transaction.set_rollback(True)
        assert list(tmp_path.iterdir()) == []

    assert [payload[0] for payload in drain(open_queue(tmp_path))] == [["kept"]]


def test_a_broker_that_is_down_is_tried_once(db, django_capture_on_commit_callbacks, monkeypatch, caplog):
    monkeypatch.setattr(queueing._broker, "rest_until", 0)
    use_broker(monkeypatch, f"redis://127.0.0.1:{free_port()}/0", broker_transport_options={"max_retries": 0})
    with django_capture_on_commit_callbacks(execute=True):
        queue_task("task")
        queue_task("task")

    assert caplog.text.count("The task queue is unavailable") == 1


QUEUED = {
    name
    for package in ("catalog", "recommender", "recsite")
    for path in (ROOT / package).rglob("*.py")
    for name in re.findall(r'queue_task\(\s*"([^"]+)"', path.read_text())
}


@pytest.mark.parametrize(
    "name", sorted({*settings.CELERY_BEAT_SCHEDULE, *settings.CELERY_TASK_ROUTES, *QUEUED})
)
def test_every_scheduled_routed_or_queued_task_exists(name, monkeypatch):
    monkeypatch.setenv("CELERY_SKIP_CHECKS", "1")
    app.loader.import_default_modules()

    assert name in app.tasks
