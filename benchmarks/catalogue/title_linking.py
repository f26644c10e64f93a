"""Check enrich's matching by title against a data set's own IMDb ids, which it is not shown.

python -m benchmarks.catalogue.title_linking ml-latest-small.zip
"""

from __future__ import annotations

import os
import sys
import tempfile

import django
from django.core.management import call_command


def compare(source: str) -> None:
    from catalog.movies.linking import link_records
    from catalog.movies.storing import store_records
    from catalog.sources.movielens.locating import open_files
    from catalog.sources.movielens.reading import read_contents
    from catalog.sources.public_records import read_public_records

    with open_files(source, print) as files:
        movies = list(read_contents(files).movies.values())
    truths = [movie.ids.pop("imdb", "") for movie in movies]
    positions = {pk: at for at, pk in store_records(movies, {}, add=range(len(movies))).movie_ids.items()}
    records = read_public_records()
    pairs = [(records[at], positions[pk]) for at, pk in link_records(records, loosely=True).movie_ids.items()]
    differing = [(record, at) for record, at in pairs if record.ids.get("imdb", truths[at]) != truths[at]]
    for record, at in differing:
        print(f"{movies[at].title} ({movies[at].year}) {truths[at]} -> {record.title} {record.ids['imdb']}")
    findable = len({record.ids.get("imdb") for record in records}.intersection(truths))
    print(f"found {len(pairs) - len(differing):,} of {findable:,}; {len(differing)} more got another IMDb id")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RECSITE_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="recsite.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        compare(sys.argv[1])


if __name__ == "__main__":
    main()
