"""Time search in a catalogue of 91,000 films, before and after a film is added or edited.

python -m benchmarks.catalogue.search_index [FILMS]

The films are the offline records and the starter catalogue, then their words, premises and people recombined.
"""

from __future__ import annotations

import os
import random
import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import django
from django.core.management import call_command

QUERIES = (
    *("matrix", "the godfathr", "nolan", "batmn nolan", "ㄱㅅㅊ"),
    *("time loop comedy", "a linguist who tries to talk to aliens"),
)


def fill_catalogue(size: int, rng: random.Random) -> None:
    from catalog.movies.storing import settle_catalogue, store_records
    from catalog.sources.public_records import read_public_records
    from catalog.sources.starter.table import read_starter_records

    starters = read_starter_records()
    real = [replace(record, ids={}) for record in (*starters, *read_public_records())]
    words = [word for record in real for word in record.title.split()]
    invented = [
        replace(
            rng.choice(real),
            title=" ".join(rng.sample(words, rng.randint(1, 4))),
            other_titles=[],
            korean_title="",
            plot=rng.choice(starters).plot,
            fame=0,
        )
        for _ in range(size - len(real))
    ]
    records = [*real, *(replace(record, cast=record.cast[:5]) for record in invented)][:size]
    store_records(records, {}, add=range(len(records)))
    settle_catalogue()


def milliseconds(work: Callable[[], object]) -> float:
    """Count this process's own time, which a busy machine disturbs least."""
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def measure() -> None:
    from catalog.models import Movie
    from catalog.movies.refreshing import refresh_movies
    from catalog.search.browse import browse_movies
    from catalog.search.indexing.segments import Segment

    def search(query: str) -> float:
        return milliseconds(lambda: browse_movies(search=query, limit=20))

    print(f"First search, which builds the index: {search('the') / 1000:.1f} s")
    for query in QUERIES:
        print(f"{query}: {statistics.median(search(query) for _ in range(9)):.1f} ms")
    added, edited = [], []
    for number, pk in enumerate(Movie.objects.values_list("id", flat=True)[:9]):
        new = Movie.objects.create(title=f"Quillwort {number}", year=2026)
        refresh_movies([new.pk])
        added.append(search("matrix"))
        assert browse_movies(search=new.title, limit=1) == [new]
        Movie.objects.filter(pk=pk).update(title=f"Edited {number}")
        refresh_movies([pk])
        edited.append(search("matrix"))
    print(f"matrix, just after a film is added: {statistics.median(added):.1f} ms")
    print(f"matrix, just after a film is edited: {statistics.median(edited):.1f} ms")
    tracemalloc.start()
    segment = Segment()
    kept, peak = tracemalloc.get_traced_memory()
    print(f"Index of {len(segment.movie_ids):,} films: {kept / 1e6:.0f} MB, {peak / 1e6:.0f} MB while built")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RECSITE_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="recsite.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        fill_catalogue(int(sys.argv[1]) if sys.argv[1:] else 91_000, random.Random(0))
        measure()


if __name__ == "__main__":
    main()
