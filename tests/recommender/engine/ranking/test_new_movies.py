"""A site whose ratings end in 2016, with a catalogue that goes on to 2021."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.engine.data import DAY, YEAR, History
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.ranking.proportion import in_proportion
from recommender.engine.settings import Settings
from tests.recommender.engine.planted import catalogue, training_data

YEARS = np.repeat(np.arange(2002, 2022), 20)
IS_WESTERN = np.arange(len(YEARS)) % 2 == 0
FAME = np.tile(np.repeat([0.9, 0.7, 0.5, 0.3, 0.1], 4), 20)
IS_NEW = YEARS > 2016
MOVIES = replace(
    catalogue(np.where(IS_WESTERN, "Western", "Musical").tolist()),
    years=YEARS.astype(np.float32),
    fame=FAME.astype(np.float32),
)


def ratings_to(last_year, n_members=130):
    """Each member is active in one year, and picks famous films of their own genre that are out by then."""
    rng, rows = np.random.default_rng(0), []
    for member in range(n_members):
        year = 2007 + member % (last_year - 2006)
        appeal = FAME**3 * (year >= YEARS) * np.where(bool(member // 20 % 2) == IS_WESTERN, 1, 0.03)
        start = ((year + 0.5 - 1970) * YEAR - 1.5e9) / DAY
        chosen = rng.permutation(rng.choice(len(YEARS), 22, replace=False, p=appeal / appeal.sum()))
        rows += [(member, movie, 4.5, start + day) for day, movie in enumerate(chosen)]
    return training_data(MOVIES, rows)


@pytest.fixture(scope="module")
def model():
    return fit(ratings_to(2016), Settings(blend_examples=500, blend_networks=1))


def western_fan(model, n_old, n_new):
    westerns = np.flatnonzero(IS_WESTERN & (FAME > 0.4))
    movies = np.concatenate(
        [westerns[~IS_NEW[westerns]][::3][:n_old], westerns[IS_NEW[westerns]][::3][:n_new]]
    )
    stars, today = np.full(len(movies), 5, np.float32), np.full(len(movies), (2021.5 - 1970) * YEAR)
    return Member(model, History(movies.astype(np.int32), stars, today))


def test_unrated_films_are_ranked_by_fame_and_by_taste(model):
    best = western_fan(model, 20, 5).rank(IS_NEW, 8)

    assert IS_WESTERN[best].all()
    assert FAME[best].min() > 0.6


@pytest.mark.parametrize(("n_new", "least", "most"), [(0, 0, 0.2), (4, 0.2, 0.45), (10, 0.45, 0.8)])
def test_a_member_gets_about_their_own_share_of_new_films(model, n_new, least, most):
    """Too few members were active after 2014 for the films of 2015 and 2016 to count as old."""
    picks = western_fan(model, 20 - n_new, n_new).rank(None, 20)

    assert least <= (YEARS[picks] > 2014).mean() <= most


def test_an_inferred_audience_gives_way_to_real_ratings(model):
    flop = np.flatnonzero((YEARS == 2017) & (FAME > 0.8))[0]
    later = ratings_to(2021, n_members=300)
    later = replace(later, ratings=later.ratings.take(later.ratings.movie_indices != flop))

    before, after = model.sources.cold_start, fit(later, Settings(blend_examples=0)).sources.cold_start

    assert before.audience[flop] > np.quantile(before.audience, 0.7)
    assert after.audience[flop] < np.median(after.audience)


def test_an_added_film_is_judged_at_once_and_changes_no_other(model):
    added = replace(
        catalogue(["Western"] * 2, first_id=999), years=np.float32([2021, 2021]), fame=np.float32([0.9, 0.1])
    )

    grown = model.with_movies(added)

    hit, obscure = grown.indices_of([999, 1000])
    picks = western_fan(grown, 10, 10).rank(None, 30)
    assert (hit in picks, obscure in picks) == (True, False)
    np.testing.assert_array_equal(grown.sources.cold_start.audience[:-2], model.sources.cold_start.audience)


@given(st.lists(st.booleans(), max_size=60), st.floats(0, 1))
def test_proportion_loses_no_film_and_keeps_the_order_of_each_kind(kinds, share):
    is_new = np.array(kinds, bool)

    order = in_proportion(np.arange(len(kinds)), is_new, share)

    assert order[is_new[order]].tolist() == np.flatnonzero(is_new).tolist()
    assert order[~is_new[order]].tolist() == np.flatnonzero(~is_new).tolist()
