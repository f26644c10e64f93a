import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

from recommender.engine.content.naive_bayes import (
    Bernoulli,
    Categorical,
    Gaussian,
    Multinomial,
    Smoothing,
    class_prior,
    decide,
    posterior,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=[2, 3, 5])
def labels(request, rng):
    return rng.integers(request.param, size=90)


def membership(labels):
    return np.eye(labels.max() + 1)[labels].T


def assert_agrees(theirs, samples, labels, log_likelihood):
    theirs.fit(samples, labels)
    prior = class_prior(np.bincount(labels), alpha=0)
    assert posterior(prior, log_likelihood) == pytest.approx(theirs.predict_proba(samples))
    assert decide(prior, log_likelihood).tolist() == theirs.predict(samples).tolist()


@pytest.mark.parametrize("alpha", [1.0, 0.3])
def test_bernoulli_agrees_with_scikit_learn(rng, labels, alpha):
    samples, classes = rng.integers(2, size=(90, 7)), membership(labels)
    model = Bernoulli(Smoothing.laplace(2, alpha).estimate(classes @ samples, classes.sum(axis=1)[:, None]))
    assert_agrees(BernoulliNB(alpha=alpha), samples, labels, model.log_likelihood(samples))


def test_categorical_agrees_with_scikit_learn(rng, labels):
    samples, classes = rng.integers(4, size=(90, 2)), membership(labels)
    log_likelihood = sum(
        Categorical(
            Smoothing.laplace(4).estimate(classes @ np.eye(4)[values], classes.sum(axis=1)[:, None])
        ).log_likelihood(values)
        for values in samples.T
    )
    assert_agrees(CategoricalNB(), samples, labels, log_likelihood)


def test_multinomial_agrees_with_scikit_learn(rng, labels):
    samples = rng.poisson(0.8, size=(90, 12))
    counts = membership(labels) @ samples
    model = Multinomial(Smoothing.laplace(12).estimate(counts, counts.sum(axis=1)[:, None]))
    assert_agrees(MultinomialNB(), samples, labels, model.log_likelihood(samples))


def test_gaussian_agrees_with_scikit_learn(rng, labels):
    samples = rng.normal([1990, 100], [15, 20], size=(90, 2)) + 4 * labels[:, None]
    log_likelihood = sum(
        Gaussian.fit(values, membership(labels)).log_likelihood(values) for values in samples.T
    )
    assert_agrees(GaussianNB(var_smoothing=0), samples, labels, log_likelihood)


@pytest.mark.parametrize("alpha", [0, 1])
def test_classes_are_equally_likely_before_any_evidence(alpha):
    assert class_prior(np.zeros(2), alpha).tolist() == [0.5, 0.5]
    assert class_prior(np.zeros(4), alpha).tolist() == [0.25] * 4


def test_unknown_values_are_no_evidence():
    gaussian = Gaussian.fit(np.array([1, 3, np.nan, 10, 14]), membership(np.array([0, 0, 0, 1, 1])))
    assert gaussian.means.tolist() == [2, 12]
    assert gaussian.log_likelihood(np.array([np.nan])).tolist() == [[0, 0]]
    assert Categorical(np.array([[0.9, 0.1], [0.2, 0.8]])).log_likelihood(np.array([-1])).tolist() == [[0, 0]]


def test_thousands_of_features_do_not_underflow():
    model = Multinomial(np.array([[2e-4] * 5000, [1e-4] * 5000]))
    assert posterior(np.array([0.5, 0.5]), model.log_likelihood(np.ones((1, 5000)))).tolist() == [[1, 0]]
