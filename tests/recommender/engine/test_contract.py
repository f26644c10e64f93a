"""What every algorithm must do."""

import numpy as np
import pytest

from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.model_files import load_model, save_model
from recommender.engine.settings import Algorithm, Settings
from tests.recommender.engine.planted import MUSICALS, WESTERNS, catalogue, history, training_data, two_camps

pytestmark = pytest.mark.parametrize("algorithm", Algorithm)
EVERY_MOVIE = np.arange(40)
FAN = history(likes=WESTERNS[:6], dislikes=MUSICALS[:3])


@pytest.fixture(scope="module")
def model():
    return fit(two_camps(), Settings())


def test_western_fan_is_offered_unseen_westerns(model, algorithm):
    member = Member(model, FAN)
    picks = member.rank(None, 5, algorithm)
    stars, chance = member.predict(EVERY_MOVIE, algorithm)

    if algorithm == Algorithm.POPULAR:
        assert (np.diff(model.popular.likes[picks]) <= 0).all()
    else:
        assert set(picks) <= set(WESTERNS[6:])
        assert stars[WESTERNS[6:]].mean() > stars[MUSICALS[3:]].mean()
        assert chance[WESTERNS[6:]].mean() > chance[MUSICALS[3:]].mean()


@pytest.mark.parametrize("rated", [history(), history(dislikes=WESTERNS[:4]), FAN, history(EVERY_MOVIE)])
def test_every_unrated_film_is_listed_once_with_sound_figures(model, algorithm, rated):
    member = Member(model, rated)
    picks = member.rank(None, 100, algorithm)
    stars, chance = member.predict(EVERY_MOVIE, algorithm)

    assert sorted(picks) == sorted(set(EVERY_MOVIE) - set(rated.movie_indices))
    assert np.isfinite(member.score(picks, algorithm)).all()
    assert ((stars >= 0.5) & (stars <= 5) & (chance > 0) & (chance < 1)).all()


def test_a_filtered_list_is_full_and_leaves_its_input_alone(model, algorithm):
    allowed = np.isin(EVERY_MOVIE, MUSICALS)

    picks = Member(model, FAN).rank(allowed, 17, algorithm)

    assert set(picks) == set(MUSICALS[3:])
    assert allowed.sum() == len(MUSICALS)


def test_a_short_list_is_a_prefix_of_a_long_one(model, algorithm):
    short, long = (Member(model, FAN).rank(None, count, algorithm) for count in (5, 30))

    assert list(short) == list(long[:5])


def test_a_saved_model_gives_the_same_answers(model, algorithm, tmp_path):
    save_model(model, tmp_path)
    before, after = Member(model, FAN), Member(load_model(tmp_path), FAN)

    np.testing.assert_array_equal(after.rank(None, 30, algorithm), before.rank(None, 30, algorithm))
    np.testing.assert_array_equal(
        after.predict(EVERY_MOVIE, algorithm), before.predict(EVERY_MOVIE, algorithm)
    )


def test_films_added_since_training_can_be_rated_and_offered(model, algorithm):
    grown = model.with_movies(catalogue(["Western", "Western"], first_id=100))
    rated, offered = grown.indices_of([100, 101])
    member = Member(grown, history(likes=[0, rated]))

    assert offered in member.rank(None, 100, algorithm)
    assert 0 < member.predict(np.array([offered]), algorithm).like_probability[0] < 1


def test_with_no_ratings_anywhere_the_famous_come_first_at_even_odds(algorithm):
    member = Member(fit(training_data(catalogue(["Western"] * 5), []), Settings()), history())

    assert list(member.rank(None, 3, algorithm)) == [4, 3, 2]
    assert member.predict(np.arange(5), algorithm).like_probability == pytest.approx(0.5)


def test_an_empty_catalogue_gives_an_empty_list(algorithm):
    model = fit(training_data(catalogue([]), []), Settings())

    assert len(Member(model, history()).rank(None, 3, algorithm)) == 0
    assert list(model.indices_of([0, 7])) == [-1, -1]
