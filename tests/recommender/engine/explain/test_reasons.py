import numpy as np
import pytest

from recommender.engine.data import Feature, FeatureKind, FeedbackKind, Marks
from recommender.engine.explain.learned import learned_taste
from recommender.engine.explain.reasons import Reason, ReasonKind, find_reasons
from recommender.engine.explain.shelves import find_shelves
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.prediction.predictor import Term
from recommender.engine.settings import Settings
from tests.recommender.engine.movies import ACTION, BY_NOLAN, WITH_REYNOLDS, movie, movies, video_shop
from tests.recommender.engine.planted import MUSICALS, WESTERNS, history, training_data, two_camps

HIT, FIRST_PART, SEQUEL, EPIC, *BIT_PARTS = range(133, 139)


@pytest.fixture(scope="module")
def model():
    films = [*video_shop(), movie("Musical")]
    films += [
        movie("War", title=title, cast=[3000, 3001], directors=[3002]) for title in ("Siege", "Siege 2")
    ]
    films += [
        movie("Drama", cast=range(4000, 4118)),
        *[movie("Drama", cast=[4000, *range(n, n + 60)]) for n in (5000, 6000)],
    ]
    rows = [(member, movie, 5, 0) for member in range(8) for movie in (HIT, 60 + member)]
    return fit(training_data(movies(films), rows), Settings())


def reason(model, movie_index, likes=(), dislikes=(), muted=()):
    return find_reasons(Member(model, history(likes, dislikes), frozenset(muted)), np.array([movie_index]))[0]


def test_a_pair_rests_on_likes_that_have_both_features(model):
    found = reason(model, 4, likes=[0, 1, 2, 6, 13, 15, 16, 17], dislikes=[3])

    assert (found.kind, found.features) == (ReasonKind.PAIR, (ACTION, WITH_REYNOLDS))
    assert set(found.movie_indices) == {0, 1, 2}


def test_an_actor_liked_in_another_genre_is_named_alone(model):
    found = reason(model, 4, likes=[6, 7, 13, 15, 16])
    assert (found.kind, found.features) == (ReasonKind.ACTOR, (WITH_REYNOLDS,))


def test_a_pair_stands_where_he_is_disliked_only_in_other_genres(model):
    assert reason(model, 4, likes=[1, 2, 3, 13, 15], dislikes=[6, 7, 8]).features == (ACTION, WITH_REYNOLDS)


def test_a_director_is_named(model):
    found = reason(model, 12, likes=[9, 10, 13, 15])
    assert (found.kind, found.features, set(found.movie_indices)) == (
        ReasonKind.DIRECTOR,
        (BY_NOLAN,),
        {9, 10},
    )


def test_an_actor_they_mostly_dislike_is_no_reason(model):
    assert WITH_REYNOLDS not in reason(model, 4, likes=[0, 1, 13], dislikes=[2, 3, 5]).features


def test_muted_features_are_no_reason(model):
    likes = [0, 1, 2, 13, 15]
    assert reason(model, 4, likes, muted=[ACTION]).features == (WITH_REYNOLDS,)
    assert WITH_REYNOLDS not in reason(model, 4, likes, muted=[WITH_REYNOLDS]).features


def test_a_sequel_is_explained_by_its_first_part(model):
    assert reason(model, SEQUEL, likes=[FIRST_PART, 13, 15]) == Reason(ReasonKind.MOVIES, (), (FIRST_PART,))


def test_an_actor_in_two_of_very_many_likes_is_chance(model):
    assert WITH_REYNOLDS not in reason(model, 4, likes=[0, 1, *range(13, 110)]).features


def test_a_bit_player_in_long_casts_is_no_reason(model):
    assert FeatureKind.ACTOR not in [one.kind for one in reason(model, EPIC, likes=[*BIT_PARTS, 15]).features]


def test_only_a_popular_film_is_called_popular(model):
    assert reason(model, HIT) == Reason(ReasonKind.POPULAR)
    assert reason(model, 4) == Reason(ReasonKind.DISCOVERY)


def test_a_like_that_has_nothing_to_do_with_the_film_is_not_cited(model):
    assert reason(model, HIT, likes=[FIRST_PART]) == Reason(ReasonKind.ACCLAIMED)


def test_a_cited_like_shares_something_that_is_named():
    heist = {"keywords": ["heist", "nonlinear", "tense"]}
    films = [movie("Crime", **heist), movie("Crime Drama", **heist), movie("Drama", keywords=["prison"])]
    model = fit(training_data(movies(films + video_shop()), []), Settings())

    found = reason(model, 1, likes=[0, 2])

    assert (found.kind, found.movie_indices) == (ReasonKind.MOVIES, (0,))
    assert {feature.kind for feature in found.features} == {FeatureKind.KEYWORD}


def test_acclaim_is_a_better_reason_than_a_broad_genre():
    dramas = [movie("Drama"), movie("Drama", reputation=4.3), movie("Drama")]
    model = fit(training_data(movies(dramas + video_shop()), []), Settings())

    assert reason(model, 1, likes=[0]) == Reason(ReasonKind.ACCLAIMED)
    assert reason(model, 2, likes=[0]) == Reason(
        ReasonKind.MOVIES, (Feature(FeatureKind.GENRE, "Drama"),), (0,)
    )


def test_a_star_in_all_the_likes_is_named_before_his_regular_company():
    star, regular = (Feature(FeatureKind.ACTOR, key) for key in ("7000", "7001"))
    westerns = [movie("Western", cast=[7000, *[7001] * (n in (0, 1, 4, 5)), 7100 + n]) for n in range(6)]
    westerns[5]["cast"].remove(7000)
    member = Member(
        fit(training_data(movies(westerns + video_shop()), []), Settings()), history(range(4), range(6, 11))
    )

    with_both, without_him = find_reasons(member, np.array([4, 5]))
    shelved = {feature for shelf in find_shelves(member.taste, 8) for feature in shelf.features}
    favoured = {leaning.feature for leaning in learned_taste(member.taste).favoured}

    assert with_both.features == (Feature(FeatureKind.GENRE, "Western"), star)
    assert without_him.kind not in (ReasonKind.PAIR, ReasonKind.ACTOR)
    assert regular not in without_him.features
    assert {star, regular} & shelved == {star, regular} & favoured == {star}


@pytest.mark.parametrize("kind", [FeedbackKind.SEEN, FeedbackKind.SAVED])
def test_marked_films_are_cited_as_what_they_are(model, kind):
    marks = Marks(np.array([0, 1, 2, 4], np.int32), np.full(4, kind), np.full(4, np.nan))

    (found,) = find_reasons(Member(model, history([13]), marks=marks), np.array([4]))

    assert (found.features, set(found.movie_indices), found.basis) == (
        (ACTION, WITH_REYNOLDS),
        {0, 1, 2},
        kind,
    )


def test_a_poor_match_says_what_counts_against_it():
    model = fit(
        training_data(movies([*video_shop(), movie(), movie(title="Siege"), movie(title="Siege 2")]), []),
        Settings(),
    )
    by_series = reason(model, SEQUEL, likes=[13, 15], dislikes=[FIRST_PART])
    by_actor = reason(model, 4, likes=[0, 13, 14, 15, 20, 26, 32], dislikes=[1, 2, 3, 5, 6, 7])

    assert by_series == Reason(
        ReasonKind.AGAINST, against=Term.OWN_MOVIES, disliked_movie_indices=(FIRST_PART,)
    )
    assert by_actor == Reason(ReasonKind.AGAINST, (WITH_REYNOLDS,), against=Term.FEATURES)


def test_a_flop_is_not_put_down_to_the_like_that_it_follows():
    rows = [(member, film, (4, 1)[film], 0) for member in range(20) for film in range(2)]
    model = fit(
        training_data(movies([movie(title="Saga"), movie(title="Saga 2"), *video_shop()]), rows), Settings()
    )
    assert reason(model, 1, likes=[0]) == Reason(ReasonKind.AGAINST, against=Term.RECEPTION)


def test_a_rated_film_is_no_reason_for_itself(model):
    assert 0 not in reason(model, 0, likes=[0, 1, 2, 13]).movie_indices


def test_deleting_the_cited_likes_lowers_each_pick():
    model = fit(two_camps(), Settings())
    ratings = history(WESTERNS[:8], MUSICALS[:2])
    member = Member(model, ratings)
    picks = member.rank(None, 10)

    reasons = find_reasons(member, picks)

    for pick, found in zip(picks[:, None], reasons, strict=True):
        rest = ratings.take(~np.isin(ratings.movie_indices, found.movie_indices))
        assert set() < set(found.movie_indices) <= set(WESTERNS[:8])
        assert Member(model, rest).score(pick) < member.score(pick)
        assert find_reasons(member, pick) == [found]
