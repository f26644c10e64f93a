"""Reading the starter catalogue's tables."""

import csv
import hashlib
import re
from importlib.resources import files

from catalog.models import OutsideId
from catalog.movies.records import MovieRecord, PersonIdentity

# By band, from 1. The public records' fame, which sees less, seldom passes 0.7.
FAME = (0.35, 0.5, 0.65, 0.78, 0.9, 0.95, 0.99)
REPUTATION = (2.1, 2.8, 3.35, 3.8, 4.15, 4.35)  # The middle of each band of acclaim, in stars.
_MOVIES, _PEOPLE = (files(__package__) / name for name in ("movies.csv", "people.csv"))
_QUALIFIED = re.compile(r"(?P<name>.*?)(?: \[(?P<qualifier>.+)\])?")  # "Steve McQueen [director]"


def edition() -> str:
    """Give a name that changes whenever the tables do."""
    return hashlib.sha256(_MOVIES.read_bytes() + _PEOPLE.read_bytes()).hexdigest()[:16]


def read_starter_records() -> list[MovieRecord]:
    with _PEOPLE.open(encoding="utf-8") as people, _MOVIES.open(encoding="utf-8") as movies:
        korean_names = {row["name"]: row["korean_name"] for row in csv.DictReader(people)}
        return [_record(row, korean_names) for row in csv.DictReader(movies)]


def _record(row: dict[str, str], korean_names: dict[str, str]) -> MovieRecord:
    identities = {}

    def people(column: str) -> list[str]:
        found = [match for text in row[column].split("|") if (match := _QUALIFIED.fullmatch(text))]
        for person in found:
            if person["qualifier"] or person[0] in korean_names:
                identities[person["name"]] = PersonIdentity(
                    "", person["qualifier"] or "", korean_names.get(person[0], "")
                )
        return [person["name"] for person in found]

    def number(column: str) -> int | None:
        return int(row[column]) if row[column] else None

    return MovieRecord(
        row["title"],
        number("year"),
        ids={OutsideId.STARTER: row["id"], OutsideId.MOVIELENS: row["movielens_id"]},
        other_titles=row["other_titles"].split("|"),
        korean_title=row["korean_title"],
        genres=row["genres"].split("|"),
        directors=people("directors"),
        leads=people("leads"),
        identities=identities,
        runtime=number("runtime"),
        language=row["language"],
        series=row["series"],
        series_part=number("part"),
        minimum_age=number("minimum_age"),
        fame=FAME[int(row["fame"]) - 1],
        reputation=REPUTATION[int(row["acclaim"]) - 1],
        keywords=row["keywords"].split("|"),
        plot=row["premise"],
        model_labelled=True,
    )
