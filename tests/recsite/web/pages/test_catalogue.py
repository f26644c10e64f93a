import pytest

from catalog.models import Movie, Person
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.statistics import update_sort_keys
from tests.factories import make_movie, make_rater, rate
from tests.recsite.web.pages.reading import next_page, shown


def test_visitor_sees_popular_films_and_a_member_goes_to_their_picks(client, site, member):
    assert len(shown(client.get("/"), "popular")) == 12
    client.force_login(member)
    assert client.get("/").url == "/for-you/"


def test_sign_up_is_offered_only_while_open(client, db, settings):
    assert "/signup/" in client.get("/").text
    settings.SIGN_UP = "closed"
    assert "/signup/" not in client.get("/").text


def test_filters_and_sort_come_from_the_address(client, site):
    response = client.get("/browse/?genre=romance&decade=1990&runtime=90-120&language=French&sort=-year")
    assert shown(response) == site.romance[4:1:-1]
    assert response.text.count(" selected>") == 5
    assert shown(client.get("/genres/horror/?sort=year")) == site.horror


def test_search_finds_people_and_their_films(client, site):
    person = Person.objects.get(name="Ryan Reynolds")
    assert client.get("/browse/?q=ryan+reynols").context["people"] == [person]
    assert set(shown(client.get(person.get_absolute_url()))) == {*site.reynolds, site.proposal}


def test_pages_together_hold_every_film_once(client, db):
    movies = [make_movie(genres=["Drama"]) for _ in range(40)]
    make_movie(genres=["Comedy"])
    first = client.get("/browse/?genre=drama")
    second = next_page(client, first)
    assert shown(first) + shown(second) == movies
    assert next_page(client, second) is None


@pytest.mark.parametrize(("raters", "public"), [(4, False), (5, True)])
def test_average_and_spread_need_five_raters(client, db, raters, public):
    movie = make_movie()
    for _ in range(raters):
        rate(make_rater(), {movie: 3.5})
    update_sort_keys()
    page = client.get(movie.get_absolute_url()).text
    assert ("3.5" in page, 'class="spread"' in page) == (public, public)


def test_film_page_links_out_and_marks_model_labelled_credits(client, db):
    ids = {"imdb": "tt0113277", "tmdb": "949"}
    movie = make_movie(cast=["Al Pacino"], runtime=170, ids=ids, labelled_fields=["cast"])
    page = client.get(movie.get_absolute_url()).text
    for expected in ("imdb.com/title/tt0113277", "themoviedb.org/movie/949", "Model-labelled", "2 h 50 min"):
        assert expected in page
    page = client.get(make_movie("Q & A").get_absolute_url()).text
    assert "Model-labelled" not in page
    assert "imdb.com/find/?q=Q+%26+A" in page


def test_long_cast_starts_with_its_best_known(client, db):
    make_movie(cast=["Tom Hanks"])
    movie = make_movie(cast=[*(f"Extra {number}" for number in range(30)), "Tom Hanks"])
    context = client.get(movie.get_absolute_url()).context
    assert context["cast"][0].name == "Tom Hanks"
    assert len(context["cast"] + context["more_cast"]) == 31


def test_a_keyword_leads_to_its_films_and_cards_show_the_premise(client, db):
    movie = make_movie(keywords=["rock & roll"], plot="A <b>band</b> goes on tour.")
    make_movie(keywords=["rock"])
    link = "/browse/?keyword=rock%20%26%20roll"
    assert f'href="{link}"' in client.get(movie.get_absolute_url()).text
    response = client.get(link)
    assert shown(response) == [movie]
    assert "A &lt;b&gt;band&lt;/b&gt; goes on tour." in response.text


def test_among_films_that_fit_a_description_the_members_taste_decides(client, trained, member, stranger):
    both = [trained.action[-1], trained.romance[-1]]
    Movie.objects.filter(pk__in=[movie.pk for movie in both]).update(keywords=["lighthouse"])
    refresh_movies(movie.pk for movie in both)
    for user, loved, hated in (
        (member, trained.action, trained.romance),
        (stranger, trained.romance, trained.action),
    ):
        rate(user, dict.fromkeys(loved[:-1], 5) | dict.fromkeys(hated[:-1], 1))
        client.force_login(user)
        assert shown(client.get("/browse/?q=lighthouse")) == [loved[-1], hated[-1]]
