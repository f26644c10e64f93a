import pytest

from catalog.models import Movie, Person, Tag
from catalog.movies.refreshing import refresh_movies
from catalog.search.browse import browse_movies
from catalog.search.filters import MovieFilter
from catalog.search.names import search_people
from tests.factories import make_movie

pytestmark = pytest.mark.django_db


def titles(search, **options):
    return [movie.title for movie in browse_movies(search=search, limit=20, **options)]


@pytest.fixture
def movies():
    loop = {"keywords": ["time loop"], "popularity": 50}
    make_movie("Groundhog Day", genres=["Comedy"], plot="A weatherman relives one day.", **loop)
    make_movie("Source Code", genres=["Thriller"], plot="A soldier relives a bombing.", **loop)
    make_movie("About Time", genres=["Comedy"], plot="A man can travel into his past.", popularity=90)
    make_movie(
        "The Sixth Sense", plot="A psychologist treats a boy who sees dead people.", keywords=["ghosts"]
    )
    make_movie("Ghost", 1990, plot="A murdered banker watches over his lover.", directors=["Jerry Zucker"])
    make_movie("Oldboy", 2003, language="Korean", genres=["Thriller"], korean_title="올드보이", popularity=5)
    Movie.objects.filter(title="Oldboy").update(series="Vengeance", series_part=2)
    make_movie("Die Another Day", genres=["Thriller"], plot="A spy in Korea.", popularity=20)
    make_movie("Parasite", 2019, other_titles=["기생충"], directors=["Bong Joon Ho"])
    make_movie("Memories of Murder", korean_title="살인의 추억")
    make_movie("The Host", korean_title="괴물")
    make_movie("The Wandering Earth", other_titles=["流浪地球"])
    make_movie("Spirited Away", other_titles=["千と千尋の神隠し"])
    make_movie("Gone in 60 Seconds", 2000, cast=["Nicolas Cage"])
    Tag.objects.create(movie=make_movie("Amélie"), text="feel-good")
    Person.objects.filter(name="Bong Joon Ho").update(korean_name="봉준호")


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("time loop comedy", "Groundhog Day"),
        ("the one where a boy sees ghosts", "The Sixth Sense"),
        ("korean thriller", "Oldboy"),
        ("feel good", "Amélie"),
        ("soldiers reliving a bomb on a train", "Source Code"),
        ("jerry zucker banker", "Ghost"),
        ("solider reliving a bombing", "Source Code"),
        ("vengeance 2", "Oldboy"),
        ("gone in sixty seconds", "Gone in 60 Seconds"),
        ("secnds cage", "Gone in 60 Seconds"),
        ("ghost zukcer", "Ghost"),
        ("oldboy 2004", "Oldboy"),
        ("地球", "The Wandering Earth"),
        ("神隠し", "Spirited Away"),
        ("올드 보이", "Oldboy"),
        ("살인의추억", "Memories of Murder"),
        ("추억", "Memories of Murder"),
        ("살인 추억", "Memories of Murder"),
        ("기셍충", "Parasite"),
        ("ㅅㅇㅇ ㅊㅇ", "Memories of Murder"),
        ("봉준호", "Parasite"),
        ("봉 준호", "Parasite"),
        ("ㅂㅈㅎ", "Parasite"),
    ],
)
def test_search_finds(movies, typed, first):
    assert titles(typed)[0] == first


def test_each_stage_of_typing_korean_finds_the_film(movies):
    for typed in ["ㄱ", "기", "깃", "기새", "기생", "기생ㅊ", "기생추", "기생충", "ㄳ", "ㄳㅊ", "ㄱㅅㅊ"]:
        assert "Parasite" in titles(typed), typed
    for typed in ["고", "괴", "굄", "괴무"]:
        assert titles(typed)[0] == "The Host", typed
    assert [person.name for person in search_people("봉준")] == ["Bong Joon Ho"]


def test_a_title_comes_before_films_about_the_same_word(movies):
    make_movie("Casper", keywords=["ghosts"], popularity=100)
    assert titles("ghost") == ["Ghost", "Casper", "The Sixth Sense"]


def test_a_misspelled_title_comes_before_films_about_its_words():
    for _ in range(3):
        make_movie(plot="On a dark night.", popularity=100)
    make_movie("The Dark Knight")
    assert titles("dark night")[0] == "The Dark Knight"


def test_a_subject_comes_before_an_actor_of_that_name():
    make_movie("Porky's", cast=["Eric Christmas"], popularity=100)
    for title in ("Elf", "Klaus", "Home Alone"):
        make_movie(title, keywords=["christmas"])
    assert titles("christmas") == ["Elf", "Klaus", "Home Alone", "Porky's"]


def test_a_full_name_comes_before_films_about_a_part_of_it():
    for _ in range(3):
        make_movie(plot="A smith shoes a horse.", popularity=100)
    make_movie("Hitch", cast=["Will Smith"])
    assert titles("will smith")[0] == "Hitch"


def test_taste_decides_among_equal_fits_and_no_others(movies):
    def loving(title):
        loved = Movie.objects.get(title=title).pk
        return lambda movie_ids: {pk: 0.9 if pk == loved else 0.2 for pk in movie_ids}

    for title in ("Groundhog Day", "Source Code"):
        assert titles("time loop", taste=loving(title))[0] == title
    assert titles("time loop", taste=loving("About Time"))[0] != "About Time"


def test_every_film_of_the_very_title_comes_early():
    for number in range(20):
        make_movie(f"It Happened {number}", popularity=100)
    make_movie("It", 2017, popularity=200), make_movie("It", 1990)
    assert titles("it")[:2] == ["It", "It"]


def test_a_keyword_filter_takes_whole_keywords():
    make_movie("One", keywords=["café society", "war"]), make_movie("Two", keywords=["cold war"])
    for keyword in ("War", "café society"):
        assert titles("", filters=MovieFilter(keyword=keyword)) == ["One"]


def test_a_private_film_is_found_by_its_owner_alone(member, stranger):
    make_movie("The Salt Path")
    refresh_movies([Movie.objects.create(title="The Salt Orchard", owner=member).pk])
    assert titles("salt orchard", user=member) == ["The Salt Orchard"]
    assert titles("salt", user=member) == ["The Salt Path", "The Salt Orchard"]
    assert titles("salt", user=stranger) == titles("salt") == ["The Salt Path"]
