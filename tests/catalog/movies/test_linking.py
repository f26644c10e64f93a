import pytest

from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord
from tests.factories import make_movie

pytestmark = pytest.mark.django_db


def linked(*records):
    return link_records(records, loosely=True).movie_ids


@pytest.mark.parametrize(
    ("ours", "theirs", "year"),
    [
        ("Amélie", "AMELIE", 2000),
        ("Amélie", "Amélie", 2001),
        ("Kill Bill: Vol. 1", "Kill Bill: Volume One", 2000),
        ("The Last Samurai", "Last Samurai", 2000),
        ("Ice Age 2: The Meltdown", "Ice Age: The Meltdown", 2000),
        ("Lagaan: Once Upon a Time in India", "Lagaan", 2000),
        ("William Shakespeare's Romeo + Juliet", "Romeo + Juliet", 2000),
    ],
)
def test_one_film_under_two_spellings(ours, theirs, year):
    movie = make_movie(ours, 2000, genres=["Comedy"])
    assert linked(MovieRecord(theirs, year, genres=["Comedy"])) == {0: movie.pk}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Dune", MovieRecord("Dune", 2002)),
        ("Dune", MovieRecord("Dune")),
        ("Dune", MovieRecord("Dune", 2000, ids={"imdb": "tt0000002"})),
        ("Dune", MovieRecord("Dune", 2001, genres=["Horror", "Drama"])),
        ("The Deal", MovieRecord("Deal", 2000)),
        ("Saw II", MovieRecord("Saw", 2000, genres=["Comedy"])),
        ("Colours: Blue", MovieRecord("Blue", 2000, genres=["Documentary", "Drama"])),
        ("Alien: One", MovieRecord("Alien: Two", 2000, genres=["Comedy"])),
        ("$", MovieRecord("+", 2000)),
    ],
)
def test_another_film_is_not_taken(ours, theirs):
    make_movie(ours, 2000, genres=["Comedy", "Drama"], ids={"imdb": "tt0000001"})
    assert linked(theirs) == {}


def test_an_id_beats_a_title_and_an_imdb_id_beats_a_tmdb_id():
    by_id = make_movie("Se7en", 1990, ids={"imdb": "tt0114369"})
    make_movie("Seven", 1995, ids={"tmdb": "807", "imdb": "tt0000001"})
    assert linked(MovieRecord("Seven", 1995, ids={"tmdb": "807", "imdb": "tt0114369"})) == {0: by_id.pk}


def test_namesakes_on_either_side_are_left_in_doubt():
    for title, year in [("Emma", 1996), ("Emma", 1996), ("Chaos", 2005), ("Saw", 2003), ("Saw", 2004)]:
        make_movie(title, year)
    records = [
        MovieRecord("Emma", 1996),
        MovieRecord("Chaos", 2005),
        MovieRecord("Chaos", 2005),
        MovieRecord("Saw", 2003),
    ]
    links = link_records(records, loosely=True)
    assert (links.movie_ids, links.doubtful) == ({}, {0, 1, 2, 3})


@pytest.mark.parametrize(
    ("ours", "theirs", "year"),
    [
        ("Maze Runner: Scorch Trials", "Maze Runner: The Scorch Trials", 2015),
        ("Maze Runner: Scorch Trials", "Maze Runner: The Scorch Trials", 2016),
        ("Star Wars: Episode VIII - The Last Jedi", "Star Wars: The Last Jedi", 2015),
        ("Glass Onion", "Glass Onion: A Knives Out Mystery", 2015),
    ],
)
def test_a_source_that_adds_films_joins_an_odd_title_to_ours(ours, theirs, year):
    movie = make_movie(ours, 2015, genres=["Action"])
    assert link_records([MovieRecord(theirs, year, genres=["Action"])]).movie_ids == {0: movie.pk}


@pytest.mark.parametrize(
    ("title", "year", "is_one"),
    [("Wolf Warrior", 2017, True), ("Wolf Warriors", 2015, True), ("Wolf Warrior 2", 2015, False)],
)
def test_the_same_director_bears_out_a_loose_title_or_year(title, year, is_one):
    make_movie("Wolf Warrior", 2015, directors=["Wu Jing"])
    assert bool(linked(MovieRecord(title, year, directors=["Wu Jing"]))) == is_one


def test_a_much_used_title_needs_the_same_kind_of_film():
    make_movie("Chaos", 2005, genres=["Action", "Thriller"])
    records = [MovieRecord("Chaos", 2005, genres=["Horror", "Thriller"]), MovieRecord("Chaos", 2001)]
    links = link_records(records, loosely=True)
    assert (links.movie_ids, links.doubtful) == ({}, {0})


@pytest.mark.parametrize(
    ("title", "year", "ids", "is_new"),
    [
        ("Dogtown and Z-Boys", 2001, {}, False),
        ("Dogtown and Z-Boyz", 2003, {}, False),
        ("Dogtown and Z-Boys", 2010, {}, True),
        ("Dogtown and Z-Boys", 2001, {"imdb": "tt0000002"}, True),
        ("Donnie Darko", 2001, {}, True),
    ],
)
def test_a_wary_source_adds_no_film_beside_one_that_may_be_it(title, year, ids, is_new):
    make_movie("Dogtown and Z-Boyz", 2001, ids=ids)
    links = link_records([MovieRecord(title, year, ids={"imdb": "tt0000001"})], warily=True)
    assert (not links.movie_ids and not links.doubtful) == is_new
