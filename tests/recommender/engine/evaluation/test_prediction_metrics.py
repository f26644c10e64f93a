import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from recommender.engine.evaluation.prediction_metrics import confusion, prediction_metrics


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 11, 600) / 2
    predicted = stars + rng.normal(0, 1, 600)
    chance = 1 / (1 + np.exp(3.25 - predicted))
    return stars, predicted, chance, prediction_metrics(rng.integers(30, size=600), stars, predicted, chance)


def test_errors_agree_with_scikit_learn(case):
    stars, predicted, chance, figures = case

    assert figures["rmse"]["value"] == pytest.approx(metrics.root_mean_squared_error(stars, predicted))
    assert figures["brier"]["value"] == pytest.approx(metrics.brier_score_loss(stars >= 3.5, chance))
    assert figures["rmse"]["low"] < figures["rmse"]["value"] < figures["rmse"]["high"]


def test_calibration_agrees_with_scikit_learn(case):
    stars, _, chance, figures = case
    liked, promised = calibration_curve(stars >= 3.5, chance, n_bins=10)

    assert [row["liked"] for row in figures["calibration"]] == pytest.approx(liked)
    assert [row["promised"] for row in figures["calibration"]] == pytest.approx(promised)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 100)), min_size=1), st.integers(0, 100))
def test_confusion_and_auc_agree_with_scikit_learn_even_with_ties(rows, percent):
    liked, percents = np.array(rows).T
    stars = np.where(liked, 3.5, 3.0)
    figures = prediction_metrics(np.zeros(len(rows)), stars, stars, percents / 100)

    found = confusion(figures["true_positives"], figures["false_positives"], percent)

    called = (percents >= percent).astype(int)
    counts = metrics.confusion_matrix(liked, called, labels=[0, 1]).ravel().tolist()
    assert [found[name] for name in ("tn", "fp", "fn", "tp")] == counts
    scores = metrics.precision_recall_fscore_support(liked, called, average="binary", zero_division=np.nan)
    expected = [None if np.isnan(score) else pytest.approx(score) for score in scores[:3]]
    assert [found[name] for name in ("precision", "recall", "f1")] == expected
    has_both = len(set(liked)) == 2
    assert figures["auc"] == (pytest.approx(metrics.roc_auc_score(liked, percents)) if has_both else None)


def test_calibration_error_by_hand():
    # Three promises of 80% came true twice, and one of 10% didn't: (3 × |0.8 − 2/3| + 0.1) / 4.
    stars = np.array([5, 4, 1, 2.0])
    figures = prediction_metrics(np.arange(4), stars, stars, np.array([0.8, 0.8, 0.8, 0.1]))

    assert figures["calibration_error"] == pytest.approx(0.125)
    assert [(row["from"], row["ratings"]) for row in figures["calibration"]] == [(0.1, 1), (0.8, 3)]
