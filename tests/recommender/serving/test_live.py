import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender.serving import live as live_module
from recommender.serving.live import live_model
from recommender.tasks import check_live_model
from recommender.training.registry.storage import copy_folder
from tests.factories import make_movie
from tests.recommender.training.steps import damage, live, original_folder, retrain_on_more

RATINGS = 80 * 14


@pytest.fixture(autouse=True)
def _new_process(monkeypatch):
    monkeypatch.setattr(live_module, "_holder", live_module._Holder())
    monkeypatch.setattr(live_module, "INSPECT_SECONDS", 0)


def ratings_in(model):
    return model.content.raters.sum()


def test_the_model_is_loaded_once_and_replaced_when_another_goes_live(trained, django_assert_num_queries):
    first = live_model()

    with django_assert_num_queries(1):
        assert live_model() is first
    retrain_on_more()
    assert ratings_in(live_model()) == ratings_in(first) + 3


def test_a_film_added_since_training_is_known_at_once(trained):
    before = live_model()
    movie = make_movie(genres=["Action"])

    assert live_model().indices_of([movie.pk]) == len(before.movie_ids)
    assert live_model() is live_model()


@pytest.mark.parametrize("spoil", [damage, shutil.rmtree])
def test_a_spoiled_copy_is_fetched_again(trained, spoil):
    before = live_model()

    spoil(copy_folder(live().key))

    assert live_model() is not before
    assert ratings_in(live_model()) == RATINGS


def test_a_damaged_version_is_passed_over_and_reported_without_a_write(trained, monkeypatch):
    newest, queued = retrain_on_more().version, []
    monkeypatch.setattr(live_module, "queue_task", queued.append)
    damage(original_folder(newest))
    damage(copy_folder(newest.key))

    with CaptureQueriesContext(connection) as queries:
        assert [ratings_in(live_model()) for _ in range(3)] == [RATINGS] * 3

    assert all(query["sql"].split()[0] == "SELECT" for query in queries)
    assert queued == [check_live_model.name]


def test_with_no_usable_version_there_is_no_model_until_the_files_are_back(trained, monkeypatch):
    monkeypatch.setattr(live_module, "RETRY_SECONDS", 0)
    shutil.rmtree(copy_folder(live().key), ignore_errors=True)
    damage(original_folder(live()))
    assert live_model() is None

    damage(original_folder(live()))  # Flips the same bit back.
    assert live_model() is not None


@pytest.mark.django_db(transaction=True)
def test_requests_carry_on_with_the_old_model_while_one_thread_loads_the_new(trained, monkeypatch):
    old, loading, may_finish = live_model(), threading.Event(), threading.Event()
    retrain_on_more()
    open_version = live_module.open_version

    def open_slowly(version):
        loading.set()
        may_finish.wait(60)
        return open_version(version)

    def request():
        try:
            return live_model()
        finally:
            connection.close()

    monkeypatch.setattr(live_module, "open_version", open_slowly)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(request)
        loading.wait(60)
        meanwhile = live_model()
        may_finish.set()

    assert meanwhile is old
    assert live_model() is first.result() is not old
