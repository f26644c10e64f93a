from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.special import expit, logit

from recommender.engine.content.model import fit_content
from recommender.engine.content.taste import Taste
from recommender.engine.data import DAY, History
from recommender.engine.ordering import canonical
from recommender.engine.prediction.calibration import fit_weights
from recommender.engine.prediction.gaussian_process import WINDOW
from recommender.engine.prediction.predictor import USUAL_WEIGHTS, MemberPredictor, Term, fit_predictor
from tests.recommender.engine.movies import (
    REYNOLDS,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    movie,
    movies,
    video_shop,
)
from tests.recommender.engine.planted import catalogue, history, training_data

TARGET, HIT, FLOP = 4, 132, 131
DIVISIVE = [20, 21, 22, 23]


def predictor_for(ratings, films, rows=(), muted=()):
    data = canonical(training_data(movies(films), rows))
    content = fit_content(data)
    return MemberPredictor(fit_predictor(data.ratings, content), Taste(content, ratings, frozenset(muted)))


def two_sides(n_each, target_stars=(5, 2)):
    """Two sides disagree over a few films, the target among them, and are equally generous."""
    sides = [5, 5, 1, 1, *target_stars], [1, 1, 5, 5, *target_stars[::-1]]
    return [
        (member, film, stars, 0)
        for member in range(2 * n_each)
        for film, stars in zip([*DIVISIVE, TARGET, 50], sides[member % 2], strict=True)
    ]


def moved(one, other):
    before, after = (predictor.terms(np.array([TARGET])) for predictor in (one, other))
    return {term for term in Term if abs(after[term][0] - before[term][0]) > 1e-5}


def test_the_terms_add_up_to_the_chance():
    predictor = predictor_for(history([0, 1, 20, 21], [22, 23]), video_shop(), two_sides(6))
    terms = predictor.terms(np.array([TARGET]))

    assert all(abs(value) > 0.01 for (value,) in terms.values())
    assert sum(terms.values()) == pytest.approx(logit(predictor.predict(np.array([TARGET])).like_probability))
    assert predictor.feature_terms(TARGET).by_counts.sum() == pytest.approx(terms[Term.FEATURES][0])


def test_the_members_ratings_never_move_a_films_reception():
    one, other = (
        predictor_for(h, video_shop(), two_sides(6)) for h in (history([0, 20, 21], [22]), history())
    )
    assert moved(one, other) == set(Term) - {Term.RECEPTION}


def test_a_correction_moves_only_the_terms_that_rest_on_content():
    ratings = history([0, 1, 20, 21], [22, 23])
    one, other = (
        predictor_for(ratings, video_shop(), two_sides(6), muted) for muted in ([], [WITH_REYNOLDS])
    )
    assert moved(one, other) == {Term.FEATURES, Term.OWN_MOVIES}


def test_who_liked_a_film_moves_only_the_neighbours():
    ratings = history([0, 1, 20, 21], [22, 23])
    agreeing, differing = (
        predictor_for(ratings, video_shop(), two_sides(6, stars)) for stars in ((5, 2), (2, 5))
    )

    assert moved(agreeing, differing) == {Term.NEIGHBOURS}
    assert [np.ravel(one.votes(np.array([TARGET]))[1:]).tolist() for one in (agreeing, differing)] == [
        [6, 6],
        [6, 0],
    ]


def test_a_films_reputation_moves_its_reception_and_no_term_of_another_film():
    films = video_shop()
    famed = [facts | {"reputation": 4.2} if index == TARGET else facts for index, facts in enumerate(films)]
    plain, acclaimed = (predictor_for(history([0, 1], [22]), each) for each in (films, famed))

    assert moved(plain, acclaimed) == {Term.RECEPTION}
    assert acclaimed.predict(np.array([TARGET])).like_probability > 0.85


def test_generosity_is_the_same_for_every_film():
    terms = predictor_for(history([0, 1, 2]), video_shop()).terms(np.arange(30, 60))
    assert np.ptp(terms[Term.GENEROSITY]) == 0 < terms[Term.GENEROSITY][0]


def test_fewer_than_five_neighbours_have_no_say():
    predictor = predictor_for(history([20, 21], [22, 23]), video_shop(), two_sides(4))
    assert not np.any(predictor.votes(np.array([TARGET])))


def test_three_likes_leave_a_flop_unlikely_and_nothing_certain():
    rows = [(member, film, stars, 0) for member in range(30) for film, stars in ((HIT, 4.5), (FLOP, 1.5))]
    rows += [(member, film, 4, 0) for member in range(30) for film in range(3)]

    chances = predictor_for(history([0, 1, 2]), video_shop(), rows).predict(np.array([HIT, FLOP, 60]))[1]

    assert 0.8 < chances[0] < 0.98
    assert chances[1] < 0.2
    assert chances[2] < 0.8


def test_with_nothing_known_the_chance_is_even():
    assert predictor_for(history(), video_shop()).predict(np.arange(3)).like_probability == pytest.approx(0.5)


def test_an_earlier_part_counts_however_long_ago_it_was_rated():
    films = [movie(title="Saga"), movie(title="Saga 2"), *[movie()] * (WINDOW + 20)]
    rated = np.delete(np.arange(len(films), dtype=np.int32), 1)

    def chance(first_stars):
        stars = np.append(first_stars, np.resize([3, 4], len(rated) - 1)).astype(np.float32)
        return (
            predictor_for(History(rated, stars, DAY * rated), films).predict(np.array([1])).like_probability
        )

    assert chance(5) > chance(1) + 0.1


def test_a_film_added_since_training_is_received_like_its_fellows():
    rows = [(member, film, 4.5 if film < 9 else 3, 0) for member in range(20) for film in range(40)]
    data = canonical(training_data(movies(video_shop()), rows))
    content = fit_content(data)
    grown = content.with_movies(
        movies([movie("Action", cast=[REYNOLDS]), movie("Action", cast=[9999])], [901, 902])
    )

    biases = fit_predictor(data.ratings, content).with_movies(grown).reception.biases

    assert len(biases) == len(grown)
    assert biases[-2] > biases[-1] + 0.1


def test_learned_weights_calibrate_the_chances_of_people_unlike_the_usual():
    """These members follow the films' merits far more closely than the usual weights expect."""
    rng, n_members, n_movies = np.random.default_rng(0), 260, 60
    merits = rng.normal(3.3, 0.35, n_movies)
    stars = (np.round(2 * rng.normal(merits, 0.2, (n_members, n_movies))) / 2).clip(0.5, 5)
    rows = [
        (m, film, stars[m, film], day)
        for m in range(200)
        for day, film in enumerate(rng.permutation(n_movies))
    ]
    data = canonical(training_data(catalogue(["Drama"] * n_movies), rows))
    content = fit_content(data)
    predictor = fit_predictor(data.ratings, content)

    def brier(weights):
        errors = []
        for own in stars[200:].astype(np.float32):
            told = History(np.arange(30, dtype=np.int32), own[:30], np.full(30, np.nan))
            member = MemberPredictor(replace(predictor, weights=weights), Taste(content, told))
            errors.append(member.predict(np.arange(30, 60)).like_probability - (own[30:] >= 3.5))
        return np.mean(np.square(errors))

    assert brier(fit_weights(data.ratings, content)) < 0.9 * brier(USUAL_WEIGHTS)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_predictions_are_in_range_and_ignore_the_order_of_ratings(case):
    films, ratings = case
    everything, backwards = np.arange(len(films)), ratings.take(np.arange(len(ratings))[::-1])
    predictor = predictor_for(ratings, films)

    stars, chances = predictor.predict(everything)

    assert ((stars >= 0.5) & (stars <= 5)).all()
    assert chances == pytest.approx(expit(sum(predictor.terms(everything).values())).clip(0.01, 0.99))
    assert predictor_for(backwards, films).predict(everything).stars == pytest.approx(stars, abs=1e-4)
