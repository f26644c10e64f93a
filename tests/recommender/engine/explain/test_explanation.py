from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.special import expit

from recommender.engine.content.taste import UNSMOOTHED, Taste
from recommender.engine.explain.explanation import StepKind, bayes_steps, explain
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Settings
from tests.recommender.engine.movies import (
    ACTION,
    REYNOLDS,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    content_of,
    movie,
)
from tests.recommender.engine.planted import MUSICALS, WESTERNS, history, two_camps


def unsmoothed_steps(likes, dislikes, target):
    content = content_of([*likes, *dislikes, target])
    rated = np.arange(len(likes) + len(dislikes))
    taste = Taste(content, history(rated[: len(likes)], rated[len(likes) :]), settings=UNSMOOTHED)
    steps = bayes_steps(taste, len(rated))
    assert expit(taste.log_odds([len(rated)])) == pytest.approx(steps[-1].after, abs=1e-5)
    return steps


def some(genre, count, total):
    return [movie(genre)] * count + [movie()] * (total - count)


def assert_obeys_bayes(steps):
    for step in steps:
        liked, disliked = step.before * step.if_liked, (1 - step.before) * step.if_disliked
        assert step.after == pytest.approx(liked / (liked + disliked), abs=1e-12)
        assert 0 < step.if_liked <= 1
        assert 0 < step.if_disliked <= 1
    assert all(one.after == other.before for one, other in pairwise(steps))


def test_cold_start_is_fifty_percent():
    assert [step.after for step in unsmoothed_steps([], [], movie("Action"))] == [0.5]


def test_action_and_then_ryan_reynolds():
    both, action, him = movie("Action", cast=[REYNOLDS]), movie("Action"), movie(cast=[REYNOLDS])

    steps = unsmoothed_steps([both, both, both, him, movie()], [action, him, movie(), movie(), movie()], both)

    assert [step.after for step in steps] == pytest.approx([0.5, 0.75, 0.923], abs=5e-4)
    assert [step.feature for step in steps] == [None, ACTION, WITH_REYNOLDS]
    last, found = steps[-1], steps[-1].evidence
    assert (found.likes_with, found.likes, found.dislikes_with, found.dislikes) == (4, 5, 1, 5)
    assert (last.if_liked, last.if_disliked) == pytest.approx((0.8, 0.2))
    assert (found.liked_movie_indices, found.disliked_movie_indices) == ((0, 1, 2, 3), (6,))


@pytest.mark.parametrize(
    ("likes", "dislikes", "prior", "answer"),
    [
        pytest.param((3, 5), (1, 5), 0.5, 0.75, id="action"),
        pytest.param((4, 10), (3, 10), 0.5, 0.571, id="chocolate"),
        pytest.param((3, 10), (1, 20), 10 / 30, 0.75, id="walks or drives"),
        pytest.param((6, 15), (3, 5), 0.75, 2 / 3, id="Alex, not Brenda"),
        pytest.param((3, 5), (6, 15), 0.25, 1 / 3, id="Brenda, not Alex"),
    ],
)
def test_worked_examples_of_one_piece_of_evidence(likes, dislikes, prior, answer):
    steps = unsmoothed_steps(some("Sign", *likes), some("Sign", *dislikes), movie("Sign"))
    assert [step.after for step in steps] == pytest.approx([prior, answer], abs=5e-4)


def test_smoothed_likelihoods_are_those_that_the_taste_model_uses():
    target = movie(cast=[1, 2], directors=[3], plot="heist")
    movies = [target, target, movie(cast=[1]), movie(cast=[2], plot="ghost"), movie(plot="ghost"), target]
    taste = Taste(content_of(movies + [movie()] * 20), history([0, 1, 2], [3, 4]))

    steps = bayes_steps(taste, 5)

    assert len(steps) >= 4
    assert steps[-1].after == pytest.approx(expit(taste.log_odds([5])[0]), abs=0.005)


def test_the_last_step_ends_at_the_chance_shown_everywhere():
    member = Member(fit(two_camps(), Settings()), history(WESTERNS[:6], MUSICALS[:3]))
    for movie_index in (WESTERNS[-1], MUSICALS[-1]):
        steps = explain(member, movie_index)

        assert_obeys_bayes(steps)
        assert [steps[0].kind, steps[1].kind, steps[-1].kind] == list(StepKind)
        assert steps[-1].after == member.predict(np.array([movie_index])).like_probability[0]


def test_a_muted_feature_is_in_no_step():
    content = content_of([movie("Action", cast=[REYNOLDS])] * 4 + [movie("Drama")] * 4)
    taste = Taste(content, history([0, 1, 2], [4, 5]), frozenset([WITH_REYNOLDS]))
    assert [step.feature for step in bayes_steps(taste, 3)] == [None, ACTION]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_steps_always_obey_bayes_rule(case):
    movies, ratings = case
    taste = Taste(content_of(movies), ratings)
    for movie_index in range(len(movies)):
        steps = bayes_steps(taste, movie_index)
        evidence = [step.evidence for step in steps]

        assert_obeys_bayes(steps)
        assert len(steps) <= 5
        assert all(one.likes_with <= one.likes and one.dislikes_with <= one.dislikes for one in evidence)
