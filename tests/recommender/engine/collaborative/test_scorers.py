"""Each simple model, and each part of the blend, on a case worked by hand or by plain arithmetic."""

import numpy as np
import pytest

from recommender.engine.collaborative.timeline import LAST, LATELY, Timeline
from recommender.engine.data import History
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Algorithm, Settings
from tests.recommender.engine.planted import catalogue, history, training_data, two_camps

# Member 0 likes films 0 and 1. Member 1 likes 0 and 2, and loathes 3.
ROWS = [(0, 0, 4, 0), (0, 1, 4, 1), (1, 0, 4, 0), (1, 2, 4, 1), (1, 3, 0.5, 2)]
MOVIES = np.arange(4)


@pytest.fixture(scope="module")
def model():
    return fit(training_data(catalogue(["Drama"] * 4), ROWS), Settings(measure="jaccard", shrinkage=0))


def test_films_vote_for_their_neighbours(model):
    scores = Member(model, history(likes=[1, 2])).score(MOVIES, Algorithm.MOVIE_NEIGHBOURS)

    assert scores[[0, 3]] == pytest.approx([1 / 2 + 1 / 2, 0 + 1])


def test_members_vote_with_their_similarity(model):
    scores = Member(model, history(likes=[0])).score(MOVIES, Algorithm.MEMBER_NEIGHBOURS)

    assert scores[1:] == pytest.approx([1 / 2, 1 / 3, -1 / 3])


def test_popular_counts_likes_and_not_ratings(model):
    assert list(Member(model, history()).score(MOVIES, Algorithm.POPULAR).astype(int)) == [2, 1, 1, 0]


def test_related_films_come_nearest_first(model):
    movies, similarities = model.related(2)

    assert (list(movies), list(similarities)) == ([3, 0], [1, 0.5])


def test_ease_is_the_ridge_regression_of_each_film_on_the_others():
    data, likes = two_camps(), np.zeros((40, 40))
    likes[data.ratings.member_indices, data.ratings.movie_indices] = data.ratings.stars >= 3.5
    others = likes[:, 1:]
    weights = np.linalg.solve(others.T @ others + 5 * np.eye(39), others.T @ likes[:, 0])

    member = Member(fit(data, Settings(ease_penalty=5)), history(likes=[1, 2, 3]))

    assert member.score(np.array([0]), Algorithm.EASE) == pytest.approx(weights[:3].sum(), abs=0.005)


def test_tied_ratings_share_their_weight_and_undated_ones_are_oldest():
    rated = History(np.arange(4), np.ones(4), np.array([5, np.nan, 9, 5]))

    assert Timeline(rated).weights[LAST] == pytest.approx([0.28, 0.064, 1, 0.28])


def test_a_mark_worth_half_a_rating_weighs_half_and_ages_the_others_half_as_far():
    rated = History(np.arange(3), np.ones(3), np.array([1.0, 2, 3]))

    halves, whole = Timeline(rated, np.array([1, 0.5, 0.5])).weights, Timeline(rated.take(slice(2))).weights

    assert halves[LATELY, 0] == pytest.approx(whole[LATELY, 0])
    assert halves[LATELY, 1:].sum() == pytest.approx(whole[LATELY, 1])
