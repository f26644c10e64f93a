from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from recommender.engine.data import Tags, no_progress
from recommender.engine.settings import Settings
from recommender.models import RunPart
from recommender.training import fan_out
from recommender.training.jobs import Inputs, run_job
from recommender.training.runs import queue
from recommender.training.runs.heartbeat import Monitor
from tests.recommender.engine.planted import two_camps

TAGS = Tags(np.int32([0, -1]), np.int32([3, 4]), np.array([np.nan, 5.0]), np.array(["café", "=1"], object))
INPUTS = Inputs(replace(two_camps(12), tags=TAGS, own_members=np.arange(12)))
JOBS = [{"number": number} for number in range(3)]


@pytest.fixture
def executor(db):
    return fan_out.DistributedExecutor(INPUTS, Monitor(queue.start_new_run("tune", "staff"), no_progress))


@pytest.fixture
def done_here(monkeypatch):
    """Make each job give its own number, and list those done by the run's own process."""
    numbers = []

    def do(inputs, job, progress):
        if inputs is INPUTS:
            numbers.append(job["number"])
        return job["number"]

    monkeypatch.setattr(fan_out, "run_job", do)
    return numbers


def test_a_lone_worker_does_every_job_itself(executor, done_here):
    assert list(executor.map(JOBS)) == done_here == [0, 1, 2]


def test_another_worker_takes_jobs_and_the_results_keep_their_order(executor, done_here):
    results = executor.map(JOBS)
    first = next(results)

    fan_out.help_with_run(executor.monitor.run.pk)

    assert [first, *results] == [0, 1, 2]
    assert done_here == [0]


def test_the_job_of_a_dead_helper_is_taken_over(executor, done_here, monkeypatch):
    def die_meanwhile(seconds):
        RunPart.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))

    monkeypatch.setattr(fan_out.time, "sleep", die_meanwhile)
    results = executor.map(JOBS)
    next(results)
    RunPart.objects.filter(job__number=1).update(heartbeat_at=timezone.now())

    assert list(results) == [1, 2]
    assert done_here == [0, 2, 1]


def test_another_worker_gets_the_same_figures_from_the_shared_inputs(executor, monkeypatch):
    job = {"split": "time", "settings": Settings().to_dict()}
    monkeypatch.setattr(fan_out, "queue_task", lambda task, run_id: fan_out.help_with_run(run_id))

    assert next(executor.map([job, job])) == run_job(INPUTS, job, no_progress)
