"""Films that nobody has become the member's own, reach nobody else, and merge with the real ones."""

import json

import pytest
from django.urls import reverse

from catalog.models import Genre, Movie, Person
from catalog.movies import private
from catalog.movies.private import LikelyMoviesError, add_private_movie, private_movies
from catalog.movies.records import MovieRecord
from catalog.ratings.writing import rate_movie
from catalog.search.wanted import wanted_movies
from recommender.arrays import read_snapshot
from recommender.feedback.movie_nights import join_night, start_night
from recommender.serving.group_picks import night_picks
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from recsite.membership.removal import delete_account
from recsite.portability.exports import EXPORTS
from recsite.portability.imports.jobs import undo_import
from recsite.portability.imports.reviewing import add_row_movie
from recsite.portability.imports.waiting import apply_waiting_rows
from tests.api_client import ApiClient
from tests.factories import make_movie, make_user, rate
from tests.recsite.portability.files import LETTERBOXD, SHEET, bring, dates, outcomes, stars, titles, zipped

IMDB = "Const,Your Rating,Date Rated,Title,Title Type,Year,Runtime (mins),Genres,Directors\n"
ORCHARD = IMDB + 'tt9990001,8,2026-06-01,The Salt Orchard,Movie,2026,104,"Horror, Saltpunk",Ines Valbuena'
LIST = "Date,Name,Year,Letterboxd URI\n"


def test_a_services_row_becomes_a_film_with_what_the_row_gives(member, movies):
    job = bring(member, ORCHARD)

    [movie] = private_movies(member)
    assert (str(movie), movie.runtime, movie.genre_names) == ("The Salt Orchard (2026)", 104, ["Horror"])
    assert (outcomes(job), stars(member)) == (["rated"], {"The Salt Orchard": 4})
    assert "tt9990001,The Salt Orchard,2026,4.0" in EXPORTS["csv"](member).content
    assert [query.ids for query in wanted_movies()] == [{"imdb": "tt9990001"}]
    assert outcomes(bring(member, ORCHARD)) == ["unchanged"]


def test_the_files_of_a_zip_share_one_new_film(member, movies):
    row = "2026-01-01,Nowhere Else,2025,u"
    bring(
        member,
        zipped(
            {"ratings.csv": f"{LETTERBOXD}{row},4", "watched.csv": LIST + row, "watchlist.csv": LIST + row}
        ),
    )
    assert (private_movies(member).count(), titles(member.watchlist)) == (1, ["Nowhere Else"])


def test_a_typed_row_waits_until_the_member_adds_its_film(member_client, member, movies):
    job = bring(member, SHEET + "Nowhere Else,2025,4,\nSomewhere Else,2024,3,\nElsewhere,2023,2,")
    assert outcomes(job) == ["missing"] * 3
    member_client.post(reverse("import_choose", args=[job.pk, job.rows.earliest("id").pk]), {"add": ""})
    assert stars(member) == {"Nowhere Else": 4}
    member_client.post(reverse("import_add_missing", args=[job.pk]))
    assert outcomes(job) == ["rated"] * 3


def test_no_row_becomes_a_film_while_a_likely_one_exists(member, movies):
    Person.objects.filter(name="Douglas McGrath").update(korean_name="더글라스 맥그래스")
    watcha = "Title,Type,Year,Directors,WatchedAt,Rating,Spoiler\n엠마,MOVIE,1996,더글라스 맥그래스,,4,"
    [row] = bring(member, watcha).rows.all()
    make_movie()
    apply_waiting_rows()

    assert outcomes(bring(member, LETTERBOXD + ",Emma,1996,u,4")) == ["ambiguous"]
    assert (outcomes(row.job), row.candidates) == (["ambiguous"], [movies["emma"].pk])
    assert not private_movies(member)


def test_rows_past_the_limit_wait_and_say_why(member, movies, monkeypatch):
    monkeypatch.setattr(private, "MAX_PRIVATE_MOVIES", 1)
    job = bring(member, LETTERBOXD + ",Nowhere Else,2025,a,4\n,Something Other,2024,b,3")
    assert outcomes(job) == ["rated", "missing"]
    assert "limit of 1 films" in job.rows.latest("id").note


def test_nobody_else_can_reach_it(member, stranger, trained):
    rate(stranger, {trained.romance[0]: 5})
    before = [(pick.movie, pick.like_probability) for pick in top_picks(Viewer(stranger), limit=100)]
    bring(member, ORCHARD.replace("Horror", "Romance"))
    [movie] = private_movies(member)
    owners = ApiClient(member)
    owners.force_login(member)
    own = [movie.get_absolute_url(), f"/api/v1/movies/{movie.pk}/"]
    own += [reverse("cover", args=[movie.pk]), *(f"{own[1]}{rest}/" for rest in ("similar", "cover"))]
    lists = [reverse("browse") + "?q=orchard", "/api/v1/movies/?search=orchard", "/api/v1/movies/?sort=-year"]
    assert {owners.get(path).status_code for path in own} == {200}
    assert all("Salt Orchard" in owners.get(path).text for path in [*lists, reverse("ratings")])
    assert "Ines Valbuena" in owners.get(own[0]).text

    lists += ["/api/v1/people/?search=valbuena", "/api/v1/filters/", trained.romance[0].get_absolute_url()]
    strangers = ApiClient(stranger)
    strangers.force_login(stranger)
    for client in (ApiClient(), strangers):
        assert {client.get(path).status_code for path in own} == {404}
        assert not any(word in client.get(path).text for path in lists for word in ("Salt", "Ines"))
    assert ApiClient(stranger).send("PUT", f"ratings/{movie.pk}/", {"stars": 1}).status_code == 404
    assert [(pick.movie, pick.like_probability) for pick in top_picks(Viewer(stranger), limit=100)] == before
    assert movie.pk not in read_snapshot().training_data.movies.ids
    assert not Person.objects.filter(name="Ines Valbuena")
    assert not Genre.objects.filter(name="Saltpunk")


def test_it_is_never_picked_for_a_movie_night(member, stranger, trained):
    movie = add_private_movie(user=member, record=MovieRecord("The Salt Orchard", 2026, genres=["Action"]))
    night = start_night(user=member, name="Friday")
    join_night(user=stranger, night=night)
    picks = night_picks(night, limit=100).picks
    assert picks
    assert movie not in [pick.movie for pick in picks]


def test_it_shapes_its_owners_picks(member, stranger, trained):
    for user, genres in ((member, ("Romance", "Action")), (stranger, ("Action", "Romance"))):
        rows = (
            f"tt99900{n:02},{2 if n % 2 else 10},,Unheard {n},Movie,2001,,{genres[n % 2]},\n"
            for n in range(12)
        )
        bring(user, IMDB + "".join(rows))
    for user, genre in ((member, "Romance"), (stranger, "Action")):
        viewer = Viewer(user)
        assert genre in top_picks(viewer, limit=1)[0].movie.genre_names
        assert all(not pick.movie.is_private for pick in top_picks(viewer, limit=100))


def test_it_merges_with_the_real_film_and_can_still_be_undone(member_client, member, stranger, movies):
    job, _ = bring(member, ORCHARD), bring(stranger, LETTERBOXD + ",Salt Orchard,2026,u,2")
    [old] = private_movies(member)
    real = make_movie("Salzgarten", 2026, other_titles=["The Salt Orchard"], ids={"imdb": "tt9990001"})

    assert apply_waiting_rows() == 2

    real.refresh_from_db()
    assert (dates(member), stars(stranger), sum(real.spread)) == (
        {"Salzgarten": "2026-06-01"},
        {"Salzgarten": 2},
        2,
    )
    assert (real.runtime, real.other_titles.count(), Movie.all_objects.exclude(owner=None).count()) == (
        None,
        1,
        0,
    )
    assert "Salzgarten" in member_client.get(old.get_absolute_url(), follow=True).text
    undo_import(job=job)
    assert (stars(member), stars(stranger)) == ({}, {"Salzgarten": 2})


def test_a_merge_by_hand_holds_for_the_next_export(member, movies):
    bring(member, ORCHARD)
    private.merge_private_movie(movie=private_movies(member).get(), into=make_movie("Salzgarten", 2025))
    bring(member, ORCHARD)
    assert stars(member) == {"Salzgarten": 4}


def test_it_never_merges_with_a_film_that_the_member_turned_down(member, movies):
    add_row_movie(row=bring(member, SHEET + "Heat,1996,2,").rows.get())
    make_movie()
    apply_waiting_rows()
    assert str(member.ratings.get().movie) == "Heat (1996)"


def test_an_announced_film_merges_with_a_new_namesake_and_not_an_old_one(member, movies):
    bring(member, LIST + "2026-01-01,Nightfall,,u", "watchlist.csv")
    make_movie("Nightfall", 1957)
    assert apply_waiting_rows() == 0
    new = make_movie("Nightfall", 2199)
    assert (apply_waiting_rows(), member.watchlist.get().movie) == (1, new)


def test_staff_approve_a_film_for_everyone_who_added_it(client, member, stranger, movies):
    for user in (member, stranger):
        bring(user, ORCHARD)
    path, chosen = reverse("admin:catalog_privatemovie_changelist"), [private_movies(member).get().pk]
    client.force_login(make_user(is_staff=True))
    assert client.post(path, {"action": "approve", "_selected_action": chosen}).status_code == 403
    client.force_login(make_user(is_staff=True, is_superuser=True))
    assert "Ines Valbuena" in client.get(path).text

    client.post(path, {"action": "approve", "_selected_action": chosen})

    real = Movie.objects.get(imdb_id="tt9990001")
    assert (real.ratings.count(), real.credits.get().person.name) == (2, "Ines Valbuena")
    assert not Movie.all_objects.exclude(owner=None)


def test_undo_and_deletion_take_it_away_unless_it_is_still_in_use(member, stranger, movies):
    first, second = bring(member, ORCHARD), bring(member, ORCHARD)
    undo_import(job=first)
    assert stars(member) == {"The Salt Orchard": 4}
    undo_import(job=second)
    assert not private_movies(member)

    job = bring(member, ORCHARD)
    rate_movie(user=member, movie=private_movies(member).get(), stars=1)
    undo_import(job=job)
    assert stars(member) == {"The Salt Orchard": 1}
    delete_account(user=member)
    assert not Movie.all_objects.filter(title="The Salt Orchard")


def test_the_json_export_gives_another_member_a_copy_of_their_own(member, stranger, movies):
    bring(member, ORCHARD)
    document = json.loads(EXPORTS["json"](member).content)
    bring(stranger, json.dumps(document))
    copy = stranger.ratings.get().movie
    assert (copy.owner, copy.runtime, copy.private_details["directors"]) == (stranger, 104, ["Ines Valbuena"])


def test_the_form_offers_likely_films_before_it_adds_one(member_client, member, movies):
    path, film = reverse("add_movie"), {"title": "Emma", "year": 1996, "genres": "Horror"}
    assert "Douglas McGrath" in member_client.post(path, film).text
    with pytest.raises(LikelyMoviesError):
        add_private_movie(user=member, record=MovieRecord("Hot", 1995, {"imdb": "tt0113277"}), anyway=True)
    assert not private_movies(member)

    assert (
        member_client.post(path, film | {"anyway": ""}).url == private_movies(member).get().get_absolute_url()
    )

    own = private_movies(member).get()
    rate_movie(user=member, movie=own, stars=3)
    merge = reverse("merge_private_movie", args=[own.pk])
    assert "Douglas McGrath" in member_client.get(merge).text
    member_client.post(merge, {"movie": movies["emma"].pk})
    assert (member.ratings.get().movie, private_movies(member).count()) == (movies["emma"], 0)


def test_the_api_adds_a_film_once_and_deletes_it(member, movies):
    api, film = ApiClient(member), {"title": "Nowhere Else", "year": 2025}
    first, again = (api.send("POST", "private-movies/", film).json() for _ in range(2))
    assert (first["id"], first["private"]) == (again["id"], True)
    assert api.send("POST", "private-movies/", {"title": "Heat", "year": 1995}).status_code == 409
    assert api.send("DELETE", f"private-movies/{first['id']}/", {}).status_code == 204
    assert api.get("private-movies/").json()["results"] == []


@pytest.mark.parametrize(
    "wrong", [{"anyway": 0}, {"title": 1917}, {"year": "1999"}, {"tmdb_id": 603}, {"directors": [5]}]
)
def test_the_api_takes_no_value_of_another_type(member, wrong):
    response = ApiClient(member).post("private-movies/", {"title": "Ours", "year": 1999} | wrong)
    assert response.status_code == 400
    assert not private_movies(member).exists()
