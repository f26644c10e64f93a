import numpy as np
import pytest

from recommender.engine.explain.similar import similar_movies
from recommender.engine.model import fit
from recommender.engine.settings import Settings
from tests.recommender.engine.movies import ACTION, REYNOLDS, WITH_REYNOLDS, movie, movies, video_shop
from tests.recommender.engine.planted import training_data


@pytest.fixture(scope="module")
def model():
    """Films 9 and 15 have nothing in common but their audience."""
    rows = [(member, movie, 5, movie) for member in range(30) for movie in (9, 15, 40 + member)]
    rows += [(member, movie, 4, movie) for member in range(30, 60) for movie in (20, 21, 40 + member)]
    return fit(training_data(movies(video_shop()), rows), Settings())


def everything(model):
    return np.ones(len(model.content), bool)


def test_a_film_added_today_has_similar_films_at_once(model):
    model = model.with_movies(movies([movie("Action", cast=[REYNOLDS])], ids=[999]))

    similar = similar_movies(model, len(model.content) - 1, everything(model), 6)

    assert {found.movie_index for found in similar} == set(range(6))
    assert {found.shared for found in similar} == {(WITH_REYNOLDS, ACTION)}


def test_audience_and_content_both_count(model):
    similar = {found.movie_index: found for found in similar_movies(model, 9, everything(model), 12)}

    assert {10, 11, 12} <= set(similar)
    assert 9 not in similar
    assert similar[15].same_audience
    assert not similar[10].same_audience


def test_only_allowed_films_are_given(model):
    allowed = np.isin(np.arange(len(model.content)), [0, 3, 14])
    assert [found.movie_index for found in similar_movies(model, 0, allowed, 5)] == [3, 14]


def test_a_muted_actor_is_not_named_as_shared(model):
    similar = similar_movies(model, 4, everything(model), 5, frozenset([WITH_REYNOLDS]))
    assert {found.shared[0] for found in similar} == {ACTION}
