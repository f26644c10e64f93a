import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.models import DataSet, Movie, OutsideId, Rating, Tag
from catalog.movies.dataset_ids import ItemIds
from catalog.movies.records import MovieRecord
from catalog.movies.storing import store_records
from catalog.ratings.writing import rate_movie
from catalog.sources.movielens import rating_rows, removing
from catalog.sources.movielens.importing import import_movielens
from recsite.accounts.models import User
from recsite.core.database import bulk
from recsite.portability.archive import describe_movies
from tests.catalog.checks import assert_spreads_are_right
from tests.catalog.sources.movielens.conftest import MOVIES, RATINGS
from tests.factories import make_movie, make_user

HEADER = "userId,movieId,rating,timestamp\n"
OTHER_MOVIES = "movieId,title,genres\n1,Heat (1995),Crime\n2,Toy Story (1995),Animation\n"


def test_the_command_reports_on_standard_output(folder):
    out, err = io.StringIO(), io.StringIO()
    call_command("import_movielens", folder(), "--name", "ml", stdout=out, stderr=err)
    assert "Ratings added: 4" in out.getvalue()
    assert "Ratings: 4 of 4" in err.getvalue()
    rater = User.objects.get(username="ml-5")
    assert not rater.has_usable_password()
    assert not User.objects.members().exists()
    postman = Movie.objects.get(title="The Postman", year=1994)
    assert [str(title) for title in postman.other_titles.all()] == ["Il Postino"]
    assert_spreads_are_right()
    with pytest.raises(CommandError, match="letters, digits"):
        call_command("import_movielens", folder(), "--name", "a b")


def test_a_second_run_adds_what_is_new_and_keeps_the_later_rating(folder):
    import_movielens(folder())
    more = HEADER + "1,1,1.0,1001\n1,58,5.0,1999\n1,2,3.0,5\n5,1,5.0,3000\n9,6,4.0,7\n"
    report = import_movielens(folder(movies=MOVIES + "6,Heat (1995),Crime\n", ratings=more))
    ratings = Rating.objects.filter(user__rater_id=1).values_list("movie__title", "stars")
    assert dict(ratings) == {"Toy Story": 1, "The Postman": 2.5, "Jumanji": 3}
    assert (report.done["films added"], report.done["raters added"], report.done["ratings added"]) == (
        1,
        1,
        2,
    )
    assert report.done["ratings replaced by newer ones"] == 1
    assert_spreads_are_right()


def test_raters_never_merge_with_members_or_other_sets(folder):
    member = make_user("Small-5")
    import_movielens(folder())
    import_movielens(folder())
    import_movielens(folder("other"))
    assert not member.ratings.exists()
    raters = User.objects.filter(rater_id=5).order_by("id")
    assert [(rater.username, rater.ratings.count()) for rater in raters] == [("small-5+", 2), ("other-5", 2)]
    assert Movie.objects.count() == 5


def test_films_are_matched_to_the_catalogue_but_not_to_each_other(folder):
    jumanji, remake = make_movie("JUMANJI", 1995), make_movie("Toy Story", 2019)
    postino = make_movie("Il postino", 1994)
    import_movielens(folder())
    ids = ItemIds.of("small").movie_by_item
    assert (ids[2], ids[58]) == (jumanji.pk, postino.pk)
    assert len({remake.pk, ids[1], ids[838], ids[26958]}) == 4


def test_a_look_alike_keeps_its_own_film_ids(folder):
    import_movielens(folder("other", OTHER_MOVIES, HEADER + "1,1,4,1\n"))
    assert ItemIds.of("") == ItemIds.of("other")
    import_movielens(folder())
    heat, toy_story = Movie.objects.get(title="Heat"), Movie.objects.get(title="Toy Story")
    assert ItemIds.of("other").movie_by_item == {1: heat.pk, 2: toy_story.pk}
    assert ItemIds.of("small").item_by_movie[toy_story.pk] == ItemIds.of("").item_by_movie[toy_story.pk] == 1
    assert heat.pk not in ItemIds.of("small").item_by_movie
    assert OutsideId.objects.get(source="movielens", value="1").movie == toy_story


def test_undated_namesakes_of_two_sets_stay_apart(folder):
    for name in ("books", "games"):
        import_movielens(folder(name, "movieId,title\n7,Item 7\n", HEADER + "1,7,4,1\n"))
    assert Movie.objects.count() == 2


def test_a_film_that_a_later_release_renumbered_is_one_film(folder):
    import_movielens(folder("old", links="movieId,imdbId\n58,110877\n"))
    renumbered = MOVIES.replace('58,"Postman, The (Postino, Il)', '77,"The Mailman')
    import_movielens(folder("new", renumbered, HEADER + "1,77,4,1\n", links="movieId,imdbId\n77,110877\n"))
    assert ItemIds.of("old").movie_by_item[58] == ItemIds.of("new").movie_by_item[77]


def test_a_name_is_not_reused_for_an_unrelated_set(folder):
    import_movielens(folder())
    with pytest.raises(ValidationError, match="--name"):
        import_movielens(folder("other", OTHER_MOVIES), name="small")
    DataSet.objects.create(name="sample", sample_loaded=True)
    with pytest.raises(ValidationError, match="own sample"):
        import_movielens(folder("sample"))
    assert Rating.objects.count() == 4


def edition(folder, *, raters=range(8), shift=0, films=range(4)):
    """Person n rates films 4n to 4n + 3, and any of `films` past 3 later than everyone's first ones."""
    movies = "".join(f"{item},Film {item} (2000)\n" for item in range(1000, 1100))
    rows = "".join(
        f"{(n + shift) % 10},{1000 + 4 * n + item},4,{100 * n + 1 + item if item < 4 else 5000 + item}\n"
        for n in raters
        for item in films
    )
    return folder("ml-latest", "movieId,title\n" + movies, HEADER + rows)


def test_an_edition_that_renumbered_its_raters_needs_a_name(folder):
    import_movielens(edition(folder))
    renumbered = edition(folder, shift=4)
    with pytest.raises(ValidationError, match="another edition"):
        import_movielens(renumbered)
    assert Rating.objects.count() == 32
    assert import_movielens(renumbered, name="ml-2023").done["raters added"] == 8
    assert import_movielens(renumbered, name="ml-latest").done["ratings added"] == 32


@pytest.mark.parametrize(
    ("more", "added"),
    [
        ({"films": range(6)}, 16),
        ({"films": [4, 5]}, 16),
        ({"films": range(-9, 4), "raters": range(3, 8)}, 45),
        ({"films": [0]}, 0),
        ({"raters": [8, 9]}, 8),
    ],
)
def test_more_from_the_same_raters_needs_no_name(folder, more, added):
    import_movielens(edition(folder))
    assert import_movielens(edition(folder, **more)).done["ratings added"] == added


def test_a_movielens_id_links_a_retitled_film_but_not_another(folder):
    first = "movieId,title\n1,Toy Story (1995)\n4,Waiting to Exhale (1995)\n260,Star Wars (1977)\n"
    second = first.replace("Waiting to Exhale", "Casino").replace("Wars", "Wars: A New Hope")
    for name, movies in [("first", first), ("second", second)]:
        import_movielens(folder(name, movies, HEADER + "1,4,4,1\n"))
    assert Rating.objects.get(user__dataset="second").movie.title == "Casino"
    assert ItemIds.of("first").movie_by_item[260] == ItemIds.of("second").movie_by_item[260]


rating_rows_text = st.builds(
    "{},{},{},{}\n".format,
    st.integers(1, 4),
    st.sampled_from([1, 2, 838, 26958]),
    st.sampled_from([0.5, 3, 5]),
    st.sampled_from(["", 10, 20]),
)


@given(rows=st.lists(rating_rows_text, max_size=25), random=st.randoms())
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_the_order_of_rows_changes_nothing(folder, monkeypatch, rows, random):
    monkeypatch.setattr(rating_rows, "ROWS_A_TRANSACTION", 4)
    header, *movies = MOVIES.splitlines(keepends=True)
    results = []
    for _ in range(2):
        random.shuffle(rows)
        random.shuffle(movies)
        with transaction.atomic():
            import_movielens(folder(movies=header + "".join(movies), ratings=HEADER + "".join(rows)))
            assert_spreads_are_right()
            item_by_movie = ItemIds.of("small").item_by_movie
            ratings = Rating.objects.order_by("id").values_list(
                "user__rater_id", "movie_id", "stars", "rated_at"
            )
            results.append([(rater, item_by_movie[pk], *rest) for rater, pk, *rest in ratings])
            assert [item_by_movie[pk] for pk in sorted(item_by_movie)] == sorted(item_by_movie.values())
            assert list(User.objects.order_by("id")) == list(User.objects.order_by("rater_id"))
            transaction.set_rollback(True)
    assert results[0] == results[1]
    assert len(results[0]) == len({tuple(row.split(",")[:2]) for row in rows})


def interrupt_on(text):
    def progress(message):
        if message.startswith(text):
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("afterwards", [import_movielens, lambda _: removing.remove_raters(name="small")])
def test_an_interrupted_import_is_put_right_by_the_next_command(folder, monkeypatch, afterwards):
    monkeypatch.setattr(rating_rows, "ROWS_A_TRANSACTION", 2)
    with pytest.raises(KeyboardInterrupt):
        import_movielens(folder(), progress=interrupt_on("Ratings"))
    assert Rating.objects.count() == 2
    afterwards(folder())
    assert Rating.objects.count() == (4 if afterwards is import_movielens else 0)
    assert not DataSet.objects.get().unfinished
    assert_spreads_are_right()


@pytest.mark.django_db(transaction=True)
def test_a_second_import_waits_for_the_first_and_finds_its_films(folder):
    other, waiting = folder("other"), threading.Event()

    def import_the_other():
        with closing(connection):
            return import_movielens(other, progress=lambda text: text.startswith("Waiting") and waiting.set())

    def start_the_other(text):
        if text.startswith("Films"):
            started.append(pool.submit(import_the_other))
            assert waiting.wait(60)

    with ThreadPoolExecutor(1) as pool:
        started = []
        import_movielens(folder(), progress=start_the_other)

    assert started[0].result().done["films added"] == 0
    assert (Movie.objects.count(), Rating.objects.count()) == (5, 8)
    assert_spreads_are_right()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has pragmas.")
@pytest.mark.django_db(transaction=True)
def test_sqlite_gets_its_usual_settings_back_once_the_ratings_are_in(folder):
    def syncing():
        with connection.cursor() as cursor:
            return cursor.execute("PRAGMA synchronous").fetchone()[0]

    usual, seen = syncing(), {}

    import_movielens(folder(), progress=lambda text: seen.update({text: syncing()}))

    assert seen["Ratings: 4 of 4"] != usual == syncing()


def test_a_suspended_rater_stays_out_of_the_spreads(folder):
    import_movielens(folder(ratings=HEADER, tags="userId,movieId,tag\n1,1,fun\n"))
    User.objects.update(is_active=False)
    import_movielens(folder(ratings=RATINGS))
    assert_spreads_are_right()


def test_removing_raters_leaves_films_members_and_other_sets(folder, member, monkeypatch):
    monkeypatch.setattr(removing, "RATINGS_A_TRANSACTION", 1)
    import_movielens(folder(tags="userId,movieId,tag\n1,1,fun\n"))
    import_movielens(folder("other"))
    rate_movie(user=member, movie=Movie.objects.first(), stars=3)
    out = io.StringIO()
    call_command("remove_raters", "small", stdout=out, stderr=io.StringIO())
    assert "Raters removed: 2\nRatings removed: 4" in out.getvalue()
    assert sorted(User.objects.values_list("username", flat=True)) == ["maya", "other-1", "other-5"]
    assert (Movie.objects.count(), Rating.objects.count(), Tag.objects.count()) == (5, 5, 0)
    assert_spreads_are_right()
    with pytest.raises(CommandError, match="other, small"):
        call_command("remove_raters", "")


@pytest.mark.django_db(transaction=True)
def test_a_member_gets_a_turn_between_bulk_transactions(monkeypatch):
    monkeypatch.setattr(bulk, "HOLD_SECONDS", 0.05)
    member, movie, pacer = make_user(), make_movie(), bulk.TransactionPacer()

    def rate():
        rate_movie(user=member, movie=movie, stars=4)
        connection.close()

    rater, rated = threading.Thread(target=rate), []

    def write(piece):
        if not piece:
            rater.start()
        rated.append(Rating.objects.exists())
        time.sleep(0 if rated[-1] else 0.3)

    pacer.write_each(range(12), write)
    rater.join()
    assert (len(rated), rated[0], rated[-1]) == (12, False, True)


def test_a_release_links_to_the_starter_catalogue_without_renaming_it_or_guessing(folder):
    def starter(title, year, genre="Drama"):
        ids, labelled = {"starter": f"{title}{year}"}, ["title", "year"]
        return make_movie(title, year, genres=[genre], ids=ids, labelled_fields=labelled).pk

    listed = {
        "Moonlight": starter("Moonlight", 2016),
        "No Time to Die (2020)": starter("No Time to Die", 2021),
        "Avengers: Infinity War - Part I (2018)": starter("Avengers: Infinity War", 2018),
    }
    unlike = {
        "Here (2023)": starter("Here", 2024),
        "Sinners": starter("Sinners", 2025),
        "The King": [starter("The King", year) for year in (2017, 2019)],
        "Apollo": starter("Apollo", 2019, "Documentary"),
        "Hamlet": make_movie("Hamlet", 1990),
    }
    before = [str(movie) for movie in Movie.objects.order_by("id")]
    rows = "".join(f"{number},{title},Drama\n" for number, title in enumerate([*listed, *unlike], 100))
    movies = f"movieId,title,genres\n1,Toy Story (1995),\n{rows}"
    import_movielens(folder(movies=movies, ratings="userId,movieId,rating\n1,1,4\n"))

    after = [str(movie) for movie in Movie.objects.order_by("id")]
    assert after == [*before, "Toy Story (1995)", *unlike]
    linked = Movie.objects.filter(outside_ids__source="movielens", pk__in=listed.values()).order_by("id")
    assert [movie.labelled_fields for movie in linked] == [["year"], ["year"], ["title"]]


def test_a_data_sets_own_imdb_id_comes_before_one_found_by_title(folder):
    import_movielens(folder())
    toy_story, jumanji, postman = (ItemIds.of("small").movie_by_item[item] for item in (1, 2, 58))
    for pk, guess in ((toy_story, "tt0000091"), (jumanji, "tt0000058")):
        store_records([MovieRecord("", ids={"imdb": guess})], {0: pk})

    import_movielens(folder(links="movieId,imdbId\n1,1\n2,2\n58,58\n"))

    own = {toy_story: "tt0000001", jumanji: "tt0000002", postman: "tt0000058"}
    assert dict(Movie.objects.exclude(imdb_id="").values_list("id", "imdb_id")) == own
    assert {pk: movie["ids"]["imdb"] for pk, movie in describe_movies(own).items()} == own
    assert OutsideId.objects.get(value="tt0000091").movie_id == toy_story
