"""Someone who keeps to a small corner of the catalogue is offered more of it, and not the hits."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import History
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Settings
from tests.recommender.engine.planted import catalogue, training_data

N_MOVIES, N_HITS, CORNER = 2000, 60, np.arange(280, 300)


@pytest.mark.parametrize(
    ("field", "inside", "outside"),
    [("directors", [7], []), ("languages", "Japanese", "English"), ("keywords", ["arthouse"], [])],
)
def test_a_devotee_gets_more_of_the_same(field, inside, outside):
    rng, numbers = np.random.default_rng(0), np.arange(N_MOVIES)
    movies = replace(
        catalogue(["Drama"] * N_MOVIES),
        cast=[[]] * N_MOVIES,
        fame=np.where(numbers < N_HITS, 0.9, 0.3).astype(np.float32),
        directors=[[]] * N_MOVIES,
    )
    movies = replace(movies, **{field: [inside if number in CORNER else outside for number in numbers]})
    rows = [
        (member, movie, 4.5, day)
        for member in range(40)
        for day, movie in enumerate(rng.permutation(N_HITS)[:20])
    ]
    model = fit(training_data(movies, rows), Settings())
    history = History(CORNER[:8].astype(np.int32), np.full(8, 5, np.float32), np.full(8, np.nan))

    assert np.isin(Member(model, history).rank(None, 10), CORNER).all()
