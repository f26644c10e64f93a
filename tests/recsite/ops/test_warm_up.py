import gc
import weakref

from recsite.ops import warm_up
from tests.factories import make_movie


def test_a_process_warms_up_again_once_for_each_change(trained, monkeypatch):
    warmed = []
    monkeypatch.setattr(warm_up, "warm_up", lambda: warmed.append(True))
    monkeypatch.setattr(warm_up, "close_old_connections", lambda: None)  # It would end the transaction.
    monkeypatch.setattr(warm_up, "REST", 0)
    keeper = warm_up.Keeper()
    keeper.look()
    keeper.look()
    assert not warmed

    make_movie("Added", 2020)
    keeper.look()
    keeper.look()

    assert warmed == [True]


def test_a_change_frees_what_the_last_one_left_even_while_resting(trained, monkeypatch):
    monkeypatch.setattr(warm_up, "close_old_connections", lambda: None)
    keeper, left_over = warm_up.Keeper(), warm_up.Keeper()
    keeper.look()
    keeper.resting_until, left_over.state = float("inf"), left_over
    gc.collect()  # So that it is old, as a model is, and no small collection takes it.
    left_over = weakref.ref(left_over)

    make_movie("Added", 2020)
    keeper.look()

    assert left_over() is None
