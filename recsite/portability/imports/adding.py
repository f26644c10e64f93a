"""Making a row's film the member's own, when nobody has it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from catalog.models import ImportRow
from catalog.movies.private import NewMovie, PrivateMovies, has_room, limit_message
from catalog.movies.records import MovieRecord, split_names
from catalog.search.wanted import movie_query
from catalog.sources.sheet import BadRow, read_runtime, split_genres
from recsite.accounts.models import User


def add_movies(user: User, rows: Sequence[ImportRow]) -> None:
    """Give the rows private films, and leave them ready to be applied. Call it under `lock_member`."""
    if not rows:
        return
    movies = (NewMovie(_record(row), row.candidates) for row in rows)
    added = PrivateMovies(user).add(list(movies), imported=True) if has_room(user) else [None] * len(rows)
    at_limit = limit_message()  # One string for them all
    for row, movie_id in zip(rows, added, strict=True):
        if movie_id:
            row.movie_id, row.outcome = movie_id, ""
        else:
            row.note = at_limit


def _record(row: ImportRow) -> MovieRecord:
    query, details, runtime = movie_query(row), row.details or {}, None
    with suppress(BadRow):
        runtime = read_runtime(details.get("runtime", ""))
    title, *other_titles = query.titles or [""]
    record = MovieRecord(
        title,
        query.year,
        dict(query.ids),
        other_titles,
        split_genres(details.get("genres", "")),
        split_names(details.get("directors", "")),
        runtime=runtime,
    )
    record.title = record.title or "?"  # A title of control characters alone is tidied away.
    return record
