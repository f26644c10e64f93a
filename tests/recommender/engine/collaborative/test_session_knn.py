from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.collaborative.rating_stats import fit_rating_stats
from recommender.engine.collaborative.session_knn import WINDOW, SessionScores, fit_session_index
from recommender.engine.collaborative.timeline import Timeline
from recommender.engine.data import DAY, History
from recommender.engine.ordering import canonical
from tests.recommender.engine.planted import catalogue, training_data

N_MOVIES = 100
A, B, C, D = range(4)
OPENING = [A, B, *range(10, 8 + WINDOW)]  # One whole window.


def follow(walks, rated, stars=5, day=0, first_days=None):
    """Each walk is one member's films, in order."""
    starts = first_days or [0] * len(walks)
    rows = [
        (member, movie, 4, start + step)
        for member, (walk, start) in enumerate(zip(walks, starts, strict=True))
        for step, movie in enumerate(walk)
    ]
    ratings = canonical(training_data(catalogue(["A"] * N_MOVIES), rows)).ratings
    periods = fit_rating_stats(ratings, N_MOVIES).periods
    history = History(np.int32(rated), np.full(len(rated), stars, np.float32), np.zeros(len(rated)))
    history = replace(history, times=1.5e9 + DAY * (day + np.arange(len(rated))))
    # One film more than training saw.
    return SessionScores(
        fit_session_index(ratings, N_MOVIES, periods), periods, history, Timeline(history), N_MOVIES + 1
    )


def test_one_close_match_outweighs_several_faint_ones():
    scores = follow([[A, B, C, 50], [A, 60], [B, 60], [C, 60], [A, 60]], [A, B, C])

    close, faint = scores.columns(np.array([50, 60]))["session_knn"]

    assert close > faint > 0


def test_what_came_after_a_match_gains_and_what_came_before_does_not():
    before = list(range(30, 30 + WINDOW))

    scores = follow([[*before, *OPENING, 50]], [A, B])

    assert set(scores.movies) == {*OPENING[2:], 50}


def test_a_trail_ends_with_its_member():
    others = [list(range(first, first + WINDOW)) for first in range(30, 90, 10)]

    assert set(follow([OPENING, *others], [A, B]).movies) == set(OPENING[2:])


def test_a_members_own_trail_does_not_lead_back_to_a_rating_they_removed():
    kept = [*OPENING, 30, 31]

    assert follow([[*kept, 50], [31, 60]], kept).movies.tolist() == [60]


def test_members_of_the_same_time_count_for_more():
    walks, movies = [[A, B, 50], [A, B, 60]], np.array([50, 60])

    early, late = (
        follow(walks, [A, B], day=day, first_days=[0, 3000]).columns(movies)["session_knn"]
        for day in (0, 3000)
    )

    assert early[0] > early[1]
    assert late[1] > late[0]


def test_a_loathed_film_and_one_added_since_training_lead_nowhere():
    assert not len(follow([[A, B, C]], [A], stars=1).movies)
    assert not follow([[A, B, C]], [N_MOVIES]).columns(np.arange(N_MOVIES + 1))["session_knn"].any()


def test_influence_goes_to_the_ratings_on_the_trail():
    scores = follow([[*OPENING, 50], [C, 60]], [A, C, D, B])

    lifts = scores.influence(np.array([50, 60, 70, 50]), {"session_knn": np.ones(4)})

    assert (lifts > 0).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0], [1, 0, 0, 1]]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    walks=st.lists(st.lists(st.integers(0, 29), min_size=1, max_size=20, unique=True), max_size=6),
    rated=st.lists(st.integers(0, 29), max_size=12, unique=True),
)
def test_the_ratings_shares_add_up_to_each_films_signal(walks, rated):
    scores = follow(walks, rated)

    shares = scores.influence(scores.movies, {"session_knn": np.ones(len(scores.movies))}).sum(axis=1)

    assert not set(scores.movies) & set(rated)
    assert scores.signals == pytest.approx(scores.columns(scores.movies)["session_knn"])
    # The slope of arcsinh x against log x is tanh(arcsinh x). Faint, distant matches are left out.
    assert shares == pytest.approx(2 * np.tanh(scores.signals), rel=0.1, abs=0.05)
