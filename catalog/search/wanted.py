"""The films that members ask for: those of their imports' rows, and their private films."""

import html
from collections import Counter
from itertools import chain

from django.db.models import Q, QuerySet

from catalog.models import ImportRow, Movie, OutsideId
from catalog.search.matching import MovieQuery
from catalog.search.titles import parse_title


def movie_query(row: ImportRow) -> MovieQuery:
    titles, year = [html.unescape(row.title), row.original_title], row.year
    if row.title.endswith(")") and (parsed := parse_title(titles[0])).year:  # Such as "Heat (1995)".
        titles, year = [parsed.title, *parsed.other_titles, *titles], year or parsed.year
    is_seen = row.mark in (ImportRow.Mark.RATING, ImportRow.Mark.WATCHED, ImportRow.Mark.SEEN)
    seen_in = row.marked_at.year if row.marked_at and is_seen else None
    return MovieQuery(tuple(dict.fromkeys(filter(None, titles))), year, dict(row.ids), is_seen, seen_in)


def private_movie_query(movie: Movie) -> MovieQuery:
    details = movie.private_details
    assert details is not None
    # A database may give a JSON object's keys back in any order.
    ids = sorted(details["ids"].items(), key=lambda pair: pair[0] != OutsideId.IMDB)
    return MovieQuery((movie.title, *details["other_titles"]), movie.year, dict(ids))


def _missing_rows() -> QuerySet[ImportRow]:
    """A row under review counts too if it has a year: its candidates may only resemble its film."""
    return ImportRow.objects.waiting().filter(Q(outcome=ImportRow.Outcome.MISSING) | Q(year__isnull=False))


def _private_movies() -> QuerySet[Movie]:
    return Movie.all_objects.filter(owner__isnull=False).only("title", "year", "private_details")


def count_wanted_movies() -> int:
    """Count each film once for every member or row that wants it."""
    return _missing_rows().count() + _private_movies().count()


def wanted_movies() -> list[MovieQuery]:
    """List the films that members are waiting for, the most wanted first."""
    queries = chain(
        map(movie_query, _missing_rows().iterator()), map(private_movie_query, _private_movies().iterator())
    )
    counts = Counter((tuple(query.titles), query.year, tuple(query.ids.items())) for query in queries)
    return [MovieQuery(titles, year, dict(ids)) for (titles, year, ids), _ in counts.most_common()]
