import pytest

from catalog.search.matching import Match, MovieQuery, match_movies, read_imdb_id
from tests.factories import make_movie

pytestmark = pytest.mark.django_db


def match(title, year=None, **ids):
    return match_movies([MovieQuery([title], year, ids)])[0]


@pytest.mark.parametrize(
    "text",
    ["tt0114709", "TT0114709", "114709", "0114709", "114709.0", "https://imdb.com/title/tt0114709/?a=1"],
)
def test_imdb_ids_are_read_however_written(text):
    assert read_imdb_id(text) == "tt0114709"


@pytest.mark.parametrize("text", ["", "0", "nm0000123", "1.5", "https://boxd.it/1234"])
def test_other_text_is_no_imdb_id(text):
    assert read_imdb_id(text) is None


def test_an_id_decides_whatever_the_title():
    movie = make_movie("The Godfather", 1972, ids={"tmdb": "238"})
    assert match("Il padrino", 1990, imdb="tt0068646", tmdb="238") == Match(movie.pk, by_id=True)


def test_a_namesake_with_another_id_is_offered_but_never_taken():
    home = make_movie("Home", 2015, ids={"imdb": "tt2224026"})
    without_ids = make_movie("Heat", 1995)
    assert match("Home", 2015, imdb="tt4077554") == Match(namesakes=(home.pk,))
    assert match("Home", 2015, imdb="tt4077554").choices == (home.pk,)
    assert match("Home", 2016, imdb="tt4077554") == Match()
    assert match("Heat", 1995, imdb="tt0113277") == Match(without_ids.pk)


def test_titles_ignore_case_accents_punctuation_and_article_position():
    movie = make_movie("The Léon: Story", 1994, other_titles=["올드보이"])
    assert match("leon story, THE", 1994) == match("올드 보이", 1994) == Match(movie.pk)
    assert match("The Leon Stories", 1994).movie_id is None


@pytest.mark.parametrize("title", ["Matrix,The", "Matrix (The)", "matrix the", "Avventura, L’"])
def test_a_moved_article_needs_no_particular_punctuation(title):
    make_movie("The Matrix", 1999), make_movie("L'Avventura", 1999)
    assert match(title, 1999).movie_id


def test_a_title_with_brackets_matches_the_film_that_has_all_its_parts():
    movie = make_movie("Birdman: Or", 2014, other_titles=["The Unexpected Virtue of Ignorance"])
    make_movie("Fargo", 2014)
    assert match("Birdman or (The Unexpected Virtue of Ignorance)", 2014) == Match(movie.pk)
    assert match("Fargo (TV series)", 2014) == Match()


def test_a_lesser_id_that_a_better_one_contradicts_needs_the_title_too():
    movie = make_movie("Heat", 1995, ids={"imdb": "tt0113277", "tmdb": "949"})
    assert match("Dune", 2021, imdb="tt1160419", tmdb="949") == Match()
    assert match("Heat", 1995, imdb="tt9999999", tmdb="949") == Match(movie.pk, by_id=True)


def test_an_unknown_id_without_a_year_may_be_the_remake():
    movie = make_movie("Blade", 1998)
    assert match("Blade", imdb="tt10671440") == Match(candidates=(movie.pk,))
    seen = MovieQuery(["Blade"], ids={"tmdb": "36647"}, is_seen=True)
    assert match_movies([seen]) == [Match(movie.pk, year_assumed=True)]


def test_the_exact_year_comes_first_then_a_year_off():
    first, second = make_movie("Emma", 2009), make_movie("Emma", 2011)
    assert match("Emma", 2009) == Match(first.pk)
    assert match("Emma", 2012) == Match(second.pk, year_off=True)
    assert match("Emma", 2010) == match("Emma") == Match(candidates=(first.pk, second.pk))
    assert match("Emma", 2020) == Match()


def test_a_namesake_of_unknown_year_is_only_a_candidate():
    movie = make_movie("Moonlight", None)
    assert match("Moonlight", 2016) == Match(candidates=(movie.pk,))


def test_leftovers_of_a_title_match_nothing():
    make_movie("9", 2009), make_movie("$", 2009)
    assert match("디스트릭트 9", 2009) == match("?", 2009) == match("", 2009) == Match()


@pytest.mark.parametrize(
    ("written", "held"),
    [
        ("Godfather", "The Godfather"),
        ("Rocky 2", "Rocky II"),
        ("Godfather 2", "The Godfather: Part II"),
        ("Shrek 3", "Shrek the Third"),
        ("Gone in Sixty Seconds", "Gone in 60 Seconds"),
        ("Twenty-Eight Days Later", "28 Days Later"),
        ("One Hundred and One Dalmatians", "101 Dalmatians"),
        ("Three Colours: Red", "Three Colors: Red"),
        ("Romeo and Juliet", "William Shakespeare's Romeo + Juliet"),
        ("Star Wars", "Star Wars: Episode IV - A New Hope"),
        ("The Empire Strikes Back", "Star Wars: Episode V - The Empire Strikes Back"),
        ("Star Wars: The Force Awakens", "Star Wars: Episode VII - The Force Awakens"),
        ("Terminator 2", "Terminator 2: Judgment Day"),
        ("Dr. Strangelove", "Dr. Strangelove or: How I Learned to Stop Worrying"),
        ("Maze Runner: The Scorch Trials", "Maze Runner: Scorch Trials"),
        ("Dune: Part One", "Dune"),
        ("Blade Runner (Director's Cut)", "Blade Runner"),
        ("아이언맨2", "아이언맨 2"),
        ("듄: 파트 2", "듄 2"),
    ],
)
def test_the_usual_ways_to_write_a_title_are_sure(written, held):
    movie = make_movie(held, 1980)
    assert match(written, 1980, imdb="tt0000001") == Match(movie.pk)


@pytest.mark.parametrize(
    ("written", "year", "held"),
    [
        ("The Shawshenk Redemption", 1980, "The Shawshank Redemption"),
        ("어벤저스", 1980, "어벤져스"),
        ("Blue", 1980, "Three Colors: Blue"),
        ("Nine", 1980, "9"),
        ("Dune: Behind the Scenes", 1980, "Dune"),
        ("Dune: Part Two", 1980, "Dune: Part One"),
        ("Kill Bill: Vol. 2", 1980, "Kill Bill: Vol. 1"),
        ("Harry Potter 3", 1980, "Harry Potter and the Prisoner of Azkaban"),
        ("Spider-Man", 1981, "Spider-Man: Homecoming"),
        ("Dune", 1982, "Dune"),
    ],
)
def test_a_likely_film_is_offered_and_not_taken(written, year, held):
    movie = make_movie(held, 1980)
    assert match(written, year) == Match(candidates=(movie.pk,))


def test_a_whole_title_comes_before_a_shortened_one():
    make_movie("Mortal Kombat: The Journey Begins", 1995)
    movie = make_movie("Mortal Kombat", 1995)
    assert match("Mortal Kombat", 1995) == Match(movie.pk)


def test_a_korean_title_that_staff_typed_is_matched():
    movie = make_movie("Parasite", 2019, korean_title="기생충")
    assert match("기생충", 2019) == Match(movie.pk)


def test_a_loose_fit_to_a_little_known_film_is_a_question():
    make_movie("Jaws", 1975, popularity=100)
    obscure = make_movie("Parasite", 1982, popularity=1)
    assert match("Parasite") == match("Parasite", 1983) == Match(candidates=(obscure.pk,))


def test_with_no_year_a_film_is_taken_only_when_clearly_meant():
    def seen(title, year):
        return match_movies([MovieQuery([title], seen_in=year)])[0]

    old, new = make_movie("Joker", 2012, popularity=1), make_movie("Joker", 2019, popularity=100)
    cartoon, remake = make_movie("Mulan", 1998, popularity=100), make_movie("Mulan", 2020, popularity=10)
    hamlets = make_movie("Hamlet", 1996, popularity=100), make_movie("Hamlet", 1948, popularity=40)

    assert seen("Joker", 2019) == Match(new.pk, year_assumed=True, namesakes=(old.pk,))
    assert seen("Joker", 2015) == Match(candidates=(new.pk, old.pk))
    assert seen("Mulan", 2010).movie_id == cartoon.pk
    assert seen("Mulan", 2020) == Match(candidates=(cartoon.pk, remake.pk))
    assert seen("Hamlet", 2020) == Match(candidates=tuple(movie.pk for movie in hamlets))


def test_rows_are_matched_in_bulk(django_assert_max_num_queries):
    movies = [make_movie(ids={"tmdb": str(number)}) for number in range(20)]
    queries = [MovieQuery([movie.title], 2000, {"imdb": f"tt{movie.pk}"}) for movie in movies] * 50
    with django_assert_max_num_queries(4):
        assert [found.movie_id for found in match_movies(queries)] == [movie.pk for movie in movies] * 50
