from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.special import expit

from recommender.engine.content.taste import LIKE, UNSMOOTHED, Taste
from recommender.engine.data import FeedbackKind, Marks
from recommender.engine.explain.explanation import MOST_STEPS, StepKind, explain, feature_step
from recommender.engine.explain.reasons import Reason, ReasonKind, find_reasons
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.prediction.predictor import COVARIATES, Term
from recommender.engine.settings import Settings
from tests.recommender.engine.movies import (
    ACTION,
    REYNOLDS,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    movie,
    movies,
    video_shop,
)
from tests.recommender.engine.planted import history, training_data
from tests.recommender.engine.prediction.test_predictor import two_sides


def model_of(films):
    return fit(training_data(movies(films), []), Settings())


def steps_of(member, movie_index):
    return explain(member, movie_index, find_reasons(member, np.array([movie_index]))[0])


def plain_bayes(likes, dislikes, target):
    """Make a member whose chance rests on their bare counts alone. The target is the last film."""
    model, rated = model_of([*likes, *dislikes, target]), np.arange(len(likes) + len(dislikes))
    weights = np.array([[0, one.term == Term.FEATURES] for one in COVARIATES.values()], float)
    ratings = history(rated[: len(likes)], rated[len(likes) :])
    member = Member(replace(model, predictor=replace(model.predictor, weights=weights)), ratings)
    member.taste = Taste(model.content, ratings, settings=UNSMOOTHED)
    return member, len(rated)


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
    assert {step.after for step in steps_of(Member(model_of(video_shop()), history()), 0)} == {0.5}


def test_action_and_then_ryan_reynolds():
    both, action, him = movie("Action", cast=[REYNOLDS]), movie("Action"), movie(cast=[REYNOLDS])
    member, target = plain_bayes(
        [both, both, both, him, movie()], [action, him, movie(), movie(), movie()], both
    )

    steps = [step for step in steps_of(member, target) if step.feature]

    assert [(step.feature, step.before, step.after) for step in steps] == [
        (ACTION, 0.5, pytest.approx(0.75, abs=5e-4)),
        (WITH_REYNOLDS, pytest.approx(0.75, abs=5e-4), pytest.approx(0.923, abs=5e-4)),
    ]
    assert member.predict(np.array([target])).like_probability == pytest.approx(0.923, abs=5e-4)
    last, found = steps[-1], steps[-1].evidence
    assert (found.likes_with, found.likes, found.dislikes_with, found.dislikes) == (4, 5, 1, 5)
    assert (last.if_liked, last.if_disliked, last.counted.gap_kept) == pytest.approx((0.8, 0.2, 1), abs=1e-4)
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
    member, target = plain_bayes(some("Sign", *likes), some("Sign", *dislikes), movie("Sign"))
    taste, (log_odds,) = member.taste, member.predictor.feature_terms(target).log_odds

    step = replace(feature_step(taste, 0, log_odds), before=taste.prior[LIKE])

    assert (step.before, step.after) == pytest.approx((prior, answer), abs=5e-4)
    assert expit(taste.log_odds([target])) == pytest.approx(answer, abs=5e-4)


def test_a_fan_with_no_dislikes_is_compared_with_films_in_general():
    steps = steps_of(Member(model_of(video_shop()), history([0, 1, 2])), 4)
    (him,) = (step for step in steps if step.feature == WITH_REYNOLDS)

    assert (him.counted.if_liked, him.counted.if_disliked) == pytest.approx((1, 9 / 133))
    assert him.after > him.before + 0.03


def test_the_steps_are_the_predictors_terms_and_leave_little_over():
    model = fit(training_data(movies(video_shop()), two_sides(6)), Settings())
    member = Member(model, history([0, 1, 20, 21], [22, 23]))
    for movie_index, sign in ((4, 1), (50, -1)):
        steps, terms = steps_of(member, movie_index), member.predictor.terms(np.array([movie_index]))
        by_kind = {step.kind: step for step in steps}

        assert_obeys_bayes(steps)
        assert list(by_kind) == list(StepKind)
        assert steps[-1].after == pytest.approx(member.predict(np.array([movie_index])).like_probability[0])
        assert abs(steps[-1].log_odds) < 0.15 * sum(abs(step.log_odds) for step in steps)
        for kind, term in (("prior", "generosity"), ("reception", "reception"), ("neighbours", "neighbours")):
            assert by_kind[kind].log_odds == pytest.approx(terms[term][0])
        assert sign * by_kind[StepKind.NEIGHBOURS].log_odds > 0
        assert by_kind[StepKind.NEIGHBOURS].tally.people >= 5


def test_muting_a_feature_takes_away_its_step_and_about_that_much_of_the_chance():
    model, ratings = model_of(video_shop()), history([0, 1, 2, 13, 15], [16, 22, 28])
    heard, muted = (steps_of(Member(model, ratings, frozenset(rules)), 4) for rules in ([], [WITH_REYNOLDS]))
    (him,) = (step for step in heard if step.feature == WITH_REYNOLDS)

    lost = sum(step.log_odds for step in heard) - sum(step.log_odds for step in muted)

    assert WITH_REYNOLDS not in [step.feature for step in muted]
    assert lost == pytest.approx(him.log_odds, rel=0.3)
    assert muted[:2] == heard[:2]


def test_own_films_name_the_likes_that_lift_and_the_dislikes_that_sink():
    model = model_of([movie(title="Saga"), movie(title="Saga 2"), movie(title="Saga 3"), *video_shop()])
    (own,) = (
        s for s in steps_of(Member(model, history([0, 20], [1, 40])), 2) if s.kind == StepKind.OWN_MOVIES
    )
    assert (own.evidence.liked_movie_indices, own.evidence.disliked_movie_indices) == ((0,), (1,))


def test_what_a_reason_from_watching_names_is_a_step_that_moves_nothing():
    seen = Marks(np.arange(3, dtype=np.int32), np.full(3, FeedbackKind.SEEN), np.full(3, np.nan))
    steps = steps_of(Member(model_of(video_shop()), history(), marks=seen), 4)
    assert [(step.feature, step.log_odds) for step in steps if step.feature] == [
        (ACTION, 0),
        (WITH_REYNOLDS, 0),
    ]


def test_a_word_of_the_plot_is_never_a_step():
    model = model_of([movie(plot="One day")] * 8 + [movie(plot="One night")] * 8)
    steps = explain(Member(model, history(range(8, 14), range(6))), 7, Reason(ReasonKind.POPULAR))
    assert not any(step.feature for step in steps)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_steps_obey_bayes_rule_follow_from_their_counts_and_hold_all_that_the_reason_names(case):
    films, ratings = case
    member, everything = Member(model_of(films), ratings), np.arange(len(films))
    for movie_index, reason in zip(everything, find_reasons(member, everything), strict=True):
        steps = explain(member, movie_index, reason)

        assert_obeys_bayes(steps)
        assert len(steps) <= MOST_STEPS + 2
        assert steps[-1].after == pytest.approx(member.predict(everything).like_probability[movie_index])
        assert set(reason.features) <= {step.feature for step in steps}
        for step in (step for step in steps if step.counted):
            liked, disliked, kept = step.counted
            assert not step.evidence.likes or liked == step.evidence.likes_with / step.evidence.likes
            assert step.if_liked + step.if_disliked == pytest.approx(liked + disliked)
            assert step.if_liked - step.if_disliked == pytest.approx(kept * (liked - disliked))
