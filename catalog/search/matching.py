"""Finding the catalogue's film for a row of someone else's list, in bulk and without guessing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from catalog.models import Movie, OtherTitle, OutsideId
from catalog.search.titles import parse_title, title_key
from recsite.core.batches import batches

_IMDB_ID = re.compile(r"(?:.*\btt)?0*([1-9][0-9]{0,9})(?:\.0+|[/?#].*)?", re.IGNORECASE)
# An article that was moved without the usual comma and space: "Matrix,The", "Matrix (The)", "matrix the".
_LAST_WORD = re.compile(r"(?:, ?| \(| (?=the$))(\w{1,4})(['’]?)\)?$", re.IGNORECASE)

Film = tuple[int, int | None]  # (movie id, year)


@dataclass(frozen=True)
class MovieQuery:
    titles: Sequence[str] = ()
    year: int | None = None
    ids: Mapping[str, str] = field(default_factory=dict)  # By OutsideId source, the most trusted first.


@dataclass(frozen=True)
class Match:
    """One film, or several candidates to choose from, or neither when the catalogue lacks it."""

    movie_id: int | None = None
    candidates: tuple[int, ...] = ()
    by_id: bool = False
    year_off: bool = False


def read_imdb_id(text: str) -> str | None:
    """Give "tt0114709" for that, for "114709" and for the film's address."""
    found = _IMDB_ID.fullmatch(text[:200])
    return f"tt{found[1]:0>7}" if found else None


def match_key(title: str) -> str:
    # A title made of signs alone, such as "$", would otherwise equal every other such title.
    return title_key(title) or title.strip()


def match_movies(queries: Sequence[MovieQuery]) -> list[Match]:
    """Match by outside id, or else by title or other title: the exact year first, then a year off by one.

    A namesake that has a different id from the same source is another film. The number of database
    queries doesn't depend on the number of rows, up to a batch.
    """
    by_id = _movies_by_id(queries)
    found = [by_id.get(next(iter(query.ids.items()), ("", ""))) for query in queries]
    rest = [query for query, movie_id in zip(queries, found, strict=True) if movie_id is None]
    namesakes = _namesakes(rest)
    known = _id_sources(
        {by_id[pair] for query in rest for pair in query.ids.items() if pair in by_id}
        | {movie_id for movies in namesakes for movie_id, _ in movies},
        {source for query in rest for source in query.ids},
    )
    matches = (
        _match_lesser_id(query, movies, by_id, known) or _match_title(query, movies, known)
        for query, movies in zip(rest, namesakes, strict=True)
    )
    return [Match(movie_id, by_id=True) if movie_id else next(matches) for movie_id in found]


def _movies_by_id(queries: Iterable[MovieQuery]) -> dict[tuple[str, str], int]:
    wanted = defaultdict(set)
    for query in queries:
        for source, value in query.ids.items():
            wanted[source].add(value)
    movies = {}
    for source, values in wanted.items():
        for batch in batches(values):
            rows = OutsideId.objects.filter(source=source, value__in=batch).values_list("value", "movie_id")
            movies.update({(source, value): movie_id for value, movie_id in rows})
    return movies


def _namesakes(queries: Sequence[MovieQuery]) -> list[set[Film]]:
    """Give each query the films that have one of its titles."""
    spellings = {title: _spellings(title) for query in queries for title in query.titles}
    by_key = _movies_by_title(
        {key for options in spellings.values() for keys in options for key in keys} - {""}
    )
    return [
        {
            movie
            for title in query.titles
            for keys in spellings[title]
            for movie in by_key[keys[0]]
            if all(movie in by_key[key] for key in keys[1:])
        }
        for query in queries
    ]


def _spellings(title: str) -> list[list[str]]:
    """Give the ways to read a title, each as the keys that one film must all have.

    The catalogue keeps "Birdman or (The Unexpected Virtue of Ignorance)" as two titles. Both must fit,
    or "Fargo (TV series)" would be taken for the film.
    """
    spellings = [[match_key(title)]]
    if last := _LAST_WORD.search(title):
        spellings.append([match_key(f"{title[: last.start()]}, {last[1]}{last[2] and chr(39)}")])
    if title.endswith(")") and (parsed := parse_title(title)).other_titles:
        spellings.append([match_key(part) for part in (parsed.title, *parsed.other_titles)])
    return spellings


def _movies_by_title(keys: set[str]) -> dict[str, set[Film]]:
    movies: dict[str, set[Film]] = defaultdict(set)
    if keys:
        for title, movie_id, year in chain(
            Movie.objects.values_list("title", "id", "year"),
            OtherTitle.objects.values_list("title", "movie_id", "movie__year"),
        ):
            if (key := match_key(title)) in keys:
                movies[key].add((movie_id, year))
    return movies


def _id_sources(movie_ids: set[int], sources: set[str]) -> set[tuple[int, str]]:
    """Tell which of these films have an id from which of these sources."""
    ids = OutsideId.objects.filter(source__in=sources).values_list("movie_id", "source")
    return {
        pair for batch in batches(movie_ids if sources else ()) for pair in ids.filter(movie_id__in=batch)
    }


def _match_lesser_id(
    query: MovieQuery, namesakes: set[Film], by_id: Mapping[tuple[str, str], int], known: set[tuple[int, str]]
) -> Match | None:
    """Where a more trusted id says that it is another film, the title has to agree."""
    passed: list[str] = []
    for source, value in query.ids.items():
        if movie_id := by_id.get((source, value)):
            contradicted = any((movie_id, other) in known for other in passed)
            if not contradicted or movie_id in dict(namesakes):
                return Match(movie_id, by_id=True)
        passed.append(source)
    return None


def _match_title(query: MovieQuery, namesakes: set[Film], known: set[tuple[int, str]]) -> Match:
    if query.ids:
        namesakes = {
            movie for movie in namesakes if not any((movie[0], source) in known for source in query.ids)
        }
    if query.year is None:
        movie_ids = sorted(movie_id for movie_id, _ in namesakes)
        # A service that has an id but no year means a film yet to come, which is often a remake.
        return Match(candidates=tuple(movie_ids)) if query.ids else _one_of(movie_ids)
    for distance in (0, 1):
        if near := [pk for pk, year in namesakes if year and abs(year - query.year) == distance]:
            return _one_of(near, year_off=distance > 0)
    # A namesake of unknown year may be this film or its remake, so someone has to look.
    return Match(candidates=tuple(sorted(movie_id for movie_id, year in namesakes if year is None)))


def _one_of(movie_ids: list[int], *, year_off: bool = False) -> Match:
    if len(movie_ids) == 1:
        return Match(movie_ids[0], year_off=year_off)
    return Match(candidates=tuple(sorted(movie_ids)))
