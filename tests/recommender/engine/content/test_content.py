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
from tests.recommender.engine.planted import history, training_data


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
    content = fit_content(tagged(training_data(movies([heat]), []), (0, "Neo-noir HEIST")))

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
    data = tagged(
        training_data(movies([movie("Drama", plot="Robot"), movie()]), []), (0, "robot"), (0, "rust")
    )

    content = fit_content(data).with_movies(movies([movie("Comedy", plot="Tin")], ids=[1]))

    assert content.movie_ids.tolist() == [1, 2]
    assert features_of(content, 0) == {
        ("genre", "Comedy"),
        ("word", "tin"),
        ("word", "robot"),
        ("word", "rust"),
    }


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(any_movie, max_size=6), st.lists(any_movie, max_size=6), st.integers(0, 3))
def test_adding_and_editing_films_gives_the_table_that_fitting_on_them_would(old, new, n_edited):
    first = max(len(old) - min(n_edited, len(new)), 0)
    changed = movies(new, ids=range(first + 1, first + len(new) + 1))

    spliced, fitted = content_of(old).with_movies(changed), content_of(old[:first] + new)

    np.testing.assert_array_equal(spliced.starts, fitted.starts)
    np.testing.assert_array_equal(spliced.names[spliced.columns], fitted.names[fitted.columns])
    np.testing.assert_array_equal(spliced.counts, fitted.counts)
    by_feature = np.argsort(spliced.columns, kind="stable")
    rows = np.repeat(np.arange(len(spliced)), np.diff(spliced.starts))
    np.testing.assert_array_equal(spliced.postings, rows[by_feature])
    np.testing.assert_array_equal(spliced.posting_tfidf, spliced.tfidf[by_feature])
    np.testing.assert_array_equal(
        np.diff(spliced.posting_starts), np.bincount(spliced.columns, minlength=len(spliced.names))
    )
    assert len(spliced.rates) == len(spliced.kinds) == len(spliced.names)


def test_an_added_film_gets_the_weights_standing_and_series_that_fitting_would_give_it():
    shop = [*video_shop(), movie("Action", title="Saga", year=1990), movie(title="Saga 3", year=2000)]
    new = movie("Action", title="Saga 2", year=1995, cast=[REYNOLDS, 9000], directors=[2])
    rows = [(member, film, 5 if film < 9 else 2, 0) for member in range(3) for film in range(20)]

    spliced = content_of(shop, rows).with_movies(movies([new], ids=[len(shop) + 1]))

    fitted, entries = content_of([*shop, new], rows), spliced.entries(len(shop))
    np.testing.assert_allclose(spliced.tfidf[entries], fitted.tfidf[entries], rtol=1e-5)
    np.testing.assert_allclose(spliced.standing[-1], fitted.standing[-1], rtol=1e-4)
    np.testing.assert_array_equal(spliced.previous_parts, fitted.previous_parts)
    np.testing.assert_array_equal(spliced.franchises, fitted.franchises)


def test_refitting_forgets_the_earlier_ratings_and_tags():
    catalogue = movies([movie("Drama", title="Robot"), movie("Drama", cast=[1]), movie(cast=[1])])
    before = tagged(training_data(catalogue, [(0, 1, 5, 0)]), (0, "robot"), (1, "spoiler"))
    after = tagged(training_data(catalogue, [(0, 2, 1, 0)]), (2, "robot"))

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
