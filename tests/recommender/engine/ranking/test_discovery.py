import numpy as np
import pytest

from recommender.engine.data import FeedbackKind, Marks
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.ranking import discovery
from recommender.engine.settings import Algorithm, Settings
from tests.recommender.engine.planted import history, shelf_walkers


@pytest.fixture(scope="module")
def model():
    return fit(shelf_walkers(), Settings(blend_examples=0))


@pytest.mark.parametrize("algorithm", Algorithm)
def test_hidden_gems_leave_out_the_best_known_films_however_well_they_fit(model, algorithm):
    best_known = model.by_popularity[: len(model.movie_ids) // 20]
    member = Member(model, history(best_known[:2]))

    assert np.isin(member.rank(None, 500, algorithm), best_known).any()
    assert not np.isin(member.rank(None, 500, algorithm, obscurity=1), best_known).any()


def test_the_sequels_of_an_unseen_hit_are_no_hidden_gems():
    places, previous = np.array([0, *range(50, 149)]), np.array([-1, 0, 1, *[-1] * 97])
    offered = np.ones(100, bool)

    assert np.flatnonzero(discovery.too_well_known(places, previous, offered, 1)).tolist() == [0, 1, 2]
    offered[0] = False
    assert np.flatnonzero(discovery.too_well_known(places, previous, offered, 1)).tolist() == [0]


def test_a_longer_history_leans_further_from_the_canon(model, monkeypatch):
    def popularity_of_picks():
        return model.popularity[Member(model, history(range(0, 180, 6))).rank(None, 20)].mean()

    short = popularity_of_picks()
    monkeypatch.setattr(discovery, "_LONG_HISTORY", 1)
    monkeypatch.setattr(discovery, "_CANON_AUDIENCE", 0)

    assert popularity_of_picks() < short


def test_imported_marks_do_not_pass_for_the_latest_viewings(model):
    times = np.array([1.6e9] * 8 + [1.5e9])
    marks = Marks(np.arange(9, dtype=np.int32), np.full(9, FeedbackKind.SEEN, np.int8), times)

    member = Member(model, history([0]), marks=marks)

    assert member.feedback.movie_indices.tolist() == list(range(9))
    np.testing.assert_equal(member.feedback.times, [np.nan] * 8 + [1.5e9])
