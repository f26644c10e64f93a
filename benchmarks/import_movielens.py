"""Time import_movielens beside pandas plus the database's own bulk load, into the same tables and indexes.

    python -m benchmarks.import_movielens FOLDER [--postgres postgres://user@host/postgres] [--rate]

Both sides are whole processes on a new database. The floor loads only films, raters and ratings, in one
transaction, and checks nothing. With --rate, a member rates throughout the site's import.
"""

from __future__ import annotations

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
BLANKS = {
    "catalog_movie": {
        **dict.fromkeys(
            ["language", "plot", "plot_url", "poster_path", "imdb_id", "korean_title", "series"], ""
        ),
        **dict.fromkeys(["fame", "changed_at", "popularity", "acclaim"], 0),
        **dict.fromkeys(["genre_names", "spread", "edited_fields", "labelled_fields", "keywords"], "[]"),
    },
    "accounts_user": {
        **dict.fromkeys(["first_name", "last_name", "email"], ""),
        **dict.fromkeys(["is_superuser", "is_staff", "is_sample"], 0),
        **{"dataset": "floor", "password": "!", "is_active": 1, "date_joined": "2000-01-01 00:00:00"},
    },
    "catalog_rating": {"source": 4, "rough": 0},
}
MEMBER = """
import itertools, time
from catalog.ratings.writing import rate_movie
user, movie, longest = User.objects.create_user("member"), Movie.objects.create(title="Rated"), 0
for stars in itertools.cycle([1, 5]):
    start = time.monotonic()
    rate_movie(user=user, movie=movie, stars=stars)
    longest = max(longest, time.monotonic() - start)
    print(longest, flush=True)
    time.sleep(0.5)
"""


def load_floor(folder: Path) -> None:
    movies, ratings = pd.read_csv(folder / "movies.csv"), pd.read_csv(folder / "ratings.csv")
    raters = pd.Series(ratings.userId.unique())
    tables = {
        "catalog_movie": {"id": movies.movieId, "title": movies.title},
        "accounts_user": {"id": raters, "username": raters.astype(str), "rater_id": raters},
        "catalog_rating": {
            "user_id": ratings.userId,
            "movie_id": ratings.movieId,
            "stars": ratings.rating,
            "rated_at": ratings.timestamp * 10**6,
        },
    }
    url = os.environ.get("DATABASE_URL")
    with _connect(url) as database:
        for name, columns in tables.items():
            table = pd.DataFrame(columns | BLANKS[name])
            into = f"{name} ({', '.join(table)})"
            if url:
                with database.cursor().copy(f"COPY {into} FROM STDIN (FORMAT csv, NULL 'null')") as copy:
                    for start in range(0, len(table), 100_000):
                        copy.write(table[start : start + 100_000].to_csv(index=False, header=False))
            else:
                marks = ", ".join("?" * len(table.columns))
                database.executemany(f"INSERT INTO {into} VALUES ({marks})", table.itertuples(False, None))


def _connect(url: str | None):
    if url:
        import psycopg

        return psycopg.connect(url)
    database = sqlite3.connect(Path(os.environ["RECSITE_DATA_DIR"]) / "recsite.sqlite3")
    database.executescript("PRAGMA foreign_keys = ON; PRAGMA cache_size = -262144")
    return database


@contextmanager
def new_installation(server: str | None) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder, _new_database(server) if server else nullcontext("") as url:
        environment = os.environ | {"RECSITE_DATA_DIR": folder, "DATABASE_URL": url}
        subprocess.run([*MANAGE, "migrate", "-v0"], env=environment, check=True)
        yield environment


@contextmanager
def _new_database(server: str) -> Iterator[str]:
    name = f"recsite_benchmark_{uuid.uuid4().hex}"
    with _connect(server) as connection:
        connection.autocommit = True
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(label: str, command: list[str], environment: dict[str, str]) -> float:
    start = time.monotonic()
    process = subprocess.Popen(command, env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    if status:
        sys.exit(f"{label} failed")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of its own CPU, {megabytes:.0f} MB at most")
    return seconds


@contextmanager
def member_rating(environment: dict[str, str]) -> Iterator[None]:
    command = [*MANAGE, "shell", "-v0", "-c", MEMBER]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as member:
        assert member.stdout
        member.stdout.readline()
        try:
            yield
            if member.poll() is not None:
                sys.exit("A rating failed during the import.")
        finally:
            member.terminate()
        waits = member.stdout.read().split()
    print(f"the slowest of a member's {len(waits)} ratings meanwhile: {float(waits[-1]):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds movies.csv and ratings.csv")
    parser.add_argument("--postgres", help="a server on which to make and drop two databases")
    parser.add_argument("--rate", action="store_true", help="rate films during the import")
    parser.add_argument("--floor", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.floor:
        return load_floor(options.folder)
    with new_installation(options.postgres) as environment:
        floor = measure("floor", [sys.executable, __file__, str(options.folder), "--floor"], environment)
    with (
        new_installation(options.postgres) as environment,
        member_rating(environment) if options.rate else nullcontext(),
    ):
        site = measure("site", [*MANAGE, "import_movielens", str(options.folder)], environment)
    print(f"site / floor: {site / floor:.2f}")


if __name__ == "__main__":
    main()
