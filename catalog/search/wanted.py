"""The films that rows of members' imports ask for."""

import html
from collections import Counter

from catalog.models import ImportRow
from catalog.search.matching import MovieQuery
from catalog.search.titles import parse_title


def movie_query(row: ImportRow) -> MovieQuery:
    titles, year = [html.unescape(row.title), row.original_title], row.year
    if row.title.endswith(")") and (parsed := parse_title(titles[0])).year:  # Such as "Heat (1995)".
        titles, year = [parsed.title, *parsed.other_titles, *titles], year or parsed.year
    # A film can be put on a watchlist before it is out.
    seen_in = row.marked_at.year if row.marked_at and row.mark != ImportRow.Mark.WATCHLIST else None
    return MovieQuery(tuple(dict.fromkeys(filter(None, titles))), year, dict(row.ids), seen_in)


def wanted_movies() -> list[MovieQuery]:
    """List the films that members' imports are waiting for, the most wanted first."""
    queries = map(
        movie_query, ImportRow.objects.waiting().filter(outcome=ImportRow.Outcome.MISSING).iterator()
    )
    counts = Counter((tuple(query.titles), query.year, tuple(query.ids.items())) for query in queries)
    return [MovieQuery(titles, year, dict(ids)) for (titles, year, ids), _ in counts.most_common()]
