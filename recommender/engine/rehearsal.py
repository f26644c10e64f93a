"""Have Numba compile the kernels behind a first model and its picks, before there is any data."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from recommender.engine.data import DAY, Movies, Ratings, Tags, TrainingData
from recommender.engine.explain.explanation import explain
from recommender.engine.explain.learned import learned_taste
from recommender.engine.explain.reasons import find_reasons
from recommender.engine.explain.shelves import find_shelves
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.model_files import load_model, save_model
from recommender.engine.settings import Settings

_MOVIES, _MEMBERS, _RATINGS_EACH = 200, 60, 30


def rehearse_training(folder: Path) -> Member:
    """Fit and check a model. It goes through `folder`, as read-only arrays need other kernels."""
    data = _invent()
    save_model(fit(data, Settings(), provisional=True), folder)
    member = Member(load_model(folder), data.ratings.histories(np.arange(1))[0])
    member.predict(member.rank(None, 20))
    return member


def rehearse_reasons(member: Member) -> None:
    picks = member.rank(None, 20)
    explain(member, int(picks[0]), find_reasons(member, picks)[0])
    find_shelves(member.taste, 6)
    learned_taste(member.taste)


def _invent() -> TrainingData:
    """Everyone likes the films of one genre, which has actors of its own, and dislikes the rest."""
    numbers, rng = range(_MOVIES), np.random.default_rng(0)
    blank, cast = [""] * _MOVIES, [[number % 10] for number in numbers]
    movies = Movies(
        ids=np.arange(_MOVIES, dtype=np.int64),
        titles=blank,
        years=np.full(_MOVIES, 2000, np.float32),
        runtimes=np.full(_MOVIES, 100, np.float32),
        languages=blank,
        plots=blank,
        genres=[["Action" if number % 2 else "Drama"] for number in numbers],
        keywords=[[]] * _MOVIES,
        cast=cast,
        leads=cast,
        directors=[[10 + number % 8] for number in numbers],
        fame=np.zeros(_MOVIES, np.float32),
        reputations=np.full(_MOVIES, np.nan, np.float32),
        series=blank,
        series_parts=np.zeros(_MOVIES, np.int32),
    )
    members = np.repeat(np.arange(_MEMBERS, dtype=np.int32), _RATINGS_EACH)
    rated = np.concatenate([rng.choice(_MOVIES, _RATINGS_EACH, replace=False) for _ in range(_MEMBERS)])
    stars = np.where(rated % 2, 5, 2).astype(np.float32)
    ratings = Ratings(members, rated.astype(np.int32), stars, DAY * np.arange(len(stars)), _MEMBERS)
    nothing = np.zeros(0, np.int32)
    return TrainingData(movies, ratings, Tags(nothing, nothing, np.zeros(0), np.zeros(0, object)))
