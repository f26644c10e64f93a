"""Where there are few other raters, or none who saw the same films, content has to do the work."""

import numpy as np
import pytest

from recommender.engine.explain.reasons import find_reasons
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Settings
from tests.recommender.engine.movies import movie, movies, video_shop
from tests.recommender.engine.planted import history, training_data

DRAMAS, ACTIONS, COMEDIES, HORRORS, ROMANCES, THRILLERS = (np.arange(13 + n, 133, 6) for n in range(6))
RARE_LOVES, RARE_OTHERS = np.arange(133, 163), np.arange(163, 193)


def rows_of(member, likes, dislikes=()):
    rated = [(movie, 5) for movie in likes] + [(movie, 1) for movie in dislikes]
    return [(member, *rating, day) for day, rating in enumerate(rated)]


def top_ten(model, likes, dislikes=()):
    return Member(model, history(likes, dislikes)).rank(None, 10)


@pytest.mark.parametrize("others", [0, 2], ids=["one member", "three members"])
def test_a_tiny_site_picks_from_content(others):
    likes, dislikes = [0, 1, 2, *ACTIONS[:7]], HORRORS[:6]
    rows = rows_of(0, likes, dislikes)
    for member, genre in enumerate([ROMANCES, HORRORS][:others], start=1):
        rows += rows_of(member, genre[:13], DRAMAS[:4])
    model = fit(training_data(movies(video_shop()), rows), Settings())

    picks = top_ten(model, likes, dislikes)

    assert np.isin(picks, [3, 4, 5, *ACTIONS]).sum() >= 8
    assert np.isin(picks, [3, 4, 5]).any()
    assert all(reason.personal for reason in find_reasons(Member(model, history(likes, dislikes)), picks))


@pytest.fixture(scope="module")
def model_with_outside_raters():
    """Two hundred raters know the mainstream, and none has seen any of sixty rare films."""
    rare = [
        movie(
            genre,
            language=language,
            year=2020,
            cast=[crew + n % 6, crew + 10 + n % 5],
            directors=[crew + 20 + n % 4],
        )
        for genre, language, crew in (("Drama", "ko", 7000), ("Comedy", "fi", 8000))
        for n in range(30)
    ]
    rng, rows = np.random.default_rng(0), []
    mainstream = [DRAMAS, ACTIONS, COMEDIES, HORRORS, ROMANCES, THRILLERS]
    for member in range(200):
        first, second, third = rng.permutation(mainstream)[:3]
        likes = rng.permutation(
            [*rng.choice(first, 12, replace=False), *rng.choice(second, 6, replace=False)]
        )
        rows += rows_of(member, likes, rng.choice(third, 4, replace=False))
    rows += rows_of(200, rng.permutation([*THRILLERS[:12], *RARE_LOVES[:12]]))
    return fit(training_data(movies(video_shop() + rare), rows), Settings())


@pytest.mark.parametrize(("loved", "other"), [(RARE_LOVES, RARE_OTHERS), (RARE_OTHERS, RARE_LOVES)])
def test_a_households_films_that_nobody_else_has_seen_shape_its_picks(
    model_with_outside_raters, loved, other
):
    picks = top_ten(model_with_outside_raters, [*THRILLERS[:12], *loved[:12]])

    assert np.isin(picks, loved).sum() >= 2
    assert np.isin(picks, THRILLERS).sum() >= 2
    assert not np.isin(picks, other).any()
