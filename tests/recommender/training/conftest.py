import pytest

from recommender.engine.evaluation import offline
from recommender.training.pipeline import train_now
from tests.factories import make_user


@pytest.fixture(autouse=True)
def _quick_evaluation(monkeypatch):
    monkeypatch.setattr(offline, "NEIGHBOUR_MEMBERS", 1)


@pytest.fixture
def trained(site):
    """These tests train again and again, which is quick on a site too small for networks."""
    train_now(kind="refresh")
    return site


@pytest.fixture
def boss(db):
    return make_user("boss", is_staff=True, is_superuser=True)


@pytest.fixture
def unbeatable(monkeypatch):
    """Make the live settings score far better than any others."""
    score = offline.member_ndcg
    monkeypatch.setattr(offline, "member_ndcg", lambda *given: [value + 1 for value in score(*given)])
