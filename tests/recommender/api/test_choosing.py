"""Choosing from the watchlist, and the "For you" screen."""

import pytest
from django.core.cache import cache

from catalog.movies.private import add_private_movie
from catalog.movies.records import MovieRecord
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback.corrections import correct_taste
from tests.api_client import ApiClient
from tests.factories import make_movie


def ids(picks):
    return [pick["movie"]["id"] for pick in picks]


def test_the_watchlist_takes_searches_and_filters(member):
    for title, genre, runtime in (
        ("The Zoo", "Comedy", 95),
        ("Yes", "Comedy", 100),
        ("A Zoo Story", "Drama", 80),
    ):
        add_to_watchlist(user=member, movie=make_movie(title, genres=[genre], runtime=runtime))
    make_movie("Zoo", genres=["Comedy"], runtime=90)

    def titles(**query):
        return [pick["movie"]["title"] for pick in ApiClient(member).read("watchlist/", **query)["results"]]

    assert titles(genre="comedy", runtime_to=99) == ["The Zoo"]
    assert titles(search="zoo") == ["The Zoo", "A Zoo Story"]
    assert titles(search="zoo", sort="added") == ["A Zoo Story", "The Zoo"]
    assert titles(sort="title") == ["Yes", "The Zoo", "A Zoo Story"]


def test_genres_hold_for_private_films_too(member):
    make_movie("Yes", genres=["Comedy", "Dark Comedy", "Épica"])
    for title, genre in (("Our Wedding", "Comedy"), ("Wake", "Dark Comedy"), ("Saga", "Épica")):
        record = MovieRecord(title, 2020, genres=[genre])
        add_to_watchlist(user=member, movie=add_private_movie(user=member, record=record))

    def titles(path="watchlist/", part="results", **query):
        return sorted(pick["movie"]["title"] for pick in ApiClient(member).read(path, **query)[part])

    assert titles(genre="comedy") == ["Our Wedding"]
    assert titles(genre="Épica") == ["Saga"]
    assert titles(without_genre="dark-comedy") == ["Our Wedding", "Saga"]
    correct_taste(user=member, kind="genre", key="Comedy", effect="never")
    assert titles("for-you/", "watchlist") == ["Saga", "Wake"]


def test_for_you_offers_the_best_of_the_watchlist(fan, trained):
    good, poor = trained.reynolds[3], trained.romance[4]
    for movie in (poor, good, trained.reynolds[0], trained.action[0], trained.horror[0]):
        add_to_watchlist(user=fan, movie=movie)
    hide_movie(user=fan, movie=trained.action[0], reason="seen")
    correct_taste(user=fan, kind="genre", key="Horror", effect="never")
    api = ApiClient(fan)

    assert ids(api.read("for-you/")["watchlist"]) == [good.pk, poor.pk]
    assert ids(api.read("for-you/", genre="romance")["watchlist"]) == [poor.pk]


@pytest.mark.parametrize("is_order_kept", [True, False])
def test_later_pages_give_every_film_that_picks_and_shelves_did_not(fan, trained, is_order_kept):
    api = ApiClient(fan)
    first = api.read("for-you/", limit=3)
    shown = {*ids(first["results"]), *(pk for shelf in first["shelves"] for pk in ids(shelf["results"]))}
    if not is_order_kept:
        cache.clear()

    later = [pk for page in api.pages(first["next"]) for pk in ids(page)]

    everything = ids(api.read("recommendations/", limit=100)["results"])
    assert ids(first["results"]) == everything[:3]
    assert 3 < len(shown) < len(everything)
    assert sorted([*shown, *later]) == sorted(everything)
