import numpy as np
import pytest
from scipy import stats

from recommender.engine.evaluation.intervals import coverage_estimate, mean_estimate, ratio_estimate


def test_the_interval_of_a_mean_agrees_with_scipys_bootstrap():
    values = np.random.default_rng(1).exponential(size=300)
    expected = stats.bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval

    found = mean_estimate(values)

    assert [found["value"], found["low"], found["high"]] == pytest.approx(
        [values.mean(), *expected], abs=0.01
    )


def test_members_are_resampled_whole():
    # Each member's hundred ratings are all right or all wrong, so they are worth no more than one.
    hits = np.arange(20) % 2

    assert ratio_estimate(100.0 * hits, np.full(20, 100.0)) == pytest.approx(mean_estimate(1.0 * hits))


def test_too_few_members_give_no_interval_and_nothing_gives_no_figure():
    assert mean_estimate(np.array([1, 2, np.nan])) == {"value": 1.5, "low": None, "high": None}
    assert mean_estimate(np.full(20, np.nan)) is None


def test_a_ratio_that_may_divide_by_nothing_has_no_interval():
    assert ratio_estimate(np.ones(20), np.eye(20)[0]) == {"value": 20, "low": None, "high": None}


def test_coverage_by_hand():
    lists = [np.array([0, 1]), np.array([1, 2, 3]), np.array([1]), np.array([], int)]

    found = coverage_estimate(lists, 20)

    # Leaving each out loses 1, 2, 0 and 0 films: a variance of 11/16, times n − 1 for the jackknife.
    margin = 1.96 * np.sqrt(3 * 11 / 16) / 20
    assert found == pytest.approx({"value": 0.2, "low": 0.2 - margin, "high": 0.2 + margin})
