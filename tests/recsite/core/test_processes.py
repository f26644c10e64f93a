import os

import pytest

from recsite.core.processes import map_in_processes


def where(number):
    return number, os.getpid()


@pytest.mark.slow
def test_work_is_done_elsewhere_and_comes_back_in_order():
    numbers, pids = zip(*map_in_processes(where, range(200), 2), strict=True)

    assert numbers == tuple(range(200))
    assert os.getpid() not in pids
