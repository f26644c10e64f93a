import io

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from catalog.models import Movie
from catalog.movies.records import MovieRecord
from catalog.movies.storing import store_records
from catalog.sources import sheet
from tests.catalog.checks import names
from tests.factories import make_movie
from tests.recsite.portability.files import workbook

pytestmark = pytest.mark.django_db

SHEET = """title,year,imdb_id,genres,directors,cast,runtime,language,plot
Amélie,2001,tt0211915,Comedy|Romance,Jean-Pierre Jeunet,"Audrey Tautou, Ed Begley, Jr.",122,French,"She helps.
Quietly."
"""


def upload(text, encoding="utf-8"):
    return sheet.import_films(io.BytesIO(text.encode(encoding)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SHEET, "utf-8"),
        (SHEET, "utf-16"),
        (SHEET.replace("\n", "\r\n"), "cp1252"),
        ("Film\n\n" + SHEET.replace(", ", "\0").replace(",", ";").replace("\0", ", ") + ";;\n", "utf-8"),
        (
            SHEET.replace("title,year,imdb_id,genres,directors", "Name,Released,IMDb ID,Genre,Director"),
            "utf-8",
        ),
        (SHEET.replace("2001", "25/04/2001").replace("122", "2h 2m").replace("French", "french"), "utf-8"),
        (SHEET.replace("Amélie,2001", "Amélie (2001),").replace("122", "122 min"), "utf-8"),
    ],
)
def test_a_film_arrives_whole_however_the_file_was_saved(text, encoding):
    assert upload(text, encoding).done["films added"] == 1
    assert upload(text, encoding).done["unchanged"] == 1
    movie = Movie.objects.get()
    assert (str(movie), movie.imdb_id, movie.runtime, movie.language) == (
        "Amélie (2001)",
        "tt0211915",
        122,
        "French",
    )
    assert (movie.genre_names, movie.plot) == (["Comedy", "Romance"], "She helps.\nQuietly.")
    assert names(movie, "actor") == ["Audrey Tautou", "Ed Begley, Jr."]


def test_the_file_replaces_what_it_gives_and_counts_as_an_edit():
    movie = make_movie(
        "The Matrix", 1999, cast=["Wrong"], genres=["Action"], runtime=1, labelled_fields=["cast"]
    )
    upload('title,year,cast,genres,runtime\n"matrix, the",1999,Keanu Reeves,,136\n')
    store_records([MovieRecord("The Matrix", cast=["Another"])], {0: movie.pk})
    movie.refresh_from_db()
    assert (movie.title, movie.genre_names, movie.runtime) == ("The Matrix", ["Action"], 136)
    assert (names(movie, "actor"), movie.credits_model_labelled) == (["Keanu Reeves"], False)
    assert {"cast", "runtime"} <= set(movie.edited_fields)


def test_doubtful_and_bad_rows_are_named_and_change_nothing():
    make_movie("Dune", 1984, ids={"imdb": "tt0087182"})
    for _ in range(2):
        make_movie("Emma", 1996)
    rows = [
        "Dune,,,x",
        "Emma,1996,,x",
        "Heat,1995,tt0087182,x",
        ",2000,,x",
        "Soon,someday,,x",
        "Odd,2000,nm123,x",
        "Slipped,2000,,x,y",
        "New,2020,,",
        "NEW,2020,,x",
        "Dune,1985,,",
        "Total,,,",
    ]
    report = upload("\n".join(["title,year,imdb,plot", *rows]))
    assert (report.done["films added"], report.skipped["rows"]) == (2, 9)
    assert [note.partition(":")[0] for note in report.notes] == [
        f"Line {n}" for n in (2, 3, 4, 5, 6, 7, 8, 10, 11, 12)
    ]
    assert not Movie.objects.exclude(plot="").exists()


def test_namesakes_with_their_own_ids_are_two_films():
    upload("title,year,imdb\nChaos,2005,tt0402910\nChaos,2005,tt0405977\n")
    assert Movie.objects.count() == 2


def test_files_that_cannot_be_used_are_refused(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    for name, message in [("a.csv", "no column named “title”"), ("absent.csv", "could not be read")]:
        with pytest.raises(CommandError, match=message):
            call_command("import_films", tmp_path / name)
    monkeypatch.setattr(sheet, "MAX_BYTES", 20)
    with pytest.raises(ValidationError, match="larger than"):
        upload(SHEET)


@pytest.mark.parametrize("year", ["1999", ""])
def test_a_row_with_another_films_id_overwrites_nothing(year):
    make_movie("The Matrix", 1999, ids={"imdb": "tt0133093"})
    make_movie("Fight Club", 1999)
    report = upload(f"title,year,imdb_id\nFight Club,{year},tt0133093\n")
    assert report.notes == ["Line 2: its id belongs to The Matrix (1999)."]
    assert Movie.objects.get(imdb_id="tt0133093").title == "The Matrix"


def test_a_sheet_in_an_unclear_encoding_renames_nothing(db, tmp_path):
    solaris = make_movie("Solaris", 1972, ids={"imdb": "tt0069293"})
    (path := tmp_path / "films.csv").write_bytes("title,imdb_id\nСолярис,tt0069293".encode("cp1251"))
    with pytest.raises(CommandError, match="--encoding cp1251  Cyrillic: Солярис"):
        call_command("import_films", path)
    solaris.refresh_from_db()
    assert solaris.title == "Solaris"

    call_command("import_films", path, "--encoding", "windows-1251", stdout=io.StringIO())
    solaris.refresh_from_db()
    assert solaris.title == "Солярис"


def test_films_come_from_the_first_sheet_of_a_workbook_that_lists_any(db):
    sheets = {"Notes": [["Read me"]], "Films": [["제목", "연도", "상영시간"], [1917, 2019, "119분"]]}
    report = sheet.import_films(io.BytesIO(workbook(sheets)))
    assert list(Movie.objects.values_list("title", "year", "runtime")) == [("1917", 2019, 119)]
    assert report.notes == ["Sheets that were not read: Notes."]
