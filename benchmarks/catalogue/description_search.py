"""Search the site's own catalogue by half-remembered descriptions of well-known films.

python -m benchmarks.catalogue.description_search [test|development]

Run it on the site that `make run` makes. The descriptions are model-labelled, and were written before any
premise was read. Search was tuned on the fifty of `development` alone.
"""

from __future__ import annotations

import csv
import os
import statistics
import sys
import time
from pathlib import Path

import django


def measure(name: str) -> None:
    from catalog.search.browse import browse_movies
    from catalog.search.matching import MovieQuery, match_movies

    with (Path(__file__).parent / "descriptions" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    meant = match_movies([MovieQuery([row["title"]], int(row["year"])) for row in rows])
    browse_movies(search="the first search reads the catalogue", limit=1)
    ranks, seconds = [], []
    for row, match in zip(rows, meant, strict=True):
        started = time.perf_counter()
        found = [movie.pk for movie in browse_movies(search=row["description"], limit=20)]
        seconds.append(time.perf_counter() - started)
        ranks.append(found.index(match.movie_id) + 1 if match.movie_id in found else None)
        if not ranks[-1] or ranks[-1] > 5:
            place = ranks[-1] or ("not found" if match.movie_id else "not in the catalogue")
            print(f"{row['title']}, {place}: {row['description']}")
    for depth in (1, 5, 20):
        print(f"In the first {depth}: {sum(bool(rank) and rank <= depth for rank in ranks)} of {len(rows)}")
    print(f"Median time: {1000 * statistics.median(seconds):.1f} ms")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    measure(sys.argv[1] if sys.argv[1:] else "test")
