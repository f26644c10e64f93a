"""What holds for all pages: who may see them, bad addresses, and the number of queries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.models import Credit, Movie, Person
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback.corrections import correct_taste
from recommender.feedback.movie_nights import start_night
from recsite.web.pages import catalogue, library, nights, picks
from recsite.web.pages import movie as movie_page
from recsite.web.pages.urls import urlpatterns
from tests.factories import make_movie, rate

PUBLIC = {"home", "browse", "suggest", "person", "genre", "cover", "movie"}
FIELDS = "q genre without decade runtime language role sort page cursor year_from year_to obscurity algorithm"
NONSENSE = ["\0", "-1", "9" * 30, "nan", "1e999", "<b>é", "x" * 300]


@pytest.fixture
def urls(member, site):
    """An address for every route. A new route with a new kind of argument fails here until it is listed."""
    night = start_night(user=member)
    rule = correct_taste(user=member, kind="genre", key="Horror", effect="never").rule
    keys = {
        "films": site.reynolds[3].pk,
        "covers": site.reynolds[3].pk,
        "people": Person.objects.get(name="Ryan Reynolds").pk,
        "genres": "action",
        "taste": rule.pk,
        "nights": night.pk,
    }

    def address(route):
        if not route.pattern.converters:
            return reverse(route.name)
        key = night.invitation if route.name == "join_night" else keys[str(route.pattern).split("/")[0]]
        return reverse(route.name, args=[key])

    return {route.name: address(route) for route in urlpatterns}


def test_visitor_is_sent_to_sign_in_from_all_but_the_public_pages(client, urls):
    for name, url in urls.items():
        if name in PUBLIC:
            assert client.get(url).status_code == 200, name
        else:
            assert {client.get(url).url, client.post(url).url} == {f"/accounts/login/?next={url}"}, name


def test_browser_keeps_no_page_that_shows_a_members_marks(member_client, urls):
    stored = {
        name
        for name, url in urls.items()
        if "no-store" not in member_client.get(url).get("Cache-Control", "")
    }
    assert stored == {"cover"}
    assert "no-store" in member_client.get("/import/")["Cache-Control"]


def test_private_site_shows_a_visitor_no_page_and_no_way_to_search(client, urls, settings):
    settings.REQUIRE_SIGN_IN = True
    assert {client.get(url).url.split("?")[0] for url in urls.values()} == {"/accounts/login/"}
    assert "/browse/" not in client.get("/accounts/login/").text


def test_another_members_night_and_corrections_are_not_found(client, urls, member, stranger):
    client.force_login(stranger)
    assert client.get(urls["movie_night"]).status_code == 404
    for name in ("renew_invitation", "leave_night", "undo_correction"):
        assert client.post(urls[name]).status_code == 404
    assert member.taste_rules.count() == member.movie_nights.count() == 1
    client.force_login(member)
    assert client.get(urls["movie_night"]).status_code == 200


def test_own_lists_show_nothing_of_another_member(client, member, stranger):
    movie = make_movie("A Private Matter")
    rate(member, {movie: 5})
    add_to_watchlist(user=member, movie=movie)
    hide_movie(user=member, movie=movie, reason="seen")
    for user, visible in ((member, True), (stranger, False)):
        client.force_login(user)
        for url in ("/ratings/", "/watchlist/", "/hidden/"):
            assert (movie.title in client.get(url).text) == visible


def test_nonsense_in_an_address_gets_a_page_or_a_message(member_client, urls, fan, trained):
    for url in urls.values():
        for value in NONSENSE:
            response = member_client.get(url, dict.fromkeys(FIELDS.split(), value))
            assert response.status_code in (200, 302, 400, 405), (url, value)
            assert response.status_code != 400 or 'role="alert"' in response.text
            assert "<b>é" not in response.text


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("/for-you/?cursor=abc", "a place in a list"),
        ("/for-you/?obscurity=nan", "Familiar to hidden gems: Enter a number"),
        ("/for-you/?year_from=2000&year_to=1990", "To year: Choose 2000 or later"),
        ("/browse/?genre=opera", "Genre: Select a valid choice"),
        ("/browse/?page=0", "Page: Ensure this value"),
    ],
)
def test_message_names_the_field(member_client, url, message):
    response = member_client.get(url)
    assert response.status_code == 400
    assert message in response.text


def test_what_does_not_exist_is_not_found(member_client):
    huge = "9" * 30
    for url in ("/genres/%00/", f"/films/{huge}/", f"/people/{huge}/", f"/nights/{huge}/", "/nights/join/x/"):
        assert member_client.get(url).status_code == 404


def test_reading_writes_nothing_and_works_before_any_model(member_client, urls, fan):
    with CaptureQueriesContext(connection) as queries:
        assert {member_client.get(url).status_code for url in urls.values()} == {200, 302, 405}
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_queries_do_not_grow_with_the_lists(member_client, urls, fan, trained, monkeypatch):
    for movie in [*trained.action[:5], trained.reynolds[4]]:
        add_to_watchlist(user=fan, movie=movie)
    for movie in trained.romance[5:10]:
        hide_movie(user=fan, movie=movie, reason="seen")

    def counts(length):
        for module, name in [
            (catalogue, "PAGE_LENGTH"),
            (catalogue, "SUGGESTIONS"),
            (movie_page, "SIMILAR_MOVIES"),
            (library, "PAGE_LENGTH"),
            (nights, "PAGE_LENGTH"),
            (picks, "TOP_PICKS"),
            (picks, "MATCHES"),
        ]:
            monkeypatch.setattr(module, name, length)
        return {name: count(f"{url}?q=p") for name, url in urls.items()}

    def count(url):
        member_client.get(url)  # The first look fills the process's caches.
        with CaptureQueriesContext(connection) as queries:
            member_client.get(url)
        return len(queries)

    short = counts(2)
    for person in Person.objects.exclude(name="Ryan Reynolds"):
        Credit.objects.create(movie=trained.reynolds[3], person=person, role="actor")
    rate(fan, dict.fromkeys(trained.action[8:], 4.5) | dict.fromkeys(trained.romance[2:5], 1))
    long = counts(Movie.objects.count())
    # Each list grew by three films or more. The one query for names is skipped where no reason needs it.
    assert {name: (short[name], long[name]) for name in urls if long[name] > short[name] + 1} == {}
