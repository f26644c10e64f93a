"""Turning database rows into the engine's arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import BigIntegerField, Max, Q
from django.db.models.functions import Coalesce

from catalog.models import Credit, Movie, MovieQuerySet, Person, Rating, Tag, name_key
from catalog.movies.people import find_directors
from recommender.engine.data import Movies, Ratings, Tags, TrainingData
from recsite.accounts.models import User

_UNDATED = -(2**62)
_RATING_COLUMNS = ["movie_id", "CAST(2 * stars AS integer)", f"COALESCE(rated_at, {_UNDATED})"]
_MOVIE_FIELDS = (
    *("id", "title", "year", "runtime", "language", "plot", "genre_names", "keywords"),
    *("fame", "reputation", "series", "series_part"),
)
_RATINGS_A_QUERY = 200_000
_CHUNK = 20_000


@dataclass(frozen=True)
class Snapshot:
    training_data: TrainingData
    user_ids: np.ndarray  # The account behind each member index. It never reaches a model file.
    catalogue_changed_at: datetime | None  # Films changed later are not, or not as they now are, in it.
    has_features: bool


@dataclass(frozen=True)
class KnownMovies:
    """The catalogue as a model has it."""

    ids: np.ndarray
    changed_at: datetime


@dataclass(frozen=True)
class StoredRatings:
    """One member's ratings by database key, which the live model turns into a history."""

    movie_ids: np.ndarray
    stars: np.ndarray
    times: np.ndarray


def read_snapshot(known: KnownMovies | None = None) -> Snapshot:
    """Read all that training learns from. Suspended accounts and children's profiles are left out.

    If the catalogue is just as it was `known`, the films come with nothing but their ids.
    """
    changed_at = Movie.objects.last_change()
    if known and known.changed_at == changed_at and np.array_equal(known.ids, _read_movie_ids()):
        movies, has_features = _featureless(known.ids), False
    else:
        movies, has_features = read_movie_features(), True
    active = User.objects.filter(is_active=True, age=None).order_by("id")
    user_ids = np.fromiter(active.values_list("id", flat=True), np.int64)
    members, movie_indices, stars, times = _read_all_ratings(user_ids, movies.ids)
    has_rated = np.bincount(members, minlength=len(user_ids)) > 0
    renumbered = (np.cumsum(has_rated) - 1).astype(np.int32)
    user_ids = user_ids[has_rated]
    ratings = Ratings(renumbered[members], movie_indices, stars, times, len(user_ids))
    # Whoever is not known to be a data set's rater is private, even if their account has just gone.
    public = active.exclude(dataset="").values_list("id", flat=True)
    own = np.flatnonzero(~np.isin(user_ids, np.fromiter(public, np.int64))).astype(np.int32)
    training_data = TrainingData(movies, ratings, _read_tags(user_ids, movies.ids), own)
    return Snapshot(training_data, user_ids, changed_at, has_features)


def _read_movie_ids() -> np.ndarray:
    return np.fromiter(Movie.objects.order_by("id").values_list("id", flat=True), np.int64)


def _featureless(ids: np.ndarray) -> Movies:
    """Every other field is empty, so that reading one by mistake fails."""
    return replace(_movie_features(Movie.objects.none(), ()), ids=ids)


def read_movie_features(changed_after: datetime | None = None) -> Movies:
    """Read the whole catalogue, or the films added and edited since a time."""
    movies, credits = Movie.objects.all(), Credit.objects.all()
    if changed_after:
        movies = movies.filter(changed_at__gt=changed_after)
        credits = credits.filter(movie__in=movies)
    parts = credits.values_list("movie_id", "role", "person_id", "billing")
    return _movie_features(movies, parts.iterator(_CHUNK))


def read_private_movie_features(user_id: int) -> Movies:
    """Read a member's own films. A director counts if the catalogue has one person of that name."""
    movies = Movie.all_objects.filter(owner=user_id)
    named = [
        (pk, name_key(name))
        for pk, details in movies.values_list("id", "private_details")
        for name in details["directors"]
    ]
    directors = find_directors(key for _, key in named)
    parts = [
        (pk, Credit.Role.DIRECTOR, *directors[key], None) for pk, key in named if len(directors[key]) == 1
    ]
    return _movie_features(movies, parts)


def _movie_features(movies: MovieQuerySet, parts: Iterable[tuple[Any, ...]]) -> Movies:
    """`parts` are credits, as (movie id, role, person id, billing)."""
    # Asked for this order, SQLite would go through every film to find the few that have changed.
    rows = sorted(movies.values_list(*_MOVIE_FIELDS))
    column = dict(zip(_MOVIE_FIELDS, _columns(rows, len(_MOVIE_FIELDS)), strict=True))
    ids = column["id"]
    people: dict[tuple[int, str], list[int]] = defaultdict(list)
    billed: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for movie_id, role, person_id, billing in parts:
        people[movie_id, role].append(person_id)
        if billing is not None and role == Credit.Role.ACTOR:
            billed[movie_id].append((billing, person_id))
    return Movies(
        ids=np.array(ids, np.int64),
        titles=column["title"],
        years=np.array(column["year"], np.float32),
        runtimes=np.array(column["runtime"], np.float32),
        languages=column["language"],
        plots=column["plot"],
        genres=column["genre_names"],
        keywords=column["keywords"],
        cast=[sorted(people.get((pk, Credit.Role.ACTOR), ())) for pk in ids],
        leads=[[person_id for _, person_id in sorted(billed.get(pk, ()))] for pk in ids],
        directors=[sorted(people.get((pk, Credit.Role.DIRECTOR), ())) for pk in ids],
        fame=np.array(column["fame"], np.float32),
        reputations=np.array(column["reputation"], np.float32),
        series=column["series"],
        series_parts=np.array([part or 0 for part in column["series_part"]], np.int32),
    )


def read_member_ratings(user_id: int | None) -> StoredRatings:
    ids, halves, microseconds = _read_numbers(_RATING_COLUMNS, "user_id = %s", [user_id])
    order = ids.argsort(kind="stable")
    return StoredRatings(ids[order], _stars(halves[order]), _seconds(microseconds[order]))


def _read_all_ratings(user_ids: np.ndarray, movie_ids: np.ndarray) -> list[np.ndarray]:
    member_of, movie_of = _Positions(user_ids), _Positions(movie_ids)
    # A rating that is removed and given again meanwhile gets a key past this one, so none is read twice.
    last = Rating.objects.aggregate(last=Max("id", default=0))["last"]
    chunks = []
    for first in range(0, last + 1, _RATINGS_A_QUERY):
        keys = [first, min(first + _RATINGS_A_QUERY - 1, last)]
        users, ids, halves, microseconds = _read_numbers(
            ["user_id", *_RATING_COLUMNS], "id BETWEEN %s AND %s", keys
        )
        members, movies = member_of(users), movie_of(ids)
        # Also drops ratings by members, or of films, that arrived while this was being read.
        kept = (members >= 0) & (movies >= 0)
        chunks.append((members[kept], movies[kept], _stars(halves[kept]), _seconds(microseconds[kept])))
    return [np.concatenate(column) for column in zip(*chunks, strict=True)]


def _read_numbers(columns: list[str], condition: str, values: list[Any]) -> list[np.ndarray]:
    """Read each column of ratings as one text of whole numbers, which is quicker than fetching rows."""
    join = "string_agg" if connection.vendor == "postgresql" else "group_concat"
    texts = ", ".join(f"{join}(CAST({column} AS text), ' ')" for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {texts} FROM catalog_rating WHERE {condition}", values)
        return [np.fromstring(text or "", np.int64, sep=" ") for text in cursor.fetchone()]


def _read_tags(user_ids: np.ndarray, movie_ids: np.ndarray) -> Tags:
    """A large release has millions, so no row is kept as an object, and each text is held once."""
    tags = Tag.objects.filter(Q(user=None) | Q(user__is_active=True))
    instant = Coalesce("tagged_at", _UNDATED, output_field=BigIntegerField())
    numbers: dict[str, int] = {}
    rows = (
        (user or 0, movie, at, numbers.setdefault(text, len(numbers)))
        for user, movie, at, text in tags.values_list("user_id", "movie_id", instant, "text").iterator(_CHUNK)
    )
    users, movies, instants, text_of_tag = np.fromiter(rows, np.dtype((np.int64, 4))).T
    movie_indices = _Positions(movie_ids)(movies)
    # A tag that names a person would go on counting after "not because of this actor".
    people = {name.casefold() for name in Person.objects.values_list("name", flat=True)} if numbers else set()
    kept = (movie_indices >= 0) & np.array([text.casefold() not in people for text in numbers], bool)[
        text_of_tag
    ]
    return Tags(
        member_indices=_Positions(user_ids)(users[kept]),
        movie_indices=movie_indices[kept],
        times=_seconds(instants[kept]),
        texts=np.array(list(numbers), object)[text_of_tag[kept]],
    )


class _Positions:
    """Maps database keys to their positions in `ids`, and any other key to -1."""

    def __init__(self, ids: np.ndarray) -> None:
        self.table = np.full(ids.max(initial=0) + 2, -1, np.int32)
        self.table[ids] = np.arange(len(ids))

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        return self.table.take(keys, mode="clip")


def _stars(halves: np.ndarray) -> np.ndarray:
    return halves.astype(np.float32) / 2


def _seconds(microseconds: np.ndarray) -> np.ndarray:
    return np.where(microseconds == _UNDATED, np.nan, microseconds / 1e6)


def _columns(rows: Iterable[tuple[Any, ...]], width: int) -> list[tuple[Any, ...]]:
    return list(zip(*rows, strict=True)) or [()] * width
