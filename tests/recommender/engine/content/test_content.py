from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.content.billing import LEADING
from recommender.engine.content.model import fit_content
from recommender.engine.content.taste import Taste
from recommender.engine.data import Feature, FeatureKind, Tags
from tests.recommender.engine.movies import REYNOLDS, any_movie, content_of, movie, movies, video_shop
from tests.recommender.engine.planted import dataset, history


def features_of(content, movie_index):
    return {tuple(content.feature(column)) for column in content.columns[content.entries(movie_index)]}


def tagged(data, *tags):
    movies, texts = zip(*tags, strict=True)
    unknown = np.full(len(tags), -1, np.int32), np.int32(movies), np.full(len(tags), np.nan)
    return replace(data, tags=Tags(*unknown, np.array(texts, object)))


def assert_same(one, other):
    for field in fields(one):
        if field.name != "onboarding":
            np.testing.assert_array_equal(getattr(one, field.name), getattr(other, field.name), field.name)


def test_a_film_has_its_genres_people_setting_and_words_but_not_its_title():
    heat = movie(
        "Crime IMAX", title="The Heat", year=1995, language="en", cast=[7, 7], directors=[7], plot="A thief."
    )
    content = fit_content(tagged(dataset(movies([heat]), []), (0, "Neo-noir HEIST")))

    assert features_of(content, 0) == {
        ("genre", "Crime"),
        ("decade", "1990"),
        ("language", "en"),
        ("actor", "7"),
        ("director", "7"),
        *(("word", word) for word in ("thief", "neo-noir", "heist")),
    }


def test_an_empty_catalogue_can_be_fitted_and_then_grow():
    content = content_of([])
    assert Taste(content, history()).scores().shape == (0,)
    assert features_of(content.with_movies(movies([movie("Drama")])), 0) == {("genre", "Drama")}


def test_a_film_added_with_a_new_actor_counts_at_once():
    content = content_of(video_shop())
    first = len(content)
    added = [movie("Drama", cast=[9000]), movie("Drama", cast=[9000]), movie("Drama", cast=[9001])]

    scores = Taste(content.with_movies(movies(added, ids=[901, 902, 903])), history(likes=[first])).scores()

    assert scores[first + 1] > scores[first + 2] > 0


def test_an_edit_replaces_a_films_record_and_keeps_its_tags_and_index():
    data = tagged(dataset(movies([movie("Drama", plot="Robot"), movie()]), []), (0, "robot"), (0, "rust"))

    content = fit_content(data).with_movies(movies([movie("Comedy", plot="Tin")], ids=[1]))

    assert content.movie_ids.tolist() == [1, 2]
    assert features_of(content, 0) == {
        ("genre", "Comedy"),
        ("word", "tin"),
        ("word", "robot"),
        ("word", "rust"),
    }


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(any_movie, max_size=6), st.lists(any_movie, min_size=1, max_size=6))
def test_adding_films_gives_what_fitting_on_them_would(old, new):
    added = movies(new, ids=range(len(old) + 1, len(old) + len(new) + 1))
    assert_same(content_of(old).with_movies(added), content_of(old + new))


def test_refitting_forgets_the_earlier_ratings_and_tags():
    catalogue = movies([movie("Drama", title="Robot"), movie("Drama", cast=[1]), movie(cast=[1])])
    before = tagged(dataset(catalogue, [(0, 1, 5, 0)]), (0, "robot"), (1, "spoiler"))
    after = tagged(dataset(catalogue, [(0, 2, 1, 0)]), (2, "robot"))

    assert_same(fit_content(before).refit(after), fit_content(after))


def test_a_star_leads_a_long_cast_and_its_crowd_does_not():
    content = content_of([*video_shop(), movie(cast=[REYNOLDS, *range(2000, 2117)])])
    entries = content.entries(len(content) - 1)

    leads = content.columns[entries][content.billing[entries] >= LEADING]

    assert [content.feature(column) for column in leads] == [Feature(FeatureKind.ACTOR, str(REYNOLDS))]


def test_known_billing_overrules_the_guess_and_teaches_it():
    crowd = [*range(2000, 2030)]
    billed = [movie(cast=[*crowd, 7, 8, REYNOLDS], leads=[8, 7])] * 3
    content = content_of([*video_shop(), *billed, movie(cast=[*crowd, 8])])

    def leads(movie_index):
        entries = content.entries(movie_index)
        order = np.argsort(-content.billing[entries])[: content.nameable(entries).sum()]
        return [int(content.feature(column).key) for column in content.columns[entries][order]]

    assert leads(len(content) - 2) == [8, 7]
    assert leads(len(content) - 1) == [8]


def test_a_director_seen_only_in_his_own_films_is_no_star_of_them():
    content = content_of([movie(directors=[7], cast=[7, *range(n, n + 8)]) for n in (10, 20, 30)])
    (actor,) = content.columns_of(frozenset([Feature(FeatureKind.ACTOR, "7")]))
    assert (content.billing[content.columns == actor] < LEADING).all()


def test_a_directors_standing_leaves_out_the_films_own_ratings():
    movies = [movie(directors=[1]), movie(directors=[1]), movie(directors=[2])]
    rows = [(member, movie, stars, 0) for member in range(9) for movie, stars in ((0, 5), (2, 2))]

    stars = content_of(movies, rows).standing[:, 0]

    assert stars[1] > 0
    assert stars[[0, 2]] == pytest.approx(0)
