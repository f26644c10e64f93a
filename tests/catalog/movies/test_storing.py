import pytest

from catalog.models import Movie, Person
from catalog.movies.editing import delete_movies, record_edit
from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord
from catalog.movies.storing import store_records, worth_adding
from tests.catalog.checks import names
from tests.factories import make_movie

pytestmark = pytest.mark.django_db

HEAT = MovieRecord(
    "Heat", 1995, {"imdb": "tt0113277"}, ["Fuego"], ["Crime"], ["Michael Mann"], ["Al Pacino"], 170, "English"
)


def store(movie, record=HEAT):
    changed = store_records([record], {0: movie.pk}).changed
    movie.refresh_from_db()
    return changed


def test_a_source_fills_gaps_and_replaces_nothing():
    movie = make_movie("Heat!", 1996, genres=["Action"], directors=["M. Mann"])
    assert (store(movie), store(movie)) == (1, 0)
    assert (str(movie), movie.runtime, movie.imdb_id) == ("Heat! (1996)", 170, "tt0113277")
    assert (movie.genre_names, names(movie, "director")) == (["Action"], ["M. Mann"])
    assert names(movie, "actor") == ["Al Pacino"]
    assert sorted(map(str, movie.other_titles.all())) == ["Fuego", "Heat"]


def test_what_staff_emptied_stays_empty():
    movie = make_movie("Heat", 1995)
    record_edit(movie_ids=[movie.pk], fields=["runtime", "cast", "genres", "outside_ids", "other_titles"])
    store(movie)
    assert (movie.runtime, names(movie, "actor"), movie.genre_names, movie.imdb_id) == (None, [], [], "")
    assert (movie.language, movie.other_titles.count()) == ("English", 0)


def test_recorded_credits_replace_model_labelled_ones():
    movie = make_movie("Heat", 1995)
    store(movie, MovieRecord("Heat", cast=["A Guess"], directors=["Michael Mann"], model_labelled=True))
    store(movie, MovieRecord("Heat", cast=["Val Kilmer"]))
    assert (movie.credits_model_labelled, names(movie, "actor")) == (True, ["Val Kilmer"])
    store(movie)
    assert (movie.credits_model_labelled, names(movie, "actor")) == (False, ["Al Pacino"])
    assert Person.objects.filter(name="Michael Mann").count() == 1


def test_deleted_films_and_re_releases_are_not_added():
    make_movie("Heat", 1995, ids=HEAT.ids)
    other = make_movie("Other")
    before = Movie.objects.last_change()
    delete_movies(Movie.objects.exclude(pk=other.pk))
    assert Movie.objects.last_change() > before
    records = [HEAT, *(MovieRecord(title, 1979, {"imdb": "tt0078788"}) for title in ("Now", "Now Redux"))]
    assert worth_adding(records, link_records(records)) == [1]
