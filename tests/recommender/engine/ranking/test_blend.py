"""The blend, on a site large enough for its networks to be trained."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data import DAY, History, Ratings
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.ranking.blend import fit_blend
from recommender.engine.ranking.signals import Signals
from recommender.engine.settings import Algorithm, Settings
from recommender.engine.splits import latest_split
from tests.recommender.engine.planted import SHELF, catalogue, history, shelf_walkers, training_data

SETTINGS = Settings(blend_examples=600, blend_networks=1)
EVERY_MOVIE = np.arange(6 * SHELF)


@pytest.fixture(scope="module")
def split():
    return latest_split(shelf_walkers())


@pytest.fixture(scope="module")
def model(split):
    return fit(split.train, SETTINGS)


def in_order(movies, stars=5):
    movies = np.array(movies, np.int32)
    return History(movies, np.full(len(movies), stars, np.float32), 1.5e9 + DAY * np.arange(len(movies)))


def ndcg(model, split, algorithm=Algorithm.BLEND):
    members = np.arange(split.known.n_members)
    lists = [Member(model, h).rank(None, 10, algorithm) for h in split.known.histories(members)]
    likes = [hidden.movie_indices[hidden.liked] for hidden in split.hidden.histories(members)]
    return list_metrics(lists, likes, 10).ndcg.mean()


def test_it_beats_its_own_fixed_rule_and_every_simple_model(model, split):
    simple = [ndcg(model, split, algorithm) for algorithm in Algorithm if algorithm != Algorithm.BLEND]
    untrained = ndcg(replace(model, blend=fit_blend([], SETTINGS, 0)), split)

    assert ndcg(model, split) > 1.05 * max(*simple, untrained)


def test_chances_are_calibrated_on_hidden_ratings(model, split):
    members = np.arange(split.known.n_members)
    pairs = list(zip(split.known.histories(members), split.hidden.histories(members), strict=True))
    chance = np.concatenate(
        [Member(model, known).predict(hidden.movie_indices).like_probability for known, hidden in pairs]
    )
    liked = np.concatenate([hidden.liked for _, hidden in pairs])

    assert chance.mean() == pytest.approx(liked.mean(), abs=0.05)
    assert np.mean((chance - liked) ** 2) < 0.6 * liked.var()


def test_the_latest_ratings_count_most(model):
    first, second = range(0, 6), range(SHELF, SHELF + 6)

    for earlier, later in ((first, second), (second, first)):
        best = Member(model, in_order([*earlier, *later])).rank(None, 1)[0]
        assert best // SHELF == later[0] // SHELF


@pytest.mark.parametrize("time", [np.nan, 1.5e9], ids=["undated", "tied"])
def test_ratings_without_distinct_times_carry_no_order(model, time):
    rated = replace(in_order([0, 1, 2, SHELF, SHELF + 1, SHELF + 2]), times=np.full(6, time))

    forward, backward = (
        Member(model, rated.take(slice(None, None, way))).score(EVERY_MOVIE) for way in (1, -1)
    )

    np.testing.assert_allclose(forward, backward, atol=1e-4)


@pytest.mark.parametrize("stars", [0.5, 2, 2.5])
def test_dislikes_push_similar_films_down(model, stars):
    before = in_order(range(8))
    after = in_order([*range(8), *range(SHELF, SHELF + 4)], [5] * 8 + [stars] * 4)
    similar, others = np.arange(SHELF + 4, 2 * SHELF), np.arange(2 * SHELF, 6 * SHELF)

    def lead(rated):
        return Member(model, rated).score(similar).mean() - Member(model, rated).score(others).mean()

    assert lead(after) < lead(before)


def test_a_member_who_only_dislikes_is_offered_other_things(model):
    picks = Member(model, in_order(range(6), stars=1)).rank(None, 10)

    assert len(picks) == 10
    assert (picks >= SHELF).all()


def test_a_film_added_today_reaches_those_it_suits(model, split):
    favourite = split.train.movies
    added = replace(catalogue(["A"], first_id=999), cast=[favourite.cast[0] + favourite.cast[1]])
    grown = model.with_movies(added)
    new = grown.indices_of([999])
    fan, stranger = (Member(grown, in_order(range(start, start + 8))) for start in (0, SHELF))

    assert new[0] in fan.rank(None, 2 * SHELF)
    assert new[0] not in stranger.rank(None, 2 * SHELF)
    assert fan.predict(new).like_probability > stranger.predict(new).like_probability


def test_shuffled_rows_and_renumbered_members_give_the_same_model(model, split):
    rng, old = np.random.default_rng(1), split.train.ratings
    old = old.take(rng.permutation(len(old)))
    numbers = rng.permutation(old.n_members + 5).astype(np.int32)
    ratings = Ratings(numbers[old.member_indices], old.movie_indices, old.stars, old.times, len(numbers))

    again = fit(replace(split.train, ratings=ratings), SETTINGS)

    rated = in_order(range(5))
    np.testing.assert_array_equal(
        Member(again, rated).score(EVERY_MOVIE), Member(model, rated).score(EVERY_MOVIE)
    )


def test_a_site_with_no_dates_at_all_still_learns(split):
    ratings = replace(split.train.ratings, times=np.full(len(split.train.ratings), np.nan))

    model = fit(replace(split.train, ratings=ratings), replace(SETTINGS, blend_examples=200))

    assert (Member(model, history(range(6))).rank(None, 5) < SHELF).all()


@pytest.mark.parametrize("algorithm", Algorithm)
def test_the_dial_runs_from_familiar_to_obscure(model, algorithm):
    member = Member(model, in_order([0, 1, SHELF, SHELF + 1]))

    familiar, obscure = (member.rank(None, 20, algorithm, obscurity) for obscurity in (-1, 1))

    assert model.popularity[familiar].mean() > model.popularity[obscure].mean()


def test_a_list_longer_than_a_batch_starts_with_the_shorter_one(model, monkeypatch):
    monkeypatch.setattr("recommender.engine.member.BATCH", 20)

    lists = [list(Member(model, in_order(range(5))).rank(None, count)) for count in (9, 25, 170)]

    assert [len(picks) for picks in lists] == [9, 25, 170]
    assert lists[0] == lists[2][:9]
    assert lists[1] == lists[2][:25]


def test_influence_points_to_the_ratings_that_a_pick_rests_on(model):
    rated = history(likes=[0, 1, 2, 3, *range(SHELF, SHELF + 4)])
    pick = np.array([4])

    cited = np.argsort(-Member(model, rated).influence(pick)[0])

    without_most, without_least = (
        Member(model, rated.take(kept)).score(pick) for kept in (cited[3:], cited[:-3])
    )
    assert (cited[:3] < 4).all()
    assert without_most < min(without_least, Member(model, rated).score(pick))


@pytest.mark.parametrize(
    ("share_before", "changes", "kept"),
    [(1, {}, True), (0.97, {}, True), (0.9, {}, False), (1.01, {}, False), (1, {"ease_penalty": 9}, False)],
)
def test_a_refit_keeps_the_blend_while_the_site_has_barely_grown(model, split, share_before, changes, kept):
    few = replace(SETTINGS, blend_examples=8)
    earlier = replace(model, settings=few, blend_basis=share_before * model.blend_basis)

    again = fit(split.train, replace(few, **changes), earlier=earlier)

    assert (again.blend is model.blend) == kept
    # Growth adds up from when the blend was learned, not from the last refit.
    assert again.blend_basis.tolist() == (earlier if kept else model).blend_basis.tolist()


def test_a_blend_that_had_too_little_to_learn_from_is_not_kept(model, split):
    few = replace(SETTINGS, blend_examples=8)
    earlier = replace(model, settings=few, blend=fit_blend([], few, 0))

    assert fit(split.train, few, earlier=earlier).blend is not earlier.blend


def test_likes_of_one_genre_give_content_more_say(model):
    grown = model.with_movies(catalogue(["A"], first_id=999))

    def weight(liked):
        """The added film has no ratings, so its retrieval score is all content."""
        signals = Signals(grown.sources, in_order(liked))
        return signals.retrieval_scores[-1] / signals.content_scores[-1]

    assert weight(range(6)) > 2 * weight(range(0, 6 * SHELF, SHELF))


def test_progress_rises_and_can_stop_the_fit(split):
    shares = []

    def progress(stage, share):
        shares.append(share)
        if len(shares) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(split.train, SETTINGS, progress)
    assert 0 == shares[0] < shares[1] < shares[2] < 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    shape=st.sampled_from([(1, 1, 1), (2, 3, 3), (12, 100, 100), (1100, 30, 1), (520, 2, 2), (300, 400, 4)]),
    stars=st.sampled_from([[5], [1], [0.5, 3, 4.5]]),
    days=st.sampled_from([[np.nan], [0], [np.nan, -30_000, 1, 2], list(range(999))]),
    blend_examples=st.sampled_from([0, 4, 60]),
)
@pytest.mark.filterwarnings("error")
def test_odd_sites_train_and_give_sound_figures(shape, stars, days, blend_examples):
    (n_members, n_movies, each), rng = shape, np.random.default_rng(0)
    rated = [(member, movie) for member in range(n_members) for movie in rng.permutation(n_movies)[:each]]
    data = training_data(
        catalogue(["A"] * n_movies), [(*pair, rng.choice(stars), rng.choice(days)) for pair in rated]
    )

    model = fit(data, replace(SETTINGS, blend_examples=blend_examples))

    movies = np.arange(n_movies)
    for own in (data.ratings.histories(np.array([0]))[0], history(likes=[0]), in_order([0], stars=1)):
        member = Member(model, own)
        assert len(member.rank(None, 5)) == min(5, n_movies - len(own))
        assert np.isfinite(member.influence(movies)).all()
        for algorithm in Algorithm:
            assert np.abs(member.score(movies, algorithm)).max() < 1e4
            assert np.isfinite(member.predict(movies, algorithm)).all()
