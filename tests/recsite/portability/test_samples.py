"""Each sample file gives exactly its expected result, through the commands."""

import csv
import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import transaction

from catalog.sources.movielens.importing import import_movielens
from recsite.portability.readers.files import open_file
from recsite.portability.readers.reading import read_rows
from tests.factories import make_user
from tests.processes import ROOT

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
MOVIELENS = Path(os.environ.get("ML_LATEST_SMALL", ROOT / "ml-latest-small.zip"))


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def in_order(records):
    return sorted(records, key=lambda record: json.dumps(record, sort_keys=True))


@pytest.fixture(scope="class")
def _movielens_movies(django_db_setup, django_db_blocker, tmp_path_factory):
    if not MOVIELENS.exists():
        pytest.skip("ml-latest-small is absent.")
    folder = tmp_path_factory.mktemp("movielens")
    with zipfile.ZipFile(MOVIELENS) as archive:
        for name in ("movies.csv", "links.csv"):
            (folder / name).write_bytes(archive.read(f"ml-latest-small/{name}"))
    (folder / "ratings.csv").write_text("userId,movieId,rating,timestamp\n1,1,4.0,964982703\n")
    with django_db_blocker.unblock(), transaction.atomic():
        import_movielens(str(folder), name="films")
        yield
        transaction.set_rollback(True)


@pytest.mark.usefixtures("_movielens_movies")
class TestAgainstMovieLens:
    @pytest.mark.parametrize("name", EXPECTED)
    def test_the_result_is_exactly_as_expected(self, name):
        expected, member = EXPECTED[name], make_user()

        report = json.loads(run("import_ratings", member.username, SAMPLES / name, "--json"))

        # What the catalogue lacks is now the member's own, if a service wrote the row.
        added = member.imports.get().rows.filter(movie__owner=member).exclude(outcome="repeat")
        own = [{"title": row.title, "why": "not in the catalogue"} for row in added]
        ratings = [rating for rating in report["ratings"] if rating in expected["ratings"]]
        assert len(report["ratings"]) == len(ratings) + added.filter(mark="rating").count()
        exported = [
            {
                "imdb_id": row["imdb_id"] or None,
                "rating": float(row["rating"]),
                "rated_on": row["rated_on"] or None,
            }
            for row in csv.DictReader(io.StringIO(run("export_ratings", member.username)))
        ]
        assert in_order(exported) == in_order(report["ratings"])
        assert in_order(ratings) == in_order(expected["ratings"])
        assert in_order(report["not_imported"] + own) == in_order(expected["not_imported"])
        saved = member.watchlist.values_list("movie__imdb_id", flat=True)
        assert sorted(report["watchlist"]) == sorted(saved) == sorted(expected.get("watchlist", []))
        assert sum(report["counts"].values()) == report["rows"]


@pytest.mark.parametrize("name", EXPECTED)
def test_without_a_catalogue_the_format_scores_and_faults_are_read_right(name):
    reading = read_rows(open_file((SAMPLES / name).read_bytes(), name), {})

    assert reading.format.lower() == ("sheet" if name == "typed-sheet.csv" else name.split("-")[0])
    read = {(row.stars, row.marked_at and str(row.marked_at.date())) for row in reading.rows}
    assert read >= {(rating["rating"], rating["rated_on"]) for rating in EXPECTED[name]["ratings"]}
    assert [(row.title, row.outcome.replace("_", " ")) for row in reading.rows if row.outcome] == [
        (row["title"], row["why"])
        for row in EXPECTED[name]["not_imported"]
        if row["why"] in ("bad row", "not a film")
    ]
