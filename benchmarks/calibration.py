"""Measure how well stated chances come true, where they are hardest to get right.

Calibration error is the mean gap between chance and outcome in ten bins. Even a perfect predictor has some,
by luck: its floor is the mean error when outcomes are drawn from the stated chances themselves.

Run: python -m benchmarks.calibration
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from benchmarks.support.installation import read_installation
from recommender.engine.content.model import fit_content
from recommender.engine.content.taste import Taste
from recommender.engine.data import LIKE_THRESHOLD, TrainingData
from recommender.engine.ordering import canonical, member_bounds
from recommender.engine.prediction.calibration import fit_weights
from recommender.engine.prediction.predictor import MemberPredictor, fit_predictor
from recommender.engine.splits import Split, latest_split, without

THIN_RATINGS = 8  # a member
THIN_DRAWS = 5
NEWCOMER_FOLDS, NEWCOMERS_AHEAD = 3, 40


def predictions(split: Split) -> pd.DataFrame:
    train, hidden = canonical(split.train), split.hidden
    content = fit_content(train)
    predictor = fit_predictor(train.ratings, content, fit_weights(train.ratings, content))
    members, chances = np.unique(hidden.member_indices), np.zeros(len(hidden))
    for member, history in zip(members, split.known.histories(members), strict=True):
        rows = hidden.member_indices == member
        own = MemberPredictor(predictor, Taste(content, history))
        chances[rows] = own.predict(hidden.movie_indices[rows]).like_probability
    raters = content.raters[hidden.movie_indices]
    return pd.DataFrame({"chance": chances, "liked": hidden.stars >= LIKE_THRESHOLD, "raters": raters})


def newcomers_split(data: TrainingData, fold: int) -> Split:
    """Some members join after training and tell their first one to nine ratings. The next few are hidden."""
    ratings, members = data.ratings, data.ratings.member_indices
    is_new, told = members % NEWCOMER_FOLDS == fold, 1 + members // NEWCOMER_FOLDS % 9
    later = np.arange(len(ratings)) - member_bounds(ratings)[members] - told
    hidden = is_new & (later >= 0) & (later < NEWCOMERS_AHEAD)
    return Split(without(data, is_new), ratings.take(~is_new | (later < 0)), ratings.take(hidden))


def thin_split(data: TrainingData, rng: np.random.Generator) -> Split:
    share = THIN_RATINGS * data.ratings.n_members / len(data.ratings)
    return latest_split(without(data, rng.random(len(data.ratings)) > share))


def figures(rows: pd.DataFrame, rng: np.random.Generator) -> dict[str, float]:
    chances = rows.chance.to_numpy()
    bins = np.minimum(10 * chances, 9).astype(int)

    def error(liked: np.ndarray) -> float:
        return float(np.abs(np.bincount(bins, chances - liked)).sum() / len(chances))

    return {
        "ratings": len(rows),
        "stated": chances.mean(),
        "liked": rows.liked.mean(),
        "error": error(rows.liked.to_numpy()),
        "floor": float(np.mean([error(rng.random(len(chances)) < chances) for _ in range(200)])),
    }


def main() -> None:
    data, rng = canonical(read_installation()), np.random.default_rng(0)
    latest = predictions(latest_split(data))
    newcomers = pd.concat(predictions(newcomers_split(data, fold)) for fold in range(NEWCOMER_FOLDS))
    thin = [figures(predictions(thin_split(data, rng)), rng) for _ in range(THIN_DRAWS)]
    table = {
        "Each member's latest fifth": figures(latest, rng),
        "  chances above 90%": figures(latest[latest.chance > 0.9], rng),
        "  films that nobody has rated": figures(latest[latest.raters == 0], rng),
        "Members with under ten ratings": figures(newcomers, rng),
        "  their chances above 90%": figures(newcomers[newcomers.chance > 0.9], rng),
        f"Thinned to {THIN_RATINGS} a member, mean of {THIN_DRAWS}": pd.DataFrame(thin).mean().to_dict(),
    }
    print(pd.DataFrame(table).T.astype({"ratings": int}).round(3).to_string())


if __name__ == "__main__":
    main()
