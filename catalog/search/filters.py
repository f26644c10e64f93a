"""Narrowing the catalogue. Browsing and recommendations share these rules."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import Cast, Concat

from catalog.models import Credit, Genre, Movie, MovieQuerySet
from recsite.accounts.models import User, age_limit
from recsite.core.database.plain_reads import fetch_rows
from recsite.core.languages.terms import stored_term


@dataclass(frozen=True)
class MovieFilter:
    """Limits on films. A film whose year, runtime, language or age is unknown passes no limit on it."""

    genres: tuple[str, ...] = ()  # Names or slugs, in any case. A film needs one of them.
    without_genres: tuple[str, ...] = ()
    decade: int | None = None
    year_from: int | None = None
    year_to: int | None = None
    runtime_from: int | None = None
    runtime_to: int | None = None
    language: str = ""
    person_id: int | None = None
    role: str = ""  # Narrows person_id to one Credit.Role.
    ids: tuple[int, ...] | None = None
    keyword: str = ""
    suitable_for: int | None = None  # An age

    def __bool__(self) -> bool:
        return self != MovieFilter()

    def within_age(self, age: int | None) -> MovieFilter:
        """Add a limit on age, of which the stricter holds."""
        ages = [one for one in (self.suitable_for, age) if one is not None]
        return replace(self, suitable_for=min(ages, default=None))

    def movies(self, user: User | AnonymousUser | None = None) -> MovieQuerySet:
        lookups = {
            "year__gte": self.year_from,
            "year__lte": self.year_to,
            "year__range": None if self.decade is None else (self.decade, self.decade + 9),
            "runtime__gte": self.runtime_from,
            "runtime__lte": self.runtime_to,
            "language__iexact": stored_term("language", self.language) or None,
            "pk__in": self.ids,
        }
        movies = Movie.objects.visible_to(user).suitable_for(self.suitable_for)
        movies = movies.filter(**{name: value for name, value in lookups.items() if value is not None})
        if self.genres:
            movies = movies.filter(_has_any_genre(self.genres, user))
        if self.without_genres:
            movies = movies.filter(~_has_any_genre(self.without_genres, user))
        if self.person_id is not None:
            roles = [self.role] if self.role else Credit.Role.values
            credits = Credit.objects.filter(person_id=self.person_id, role__in=roles)
            movies = movies.filter(pk__in=credits.values("movie_id"))
        if self.keyword:
            # SQLite can't look into a JSON list, so its text is searched, where accents may be escaped.
            keyword = stored_term("keyword", self.keyword).lower()
            escaped, plain = (json.dumps(keyword, ensure_ascii=way) for way in (True, False))
            movies = movies.filter(Q(keywords__icontains=escaped) | Q(keywords__icontains=plain))
        return movies


def _has_any_genre(names: tuple[str, ...], user: User | AnonymousUser | None) -> Q:
    names = tuple(stored_term("genre", name) for name in names)
    genres = Genre.objects.filter(Q(name__in=names) | Q(slug__in=[name.lower() for name in names]))
    linked = Q(Exists(Movie.genres.through.objects.filter(movie_id=OuterRef("pk"), genre__in=genres)))
    if user is None or not user.is_authenticated:
        return linked
    # A private film is linked to no genre, and only lists their names.
    listed = genres.alias(listed=Cast(OuterRef("genre_names"), TextField()))
    quoted = Concat(Value('"'), "name", Value('"'))
    return linked | Q(Q(owner=user.pk), Exists(listed.filter(listed__contains=quoted)))


@dataclass(frozen=True, eq=False)
class FilterChoices:
    """The values that some film has. The same object is given until the catalogue changes."""

    genres: list[Genre]
    decades: list[int]  # Latest first
    languages: list[str]


def filter_choices(user: User | AnonymousUser | None = None) -> FilterChoices:
    return _filter_choices(Movie.objects.last_change(), age_limit(user))


@lru_cache(maxsize=32)
def _filter_choices(changed_at: datetime | None, age: int | None) -> FilterChoices:
    used = Movie.objects.all().suitable_for(age).filter(genres=OuterRef("pk"))
    return FilterChoices(
        genres=list(Genre.objects.filter(Exists(used))),
        decades=sorted({year // 10 * 10 for year in _distinct("year", "0", age)}, reverse=True),
        languages=sorted(_distinct("language", "''", age)),
    )


def _distinct(column: str, blank: str, age: int | None) -> list[Any]:
    """Leap through the column's index from each value to the next, where DISTINCT would read every film."""
    suitable = "" if age is None else f"AND minimum_age <= {age:d}"
    least_after = (
        f"SELECT MIN({column}) FROM catalog_movie WHERE {column} > {{}} AND owner_id IS NULL {suitable}"
    )
    rows = fetch_rows(f"""
        WITH RECURSIVE found(latest) AS (
            SELECT ({least_after.format(blank)})
            UNION ALL SELECT ({least_after.format("latest")}) FROM found WHERE latest IS NOT NULL
        ) SELECT latest FROM found WHERE latest IS NOT NULL
    """)
    return [value for (value,) in rows]
