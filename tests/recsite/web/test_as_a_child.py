"""Every page and endpoint, found from the URL list, shows a child only what suits their age."""

import re
from itertools import product
from types import SimpleNamespace

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.test import Client
from django.urls import get_resolver
from django.utils import timezone

from catalog.models import Movie, Person
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback import movie_nights, voting
from recommender.training.pipeline import train_now
from recsite.accounts.children import add_child, change_child, is_closed_to_children
from tests.api_client import ApiClient
from tests.factories import rate
from tests.recsite.web.api.operations import undone

PARAMETER = re.compile(r"<[^>]+>")
# Each finds barred films or people, without spelling out their names for a page to repeat.
QUERIES = [{"limit": 100}, *({"q": text, "search": text} for text in ("haunt", "dead", "horror sta"))]


@pytest.fixture(params=[pytest.param("no model", marks=pytest.mark.slow), "trained"])
def family(request, member, site, settings):
    """A child of 8, who marked films for older viewers while their age was set too high."""
    settings.MEMBER_REQUESTS_A_MINUTE = 10**6
    suitable = [*site.reynolds[2:4], *site.action[:6], *site.romance[:6]]
    unknown = [site.reynolds[4], *site.romance[6:]]
    movies = Movie.objects.all()
    movies.update(minimum_age=13)
    movies.filter(pk__in=[movie.pk for movie in suitable]).update(minimum_age=8)
    movies.filter(pk__in=[movie.pk for movie in unknown]).update(minimum_age=None)
    refresh_movies(list(movies.values_list("id", flat=True)))
    child = add_child(parent=member, name="Mia", age=17)
    rate(child, dict.fromkeys([*site.reynolds[:3], *site.horror[:2], site.action[6]], 5) | {site.proposal: 1})
    for movie in (site.action[0], site.action[7]):
        add_to_watchlist(user=child, movie=movie)
    hide_movie(user=child, movie=site.horror[2], reason="seen")
    night = movie_nights.start_night(user=member)
    for movie in (site.action[8], site.horror[3]):  # A winner, and then an open vote
        voting.start_next_vote(user=member, night=night)
        voting.cast_vote(user=member, night=night, movie=movie, choice="for")
        add_to_watchlist(user=member, movie=movie)
        movie_nights.join_night(user=child, night=night)
        if movie in site.action:
            voting.choose_winner(user=member, night=night)
    child.rating_requests.update(due_at=timezone.now())
    movie_nights.share_watchlist(user=member, night=night, shared=True)
    if request.param == "trained":
        train_now(kind="refresh")
    barred = [movie for movie in movies if movie not in suitable]
    person = Person.objects.get(name="Horror Star 0")
    ids = [site.reynolds[0].pk, site.reynolds[3].pk, person.pk, Person.objects.get(name="Ryan Reynolds").pk]
    return SimpleNamespace(
        child=child,
        barred=re.compile("|".join([*(movie.title.split("'")[0] for movie in barred), "Horror"])),
        numbers={*ids, night.pk, child.pk},
        words={"action", "horror", night.invitation},
        body={"action": "5", "stars": 5, "answer": "like", "movie": ids[0], "movie_id": ids[0], "vote": "for"}
        | {"feature": f"actor:{person.pk}", "kind": "actor", "key": str(person.pk), "effect": "never"},
    )


def addresses(family):
    for _, pattern, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns):
        route = simplify_regex(pattern)
        kinds = PARAMETER.findall(route)
        choices = [family.numbers if kind.startswith(("<int:", "<id:")) else family.words for kind in kinds]
        for values in product(
            *(list(some)[:1] if is_closed_to_children(route) else some for some in choices)
        ):
            yield route, PARAMETER.sub("{}", route).format(*values)


def walk(family, wanted=lambda route: True):
    """Read each address, then write to it."""
    page, api = Client(), ApiClient(family.child)
    page.force_login(family.child)
    for route, address in addresses(family):
        if not wanted(route):
            continue
        client = api if route.startswith("/api/") else page
        for query in QUERIES:
            yield route, (response := client.get(address, query))
            if response.status_code != 200 or "<" in route:
                break
        for write in (api.post, api.put) if client is api else (page.post,):
            with undone():
                yield route, write(address, family.body)


def test_nothing_names_a_barred_film_person_or_genre(family):
    lists = {"/for-you/", "/suggest/", "/ratings/", "/api/v1/changes/", "/api/v1/people/", "/films/<int:pk>/"}
    # The walk is worth something: at 17, it does meet them.
    assert {
        route for route, one in walk(family, lists.__contains__) if family.barred.search(one.text)
    } == lists
    change_child(child=family.child, name="Mia", age=8)

    leaks, dead_ends, statuses = {}, {}, {}
    for route, response in walk(family, lambda route: route != "/api/v1/schema/"):
        statuses.setdefault(route, set()).add(response.status_code)
        if found := family.barred.search(response.text):
            leaks[route] = found[0]
        for link in filter(is_closed_to_children, re.findall(r'(?:href|action)="([^"]+)"', response.text)):
            dead_ends[route] = link

    assert leaks == dead_ends == {}
    assert max(max(seen) for seen in statuses.values()) < 500
    closed = {route: seen for route, seen in statuses.items() if is_closed_to_children(route)}
    assert {route for route, seen in closed.items() if seen - {403, 404}} == set()
    assert {"/admin/", "/accounts/", "/accounts/logout/", "/children/", "/import/", "/export/"} <= set(closed)
    assert {"/api/v1/auth/tokens/", "/api/v1/me/password/", "/api/v1/children/<id:child_id>/"} <= set(closed)
    assert all(200 in statuses[route] for route in lists)
