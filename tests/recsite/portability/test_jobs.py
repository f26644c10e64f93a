"""What an import does to a member's data, and how it survives and is undone."""

import os
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.models import Import, Movie
from catalog.ratings.lists import add_to_watchlist, hide_movie, remove_from_watchlist
from catalog.ratings.writing import rate_movie, rate_roughly, unrate_movie
from catalog.search.wanted import wanted_movies
from recsite.portability import tasks
from recsite.portability.imports import jobs
from recsite.portability.imports.jobs import create_import, undo_import, work_on_import
from recsite.portability.imports.reviewing import review_row
from recsite.portability.imports.uploads import clear_old_uploads, delete_uploads, store_upload
from recsite.portability.imports.waiting import apply_waiting_rows
from tests.factories import make_movie
from tests.recsite.portability.files import (
    IMDB,
    LETTERBOXD,
    SHEET,
    bring,
    dates,
    outcomes,
    stars,
    titles,
    upload,
    zipped,
)

pytestmark = pytest.mark.usefixtures("movies")

THREE = SHEET + "Heat,1995,4,2020-01-01\nUp,2009,3,2020-01-02\nJaws,1975,2,\n"
WHOLE = zipped(
    {
        "ratings.csv": LETTERBOXD + "2020-01-01,Heat,1995,a,4\n2020-01-01,Dune,2021,b,5",
        "watched.csv": "Date,Name,Year,Letterboxd URI\n2020-01-01,Heat,1995,a\n2020-01-01,Jaws,1975,c",
        "watchlist.csv": "Date,Name,Year,Letterboxd URI\n2020-01-01,Up,2009,d\n,Amélie,2001,e",
    }
)


def everything(user):
    return [list(rows.order_by("id").values()) for rows in (user.ratings, user.watchlist, user.hidden_movies)]


def stored_uploads():
    return default_storage.listdir("uploads")[1]


def let_leases_run_out():
    Import.objects.update(heartbeat_at=timezone.now() - timedelta(seconds=61))


def test_a_newer_rating_is_never_replaced_but_an_older_one_and_a_quick_answer_are(member, movies):
    bring(member, SHEET + "Up,2009,1,2019-01-01\nAmélie,2001,1,2019-01-01")
    rate_movie(user=member, movie=movies["heat"], stars=5)
    rate_roughly(user=member, movie=movies["jaws"], liked=True)

    job = bring(member, THREE + "Amélie,2001,5,")

    assert stars(member) == {"Heat": 5, "Up": 3, "Jaws": 2, "Amélie": 1}
    assert outcomes(job) == ["kept", "rated", "rated", "kept"]


@pytest.mark.parametrize(
    "content", [THREE + "Jaws,1975,5,", WHOLE, "tomorrow"], ids=["sheet", "zip", "ahead"]
)
def test_a_repeat_changes_nothing(member, content):
    if content == "tomorrow":
        content = f"{SHEET}Heat,1995,4,{timezone.localdate() + timedelta(days=1)}"
    bring(member, content)
    before = everything(member)

    again = bring(member, content)
    assert everything(member) == before
    undo_import(job=again)
    assert everything(member) == before


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_the_written_date_is_kept_in_any_time_zone(member, settings, zone):
    settings.TIME_ZONE = zone
    bring(member, THREE)
    assert dates(member) == {"Heat": "2020-01-01", "Up": "2020-01-02", "Jaws": None}


def test_undo_restores_what_was_replaced_and_leaves_later_edits(member, movies):
    bring(member, SHEET + "Heat,1995,1,2019-01-01")
    job = bring(member, THREE)
    rate_movie(user=member, movie=movies["up"], stars=3)

    undo_import(job=job)

    assert stars(member) == {"Heat": 1, "Up": 3}
    assert dates(member)["Heat"] == "2019-01-01"
    assert sum(Movie.objects.get(title="Jaws").spread) == 0


def test_undo_takes_back_lists_but_not_what_the_member_did_to_them(member, movies):
    job = bring(member, WHOLE)
    assert (titles(member.watchlist), titles(member.hidden_movies)) == (["Amélie", "Up"], ["Jaws"])
    remove_from_watchlist(user=member, movie=movies["up"])
    add_to_watchlist(user=member, movie=movies["up"])
    hide_movie(user=member, movie=movies["emma"], reason="seen")

    undo_import(job=job)

    assert (titles(member.watchlist), titles(member.hidden_movies)) == (["Up"], ["Emma"])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_undoing_two_imports_in_either_order_leaves_nothing(member, order):
    both = [bring(member, SHEET + "Heat,1995,1,2019-01-01"), bring(member, THREE)]
    for position in order:
        undo_import(job=both[position])
    assert stars(member) == {}


def test_a_row_is_applied_when_its_film_arrives(member, stranger):
    job = bring(member, "title,year,type,rating,date\nDune,2021,film,4,2022-02-02\nDune,2021,series,5,")
    undo_import(job=bring(stranger, WHOLE))
    assert [(movie.titles, movie.year, movie.ids) for movie in wanted_movies()] == [(("Dune",), 2021, {})]
    make_movie("Dune", 1984)
    assert apply_waiting_rows() == 0

    make_movie("Dune: Part One", 2021, other_titles=["Dune"])
    tasks.sweep_imports()
    assert stars(member) == {}, "More films may be on their way."
    Movie.objects.update(changed_at=timezone.now() - tasks.CATALOGUE_AT_REST)
    tasks.sweep_imports()

    assert (stars(member), dates(member)) == ({"Dune: Part One": 4}, {"Dune: Part One": "2022-02-02"})
    assert (stars(stranger), wanted_movies(), outcomes(job)) == ({}, [], ["rated", "not_a_film"])
    undo_import(job=job)
    assert stars(member) == {}


def test_a_namesake_a_year_off_does_not_take_the_place_of_the_exact_film(member):
    job = bring(member, SHEET + "Heat,1995,5,2020-01-01\nHeat,1994,1,2021-01-01\nUp,2010,3,")
    make_movie()
    apply_waiting_rows()
    assert (stars(member), outcomes(job)) == ({"Heat": 5, "Up": 3}, ["rated", "ambiguous", "rated"])
    assert [row.title for row in job.rows.filter(year_off=True)] == ["Up"]


def test_twins_are_each_reviewed_and_the_choices_are_remembered(member, movies):
    text = LETTERBOXD + "2020-01-01,Emma,1996,a,4\n2020-01-02,Emma,1996,b,2"
    first, second = bring(member, text).rows.order_by("id")
    assert first.candidates == second.candidates == [movies["emma"].pk, movies["emma_tv"].pk]

    review_row(row=first, movie=movies["emma_tv"])
    review_row(row=second, movie=None)

    assert list(member.ratings.values_list("movie", "stars")) == [(movies["emma_tv"].pk, 4)]
    assert outcomes(bring(member, text)) == ["unchanged", "skipped"]


def test_a_choice_or_skip_can_be_changed_and_takes_back_what_it_did(member, movies):
    bring(member, IMDB + "tt0118308,2,2019-01-01,Emma,,,,")
    job = bring(member, SHEET + "Emma,1996,4,2020-01-01")
    row, tv, film = job.rows.get(), movies["emma_tv"], movies["emma"]

    for chosen, expected in ((tv, {tv: 4}), (film, {tv: 1, film: 4}), (None, {tv: 1}), (tv, {tv: 4})):
        review_row(row=row, movie=chosen)
        assert {rating.movie: rating.stars for rating in member.ratings.all()} == expected

    undo_import(job=job)
    assert stars(member) == {"Emma": 1}
    with pytest.raises(ValidationError, match="no longer"):
        review_row(row=row, movie=film)


def test_a_corrected_guess_is_remembered(member, movies):
    text = SHEET + "Heat,1996,4,"
    review_row(row=bring(member, text).rows.get(year_off=True), movie=movies["up"])
    assert (outcomes(bring(member, text)), stars(member)) == (["unchanged"], {"Up": 4})


def test_undoing_an_import_leaves_what_a_later_one_also_holds(member):
    older = bring(member, WHOLE)
    before = stars(member), dates(member), titles(member.watchlist), titles(member.hidden_movies)
    later = bring(member, WHOLE)

    undo_import(job=older)
    assert (stars(member), dates(member), titles(member.watchlist), titles(member.hidden_movies)) == before
    undo_import(job=later)
    assert everything(member) == [[], [], []]


def test_undoing_an_import_brings_back_nothing_that_the_member_removed(member, movies):
    older, _ = bring(member, THREE), bring(member, THREE)
    unrate_movie(user=member, movie=movies["up"])
    undo_import(job=older)
    assert stars(member) == {"Heat": 4, "Jaws": 2}


def test_undo_takes_back_a_review_that_replaced_another_row(member, movies):
    job = bring(member, SHEET + "Fuego,1995,2,2021-01-01\nHeat,1995,4,2020-01-01")
    review_row(row=job.rows.get(outcome="missing"), movie=movies["heat"])
    assert stars(member) == {"Heat": 2}
    undo_import(job=job)
    assert stars(member) == {}


def test_no_query_is_made_for_each_row(member):
    Movie.objects.bulk_create(Movie(title=f"Bulk {number}", year=2000) for number in range(900))
    text = SHEET + "".join(f"Bulk {number},2000,4,\n" for number in range(1000))
    with CaptureQueriesContext(connection) as queries:
        bring(member, text)
    assert member.ratings.count() == 900
    assert len(queries) < 60


@pytest.fixture
def dying_worker(monkeypatch):
    """Each attempt gets through one row and then dies."""
    monkeypatch.setattr(jobs, "ROWS_A_TRANSACTION", 1)

    def die(message):
        if message.startswith("Imported"):
            raise SystemExit

    def attempt(job):
        with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
            patch.setattr(jobs, "silent", die)
            work_on_import(job.pk)

    return attempt


def test_a_job_goes_on_where_its_dead_worker_stopped(member, dying_worker, monkeypatch):
    monkeypatch.setattr(tasks, "queue_task", lambda name, job_id: tasks.run_import(job_id))
    job = create_import(user=member, file=upload(THREE), answers={})
    dying_worker(job)
    work_on_import(job.pk)
    tasks.sweep_imports()
    assert outcomes(job) == ["rated"], "A live lease must keep others away."

    let_leases_run_out()
    tasks.sweep_imports()

    job.refresh_from_db()
    assert (job.status, outcomes(job), stored_uploads()) == ("done", ["rated"] * 3, [])


def test_a_job_that_keeps_dying_fails_and_can_be_undone(member, dying_worker):
    job = create_import(user=member, file=upload(THREE + "Amélie,2001,3,"), answers={})
    for _ in range(jobs.MAX_ATTEMPTS):
        dying_worker(job)
        let_leases_run_out()
    work_on_import(job.pk)

    job.refresh_from_db()
    assert (job.status, job.has_report, stored_uploads()) == ("failed", True, [])
    undo_import(job=job)
    assert stars(member) == {}


def test_undoing_a_running_import_stops_it(member, monkeypatch):
    def undo_midway(message):
        if message.startswith("Imported"):
            undo_import(job=member.imports.get())

    monkeypatch.setattr(jobs, "ROWS_A_TRANSACTION", 1)
    monkeypatch.setattr(jobs, "silent", undo_midway)
    work_on_import(create_import(user=member, file=upload(THREE), answers={}).pk)
    assert (member.imports.get().status, stars(member), stored_uploads()) == ("undone", {}, [])


def test_old_uploads_are_cleared_and_a_members_go_with_them(member):
    unclear = SHEET + "Heat,1995,8,"
    old, fresh = (create_import(user=member, file=upload(unclear), answers={}) for _ in range(2))
    for job in (old, fresh):
        work_on_import(job.pk)
    member.imports.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8), language="ko")
    os.utime(default_storage.path(store_upload(upload("left behind"))), (0, 0))

    clear_old_uploads()

    assert list(member.imports.order_by("id").values_list("status", flat=True)) == ["failed", "question"]
    assert "파일" in member.imports.get(pk=old.pk).error
    assert [f"uploads/{name}" for name in stored_uploads()] == [fresh.upload.name]
    delete_uploads(member)
    assert stored_uploads() == []


def test_a_row_with_no_year_is_listed_and_two_of_them_are_not_one_film(member):
    make_movie("Hamlet", 1996, popularity=100), make_movie("Hamlet", 1948, popularity=1)
    Movie.objects.filter(title="Heat").update(popularity=100)
    job = bring(member, SHEET + "Heat,,5,2020-01-01\nHamlet,,4,2020-01-01\nHamlet,,2,2021-01-01")
    assert (stars(member), outcomes(job)) == ({"Heat": 5}, ["rated", "ambiguous", "ambiguous"])
    assert [row.title for row in job.rows.filter(year_assumed=True)] == ["Heat"]
