"""The public-domain film records (Wikidata, to 2014) that come with the bokeh-sampledata package."""

import re
import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ValidationError

from catalog.models import OutsideId
from catalog.movies.records import MovieRecord, main_language, split_names

# IMDb numbers titles as they come, and the records end in 2014. A later number belongs to a version that
# was split from the film afterwards, or to a newer namesake.
LAST_IMDB_NUMBER = 4_500_000
_DISAMBIGUATION = re.compile(r" \((?:\d{4} )?film\)$")
_NOT_A_PERSON = re.compile(r"list of .*|art director|dialogue writer")
_QUERY = """
    SELECT omdb.ID, imdbID, Title, Year, Runtime, Genre, Director, "Cast", Language, Country,
           Metacritic, Awards, Oscars, Reviews, BoxOffice
    FROM omdb LEFT JOIN tomatoes USING (ID) ORDER BY omdb.ID
"""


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
    is_late = int(row["imdbID"][2:]) > LAST_IMDB_NUMBER
    return MovieRecord(
        title=_DISAMBIGUATION.sub("", row["Title"]),
        year=row["Year"],
        ids={OutsideId.IMDB: "" if is_late else row["imdbID"], OutsideId.WIKIDATA: f"Q{row['ID']}"},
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
