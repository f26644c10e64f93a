"""How well predicted stars and chances match the hidden ratings.

These few lines spare the site installing scikit-learn, against which the tests check them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from recommender.engine.data import LIKE_THRESHOLD
from recommender.engine.evaluation.intervals import ratio_estimate

THRESHOLDS = np.arange(101) / 100
CALIBRATION_BINS = 10


def prediction_metrics(
    owners: np.ndarray, stars: np.ndarray, predicted: np.ndarray, like_probability: np.ndarray
) -> dict[str, Any]:
    """Measure parallel arrays with one entry a hidden rating. `owners` tells whose each one is."""
    liked, like_probability = stars >= LIKE_THRESHOLD, like_probability.astype(float)
    members = np.unique(owners, return_inverse=True)[1]
    counts = np.bincount(members).astype(float)
    true, false = (_at_least(like_probability[kind], THRESHOLDS).tolist() for kind in (liked, ~liked))
    bins = calibration(liked, like_probability)
    gaps = sum(row["ratings"] * abs(row["promised"] - row["liked"]) for row in bins)
    return {
        "rmse": ratio_estimate(np.bincount(members, (predicted - stars) ** 2), counts, power=0.5),
        "brier": ratio_estimate(np.bincount(members, (like_probability - liked) ** 2), counts),
        "auc": area_under_roc(liked, like_probability),
        "calibration_error": gaps / len(stars),
        "calibration": bins,
        "confusion": confusion(true, false, 50),
        "true_positives": true,
        "false_positives": false,
    }


def confusion(true_positives: list[int], false_positives: list[int], percent: int) -> dict[str, Any]:
    """Call a film a like from a chance of `percent`, given the counts at every whole percent.

    A ratio with nothing to divide by is None.
    """
    tp, fp = true_positives[percent], false_positives[percent]
    fn, tn = true_positives[0] - tp, false_positives[0] - fp
    return {
        "threshold": percent / 100,
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "precision": tp / (tp + fp) if tp + fp else None,
        "recall": tp / (tp + fn) if tp + fn else None,
        "f1": 2 * tp / (2 * tp + fp + fn) if tp + fp + fn else None,
    }


def calibration(liked: np.ndarray, like_probability: np.ndarray) -> list[dict[str, Any]]:
    """For each tenth of chance that occurs, give the mean chance promised and the share liked."""
    edges = np.arange(CALIBRATION_BINS + 1) / CALIBRATION_BINS
    bins = np.searchsorted(edges[1:-1], like_probability, side="right")
    return [
        {
            "from": float(edges[number]),
            "to": float(edges[number + 1]),
            "ratings": int((bins == number).sum()),
            "promised": float(like_probability[bins == number].mean()),
            "liked": float(liked[bins == number].mean()),
        }
        for number in np.unique(bins)
    ]


def area_under_roc(liked: np.ndarray, like_probability: np.ndarray) -> float | None:
    """Give how often a like has a higher chance than a dislike. Ties count half."""
    liked = liked.astype(bool)
    likes, dislikes = like_probability[liked], np.sort(like_probability[~liked])
    if not len(likes) or not len(dislikes):
        return None
    beaten = dislikes.searchsorted(likes, "left") + dislikes.searchsorted(likes, "right")
    return float(beaten.mean() / (2 * len(dislikes)))


def _at_least(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), thresholds, side="left")
