import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.models import Movie, Person
from catalog.search.browse import browse_movies
from catalog.search.filters import MovieFilter, filter_choices
from catalog.search.names import search_people
from catalog.search.own_ratings import ratings_page
from tests.factories import make_movie, rate


@pytest.fixture
def movies(db):
    return [
        make_movie("The Matrix", 1999, popularity=300, genres=["Action", "Sci-Fi"], cast=["Keanu Reeves"]),
        make_movie("The Matrix Reloaded", 2003, popularity=100, genres=["Action"], runtime=138, acclaim=4),
        make_movie("Amélie", 2001, popularity=120, other_titles=["Le Fabuleux Destin"], language="French"),
        make_movie("The Lord of the Rings", 1978, popularity=14, runtime=90),
        make_movie("The Lord of the Rings: The Two Towers", 2002, popularity=190),
        make_movie("Heat", 1995, popularity=100, directors=["Michael Mann"], genres=["Crime"]),
        make_movie("Heat", 1972, popularity=1),
        make_movie("Heathers", None, popularity=110),
        make_movie("Spider-Man", 2002, popularity=120),
        make_movie("Blade Runner 2049", 2017, popularity=20),
        make_movie("기생충", 2019),
    ]


def titles(**options):
    return [str(movie) for movie in browse_movies(limit=20, **options)]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("matrix", "The Matrix (1999)"),
        ("MATRIX, THE", "The Matrix (1999)"),
        ("matr", "The Matrix (1999)"),
        ("matirx", "The Matrix (1999)"),
        ("the matrx reloded", "The Matrix Reloaded (2003)"),
        ("reloaded matrix", "The Matrix Reloaded (2003)"),
        ("amelie", "Amélie (2001)"),
        ("fabuleux", "Amélie (2001)"),
        ("lord of the rings", "The Lord of the Rings: The Two Towers (2002)"),
        ("heat", "Heat (1995)"),
        ("Heat (1972)", "Heat (1972)"),
        ("spiderman", "Spider-Man (2002)"),
        ("blade runner 2049", "Blade Runner 2049 (2017)"),
        ("the 2 towers", "The Lord of the Rings: The Two Towers (2002)"),
        ("towers ii", "The Lord of the Rings: The Two Towers (2002)"),
        ("keanu", "The Matrix (1999)"),
        ("micheal mann", "Heat (1995)"),
        ("기생", "기생충 (2019)"),
    ],
)
def test_search_puts_the_meant_film_first(movies, typed, first):
    assert titles(search=typed)[0] == first


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("rocky 2", "Rocky II"),
        ("rocky two", "Rocky II"),
        ("toy story iii", "Toy Story 3"),
        ("godfather 2", "The Godfather: Part II"),
        ("twelve angry men", "12 Angry Men"),
        ("6th sense", "The Sixth Sense"),
        ("doctor strangelove", "Dr. Strangelove or: How I Learned to Stop Worrying"),
        ("et", "E.T. the Extra-Terrestrial"),
        ("starwars", "Star Wars: Episode V"),
        ("star wars 5", "Star Wars: Episode V"),
        ("brave heart", "Braveheart"),
        ("jurrasi", "Jurassic Park"),
        ("back o the future", "Back to the Future"),
        ("harry potter 3", "Harry Potter and the Prisoner of Azkaban"),
    ],
)
def test_search_knows_other_ways_to_write_a_title(db, typed, title):
    for other in ("Rocky", "Toy Story", "The Godfather", "Eternal Sunshine"):
        make_movie(other, popularity=30)
    meant = make_movie(title, popularity=20)

    assert browse_movies(search=typed, limit=1) == [meant]


def test_a_little_known_title_typed_in_full_is_not_buried(db):
    for number in range(8):
        make_movie(f"Some Like It {number}", popularity=500)
    meant = make_movie("It")

    assert browse_movies(search="it", limit=2)[1] == meant


def test_a_name_means_its_best_known_bearer_and_can_narrow_a_title(db):
    make_movie("Batman", popularity=100, cast=["Barry Nolan"])
    begins = make_movie("Batman Begins", popularity=90, directors=["Christopher Nolan"])
    make_movie("Memento", popularity=80, directors=["Christopher Nolan"], cast=["Robert De Niro"])

    assert browse_movies(search="nolan", limit=1) == browse_movies(search="batman nolan", limit=1) == [begins]
    assert titles(search="deniro") == ["Memento (2000)"]


def test_search_follows_the_popularity_that_an_import_brings(movies):
    assert titles(search="heat")[0] == "Heat (1995)"
    Movie.objects.filter(year=1972).update(popularity=5000)

    assert titles(search="heat")[0] == "Heat (1972)"


@pytest.mark.parametrize("typed", ["zzzzzz", "%", "the qqqq", "part 7", "matrix qqqq"])
def test_search_offers_nothing_unrelated(movies, typed):
    assert titles(search=typed) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text())
def test_any_text_finds_each_film_at_most_once(movies, typed):
    found = titles(search=typed)
    assert len(found) == len(set(found))


def test_a_new_film_and_its_people_are_found_at_once(movies):
    assert titles(search="deadpool") == []
    make_movie("Deadpool", 2016, cast=["Ryan Reynolds"])

    assert titles(search="deadpool") == ["Deadpool (2016)"]
    assert [person.name for person in search_people("ryan rey")] == ["Ryan Reynolds"]


def test_an_empty_catalogue_can_be_searched(db):
    assert (titles(search="matrix"), search_people("keanu")) == ([], [])


@pytest.mark.parametrize(
    ("limits", "passing"),
    [
        ({"genres": ("sci-fi", "Crime")}, ["The Matrix (1999)", "Heat (1995)"]),
        ({"genres": ("action",), "without_genres": ("Sci-Fi",)}, ["The Matrix Reloaded (2003)"]),
        ({"decade": 1970}, ["The Lord of the Rings (1978)", "Heat (1972)"]),
        ({"year_to": 1975}, ["Heat (1972)"]),
        ({"runtime_to": 120}, ["The Lord of the Rings (1978)"]),
        ({"language": "french"}, ["Amélie (2001)"]),
    ],
)
def test_filters_pass_only_films_known_to_fit(movies, limits, passing):
    assert titles(filters=MovieFilter(**limits)) == passing


def test_a_person_can_be_limited_to_a_role(movies):
    mann = Person.objects.get(name="Michael Mann").pk

    assert titles(filters=MovieFilter(person_id=mann)) == ["Heat (1995)"]
    assert titles(filters=MovieFilter(person_id=mann, role="actor")) == []


def test_search_filters_and_sorts_combine(movies):
    assert titles(search="heat", filters=MovieFilter(decade=1970)) == ["Heat (1972)"]
    assert titles(search="heat", sort="year") == ["Heat (1972)", "Heat (1995)", "Heathers"]
    assert titles(search="heat", sort="-year", offset=1) == ["Heat (1972)", "Heathers"]
    assert titles(sort="rating")[0] == "The Matrix Reloaded (2003)"


def test_choices_are_the_values_in_use(movies):
    choices = filter_choices()

    assert [genre.name for genre in choices.genres] == ["Action", "Crime", "Sci-Fi"]
    assert (choices.decades, choices.languages) == ([2010, 2000, 1990, 1970], ["French"])


def test_a_member_searches_and_sorts_only_their_own_ratings(movies, member, stranger):
    rate(member, {movies[0]: 5, movies[1]: 2, movies[2]: 4})
    rate(stranger, {movies[0]: 1})

    def stars(**options):
        return [rating.stars for rating in ratings_page(member, limit=9, **options)[0]]

    assert stars() == [4, 2, 5]
    assert stars(search="matrix") == [5, 2]
    assert stars(search="matrix", sort="lowest") == [2, 5]


def test_ratings_sort_by_title_as_a_library_does(member):
    ordered = [
        "9",
        "12 Angry Men",
        "Amélie",
        "amores perros",
        "An Education",
        "Élite",
        "The Matrix",
        "Zodiac",
    ]
    rate(member, {make_movie(title): 3 for title in sorted(ordered)})

    assert [rating.movie.title for rating in ratings_page(member, sort="title", limit=9)[0]] == ordered
