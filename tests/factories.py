"""Rows for tests, made through the site's own functions where it has them."""

from datetime import UTC, datetime, timedelta
from itertools import count

from django.utils.text import slugify

from catalog.models import Credit, Genre, Movie, OtherTitle, OutsideId, Person, Rating
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.writing import RatingValue, apply_ratings
from recsite.accounts.models import User

PASSWORD = "a long walk home"
_numbers = count(1)


def make_user(username=None, **fields):
    return User.objects.create_user(username or f"member{next(_numbers)}", password=PASSWORD, **fields)


def make_rater(dataset="sample", number=None):
    number = number or next(_numbers)
    return User.objects.create_user(f"{dataset}-{number}", dataset=dataset, rater_id=number)


def make_movie(
    title=None, year=2000, *, genres=(), cast=(), directors=(), other_titles=(), ids=None, **fields
):
    movie = Movie.objects.create(title=title or f"Film {next(_numbers)}", year=year, **fields)
    movie.genres.set(Genre.objects.get_or_create(name=name, slug=slugify(name))[0] for name in genres)
    for role, names in ((Credit.Role.ACTOR, cast), (Credit.Role.DIRECTOR, directors)):
        for name in names:
            Credit.objects.create(movie=movie, role=role, person=Person.objects.get_or_create(name=name)[0])
    for other in other_titles:
        OtherTitle.objects.create(movie=movie, title=other)
    for source, value in (ids or {}).items():
        OutsideId.objects.create(movie=movie, source=source, value=value)
    refresh_movies([movie.pk])
    movie.refresh_from_db()
    return movie


def rate(user, stars_by_movie, start=datetime(2020, 1, 1, tzinfo=UTC), minutes=_numbers):
    """Rate films a minute apart, in the order given and after every earlier call."""
    ratings = [
        (movie.pk, RatingValue(stars, start + timedelta(minutes=next(minutes)), Rating.Source.SITE))
        for movie, stars in stars_by_movie.items()
    ]
    apply_ratings(user=user, ratings=ratings)
