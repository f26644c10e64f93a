import pytest

from catalog.models import Movie, Person
from catalog.movies.editing import delete_movies, record_edit
from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord, PersonIdentity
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
    assert (movie.labelled_fields, names(movie, "actor")) == (["directors"], ["Val Kilmer"])
    store(movie)
    assert (movie.credits_model_labelled, names(movie, "actor")) == (False, ["Val Kilmer"])
    assert Person.objects.filter(name="Michael Mann").count() == 1


def test_deleted_films_and_re_releases_are_not_added():
    make_movie("Heat", 1995, ids=HEAT.ids)
    other = make_movie("Other")
    before = Movie.objects.last_change()
    delete_movies(Movie.objects.exclude(pk=other.pk))
    assert Movie.objects.last_change() > before
    records = [HEAT, *(MovieRecord(title, 1979, {"imdb": "tt0078788"}) for title in ("Now", "Now Redux"))]
    assert worth_adding(records, link_records(records)) == [1]


def billed(movie):
    return list(movie.credits.filter(role="actor").in_billing_order().values_list("person__name", "billing"))


def test_a_real_source_replaces_each_model_labelled_fact_and_staff_keep_theirs():
    movie = make_movie("Heat", 1995)
    store(
        movie,
        MovieRecord("Heat", runtime=99, minimum_age=0, plot="Mine.", keywords=["Heist"], model_labelled=True),
    )
    assert (movie.minimum_age, movie.keywords) == (0, ["heist"])
    record_edit(movie_ids=[movie.pk], fields=["plot"])

    store(movie, MovieRecord("Heat", runtime=170, minimum_age=17, plot="Theirs."))
    assert store(movie, MovieRecord("Heat", runtime=99, minimum_age=0, model_labelled=True)) == 0

    assert (movie.runtime, movie.minimum_age, movie.plot) == (170, 17, "Mine.")
    assert movie.labelled_fields == ["keywords"]


def test_leads_order_a_recorded_cast_however_their_names_are_spelled():
    movie = make_movie("Iron Man", 2008, cast=["An Extra", "Gwyneth Paltrow", "Robert Downey, Jr."])
    record = MovieRecord("Iron Man", leads=["Robert Downey Jr.", "Jeff Bridges"], model_labelled=True)

    assert (store(movie, record), store(movie, record)) == (1, 0)

    assert billed(movie)[:3] == [("Robert Downey, Jr.", 0), ("Jeff Bridges", 1), ("An Extra", None)]
    assert (movie.labelled_fields, len(billed(movie))) == (["leads"], 4)


def test_billing_outlives_a_model_labelled_cast():
    movie = make_movie("Heat", 1995)
    store(movie, MovieRecord("Heat", leads=["Al Pacino", "A Guess"], model_labelled=True))
    store(movie, MovieRecord("Heat", cast=["Val Kilmer", "Al Pacino"]))
    assert billed(movie) == [("Al Pacino", 0), ("Val Kilmer", None)]


@pytest.mark.parametrize(
    ("actor", "director"),
    [(PersonIdentity(), PersonIdentity(qualifier="director")), (PersonIdentity("Q1"), PersonIdentity("Q2"))],
)
def test_namesakes_are_two_people_where_a_source_can_tell(actor, director):
    name = "Steve McQueen"
    bullitt, shame = make_movie("Bullitt", cast=[name]), make_movie("Shame", directors=[name])

    store(bullitt, MovieRecord("Bullitt", cast=[name], identities={name: actor}))
    store(shame, MovieRecord("Shame", directors=[name], identities={name: director}))
    store_records([MovieRecord("Widows", 2018, directors=[name], identities={name: director})], {}, add=[0])

    people = Person.objects.order_by("id")
    assert [sorted(p.credits.values_list("movie__title", flat=True)) for p in people] == [
        ["Bullitt"],
        ["Shame", "Widows"],
    ]
