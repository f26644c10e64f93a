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
