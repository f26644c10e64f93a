"""Some of the catalogue's films, read and indexed at one moment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Count, Q, QuerySet
from django.db.models.functions import Cast

from catalog.models import Credit, Movie, OtherTitle, Person, Tag
from catalog.search.indexing.description_index import Description, DescriptionIndex
from catalog.search.indexing.name_index import NameIndex
from recsite.core.batches import batches

MOST_TAGS = 30  # A film's most used


class Names:
    """Names that belong to owners. The first of each owner's is at the owner's own position."""

    def __init__(self, names: list[str], others: Iterable[tuple[int, str]]) -> None:
        others = [(owner, name) for owner, name in dict.fromkeys(others) if name]
        self.index = NameIndex([*names, *(name for _, name in others)])
        self.size, self.other_owners = len(names), np.array([owner for owner, _ in others], np.int32)

    def of_owners(self, fit: np.ndarray, other_weight: float = 1) -> np.ndarray:
        """Give each owner the best fit of their names."""
        best, others = fit[: self.size], fit[self.size :]
        found = np.flatnonzero(others > 0)
        np.maximum.at(best, self.other_owners[found], other_weight * others[found])
        return best


class Segment:
    def __init__(self, movie_ids: Sequence[int] | None = None) -> None:
        """Read these films, or all. They are read first, so that a change made meanwhile shows as newer."""
        self._wanted = movie_ids
        stamped = Movie.objects.annotate(stamp=Cast("changed_at", BigIntegerField()))
        columns = ("id", "stamp", "year", "popularity", "title", "korean_title", "series", "series_part")
        movies = sorted(self._read(stamped.values_list(*columns), "pk"))
        self.movie_ids = np.array([movie[0] for movie in movies], np.int64)
        self.stamps = np.array([movie[1] for movie in movies], np.int64)  # changed_at, in microseconds
        self.years = np.array([movie[2] or 0 for movie in movies], np.int16)
        self.renown = np.array([1 + movie[3] for movie in movies], np.float32)

        position = {movie[0]: at for at, movie in enumerate(movies)}
        others = self._read(OtherTitle.objects.values_list("movie_id", "title"), "movie_id")
        korean = ((movie[0], movie[5]) for movie in movies)
        numbered = ((movie[0], f"{movie[6]} {movie[7]}") for movie in movies if movie[7])  # "Harry Potter 3"
        titles = chain(korean, numbered, others)
        self.titles = Names(
            [movie[4] for movie in movies], ((position[pk], title) for pk, title in titles if pk in position)
        )
        del movies, position
        self._read_people()
        self.descriptions = DescriptionIndex(self._descriptions())

    def _read_people(self) -> None:
        rows = self._read(Credit.objects.values_list("movie_id", "person_id"), "movie_id")
        credits = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2)
        names = Person.objects.values_list("id", "name", "korean_name")
        if self._wanted is None:
            people = sorted(names.iterator())
        else:
            credited = np.unique(credits[:, 1]).tolist()
            people = sorted(row for batch in batches(credited) for row in names.filter(pk__in=batch))
        self.person_ids = np.array([person[0] for person in people], np.int64)
        self.people = Names([person[1] for person in people], enumerate(person[2] for person in people))
        credits = credits[np.isin(credits[:, 0], self.movie_ids) & np.isin(credits[:, 1], self.person_ids)]
        self.credit_movies = self.movie_ids.searchsorted(credits[:, 0]).astype(np.int32)
        self.credit_people = self.person_ids.searchsorted(credits[:, 1]).astype(np.int32)
        self.people_renown = np.bincount(self.credit_people, self.renown[self.credit_movies], len(people))
        self.credit_counts = np.bincount(self.credit_people, minlength=len(people)).astype(np.int32)

    def _descriptions(self) -> Iterator[Description]:
        tags: dict[int, list[str]] = defaultdict(list)
        people = defaultdict(list)
        counted = Tag.objects.filter(Q(user=None) | Q(user__is_active=True)).values_list("movie_id", "text")
        for pk, text, _ in self._read(counted.annotate(uses=Count("*")).order_by("-uses"), "movie_id"):
            if len(tags[pk]) < MOST_TAGS:
                tags[pk].append(text)
        leading = Credit.objects.filter(Q(role=Credit.Role.DIRECTOR) | Q(billing__isnull=False))
        for pk, name in self._read(leading.values_list("movie_id", "person__name"), "movie_id"):
            people[pk].append(name)
        columns = Movie.objects.values_list(
            "id", "title", "year", "language", "plot", "keywords", "genre_names"
        )
        for batch in batches(self.movie_ids.tolist()):  # Plots are too large to hold all at once.
            rows = {row[0]: row[1:] for row in columns.filter(pk__in=batch)}
            for pk in batch:
                title, year, language, plot, keywords, genres = rows.get(pk, ("", None, "", "", [], []))
                when = [str(year), f"{year // 10}0s", f"{year // 10 % 10}0s"] if year else []
                labels = [*keywords, *genres, language, *when]
                kinds = [f"{language} {genre}" for genre in genres] if language else []
                yield Description(title, plot, labels, tags.get(pk, []), people.get(pk, []), kinds)

    def _read(self, rows: QuerySet[Any, Any], movie_field: str) -> Iterator[Any]:
        if self._wanted is None:
            return rows.iterator()
        return chain.from_iterable(
            rows.filter(**{f"{movie_field}__in": ids}) for ids in batches(self._wanted)
        )
