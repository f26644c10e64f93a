"""Run inside an installation: add the members that a request benchmark asks as, and list what to ask."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.conf import settings
from django.test import Client
from django.urls import URLPattern, URLResolver, get_resolver
from django.utils import timezone

from catalog.models import Credit, Genre, Movie, Rating
from catalog.ratings.lists import add_to_watchlist, hide_movie
from catalog.ratings.writing import RatingValue, apply_ratings
from recommender.feedback.movie_nights import join_night, start_night
from recommender.serving.live import live_model
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.models import User

HISTORIES = {"typical": 200, "heavy": 2000}
SPARE = 1000  # Films left for the benchmark to rate


def add_member(name: str, count: int, movies: list[Movie]) -> User:
    """Rate a seeded third of the best-known films, each near its average."""
    user, rng, now = User.objects.create_user(f"benchmark-{name}"), random.Random(count), timezone.now()
    ratings = []
    for hours, movie in enumerate(rng.sample(movies[: 3 * count], count)):
        stars = min(max(round(2 * rng.gauss(movie.average_stars or 3.5, 0.9)) / 2, 0.5), 5)
        ratings.append((movie.pk, RatingValue(stars, now - timedelta(hours=hours), Rating.Source.SITE)))
    apply_ratings(user=user, ratings=ratings)
    return user


def sign_in(user: User) -> dict[str, str]:
    client, cookie = Client(), settings.SESSION_COOKIE_NAME
    client.force_login(user)
    token = create_token(user=user)[1]
    return {"Authorization": f"Bearer {token}", "Cookie": f"{cookie}={client.cookies[cookie].value}"}


def list_routes(patterns: Iterable[URLPattern | URLResolver], prefix: str = "/") -> Iterator[str]:
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from list_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def list_addresses(examples: dict[str, object]) -> dict[str, str]:
    """Give an address for each route whose parameter, if it has one, follows a word in `examples`."""
    addresses = {}
    for route in list_routes(get_resolver().url_patterns):
        address = re.sub(
            r"([\w-]+)/<[^>]+>", lambda found: f"{found[1]}/{examples.get(found[1], '<>')}", route
        )
        if "<" not in address:
            addresses[re.sub("<[^>]+>", "…", route)] = address
    return addresses


def print_cast() -> None:
    movies = list(Movie.objects.best_known_first()[: 3 * max(HISTORIES.values())])
    if not live_model() or len(movies) < max(HISTORIES.values()) + SPARE:
        raise SystemExit("This needs an installation with a live model and at least 3,000 films.")
    members = {name: add_member(name, count, movies) for name, count in HISTORIES.items()}
    unrated = {}
    for name, user in members.items():
        rated = set(user.ratings.values_list("movie_id", flat=True))
        unrated[name] = [movie for movie in movies if movie.pk not in rated][:SPARE]
    typical, film = members["typical"], unrated["typical"].pop(0)
    for _ in range(20):
        add_to_watchlist(user=typical, movie=unrated["typical"].pop())
        hide_movie(user=typical, movie=unrated["typical"].pop(), reason="seen")
    night = start_night(user=typical)
    join_night(user=add_member("guest", 100, movies), night=night)
    members["admin"] = User.objects.create_superuser("benchmark-admin")

    genre = Genre.objects.filter(movies=film).earliest("name").slug
    examples: dict[str, object] = dict.fromkeys(["films", "movies", "movie", "covers"], film.pk)
    examples |= {"nights": night.pk, "movie-nights": night.pk, "genres": genre}
    if credit := Credit.objects.order_by("-movie__popularity", "id").first():
        examples["people"] = credit.person_id
    addresses = list_addresses(examples)
    word = max(film.title.split(), key=len).encode("ascii", "ignore").decode()
    for path, search in {"/api/v1/movies/": "search", "/browse/": "q", "/suggest/": "q"}.items():
        addresses[f"{path}?{search}=…"] = f"{path}?{search}={word}"
    for path in ("/api/v1/movies/", "/api/v1/recommendations/", "/browse/", "/for-you/"):
        addresses[f"{path}?genre=…"] = f"{path}?genre={genre}"
    for path in ("/api/v1/movies/?sort=rating", "/api/v1/movies/?sort=-year", "/api/v1/watchlist/?sort=best"):
        addresses[path] = path

    cast = {
        "headers": {name: sign_in(user) for name, user in members.items()},
        "unrated": {name: [movie.pk for movie in films] for name, films in unrated.items()},
        "addresses": addresses,
        "ratings": Rating.objects.count(),
        "films": Movie.objects.count(),
    }
    print(json.dumps(cast))
