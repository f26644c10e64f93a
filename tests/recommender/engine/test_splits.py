from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from recommender.engine.data import DAY, Tags
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.splits import latest_split, time_split
from tests.recommender.engine.planted import catalogue, training_data

MOVIES = catalogue(["Drama"] * 20)


def pairs(ratings):
    return set(zip(ratings.member_indices.tolist(), ratings.movie_indices.tolist(), strict=True))


def tagged(data, rows):
    members, movies, days = np.array(rows).T
    return replace(
        data, tags=Tags(members, movies, 1.5e9 + DAY * days, np.array(["tag"] * len(rows), object))
    )


def test_the_latest_fifth_is_hidden_with_its_tags_and_undated_ratings_are_oldest():
    rows = (
        [(0, movie, 4, movie) for movie in range(9)]
        + [(0, 9, 4, np.nan)]
        + [(1, movie, 4, 50) for movie in range(4)]
    )

    split = latest_split(tagged(training_data(MOVIES, rows), [(0, 8, 0), (0, 1, 0), (1, 8, 0), (-1, 8, 0)]))

    assert pairs(split.hidden) == {(0, 7), (0, 8)}
    assert pairs(split.train.tags) == {(0, 1), (1, 8), (-1, 8)}


def test_a_newcomers_first_ratings_are_known_but_not_trained_on():
    rows = (
        [(0, movie, 4, movie) for movie in range(6)]
        + [(0, 6, 4, 99)]
        + [(1, movie, 4, 50 + movie) for movie in range(5)]
    )

    split = time_split(tagged(training_data(MOVIES, rows), [(0, 0, 1), (0, 1, 70)]), share=0.5, told=3)

    assert pairs(split.train.ratings) == {(0, movie) for movie in range(6)}
    assert pairs(split.known) - pairs(split.train.ratings) == {(1, 0), (1, 1), (1, 2)}
    assert pairs(split.hidden) == {(0, 6), (1, 3), (1, 4)}
    assert pairs(split.train.tags) == {(0, 0)}


@pytest.mark.parametrize("cut", [latest_split, time_split])
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 19)), st.sampled_from([np.nan, 1, 2, 3])))
def test_every_rating_is_known_or_hidden_whatever_the_order_of_rows(cut, days):
    rows = [(*pair, 4, day) for pair, day in days.items()]

    split, backwards = cut(training_data(MOVIES, rows)), cut(training_data(MOVIES, rows[::-1]))

    assert pairs(split.known) ^ pairs(split.hidden) == set(days)
    assert pairs(split.train.ratings) <= pairs(split.known)
    assert pairs(split.hidden) == pairs(backwards.hidden)


def test_list_metrics_match_a_worked_case_and_count_a_short_list_as_misses():
    lists, likes = [np.array([0, 1, 2, 3]), np.array([4]), np.array([], int)], [np.array([1, 2, 4, 5])] * 3

    precision, recall, ndcg = list_metrics(lists, likes, 3)

    assert precision == pytest.approx([2 / 3, 1 / 3, 0])
    assert recall == pytest.approx([2 / 4, 1 / 4, 0])
    assert ndcg[0] == pytest.approx(ndcg_score([[0, 1, 1, 0, 1, 1]], [[6, 5, 4, 3, 2, 1]], k=3))
    assert ndcg[1:] == pytest.approx([1 / (1 + 1 / np.log2(3) + 1 / 2), 0])
