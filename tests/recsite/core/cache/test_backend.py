import multiprocessing
import signal
import time

import pytest

from recsite.core import outages
from recsite.core.cache import local
from recsite.core.cache.backend import SharedCache
from tests.processes import free_port, start_redis


def open_cache(folder, port=None):
    url = f"redis://127.0.0.1:{port}/0" if port else ""
    return SharedCache(folder / "cache.sqlite3", {"OPTIONS": {"redis_url": url}})


@pytest.fixture(params=["file", "redis"])
def cache(request, tmp_path):
    if request.param == "file":
        yield open_cache(tmp_path)
    else:
        with start_redis(tmp_path, port := free_port()):
            yield open_cache(tmp_path, port)


def test_values_are_kept_replaced_and_deleted(cache):
    assert cache.add("key", [1, None])
    assert not cache.add("key", "second")
    assert cache.get("key") == [1, None]
    cache.set("key", 0, None)
    assert cache.get("key", "missing") == 0
    assert [cache.delete("key"), cache.delete("key")] == [True, False]
    assert cache.get("key", "missing") == "missing"


def test_values_and_counts_expire(cache):
    cache.set("key", 1, 0.05)
    cache.count("hits", 5, 0.05)
    time.sleep(0.1)

    assert cache.get("key") is None
    assert cache.add("key", 2)
    assert cache.count("hits", 1, 60) == (1, pytest.approx(60, abs=1))
    assert cache.count("hits", 1, 600) == (2, pytest.approx(60, abs=5))


def test_processes_count_together_and_lose_nothing(cache):
    def count():
        for _ in range(200):
            cache.count("hits", 1, 60)

    count()
    processes = [multiprocessing.get_context("fork").Process(target=count) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()

    assert cache.count("hits", 0, 60)[0] == 800


def test_the_file_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "SWEEP_SECONDS", 0)
    monkeypatch.setattr(local, "MAX_ENTRIES", 3)
    cache = open_cache(tmp_path)
    for number in range(10):
        cache.set(str(number), number, 60 + number)

    assert [number for number in range(10) if cache.get(str(number)) is not None] == [6, 7, 8, 9]


def test_a_hung_redis_is_waited_for_once_and_used_again_when_it_answers(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(outages, "REST_SECONDS", 600)
    with start_redis(tmp_path, port := free_port()) as redis:
        cache = open_cache(tmp_path, port)
        cache.set("key", "in Redis")
        redis.send_signal(signal.SIGSTOP)

        assert [cache.count("hits", 1, 60)[0] for _ in range(3)] == [1, 2, 3]
        assert caplog.text.count("Redis is unavailable") == 1
        redis.send_signal(signal.SIGCONT)
        cache.stores[0][1].rest_until = 0
        assert cache.get("key") == "in Redis"


def test_clearing_spares_the_task_queues(tmp_path):
    with start_redis(tmp_path, port := free_port()):
        cache = open_cache(tmp_path, port)
        redis = cache.stores[0][0].redis
        redis.lpush("training", "message")
        cache.set("key", 1)
        cache.clear()

        assert redis.keys() == [b"training"]


def test_with_no_store_left_it_fails_open(tmp_path):
    cache = open_cache(tmp_path / "missing")
    cache.set("key", 1)

    assert cache.get("key") is None
    assert cache.count("hits", 1, 60)[0] == 0


def test_a_damaged_file_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(outages, "REST_SECONDS", 0)
    (tmp_path / "cache.sqlite3").write_bytes(b"what a power cut left" * 500)
    cache = open_cache(tmp_path)
    cache.get("key")

    assert cache.count("hits", 1, 60)[0] == 1
