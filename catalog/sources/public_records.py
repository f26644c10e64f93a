"""The public-domain film records (Wikidata, to 2014) that come with the bokeh-sampledata package."""

import re
import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ValidationError

from catalog.models import Movie, OutsideId
from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord, main_language, split_names
from catalog.movies.storing import settle_catalogue, store_records, worth_adding
from recsite.core.progress import Progress, Report, silent

_DISAMBIGUATION = re.compile(r" \((?:\d{4} )?film\)$")
_NOT_A_PERSON = re.compile(r"list of .*|art director|dialogue writer")
_QUERY = """
    SELECT omdb.ID, imdbID, Title, Year, Runtime, Genre, Director, "Cast", Language, Country,
           Metacritic, Awards, Oscars, Reviews, BoxOffice
    FROM omdb LEFT JOIN tomatoes USING (ID) ORDER BY omdb.ID
"""


def enrich(*, add_films: bool = False, progress: Progress = silent) -> Report:
    """Fill the gaps in the catalogue's films. With `add_films`, also add the records it lacks."""
    progress("Reading the public-domain film records")
    records = read_public_records()
    progress(f"Matching {len(records):,} records to the catalogue")
    links = link_records(records, loosely=True)
    missing = worth_adding(records, links) if add_films else []
    progress(f"Storing the details of {len(links.movie_ids) + len(missing):,} films")
    stored = store_records(records, links.movie_ids, add=missing)
    settle_catalogue()
    report = Report()
    report.done.update({"films matched": len(links.movie_ids), "films given new details": stored.changed})
    if add_films:
        report.done["films added"] = stored.added
    report.skipped["records that could not be told apart from another film"] = len(links.doubtful)
    report.skipped["films that have no record"] = Movie.objects.count() - len(stored.movie_ids)
    return report


def read_public_records() -> list[MovieRecord]:
    with closing(sqlite3.connect(f"{_database().as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [_record(row) for row in database.execute(_QUERY)]


def _database() -> Path:
    if not find_spec("bokeh_sampledata"):
        raise ValidationError("The film records are not installed: pip install 'bokeh-sampledata>=2026.3'")
    from bokeh_sampledata.movies_data import movie_path

    return Path(movie_path)


def _record(row: sqlite3.Row) -> MovieRecord:
    cast = [name for name in split_names(row["Cast"]) if not _NOT_A_PERSON.fullmatch(name)]
    return MovieRecord(
        title=_DISAMBIGUATION.sub("", row["Title"]),
        year=row["Year"],
        ids={OutsideId.IMDB: row["imdbID"], OutsideId.WIKIDATA: f"Q{row['ID']}"},
        genres=row["Genre"].split(", "),
        directors=split_names(row["Director"]),
        cast=cast,
        runtime=round(row["Runtime"] or 0),
        language=main_language((row["Language"] or "").split(", "), (row["Country"] or "").split(", ")),
        fame=_fame(row, len(cast)),
    )


def _fame(row: sqlite3.Row, cast_size: int) -> float:
    """Add up signs of a film being known: takings, reviews, awards, and how much cast people have listed."""
    signs = (
        ((row["BoxOffice"] or 0) / 1e8) ** 0.5
        + (row["Reviews"] or 0) / 150
        + min(cast_size, 60) / 20
        + (row["Oscars"] ** 0.5 + bool(row["Awards"]) + bool(row["Metacritic"])) / 2
    )
    return round(signs / (signs + 3), 6)
