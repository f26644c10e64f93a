from dataclasses import replace

import numpy as np
import pytest

from catalog.models import MIN_RATERS
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.privacy import FEWEST_RATERS
from recommender.engine.settings import Algorithm, Settings
from tests.recommender.engine.planted import catalogue, history, training_data

SECRET, N_MOVIES = 9, 12


def seen_by_another(stars, n_raters, own_members):
    """Give all that a member is told, when the first of a film's raters gives it these stars."""
    rows = [(member, movie, 5 - movie, movie) for member in range(6) for movie in range(4)]
    rows += [(member, SECRET, 4 if member else stars, 9) for member in range(n_raters)]
    data = replace(
        training_data(catalogue("AB" * (N_MOVIES // 2)), rows), own_members=np.array(own_members, np.int32)
    )
    model, movies = fit(data, Settings()), np.arange(N_MOVIES, dtype=np.int32)
    members = [Member(model, history()), Member(model, history([0, 1], [3]))]
    return np.array(
        [
            [*member.predict(movies, algorithm), member.score(movies, algorithm)]
            for member in members
            for algorithm in Algorithm
        ]
    )


@pytest.mark.parametrize("n_raters", [1, FEWEST_RATERS - 1])
def test_a_members_stars_for_a_film_with_few_raters_move_nothing_for_anyone_else(n_raters):
    low, high = (seen_by_another(stars, n_raters, own_members=range(6)) for stars in (0.5, 5))
    np.testing.assert_array_equal(low, high)


@pytest.mark.parametrize(
    ("n_raters", "own_members"),
    [pytest.param(FEWEST_RATERS, range(6), id="enough raters"), pytest.param(1, [1, 2], id="a public rater")],
)
def test_other_stars_count(n_raters, own_members):
    low, high = (seen_by_another(stars, n_raters, own_members) for stars in (0.5, 5))
    assert (high[0, :, SECRET] > low[0, :, SECRET]).all()


def test_the_model_and_a_films_page_need_as_many_raters():
    assert FEWEST_RATERS == MIN_RATERS
