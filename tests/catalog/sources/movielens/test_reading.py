import shutil
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError

from catalog.models import DataSet, Movie, OutsideId, Rating, Tag
from catalog.sources.movielens import locating
from catalog.sources.movielens.importing import import_movielens
from tests.catalog.local_server import local_server
from tests.catalog.sources.movielens.conftest import MOVIES, RATINGS

CLEAN = [
    (1, "The Postman", 2.5, 2000),
    (1, "Toy Story", 4, 1000),
    (5, "Emma", 0.5, 4000),
    (5, "Toy Story", 5, 3000),
]


def stored():
    rows = Rating.objects.values_list("user__rater_id", "movie__title", "stars", "rated_at")
    return sorted((*row, at and at.timestamp()) for *row, at in rows)


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.upper(),
        lambda text: text.replace("000\n", " 000\n").replace("5", "５"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: "Our ratings\n\n" + text.replace("\n", "\n\n,,,\n"),
        lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
        lambda text: "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines()),
        lambda text: text.replace(",1000", ",1970-01-01 00:16:40"),
    ],
)
def test_ratings_read_the_same_however_they_were_saved(folder, resave):
    report = import_movielens(folder(ratings=resave(RATINGS)))
    assert stored() == CLEAN
    assert not +report.skipped


def test_times_may_be_milliseconds_or_absent(folder):
    import_movielens(folder(ratings="userId,movieId,rating,timestamp\n1,1,4,1500000000000\n"))
    import_movielens(folder(ratings="userId,movieId,rating\n2,1,3\n"))
    assert stored() == [(1, "Toy Story", 4, 1_500_000_000), (2, "Toy Story", 3, None)]


def test_bad_rows_are_counted_and_the_rest_kept(folder):
    bad = 'x,1,4,1\n7,"1,4,1,1\n7,1,4,5,1\n7,999,4,1\n7,1,3.7,1\n7,2,,1\n1,1,1.0,999\n8,2,3,soon\n'
    report = import_movielens(folder(movies=MOVIES + "x,No Id,\n9,,\n1,Zed,\n", ratings=RATINGS + bad))
    assert stored() == [*CLEAN, (8, "Jumanji", 3, None)]
    assert +report.skipped == {
        "films without an id or a title": 2,
        "films whose id is repeated": 1,
        "ratings that could not be read": 3,
        "ratings of films that are not listed": 1,
        "ratings that are not 0.5 to 5 stars in half steps": 2,
        "ratings that repeat a rater and film": 1,
        "times that are unreadable or in the future (their rows were kept, undated)": 1,
    }


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_row_with_too_many_values_is_skipped_wherever_it_is(folder, at):
    def spoil(header, *rows):
        return "\n".join([header, *rows[:at], "1,2,3,4,5,6,7,8", *rows[at:]])

    tags = spoil("userId,movieId,tag,timestamp", "1,1,caf\u00e9,5", "1,1,cafe\u0301,6")
    report = import_movielens(folder(ratings=spoil(*RATINGS.split()), tags=tags, links=""))
    assert (stored(), Tag.objects.get().text) == (CLEAN, "caf\u00e9")
    assert +report.skipped == {"ratings that could not be read": 1, "tags that could not be read": 1}


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_the_1m_and_10m_layout(folder, encoding):
    files = {
        "movies.dat": "1::Toy Story (1995)::Animation|Children's\n73::Misérables, Les (1995)::Drama\n".encode(
            encoding
        ),
        "ratings.dat": "1::73::5::978300760\n",
        "tags.dat": "2::73::time: travel::978300761\n",
    }
    import_movielens(folder("ml-1m", None, None, **files))
    assert stored() == [(1, "Les Misérables", 5, 978300760)]
    assert Movie.objects.get(title="Toy Story").genre_names == ["Animation", "Children"]
    assert Tag.objects.values_list("user__username", "text").get() == ("ml-1m-2", "time: travel")


def test_the_100k_layout_has_ids_of_its_own(folder):
    def item(number, title, *genres):
        return (
            f"{number}|{title}|01-Jan-1995||link|"
            + "|".join(str(int(at in genres)) for at in range(19))
            + "\n"
        )

    items = item(1, "Toy Story (1995)", 3, 4) + item(2, "GoldenEye (1995)", 1) + item(267, "unknown", 0)
    import_movielens(folder("ml-100k", None, None, **{"u.item": items, "u.data": "196\t2\t3\t881250949\n"}))
    assert stored() == [(196, "GoldenEye", 3, 881250949)]
    assert [m.genre_names for m in Movie.objects.order_by("id")] == [
        ["Animation", "Children"],
        ["Action"],
        [],
    ]
    assert not OutsideId.objects.filter(source="movielens").exists()


def test_links_and_tags(folder):
    links = "movieId,imdbId,tmdbId\n1,0114709,862\n2,113497,\n58,0114709,862.0\n"
    tags = 'userId,movieId,tag,timestamp\n1,1,NA,5\n1,1,"a, b",6\n1,1,1984,7\n1,2, ,8\n1,1,NA,9\n'
    import_movielens(folder(links=links, tags=tags))
    assert list(Movie.objects.order_by("id").values_list("imdb_id", flat=True)) == [
        "tt0114709",
        "tt0113497",
        "",
        "",
        "",
    ]
    assert sorted(Tag.objects.values_list("text", flat=True)) == ["1984", "NA", "a, b"]


def test_a_zip_is_named_for_the_folder_inside(folder, tmp_path):
    path = Path(folder("ml-tiny"))
    import_movielens(shutil.make_archive(tmp_path / "download (1)", "zip", path.parent, path.name))
    assert (DataSet.objects.get().name, stored()) == ("ml-tiny", CLEAN)


def test_a_release_is_downloaded_by_name(folder, tmp_path, settings):
    archive = Path(shutil.make_archive(tmp_path / "a", "zip", folder())).read_bytes()
    with local_server(lambda ask: (200, {}, archive) if ask.path == "/ml-1m.zip" else (404, {}, b"")) as url:
        settings.MOVIELENS_URL = url
        import_movielens("ml-1m")
        with pytest.raises(ValidationError, match="404"):
            import_movielens("ml-32m")
    assert (DataSet.objects.get().name, stored()) == ("ml-1m", CLEAN)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ratings": None}, "Expected a folder or zip"),
        ({"ratings": "a,b\n1,2\n"}, "ratings.csv: No header row"),
        ({"ratings": RATINGS + "1.234,1,4,1\n" * 11}, "plain whole number"),
        ({"ratings": ""}, "ratings.csv: No header row"),
        ({"movies": b"\x89PNG\x81\x8d\x00"}, "movies.csv: "),
        ({"movies": "movieId,title\n"}, "No films were found"),
        ({"ratings": RATINGS + "1,2,3,4,5,6,7\n" * 11}, "too many values"),
        ({"tags": 'userId,movieId,tag\n1,1,"never closed\n'}, "tags.csv: EOF inside string"),
        ({"ratings": "userId,movieId,rating\nann,1,4\n"}, "No row is a rater"),
        (
            {"ratings": "userId,movieId,rating\n" + "".join(f"{n},1,{n % 10 + 1}\n" for n in range(40))},
            "scale",
        ),
    ],
)
def test_what_is_not_movielens_is_refused_and_stores_nothing(folder, files, message):
    with pytest.raises(ValidationError, match=message):
        import_movielens(folder(**files))
    assert not Movie.objects.exists()
    assert not DataSet.objects.exists()


def test_other_paths_are_refused(folder, tmp_path, monkeypatch):
    path = folder()
    with pytest.raises(ValidationError, match="is not a MovieLens data set"):
        import_movielens(f"{path}/ratings.csv")
    with pytest.raises(ValidationError, match="There is no file or folder"):
        import_movielens(f"{path}/absent")
    folder("second")
    with pytest.raises(ValidationError, match="several data sets"):
        import_movielens(str(tmp_path))
    monkeypatch.setattr(locating, "MAX_RATINGS_BYTES", 10)
    with pytest.raises(ValidationError, match="larger than the limit"):
        import_movielens(path)
