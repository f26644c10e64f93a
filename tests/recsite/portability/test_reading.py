"""What a file's columns, statuses, encoding and container are taken to mean."""

import io
import tracemalloc
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from recsite.portability.imports.jobs import create_import
from recsite.portability.readers.questions import UnclearError
from tests.factories import make_movie
from tests.recsite.portability.files import (
    LETTERBOXD,
    SHEET,
    bring,
    dates,
    outcomes,
    stars,
    titles,
    upload,
    workbook,
    zipped,
)

pytestmark = pytest.mark.usefixtures("movies")

SIMKL = "SIMKL_ID,Title,Type,Year,Watchlist,WatchedDate,Rating,TMDB,IMDB\n"
YAMTRACK = "media_id,source,media_type,title,season_number,score,status,end_date,created_at\n"
MOVIE_LIST = "Date,Name,Year,Letterboxd URI\n"


def marks(user):
    return stars(user), titles(user.watchlist), titles(user.hidden_movies)


def question(user, content):
    with pytest.raises(UnclearError) as unclear:
        bring(user, content)
    [asked] = unclear.value.questions
    return asked


def test_a_list_with_one_rated_film_still_asks_what_the_rest_are(member):
    text = (
        "Position,Const,Created,Title,Your Rating\n1,tt0113277,2020-01-01,Heat,8\n2,tt1049413,2020-01-01,Up,"
    )
    assert question(member, text).name == "unrated"
    bring(member, text, unrated="watchlist")
    assert marks(member) == ({"Heat": 4}, ["Up"], [])


@pytest.mark.parametrize(
    "text",
    [
        SIMKL + "1,Heat,movie,1995,completed,,8,949,\n2,Up,movie,2009,plantowatch,03-15-2021 10:00:00,,,\n"
        "3,Jaws,movie,1975,completed,,,,\n4,Amélie,tv,2001,completed,,9,,",
        YAMTRACK + "949,tmdb,movie,Heat,,8,Completed,,\n14160,tmdb,movie,Up,,,Planning,,2021-03-15\n"
        "0,manual,movie,Jaws,,,Completed,,\n949,mal,manga,Amélie,,9,Completed,,\n"
        "949,mal,anime,Other,,2,Completed,,",
        "title,year,status,rating,date\nHeat,1995,Seen,4,\nUp,2009,Plan to watch,0,2021-03-15\n"
        "Jaws,1975,Watched,,\nAmélie,2001,Someday maybe,,2021-03-15",
        "영화 제목,개봉 연도,별점,상태,관람일\nHeat,1995,4점,봤어요,21. 3. 15.\n"
        "Up,2009,,보고싶어요,\nJaws,1975,,봤어요,",
    ],
    ids=["simkl", "yamtrack", "sheet", "korean"],
)
def test_a_status_says_what_an_unrated_film_is_whatever_its_date(member, text):
    make_movie("Obscure", popularity=-1)
    bring(member, text)
    assert marks(member) == ({"Heat": 4}, ["Up"], ["Jaws"])
    assert dates(member)["Heat"] in (None, "2021-03-15")


def test_scores_under_another_name_are_asked_about_and_never_dropped(member):
    text = "No,Title,Year,Mark,Runtime,Date\n1,Heat,1995,4.5,170,2020-01-01"
    asked = question(member, text)
    assert (asked.name, list(asked.labels)) == ("rating_column", ["mark", "none"])
    with pytest.raises(ValidationError, match="no column named “Marks”"):
        bring(member, text, rating_column="Marks")

    assert "Columns left unread: No." in bring(member, text, rating_column="Mark").notes
    assert marks(member) == ({"Heat": 4.5}, [], [])


def test_a_header_of_titles_and_an_unknown_column_is_a_header(member):
    assert question(member, "My films\nTitle;Verdict\nHeat;4").name == "rating_column"
    assert "no column named “rating”" in question(member, "Title,Director\nHeat,Mann").cause
    with pytest.raises(ValidationError, match=r"row 2 has no column named “title”.*Opus, Year, Rating"):
        bring(member, "Films\nOpus,Year,Rating\nHeat,1995,4")


def test_tv_under_format_is_a_place_unless_other_rows_are_called_films(member):
    header = "Title,Year,Rating,Format\nHeat,1995,4,TV\n"
    assert outcomes(bring(member, header + "Up,2009,3,Movie")) == ["not_a_film", "rated"]
    assert outcomes(bring(member, header + "Jaws,1975,3,Cinema")) == ["rated", "rated"]
    assert outcomes(bring(member, header + "Jaws,1975,3,TV series"))[1] == "not_a_film"


@pytest.mark.parametrize("place", ["Prime Video", "Movie theater", "35mm film", "Video"])
def test_a_place_with_a_films_word_in_it_is_still_a_place(member, place):
    bring(member, f"Title,Year,Rating,Format\nHeat,1995,4,TV\nUp,2009,3,{place}")
    assert stars(member) == {"Heat": 4, "Up": 3}


@pytest.mark.parametrize(
    ("column", "kind", "outcome"),
    [
        ("Type", "Books", "not_a_film"),
        ("Type", "Comics", "not_a_film"),
        ("Category", "Manga", "not_a_film"),
        ("Media", "eBook", "not_a_film"),
        ("Category", "Music", "rated"),
    ],
)
def test_other_media_are_not_rated_as_their_films(member, column, kind, outcome):
    assert outcomes(bring(member, f"Title,Year,Rating,{column}\nHeat,1995,4,{kind}")) == [outcome]


def test_critickers_zero_is_its_lowest_mark_on_any_scale(member):
    bring(member, "Score,Film Name,Year,Mini Review\n0,Heat,1995,\n9,Up,2009,", scale="10")
    assert stars(member) == {"Heat": 0.5, "Up": 4.5}


@pytest.mark.parametrize("unknown", ["1970-01-01T00:00:00.000Z", "1/1/1970", "1969-12-31 19:00:00 -0500"])
def test_time_zero_is_an_unknown_date(member, unknown):
    bring(member, f"{SHEET}Heat,1995,4,{unknown}\nJaws,1975,,{unknown}")
    assert (dates(member), titles(member.hidden_movies)) == ({"Heat": None}, ["Jaws"])


def test_a_watched_film_is_not_listed_as_not_imported(member, tmp_path):
    (path := tmp_path / "a.csv").write_text(SHEET + "Jaws,1975,,2020-01-01")
    call_command(
        "import_ratings", member.username, path, stdout=(output := io.StringIO()), stderr=io.StringIO()
    )
    assert "Not imported" not in output.getvalue()


def test_netflixs_history_marks_films_as_seen_and_leaves_episodes_out(member):
    make_movie("Star Wars: Episode IV: A New Hope", 1977)
    shows = ["Heat: Season 1: Pilot", "Up: 시즌 2: 1화", "Jaws: One", "Jaws: Two", "Jaws: Three"]
    rows = "".join(
        f'"{title}","3/14/21"\n' for title in ["Jaws", "Star Wars: Episode IV: A New Hope", *shows]
    )
    job = bring(member, "Title,Date\n" + rows)
    assert (job.format, outcomes(job)) == ("Netflix", ["seen"] * 2 + ["not_a_film"] * 5)


def test_letterboxds_likes_are_quick_likes_of_films_with_no_stars(member):
    both = MOVIE_LIST + "2022-01-01,Up,2009,u\n2022-01-01,Jaws,1975,j"
    export = {
        "ratings.csv": LETTERBOXD + "2020-01-01,Up,2009,u,2",
        "watched.csv": both,
        "likes/films.csv": both,
    }
    bring(member, zipped(export))
    given = {rating.movie.title: rating.verdict or rating.stars for rating in member.ratings.all()}
    assert given == {"Up": 2, "Jaws": "like"}


@pytest.mark.parametrize(
    ("encoding", "header", "names"),
    [
        ("cp949", "제목,연도,평점", ["올드보이", "기생충"]),
        ("cp1251", "Title,Year,Rating", ["Солярис"]),
        ("cp1250", "Title,Year,Rating", ["Człowiek z żelaza", "Miś"]),
        ("cp1250", "Title,Year,Rating", ["Ćma"]),
        ("cp1252", "Title,Year,Rating", ["La vita è bella"]),
        ("cp932", "Title,Year,Rating", ["七人の侍"]),
    ],
)
def test_a_sheet_saved_in_a_code_page_is_read_right_or_asked_about(member, encoding, header, names):
    for name in names:
        make_movie(name, 1999)
    data = (header + "\r\nHeat,1995,4" * 50 + "".join(f"\r\n{name},1999,4" for name in names)).encode(
        encoding
    )
    try:
        bring(member, data)
    except UnclearError as unclear:
        labels = unclear.questions[0].labels
        bring(member, data, encoding=next(key for key, preview in labels.items() if names[0] in preview))
    assert set(stars(member)) == {"Heat", *names}


def test_a_stray_byte_changes_nothing_else_in_a_utf8_file(member):
    make_movie("기생충", 2019)
    bring(member, "title,year,rating,memo\n기생충,2019,5,\n".encode() + b"Am\xe9lie,2001,4,it\x92s good")
    assert stars(member) == {"기생충": 5, "Amélie": 4}


def test_the_page_asks_about_the_encoding_with_previews(member_client, member, instant_worker):
    make_movie("Брат", 1997)
    path = member_client.post("/import/", {"file": upload(f"{SHEET}Брат,1997,4,".encode("cp1251"))}).url
    assert "Cyrillic: Брат" in member_client.get(path).text
    member_client.post(path, {"encoding": "cp1251"})
    assert stars(member) == {"Брат": 4}


def test_each_sheet_of_a_workbook_is_read(member):
    make_movie("1917", 2019)
    rated = [
        ["My films"],
        [],
        [None, "Title", "Year", "Rating", "Date"],
        [None, 1917, 2019, 4.5, date(2020, 3, 4)],
    ]
    job = bring(
        member, workbook({"2020": rated, "Watchlist": [["Title", "Year"], ["Up", 2009]], "Sums": [[1]]})
    )
    assert (marks(member), dates(member)) == (({"1917": 4.5}, ["Up"], []), {"1917": "2020-03-04"})
    assert (job.rows.earliest("id").place, job.notes[-1]) == (
        "2020, row 4",
        "Files or sheets left unread: Sums.",
    )


def test_a_workbook_with_a_cell_in_its_far_corner_is_refused(member):
    rows = [["title", "rating"], *[[]] * 5_000, {"XFD": 1}]
    with pytest.raises(ValidationError, match="too large"):
        bring(member, workbook({"Films": rows}))


def test_an_upload_takes_memory_in_proportion_to_its_size(member):
    data = ("title,year,rating" + ",a" * 90 + "\n" + ("🎬,1995,4" + ",ab" * 90 + "\n") * 3_000).encode()
    tracemalloc.start()
    create_import(user=member, file=upload(data), answers={})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * len(data)


def test_a_spreadsheets_totals_errors_and_number_formats_mislead_nobody(member):
    rows = [["No", "Title", "Year", "Rating", "TMDB"], [1, "Up", "2,009", 4], [2, "Jaws", 1975, "#DIV/0!"]]
    job = bring(member, workbook({"Films": [*rows, ["Total", None, None, 8.5, 949]]}))
    assert (outcomes(job), stars(member)) == (["rated", "bad_row", "bad_row"], {"Up": 4})


def test_an_opendocument_workbook_is_read(member):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (["Title", "Rating"], ["Heat (1995)", "4"])
    )
    body = f'<table:table table:name="Films">{rows}</table:table>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{body}</office:document-content>",
    }
    bring(member, zipped(files), "films.ods")
    assert stars(member) == {"Heat": 4}
