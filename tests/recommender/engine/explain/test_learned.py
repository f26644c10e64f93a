from hypothesis import given, settings

from recommender.engine.content.taste import Taste
from recommender.engine.data import Feature, FeatureKind
from recommender.engine.explain.learned import Learned, learned_taste
from tests.recommender.engine.movies import (
    ACTION,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    content_of,
    movie,
    video_shop,
)
from tests.recommender.engine.planted import history

HORRORS = [16, 22, 28, 34]


def test_it_lists_what_draws_and_repels_with_the_films_behind_each():
    learned = learned_taste(Taste(content_of(video_shop()), history([0, 1, 2, 3, 13], [5, *HORRORS])))

    best, horror = {one.feature: one for one in learned.favoured[:2]}, learned.disfavoured[0]
    him = best[WITH_REYNOLDS].evidence
    assert ACTION in best
    assert (him.liked_movie_indices, him.disliked_movie_indices) == ((0, 1, 2, 3), (5,))
    assert horror.feature == Feature(FeatureKind.GENRE, "Horror")
    assert (horror.evidence.dislikes_with, horror.evidence.dislikes) == (5, 5)


def test_nothing_is_learned_from_no_ratings_or_of_a_muted_feature():
    content = content_of(video_shop())
    muted = learned_taste(Taste(content, history([0, 1, 2]), frozenset([WITH_REYNOLDS])))

    assert learned_taste(Taste(content, history())) == Learned([], [])
    assert muted.favoured[0].feature == ACTION
    assert WITH_REYNOLDS not in [leaning.feature for leaning in muted.favoured]


def test_one_cast_is_not_told_actor_by_actor():
    content = content_of([movie(cast=range(5000, 5006))] * 3 + video_shop())
    assert len(learned_taste(Taste(content, history([0, 1, 2]))).favoured) == 2


@settings(max_examples=40, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_each_side_is_in_order_and_borne_out_by_its_counts(case):
    movies, ratings = case
    learned = learned_taste(Taste(content_of(movies), ratings))
    for sign, side in ((1, learned.favoured), (-1, learned.disfavoured)):
        strengths = [sign * leaning.strength for leaning in side]

        assert strengths == sorted(strengths, reverse=True)
        assert all(sign * (one.evidence.likes_with - one.evidence.dislikes_with) >= 0 for one in side)
