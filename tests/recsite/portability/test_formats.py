"""Files of the same kinds as the samples, as services write them and people save them."""

import json
import zipfile

import pytest
from django.core.exceptions import ValidationError

from recsite.portability.imports.report import without_ratings
from recsite.portability.readers import files
from recsite.portability.readers.questions import UnclearError
from tests.recsite.portability.files import (
    IMDB,
    LETTERBOXD,
    SHEET,
    bring,
    dates,
    outcomes,
    stars,
    titles,
    zipped,
)

pytestmark = pytest.mark.usefixtures("movies")

MOVIE_LIST = "Date,Name,Year,Letterboxd URI\n2021-03-04,Jaws,1975,u\n"
LETTERBOXD_LIST = (
    "Letterboxd list export v7\nDate,Name,Tags,URL,Description\n2020-01-01,Heat,,u,\n\n"
    "Position,Name,Year,URL,Description\n1,Jaws,1975,u,\n"
)
IMDB_LIST = "Position,Const,Created,Title,Title Type,Year,Your Rating,Date Rated\n1,tt0073195,2020-01-01,Jaws,Movie,1975,,\n"  # noqa: E501
TRAKT_CSV = (
    "rated_at,type,title,year,trakt_rating,trakt_id,imdb_id,tmdb_id,season_number,episode_title,rating\n"
)


def trakt(title, year, tmdb=None, **fields):
    return {"movie": {"title": title, "year": year, "ids": {"trakt": 1, "tmdb": tmdb}}, **fields}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Watched Date\n2023-01-01,Heat,1995,u,4.5,,2021-03-24",
        "imdbID,Title,Rating,Rating10,WatchedDate\ntt0113277,,,9,2021-03-24",
        "Position,Const,Created,Title,Title Type,Your Rating,Date Rated\n1,tt0113277,2010-01-01,x,Movie,9,2021-03-24",  # noqa: E501
        "Const;Bewertung;Datum;Titel;URL;Art;a;b;c;d;e;f;g\ntt0113277;9;24.03.2021;Heat;;Film;;;1995;;;;",
        "Kennung;Wertung;Am;Name;URL;Art;a;b;c;d;e;f;g\ntt0113277;9;24.03.2021;x;https://imdb.com/title/tt0113277",
        "Nr,Const,a,b,c,Titre,d,URL,Type,e,f,g,h,i,j,k,Note,Le\n1,tt0113277,,,,x,,,Film,,,,,,,,9,2021-03-24",
        "Title,Year,Rating,Stars,Viewed\nHeat,1995,R,4.5,2021-03-24",
        "Title,Year,Date,Rating\nHeat,1995,2021-03-24,4.5,long, but good",
        "Title,Year,Score,Date\nHeat,1995,90,2021-03-24",
        TRAKT_CSV + "2021-03-24T12:00:00Z,movie,Heat,1995,8.1,5,,949,,,9",
        "Rating, Film Name, Year, Date Rated, Mini Review, URL, IMDB ID\n88,Heat,1995,24 Mar 2021,,u,",
        "userId,movieId,rating,timestamp\n7,6,4.5,1616587200",
        "Film\tJahr\tBewertung\tDatum\nHeat\t1995\t4,5\t24.3.21",
        "Movie,IMDb Rating,My Rating (1-10),Date\nHeat (1995),8.3,9,3/24/2021",
        "| title | rating | date |\n|---|---|---|\n| Heat | ★★★★½ | 44279 |",
        "title,year,type,rating,date\nHeat,1995.0,Thriller,9/10,2021/03/24",
        json.dumps([{"title": "Heat", "year": 1995, "rating": 4.5, "date": "2021-03-24"}]),
        zipped({"a/Mine.CSV": IMDB + "tt0113277,9,2021-03-24,Heat,,,,", "__MACOSX/._a.csv": b"\x81"}),
    ],
    ids=range(18),
)
def test_each_spelling_gives_the_same_rating_and_date(member, text):
    bring(member, text)
    assert (stars(member), dates(member)) == ({"Heat": 4.5}, {"Heat": "2021-03-24"})


@pytest.mark.parametrize(
    "text",
    [
        IMDB + ",9,2021-03-24,Heat,,Épisode télévisé,,1995",
        TRAKT_CSV + "2021-03-24T12:00:00Z,episode,Some Show,1995,8.1,5,,949,1,Heat,9",
        "Score,Film Name,Year,Mini Review,URL\n90,Heat,1995,,https://www.criticker.com/tv/Heat/",
        "title,year,type,rating\nHeat,1995,TV show,4",
    ],
    ids=range(4),
)
def test_a_series_is_never_rated_as_the_film_of_its_name(member, text):
    assert [(row.title, why) for row, why in without_ratings(bring(member, text))] == [("Heat", "not a film")]
    assert stars(member) == {}


def test_a_type_in_an_unknown_language_is_matched_by_id_alone(member):
    job = bring(member, IMDB + "tt0113277,9,,Heat,,Kvikmynd,,1995\ntt0000007,9,,Jaws,,Þáttur,,1975")
    assert outcomes(job) == ["rated", "ambiguous"]


def test_trakts_zip_brings_ratings_watched_films_and_the_watchlist(member):
    export = {
        "me/ratings/ratings-movies-1.json": [
            trakt("Heat", 1995, rating=8, rated_at="2021-03-24T12:00:00.000Z")
        ],
        "me/ratings/ratings-shows.json": [],
        "me/watched/watched-movies.json": [
            trakt(title, year, last_watched_at="2022-01-01T12:00:00.000Z")
            for title, year in (("Heat", 1995), ("Jaws", 1975))
        ],
        "me/lists/watchlist.json": [trakt("Oben", 2009, 14160, listed_at="2020-01-01T12:00:00.000Z")],
        "me/collection/collection-movies.json": [trakt("Amélie", 2001)],
    }
    job = bring(member, zipped({name: json.dumps(items) for name, items in export.items()}))
    assert stars(member) == {"Heat": 4}
    assert (titles(member.hidden_movies), titles(member.watchlist)) == (["Jaws"], ["Up"])
    assert "collection-movies.json" in job.notes[-1]


def test_a_film_is_reported_once_however_many_files_of_a_zip_name_it(member):
    export = {"ratings.csv": LETTERBOXD + ",Jaws,1975,u,7", "watched.csv": MOVIE_LIST}
    assert [why for _, why in without_ratings(bring(member, zipped(export)))] == ["bad row"]


def test_letterboxds_lists_are_left_unread(member):
    export = {"ratings.csv": LETTERBOXD + ",Up,2009,u,3", "watchlist.csv": MOVIE_LIST.splitlines()[0]}
    bring(member, zipped(export | {"likes/lists.csv": MOVIE_LIST, "lists/watchlist.csv": LETTERBOXD_LIST}))
    assert (stars(member), titles(member.hidden_movies), titles(member.watchlist)) == ({"Up": 3}, [], [])


@pytest.mark.parametrize(
    ("text", "name", "answers", "seen"),
    [
        (MOVIE_LIST, "watched.csv", {}, True),
        (MOVIE_LIST, "Watchlist (1).csv", {}, False),
        (LETTERBOXD + "2021-03-04,Jaws,1975,u,", "ratings.csv", {}, True),
        (LETTERBOXD_LIST, "sharks.csv", {"unrated": "watchlist"}, False),
        (IMDB_LIST, "WATCHLIST.csv", {}, False),
        (IMDB_LIST, "1f3a.csv", {"unrated": "seen"}, True),
        (
            "movie_id,imdb_id,tmdb_id,average_rating,title\n1387,0073195,578,3.9,Jaws (1975)",
            "a.csv",
            {},
            False,
        ),
    ],
    ids=range(7),
)
def test_unrated_films_are_seen_or_saved_as_the_file_says(member, text, name, answers, seen):
    bring(member, text, name, **answers)
    expected = (["Jaws"], []) if seen else ([], ["Jaws"])
    assert (titles(member.hidden_movies.filter(reason="seen")), titles(member.watchlist)) == expected


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        (SHEET + "Heat,1995,8,\nUp,2009,4,", ["scale"]),
        (SHEET + "Heat,1995,4,03/04/2018", ["date_order"]),
        (SHEET + "Heat,1995,4,03/04/2018\nUp,2009,4,13/04/2018\nJaws,1975,4,04/13/2018", ["date_order"]),
        (SHEET + "Heat,1995,8,03/04/2018", ["scale", "date_order"]),
        ("Film Name,Year,Score,Date Rated\nHeat,1995,8,", ["scale"]),
        ("Score,Film Name,Mini Review\n" + "8,Heat,\n" * 20, ["scale"]),
        (MOVIE_LIST, ["unrated"]),
        (LETTERBOXD_LIST, ["unrated"]),
        (IMDB_LIST, ["unrated"]),
    ],
    ids=range(9),
)
def test_what_the_file_cannot_tell_is_asked(member, text, questions):
    with pytest.raises(UnclearError) as unclear:
        bring(member, text, "films.csv")
    assert list(unclear.value.causes) == questions
    assert not member.imports.exists()


def test_release_dates_tell_the_order_of_day_and_month(member):
    bring(member, "Const,Your Rating,Date Rated,Title,Release Date\ntt0113277,9,03/04/2018,Heat,12/15/1995")
    assert dates(member) == {"Heat": "2018-03-04"}


def test_a_sheet_of_title_year_and_rating_needs_no_header(member):
    job = bring(member, "Heat;1995;4,5\r\nUp;2009;3")
    assert (stars(member), job.rows.earliest("id").line) == ({"Heat": 4.5, "Up": 3}, 1)


def test_an_unrated_film_in_a_sheet_is_seen_only_if_it_has_a_date(member):
    job = bring(member, "title,rating,watched\nHeat,4,yes\nUp,,no\nJaws,,2020-01-01")
    assert (outcomes(job), titles(member.hidden_movies)) == (["rated", "no_rating", "seen"], ["Jaws"])


def test_a_column_of_empty_ratings_needs_no_question(member):
    assert outcomes(bring(member, SHEET + "Heat,1995,,")) == ["no_rating"]


def test_namesakes_with_no_year_are_each_reviewed(member):
    job = bring(member, SHEET + "Emma,,2,\nEmma,,4,\nEmma,,4,")
    assert outcomes(job) == ["ambiguous", "ambiguous", "ambiguous"]


def test_rows_that_may_have_slipped_are_bad_rows(member):
    job = bring(member, "title,year,rating\nHeat,1995,4,5\nUp,209,4\n,1975,3\nJaws,1975,0\nAmélie,n/a,3")
    assert outcomes(job) == ["bad_row"] * 4 + ["rated"]


def test_a_rounded_rating_and_a_dropped_date_are_reported(member):
    job = bring(member, SHEET + "Heat,1995,3.7,\nUp,2009,4,last spring\nJaws,1975,4,2190-01-01")
    assert (stars(member)["Heat"], set(dates(member).values())) == (3.5, {None})
    assert all(job.rows.values_list("note", flat=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (SHEET, "no rows"),
        ("Heat,4\nUp,3\n", "columns named title, year and rating"),
        ("title,rating,rating\nHeat,4,8", "Two columns"),
        ("userId,movieId,rating\n1,6,4\n2,6,3", "several people"),
        (bytes(range(256)), "not text"),
        ('[{"title": "Heat",]', "damaged at line 1"),
        ("[" * 100_000, "nested too deeply"),
        ('{"results": []}', "lists no films"),
        ('{"format": "recsite", "version": 2}', "another version"),
        (zipped({"[Content_Types].xml": ""}), "CSV UTF-8"),
        (zipped({"notes.csv": "a,b\n1,2"}), "holds no ratings"),
        (zipped({"ratings.csv": SHEET * 50})[:-30], "damaged"),
        (zipped({"ratings.csv": SHEET}, zipfile.ZIP_BZIP2), "unusual compression"),
    ],
    ids=range(14),
)
def test_a_refusal_names_the_cause_and_leaves_nothing(member, content, message):
    with pytest.raises(ValidationError, match=message):
        bring(member, content)
    assert not member.imports.exists()


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", SHEET + "Heat,1995,4,\n"),
        ("MAX_ROWS", SHEET + "Heat,1995,4,\n" * 4),
        ("MAX_ROWS", zipped({"a.csv": SHEET + "Heat,1995,4,\n" * 2, "b.csv": SHEET + "Up,2009,4,\n" * 2})),
        ("MAX_ROWS", json.dumps([trakt("Heat", 1995, rating=8)] * 4)),
        ("MAX_UNPACKED_BYTES", zipped({"a.csv": SHEET + "Heat,1995,4,\n"})),
        ("MAX_ZIPPED_FILES", zipped(dict.fromkeys("abcd", ""))),
    ],
    ids=range(6),
)
def test_a_file_past_a_limit_is_refused(member, monkeypatch, limit, content):
    monkeypatch.setattr(files, limit, 3)
    with pytest.raises(ValidationError, match="the limit of"):
        bring(member, content)
