"""Real workers and commands on the test's own database. The test's process plays the web server."""

import fcntl
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from django.db import connection

from recommender.models import TrainingPlan, TrainingRun
from recommender.serving.live import live_model
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from recommender.training.registry.storage import copy_folder
from recommender.training.report import evaluation_report
from recommender.training.runs.presence import is_anyone_present
from recommender.training.runs.queue import request_run
from recommender.training.runs.schedule import follow_schedule
from recsite.celery import app
from tests.factories import make_movie, make_rater, rate
from tests.processes import POSTGRES_URL, ROOT, Site, wait_for
from tests.recommender.training.steps import add_a_rater, damage, let_the_lease_lapse, live, original_folder

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
PATIENCE = 300  # Seconds. The first worker may have kernels to compile, at a low priority.


@pytest.fixture
def host(trained, tmp_path, settings):
    """Another host, which shares only the database, the storage and the broker."""
    database = connection.settings_dict["NAME"]
    url = POSTGRES_URL and urlsplit(POSTGRES_URL)._replace(path=f"/{database}").geturl()
    with Site(tmp_path, DATABASE_URL=url, REDIS_URL=settings.REDIS_URL) as host:
        (host.data / "model-copies").mkdir(parents=True)
        shared = {"files": settings.MEDIA_ROOT, "broker": settings.BROKER_DIR, "recsite.sqlite3": database}
        for name, target in shared.items():
            (host.data / name).symlink_to(target)
        with app.connection_for_write() as broker:
            for queue in ("default", "training"):
                broker.default_channel.queue_purge(queue)
        yield host


@contextmanager
def stalled(host):
    """Hold up any run on the host, in a stage that needs its copies of the models."""
    with (host.data / "model-copies" / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def best_pick(user):
    return top_picks(Viewer(user, present=False), limit=1)[0].movie


def test_beat_starts_a_worker_retraining_and_the_served_model_changes(host, member):
    TrainingPlan.objects.update(tuned_at=live().created_at, tuned_ratings=336)
    hit, before = make_movie("The Sleeper Hit"), live()
    for _ in range(40):
        rate(make_rater(), {hit: 5})
    assert best_pick(member) != hit

    host.start_part("worker")
    host.start_part("schedule")
    host.start_part("training").wait_until(lambda: live() != before, PATIENCE)

    assert live().run.trigger == "schedule"
    assert best_pick(member) == hit


def test_after_a_worker_is_killed_the_next_one_does_its_job(host):
    before = live_model()
    add_a_rater()
    run = request_run(trigger="removal")
    with stalled(host):
        worker = host.start_part("training")
        first_beat = worker.wait_until(lambda: TrainingRun.objects.running().first()).heartbeat_at
        for _ in range(2):  # It shows that it is alive even while its work is stuck.
            later = TrainingRun.objects.running().filter(heartbeat_at__gt=first_beat)
            first_beat = worker.wait_until(later.first).heartbeat_at
        worker.kill_group()
    wait_for(lambda: not is_anyone_present())
    let_the_lease_lapse()
    assert live_model() is before

    TrainingPlan.objects.update(scheduled=False)
    follow_schedule()
    host.start_part("training").wait_until(lambda: live_model() is not before, PATIENCE)

    assert TrainingRun.objects.get(pk=run.pk).status == "failed"
    assert (live().run.trigger, live().run.attempt) == ("removal", 2)


def test_retrain_waits_for_a_living_run_and_takes_over_from_a_killed_one(host):
    before = live_model()
    add_a_rater()
    with stalled(host):
        first = host.start("retrain", "--refresh")
        run = first.wait_until(lambda: TrainingRun.objects.running().first())
        second = host.start("retrain", "--refresh")
        second.wait_until(lambda: "Waiting for another run" in second.output)
        first.kill_group()
    assert live_model() is before

    let_the_lease_lapse()

    assert second.wait(PATIENCE) == 0, second.output
    assert TrainingRun.objects.get(pk=run.pk).status == "failed"
    assert live_model() is not before


def test_a_living_run_whose_heartbeat_is_starved_keeps_its_slot(host):
    # PyDLL calls keep the interpreter's lock, as some compiled code does.
    holding_the_interpreter = """
import ctypes
from recommender.training.pipeline import train_now
train_now(progress=lambda *step: ctypes.PyDLL(None).sleep(600))
"""
    process = host.start("shell", "--command", holding_the_interpreter)
    process.wait_until(is_anyone_present)

    let_the_lease_lapse()
    assert evaluation_report()["last_run"]["status"] == "running"

    process.kill_group()
    wait_for(lambda: let_the_lease_lapse() or evaluation_report()["last_run"]["status"] == "failed")


@pytest.mark.any_database
def test_a_full_disk_fails_the_run_and_the_next_one_works(host):
    # A disk of its own, one page large, that only this process sees.
    script = 'mount -t tmpfs -o size=4k tmpfs "$0" && exec "$@"'
    on_a_tiny_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, host.data / "model-copies"]
    if not shutil.which("unshare") or subprocess.run([*on_a_tiny_disk, "true"]).returncode:
        pytest.skip("This system cannot mount a private file system.")
    before = live_model()
    add_a_rater()

    command = [*on_a_tiny_disk, sys.executable, "manage.py", "retrain", "--refresh"]
    result = subprocess.run(command, cwd=ROOT, env=host.environment, capture_output=True, text=True)

    assert result.returncode == 1
    last_run = evaluation_report()["last_run"]
    assert last_run["status"] == "failed"
    assert "No space left on device" in last_run["message"]
    assert live_model() is before
    assert "went live" in host.run("retrain", "--refresh").stdout


@pytest.mark.any_database
def test_a_starting_worker_replaces_a_damaged_model(host):
    damaged = live()
    damage(original_folder(damaged))
    shutil.rmtree(copy_folder(damaged.key))

    host.start_part("worker")
    host.start_part("training").wait_until(lambda: live() != damaged, PATIENCE)

    assert TrainingRun.objects.get(pk=damaged.run_id).status == "failed"
    assert live().run.trigger == "unreadable"
    assert live_model() is not None
