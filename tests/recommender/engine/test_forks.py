import os
import signal
import sys

import pytest

from recommender.engine import forks
from recommender.engine.forks import map_in_forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere one process does everything.")


@pytest.fixture(autouse=True)
def _three_cores(monkeypatch):
    monkeypatch.setattr(forks, "count_cores", lambda: 3)


@pytest.mark.parametrize("count", [0, 1, 2, 10])
def test_each_core_does_a_part_and_the_results_keep_their_order(count):
    results = map_in_forks(lambda number: (number, os.getpid()), range(count))

    assert [number for number, _ in results] == list(range(count))
    assert len({pid for _, pid in results}) == min(count, 3)


def test_a_fault_in_a_fork_is_raised_in_the_parent():
    with pytest.raises(ZeroDivisionError):
        map_in_forks(lambda number: 1 / number, [1, 0, 2])


def test_the_part_of_a_killed_fork_is_done_again():
    parent = os.getpid()

    def work(number):
        return number if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)

    assert map_in_forks(work, range(7)) == list(range(7))


def test_the_work_is_done_where_no_process_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)

    assert map_in_forks(str, range(4)) == ["0", "1", "2", "3"]


def test_stopping_ends_the_forks(monkeypatch):
    fork, pids = os.fork, []
    monkeypatch.setattr(os, "fork", lambda: pids.append(fork()) or pids[-1])

    def stop(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        map_in_forks(lambda _: signal.pause(), range(3), stop)

    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
