"""Match a data set's films by titles respelled as people and services write them, with the ids hidden.

python -m benchmarks.catalogue.title_matching ml-2023.zip [SEED]

A tenth of the films are kept out of the catalogue, since real files name films that a site lacks. Each of
20,000 rows is a rating drawn from the data set. A row is right if it gets its film, or none where the
catalogue lacks it; reviewed if the member is asked; missed if a film that is there is called missing; and
wrong if it gets another film.
"""

from __future__ import annotations

import os
import random
import re
import sys
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable

import django
import pandas as pd
from anyascii import anyascii
from django.core.management import call_command

ROWS, ABSENT_SHARE = 20_000, 0.1
OUTCOMES = ("right", "reviewed", "missed", "wrong")
NUMERALS = {"II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6", "2": "II", "3": "III", "4": "IV"}
SPELLED = {"2": "Two", "3": "Three", "10": "Ten", "12": "Twelve", "40": "Forty", "50": "Fifty", "60": "Sixty"}

Row = tuple[str, int | None]
Respelling = Callable[[list[str], int, random.Random], Row]  # From a film's titles and year


def swap_words(title: str, swaps: dict[str, str]) -> str:
    return re.sub(r"\w+|&", lambda word: swaps.get(word[0], word[0]), title)


def mistype(title: str, rng: random.Random) -> str:
    at = rng.randrange(len(title))
    if len(title) < 6 or not title[at : at + 2].isalpha():
        return title
    return title[:at] + rng.choice([title[at + 1 : at + 2], title[at : at + 2][::-1]]) + title[at + 2 :]


RESPELLINGS: dict[str, Respelling] = {
    "As it is": lambda titles, year, rng: (titles[0], year),
    "Plain letters": lambda titles, year, rng: (re.sub(r"[^\w ]", "", anyascii(titles[0])).lower(), year),
    "No article": lambda titles, year, rng: (re.sub("^(The|An?) ", "", titles[0]), year),
    "Other numerals": lambda titles, year, rng: (swap_words(titles[0], NUMERALS).replace("Part ", ""), year),
    "Numbers and & in words": lambda titles, year, rng: (swap_words(titles[0], SPELLED | {"&": "and"}), year),
    "No subtitle": lambda titles, year, rng: (titles[0].split(": ")[0], year),
    "Subtitle alone": lambda titles, year, rng: (
        re.split("(?::| -) (?!Part|Vol|Chapter)", titles[0])[-1],
        year,
    ),
    "Another title": lambda titles, year, rng: (titles[-1], year),
    "A typo": lambda titles, year, rng: (mistype(titles[0], rng), year),
    "A year off": lambda titles, year, rng: (titles[0], year + rng.choice([-1, 1])),
    "No year": lambda titles, year, rng: (titles[0], None),
}


def measure(source: str, rng: random.Random) -> None:
    from catalog.models import Movie
    from catalog.movies.storing import store_records
    from catalog.search.matching import MovieQuery, match_movies
    from catalog.sources.movielens.locating import open_files
    from catalog.sources.movielens.reading import read_contents

    with open_files(source, lambda line: None) as files:
        movies = {number: movie for number, movie in read_contents(files).movies.items() if movie.year}
    with zipfile.ZipFile(source) as archive:
        ratings = pd.read_csv(archive.open(next(n for n in archive.namelist() if n.endswith("ratings.csv"))))
    ratings = ratings[ratings.movieId.isin(movies)]
    held = [number for number in movies if rng.random() >= ABSENT_SHARE]
    for movie in movies.values():
        movie.ids.clear()
    stored = store_records([movies[number] for number in held], {}, add=range(len(held))).movie_ids
    ids = {number: stored[at] for at, number in enumerate(held)}
    drawn = ratings.sample(ROWS, random_state=rng.randrange(2**32))
    counts = ratings.drop(drawn.index).movieId.value_counts()
    Movie.objects.bulk_update(
        [Movie(pk=pk, popularity=counts.get(number, 0)) for number, pk in ids.items()], ["popularity"], 500
    )

    kinds, queries = [], []
    for number, timestamp in zip(drawn.movieId, drawn.timestamp, strict=True):
        movie = movies[number]
        rows = {
            kind: respell([movie.title, *movie.other_titles], movie.year, rng)
            for kind, respell in RESPELLINGS.items()
        }
        kinds.append(rng.choice([k for k, row in rows.items() if k == "As it is" or row != rows["As it is"]]))
        title, year = rows[kinds[-1]]
        queries.append(MovieQuery([title], year, seen_in=time.gmtime(timestamp).tm_year))
    started = time.perf_counter()
    matches = match_movies(queries)
    seconds = time.perf_counter() - started

    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for number, kind, query, match in zip(drawn.movieId, kinds, queries, matches, strict=True):
        if match.candidates:
            outcome = "reviewed"
        else:
            outcome = (
                "right" if match.movie_id == ids.get(number) else "wrong" if match.movie_id else "missed"
            )
        if outcome == "wrong":
            taken = Movie.objects.get(pk=match.movie_id)
            print(f"{query.titles[0]} ({query.year}), of {movies[number].year}, went to {taken}")
        for group in (kind, "Films that are there" if number in ids else "Films that are not", "All"):
            tallies[group][outcome] += 1
    print(f"\n| Rows | Count | {' | '.join(map(str.title, OUTCOMES))} |\n|---|---|---|---|---|---|")
    for group in (*RESPELLINGS, "Films that are there", "Films that are not", "All"):
        total = tallies[group].total()
        shares = " | ".join(f"{tallies[group][outcome] / total:.2%}" for outcome in OUTCOMES)
        print(f"| {group} | {total:,} | {shares} |")
    print(f"\nMatched in {seconds:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RECSITE_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="recsite.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        measure(sys.argv[1], random.Random(int(sys.argv[2]) if sys.argv[2:] else 0))


if __name__ == "__main__":
    main()
