"""Reading the three MovieLens layouts. Nothing is stored until all of a data set has been read."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import IO, Any

import pandas as pd
from django.core.exceptions import ValidationError
from django.utils.translation import gettext, gettext_noop

from catalog.models import OutsideId
from catalog.models.fields import EPOCH, MICROSECOND
from catalog.movies.records import MovieRecord, tidy
from catalog.search.matching import read_imdb_id
from catalog.search.titles import parse_title
from catalog.sources.decoding import decode, open_text
from catalog.sources.movielens.locating import File, Files, Layout
from catalog.sources.movielens.ratings import (
    UNDATED,
    RatingArrays,
    choose_raters,
    clean_ratings,
    clean_tags,
    rows_of_raters,
)
from catalog.sources.tables import LINES_ABOVE_HEADER, file_error, find_header, read_table
from recsite.core.progress import ProgressLog, silent

MAX_MOVIES = 1_000_000
CHUNK_ROWS, TAG_CHUNK_ROWS, CHUNKS_A_REPORT = 1_000_000, 200_000, 4
RATING_COLUMNS, TAG_COLUMNS = ["userid", "movieid", "rating"], ["userid", "movieid", "tag"]
GENRES_OF_100K = (
    "unknown|Action|Adventure|Animation|Children|Comedy|Crime|Documentary|Drama|Fantasy|Film-Noir|Horror"
    "|Musical|Mystery|Romance|Sci-Fi|Thriller|War|Western"
)
_WHOLE_NUMBER = re.compile(r"\s*([0-9]{1,15})(?:[.,]0+)?\s*")


@dataclass
class DataSetContents:
    movies: dict[int, MovieRecord]  # By the data set's id, in order.
    ratings: RatingArrays
    tags: pd.DataFrame
    skipped: Counter[str]

    @property
    def ends_at(self) -> datetime | None:
        latest = int(self.ratings.times.max(initial=UNDATED))
        return None if latest == UNDATED else EPOCH + latest * MICROSECOND


def read_contents(
    files: Files,
    *,
    most_ratings: int | None = None,
    without_ids: Set[tuple[str, str]] = frozenset(),
    progress: ProgressLog = silent,
) -> DataSetContents:
    """With `most_ratings` it reads the ratings twice, so as never to hold those that it leaves out."""
    skipped: Counter[str] = Counter()
    with _blaming(files.movies):
        movies = read_records(_movie_rows(files.movies, files.layout, skipped), skipped)
    if files.links:
        with _blaming(files.links):
            _read_links(files.links, movies)
    movies = {item: record for item, record in movies.items() if without_ids.isdisjoint(record.ids.items())}
    with _blaming(files.ratings):
        chunks = _counting(
            _rating_chunks(files.ratings, files.layout, skipped), gettext("Reading ratings"), progress
        )
        if most_ratings is not None:
            first = _rating_chunks(files.ratings, files.layout, Counter())
            raters = choose_raters(_counting(first, gettext("Choosing raters"), progress), most_ratings)
            chunks = rows_of_raters(chunks, raters)
        ratings = clean_ratings(chunks, list(movies), skipped)
    with _blaming(files.tags or files.movies):
        tag_chunks = _tag_chunks(files.tags, files.layout, skipped) if files.tags else ()
        return DataSetContents(movies, ratings, clean_tags(tag_chunks, list(movies), skipped), skipped)


def _counting(chunks: Iterable[pd.DataFrame], step: str, progress: ProgressLog) -> Iterator[pd.DataFrame]:
    for number, chunk in enumerate(chunks):
        if number and not number % CHUNKS_A_REPORT:
            progress(
                gettext("%(step)s: %(number)s rows so far")
                % {"step": step, "number": f"{number * CHUNK_ROWS:,}"}
            )
        yield chunk


def read_records(rows: Iterable[tuple[str, str, str]], skipped: Counter[str]) -> dict[int, MovieRecord]:
    """Read (id, title with year, genres) rows."""
    movies: dict[int, MovieRecord] = {}
    for number, text, genres in sorted(rows):
        item_id, (title, year, others) = _whole_number(number), parse_title(tidy(text))
        if item_id is None or not title:
            skipped[gettext_noop("films without an id or a title")] += 1
        elif item_id in movies:
            skipped[gettext_noop("films whose id is repeated")] += 1
        else:
            movies[item_id] = MovieRecord(title, year, other_titles=others, genres=genres.split("|"))
    if not movies:
        raise file_error(gettext("No films were found. Expected rows of a number, a title and genres."))
    return dict(sorted(movies.items()))


@contextmanager
def _blaming(file: File) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise file_error(f"{file.name}: {error.messages[0]}") from error
    except pd.errors.ParserError as error:
        raise file_error(f"{file.name}: {str(error).rpartition('error: ')[2].strip()}.") from error


@contextmanager
def _counting_long_rows(what: str, skipped: Counter[str]) -> Iterator[None]:
    """pandas's fast reader tells of the rows that it skips only in a warning."""
    with warnings.catch_warnings(record=True, action="always", category=pd.errors.ParserWarning) as heard:
        yield
    skipped[gettext_noop("%(what)s that could not be read") % {"what": what}] += sum(
        str(w.message).count("Skipping line") for w in heard
    )


def _whole_number(text: str) -> int | None:
    found = _WHOLE_NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def _split_lines(text: str, separator: str) -> Iterator[list[str]]:
    return (line.rstrip("\n").split(separator) for line in io.StringIO(text, newline=None) if line.strip())


def _movie_rows(file: File, layout: Layout, skipped: Counter[str]) -> Iterator[tuple[str, str, str]]:
    text = decode(file.read_bytes())
    if layout is Layout.CSV:
        expected = gettext("columns named movieId, title and genres")
        table = read_table(
            text, is_header={"movieid", "title"}.issubset, expected=expected, max_rows=MAX_MOVIES
        )
        for _, cells, overflows in table.rows:
            if overflows:
                skipped[gettext_noop("films with more values than columns")] += 1
            else:
                yield cells.get("movieid", ""), cells.get("title", ""), cells.get("genres", "")
    elif layout is Layout.DAT:
        for number, *rest in _split_lines(text, "::"):
            yield number, "::".join(rest[:-1]), "".join(rest[-1:])
    else:
        for number, *rest in _split_lines(text, "|"):
            flags = zip(GENRES_OF_100K.split("|"), rest[4:], strict=False)
            yield number, "".join(rest[:1]), "|".join(genre for genre, flag in flags if flag == "1")


def _read_links(file: File, movies: dict[int, MovieRecord]) -> None:
    if not (text := decode(file.read_bytes())).strip():
        return
    expected = gettext("columns named movieId, imdbId and tmdbId")
    table = read_table(text, is_header={"movieid"}.issubset, expected=expected, max_rows=MAX_MOVIES)
    for row in table.rows:
        if (item_id := _whole_number(row.cells.get("movieid", ""))) in movies:
            if imdb_id := read_imdb_id(row.cells.get("imdbid", "")):
                movies[item_id].ids[OutsideId.IMDB] = imdb_id
            if tmdb_id := _whole_number(row.cells.get("tmdbid", "")):
                movies[item_id].ids[OutsideId.TMDB] = str(tmdb_id)


def _rating_chunks(file: File, layout: Layout, skipped: Counter[str]) -> Iterator[pd.DataFrame]:
    if layout is Layout.CSV:
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            options = _csv_options(text, RATING_COLUMNS)
    elif layout is Layout.DAT:
        # pandas's fast reader takes one-letter separators, so "::" is two with an empty column between.
        options = {"sep": ":", "names": ["userid", 1, "movieid", 2, "rating", 3, "timestamp", "overflow"]}
    else:
        options = {"sep": "\t", "names": [*RATING_COLUMNS, "timestamp", "overflow"]}
    with file.open("rb") as data, _counting_long_rows("ratings", skipped):
        yield from pd.read_csv(
            data,
            **options,
            quoting=csv.QUOTE_NONE,  # A stray quote must not swallow the lines after it.
            encoding_errors="replace",
            on_bad_lines="warn",
            index_col=False,
            low_memory=False,
            chunksize=CHUNK_ROWS,
        )


def _tag_chunks(file: File, layout: Layout, skipped: Counter[str]) -> Iterator[pd.DataFrame]:
    data = decode(file.read_bytes()).replace("\0", "").encode()  # As text, it may take four times the room.
    if not data.strip():
        return
    if layout is Layout.DAT:
        lines = _split_lines(data.decode(), "::")
        rows = [(*row[:2], "::".join(row[2:-1]), row[-1]) for row in lines if len(row) > 3]
        yield pd.DataFrame(rows, columns=[*TAG_COLUMNS, "timestamp"])
        return
    options = _csv_options(open_text(data, "utf-8"), TAG_COLUMNS)
    with _counting_long_rows("tags", skipped):
        # Tags such as "NA" and "1984" are words.
        yield from pd.read_csv(
            open_text(data, "utf-8"),
            **options,
            dtype={"tag": str},
            keep_default_na=False,
            na_values=[""],
            on_bad_lines="warn",
            index_col=False,
            low_memory=False,
            chunksize=TAG_CHUNK_ROWS,
        )


def _csv_options(text: IO[str], needed: list[str]) -> dict[str, Any]:
    lines = list(islice(iter(lambda: text.readline(10_000), ""), LINES_ABOVE_HEADER))
    header = find_header(lines, set(needed).issubset)
    if header is None:
        raise file_error(
            gettext(
                "No header row was found. Expected UTF-8 text with columns named userId, "
                "movieId, %(needed)s and timestamp."
            )
            % {"needed": needed[-1]}
        )
    position, separator, columns = header
    names = [name if columns.index(name) == at else at for at, name in enumerate(columns)]
    return {"skiprows": position + 1, "sep": separator, "names": [*names, "overflow"]}
