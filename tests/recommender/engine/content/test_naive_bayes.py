"""scikit-learn is the reference for `Taste`, through which the site scores."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

from recommender.engine.content.naive_bayes import Gaussian, Smoothing, class_prior
from recommender.engine.content.taste import UNSMOOTHED, Taste
from recommender.engine.data import Feature, FeatureKind
from tests.recommender.engine.movies import content_of, movie
from tests.recommender.engine.planted import history

N_MOVIES, N_LIKES = 90, 55
LIKED = np.arange(N_MOVIES) < N_LIKES
NO_ALPHA = 1e-10


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def assert_agrees(theirs, samples, movies, muted=()):
    content = content_of(movies)
    # The textbook counts each feature in full, where the site counts n of a kind as √n.
    content = replace(content, weights=content.counts.astype(np.float32))
    ratings = history(range(N_LIKES), range(N_LIKES, N_MOVIES))
    taste = Taste(content, ratings, frozenset(muted), settings=UNSMOOTHED)

    expected = theirs.fit(samples, LIKED).predict_proba(samples)[:, 1]

    assert expit(taste.log_odds(np.arange(N_MOVIES))) == pytest.approx(expected, abs=1e-4)
    assert np.ptp(expected) > 0.05


def test_genres_agree_with_bernoulli_naive_bayes(rng):
    samples = rng.integers(2, size=(N_MOVIES, 7))
    movies = [{"genres": [f"G{genre}" for genre in np.flatnonzero(row)]} for row in samples]
    assert_agrees(BernoulliNB(alpha=NO_ALPHA), samples, movies)


def test_language_and_decade_agree_with_categorical_naive_bayes(rng):
    samples = rng.integers(4, size=(N_MOVIES, 2))
    movies = [movie(language=f"l{language}", year=1950 + 10 * decade) for language, decade in samples]
    assert_agrees(CategoricalNB(alpha=NO_ALPHA), samples, movies, [Feature(FeatureKind.YEAR, "")])


def test_words_agree_with_multinomial_naive_bayes(rng):
    samples, words = rng.integers(3, size=(N_MOVIES, 4)), ["heist", "ghost", "robot", "wedding"]
    movies = [movie(plot=" ".join(np.repeat(words, row))) for row in samples]
    assert_agrees(MultinomialNB(alpha=NO_ALPHA), samples, movies)


def test_year_and_runtime_agree_with_gaussian_naive_bayes(rng):
    samples = rng.uniform([1990, 80], [1997, 140], size=(N_MOVIES, 2)) + [1, 6] * LIKED[:, None]
    movies = [movie(year=year, runtime=runtime) for year, runtime in samples]
    assert_agrees(GaussianNB(var_smoothing=0), samples, movies)


@pytest.mark.parametrize("alpha", [1.0, 0.3])
def test_laplace_smoothing_agrees_with_scikit_learn(rng, alpha):
    samples, classes = rng.integers(2, size=(N_MOVIES, 7)), np.array([~LIKED, LIKED], int)
    ours = Smoothing.laplace(2, alpha).estimate(classes @ samples, classes.sum(axis=1)[:, None])
    assert np.log(ours) == pytest.approx(BernoulliNB(alpha=alpha).fit(samples, LIKED).feature_log_prob_)


@pytest.mark.parametrize("alpha", [0, 1])
def test_classes_are_equally_likely_before_any_evidence(alpha):
    assert class_prior(np.zeros(2), alpha).tolist() == [0.5, 0.5]
    assert class_prior(np.zeros(4), alpha).tolist() == [0.25] * 4


def test_an_unknown_value_is_no_evidence():
    gaussian = Gaussian.fit(np.array([1, 3, np.nan, 10, 14]), np.array([[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]]))
    assert gaussian.means.tolist() == [2, 12]
    assert gaussian.log_likelihood(np.array([np.nan])).tolist() == [[0, 0]]
