import numpy as np
import pytest
from hypothesis import given, settings

from recommender.engine.content.taste import Taste
from recommender.engine.data import Feature, FeatureKind
from recommender.engine.explain.shelves import find_shelves
from tests.recommender.engine.movies import (
    ACTION,
    BY_NOLAN,
    REYNOLDS,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    content_of,
    movie,
    video_shop,
)
from tests.recommender.engine.planted import history


@pytest.fixture(scope="module")
def shop():
    return content_of(video_shop())


def names(taste, count=8, allowed=None):
    return [shelf.features for shelf in find_shelves(taste, count, allowed)]


@pytest.mark.parametrize("others", [[], [13, 15, 16], [6, 13, 15, 16, 17, 25, 40]])
def test_a_fan_of_his_action_films_gets_that_shelf_first(shop, others):
    first = find_shelves(Taste(shop, history([0, 1, 2, *others], [22, 28])), 5)[0]

    assert first.features == (ACTION, WITH_REYNOLDS)
    assert first.liked_movie_indices == (0, 1, 2)
    assert first.movie_indices.tolist() == [0, 1, 2, 3, 4, 5]


def test_liking_action_and_his_comedies_is_not_liking_action_with_him(shop):
    shelves = names(Taste(shop, history([6, 7, 14, 20, 26])))
    assert (ACTION,) in shelves
    assert any(WITH_REYNOLDS in shelf for shelf in shelves)
    assert (ACTION, WITH_REYNOLDS) not in shelves


def test_he_may_be_loved_in_action_and_not_in_comedy(shop):
    shelves = names(Taste(shop, history([1, 2, 3, 13, 15], [6, 7, 8])))
    assert (ACTION, WITH_REYNOLDS) in shelves
    assert (WITH_REYNOLDS,) not in shelves


def test_an_actor_who_fills_a_small_collection_is_still_a_taste():
    content = content_of([movie("Action", cast=[REYNOLDS])] * 8 + [movie("Drama")] * 3)
    assert (ACTION, WITH_REYNOLDS) in names(Taste(content, history([0, 1, 2, 8, 9, 10])))


def test_a_plain_genre_shelf_does_not_let_a_weaker_pair_displace_the_best():
    his = [movie(genres, cast=[REYNOLDS]) for genres in ("Action", "Action Adventure") * 3]
    others = [movie("Action")] * 14 + [movie("Adventure")] * 30 + [movie("Drama")] * 150
    taste = Taste(content_of(his + others), history([0, 1, 2, 3, *range(6, 16)], range(60, 68)))

    shelves = names(taste)

    assert shelves[:2] == [(ACTION,), (ACTION, WITH_REYNOLDS)]


def test_one_film_left_is_a_shelf_and_none_is_not(shop):
    taste = Taste(shop, history([0, 1, 2, 3, 4]))
    assert (ACTION, WITH_REYNOLDS) in names(taste)
    assert (ACTION, WITH_REYNOLDS) not in names(taste, allowed=np.arange(len(shop)) != 5)


def test_a_director_gets_a_shelf(shop):
    assert names(Taste(shop, history([9, 10, 11, 13, 15])))[0] == (BY_NOLAN,)


def test_a_muted_actor_names_no_shelf(shop):
    shelves = names(Taste(shop, history([0, 1, 2]), frozenset([WITH_REYNOLDS])))
    assert (ACTION,) in shelves
    assert not any(WITH_REYNOLDS in shelf for shelf in shelves)


def test_between_equally_supported_genres_the_rarer_is_named():
    his = [movie("Action Western", cast=[REYNOLDS])] * 4
    content = content_of(his + [movie("Action")] * 20 + [movie("Western")] * 5 + [movie("Drama")] * 40)

    shelves = names(Taste(content, history([0, 1, 2])))

    assert shelves[0] == (Feature(FeatureKind.GENRE, "Western"), WITH_REYNOLDS)
    assert (ACTION, WITH_REYNOLDS) not in shelves  # It would hold the same film.


def test_one_cast_does_not_fill_the_page_with_copies_of_a_shelf():
    content = content_of([movie(cast=range(5000, 5005))] * 5 + video_shop())
    assert len(names(Taste(content, history([0, 1, 2])))) == 1


def test_dislikes_make_no_shelves(shop):
    assert names(Taste(shop, history(dislikes=[0, 1, 2]))) == []


@settings(max_examples=40, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_a_shelf_holds_exactly_the_films_it_names_and_rests_on_likes(case):
    movies, ratings = case
    content = content_of(movies)
    for shelf in find_shelves(Taste(content, ratings), 8):
        postings = [
            set(content.movies_with(column)) for column in content.columns_of(frozenset(shelf.features))
        ]
        likes = set(ratings.movie_indices[ratings.liked])

        assert set(shelf.movie_indices) == set.intersection(*postings)
        assert set() < set(shelf.liked_movie_indices) <= likes & set(shelf.movie_indices)
