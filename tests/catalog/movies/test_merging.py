import io

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from catalog.models import Movie, Tag
from catalog.movies.merging import merge_movies
from catalog.ratings.lists import add_to_watchlist
from catalog.ratings.writing import rate_roughly
from tests.catalog.checks import assert_spreads_are_right, names
from tests.factories import make_movie, make_user, rate

pytestmark = pytest.mark.django_db


def test_nothing_is_lost_in_a_merge(member, stranger):
    kept = make_movie("Seven", None, genres=["Crime"], cast=["Brad Pitt"], ids={"imdb": "tt0114369"})
    duplicate = make_movie(
        "Se7en", 1995, genres=["Crime", "Horror"], cast=["Brad Pitt", "R. Lee Ermey"], ids={"tmdb": "807"}
    )
    only, quick = make_user(), make_user()
    rate(member, {kept: 1, duplicate: 5})
    rate(stranger, {duplicate: 1, kept: 4})
    rate(only, {duplicate: 3})
    rate(quick, {duplicate: 2.5})
    rate_roughly(user=quick, movie=kept, liked=True)
    unseen = apps.get_model("recommender.UnseenMovie").objects
    for user, movie in [(member, kept), (member, duplicate), (only, duplicate)]:
        add_to_watchlist(user=user, movie=movie)
        unseen.create(user=user, movie=movie)
        Tag.objects.create(user=user, movie=movie, text="rain")

    call_command("merge_films", kept.pk, duplicate.pk, stdout=io.StringIO())

    kept = Movie.objects.get()
    stars = dict(kept.ratings.values_list("user_id", "stars"))
    assert stars == {member.pk: 5, stranger.pk: 4, only.pk: 3, quick.pk: 2.5}
    assert_spreads_are_right()
    assert (str(kept), kept.genre_names) == ("Seven (1995)", ["Crime", "Horror"])
    assert sorted(map(str, kept.outside_ids.all())) == ["imdb:tt0114369", "tmdb:807"]
    assert [str(title) for title in kept.other_titles.all()] == ["Se7en"]
    assert names(kept, "actor") == ["Brad Pitt", "R. Lee Ermey"]
    assert kept.watchlist_entries.count() == kept.tags.count() == unseen.filter(movie=kept).count() == 2


@pytest.mark.parametrize("keep_labelled", [True, False])
def test_recorded_credits_win_over_model_labelled_ones(keep_labelled):
    movies = [make_movie(cast=["Recorded"]), make_movie(cast=["A Guess"], labelled_fields=["cast"])]
    merge_movies(keep=movies.pop(keep_labelled), duplicates=movies)
    movie = Movie.objects.get()
    assert (names(movie, "actor"), movie.credits_model_labelled) == (["Recorded"], False)


def test_a_film_is_not_merged_with_itself_or_with_nothing():
    movie = make_movie()
    for other, message in [(movie.pk, "two or more"), (10**30, "no film")]:
        with pytest.raises(CommandError, match=message):
            call_command("merge_films", movie.pk, other)
    assert Movie.objects.get() == movie


def test_the_kept_film_goes_on_showing_its_own_imdb_id():
    older, kept = make_movie(ids={"imdb": "tt0000001"}), make_movie(ids={"imdb": "tt0000002"})
    merge_movies(keep=kept, duplicates=[older])
    assert (Movie.objects.get().imdb_id, kept.outside_ids.count()) == ("tt0000002", 2)
