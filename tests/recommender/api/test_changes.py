import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.db import connection, connections, transaction
from django.http import Http404
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.models import Change, Movie, Rating, WatchlistEntry
from catalog.movies.editing import delete_movies
from catalog.movies.merging import merge_movies
from catalog.ratings.change_log import compact_log
from catalog.ratings.lists import add_to_watchlist, remove_from_watchlist
from catalog.ratings.triggers import suspend_log
from catalog.ratings.writing import rate_movie, unrate_movie
from recommender.api.changes import VALUES
from recommender.feedback import corrections
from recommender.feedback.changes import keep_change_log
from recsite.membership.removal import delete_account
from recsite.portability.imports.jobs import undo_import
from tests.api_client import ApiClient, problem
from tests.catalog.checks import assert_spreads_are_right
from tests.factories import make_movie, make_rater, rate
from tests.recsite.portability.files import bring

START = datetime(2020, 1, 1, tzinfo=UTC)


def edit(kind, subject, value, at=START):
    about = {"feature": {"kind": "genre", "key": subject}} if kind == "correction" else {"movie_id": subject}
    return {"kind": kind, "value": value, "changed_at": at.isoformat(), **about}


def send(api, *rows):
    return [row["status"] for row in api.post("changes/", {"changes": rows}).json()["results"]]


def held(user):
    """What the site has, read from its tables."""
    return {
        **{("rating", one.movie_id): one.verdict or one.stars for one in user.ratings.all()},
        **{("not_seen", one.movie_id): True for one in user.unseen_movies.all()},
        **{("watchlist", one.movie_id): True for one in user.watchlist.all()},
        **{("hidden", one.movie_id): one.reason for one in user.hidden_movies.all()},
        **{("correction", one.key): one.effect for one in user.taste_rules.all()},
    }


class Device:
    """A client as docs/api.md describes one."""

    def __init__(self, user, limit=100):
        self.api, self.limit, self.cursor, self.marks, self.outbox = ApiClient(user), limit, "", {}, []

    def keep(self, key, value):
        self.marks = {other: kept for other, kept in (self.marks | {key: value}).items() if kept is not None}

    def change(self, key, value, at):
        self.keep(key, value)
        self.outbox.append((key, edit(*key, value, at)))

    def push(self, answer_is_lost=False):
        results = self.api.post("changes/", {"changes": [row for _, row in self.outbox]}).json()["results"]
        if not answer_is_lost:
            for (key, _), result in zip(self.outbox, results, strict=True):
                self.keep(key, None)
                self.keep((key[0], result["movie_id"] or key[1]), result["value"])
            self.outbox = []

    def pull(self, pages=1000):
        results, self.marks = [], self.marks if self.cursor else {}
        for _ in range(pages):
            page = self.api.read("changes/", since=self.cursor, limit=self.limit)
            results, self.cursor = results + page["results"], page["cursor"]
            if not page["next"]:
                break
        for row in results:
            self.keep(
                (row["kind"], row["movie"]["id"] if row["movie"] else row["feature"]["key"]), row["value"]
            )
        return results


@pytest.fixture
def phone(member):
    return Device(member)


@pytest.mark.parametrize("disturbed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_three_devices_end_the_same_as_the_site(member, seed, disturbed):
    """Left to themselves, the latest edit wins. They also agree through the site's own changes."""
    draw, minutes = random.Random(seed), count()
    movies = [make_movie(genres=["Horror", "Comedy"]) for _ in range(4)]
    subjects = {kind: [movie.pk for movie in movies] for kind in VALUES} | {
        "correction": ["Horror", "Comedy"]
    }
    # A quick answer gives way to stars whatever its date, so with those the latest need not win.
    values = VALUES | {"rating": [1, 4.5, *(["like", "dislike"] * disturbed)]}
    devices, latest = [Device(member, limit) for limit in (1, 3, 100)], {}

    def disturb():
        movie, *others = draw.sample(movies, len(movies))
        match draw.randrange(6):
            case 0 if others:
                merge_movies(keep=others[0], duplicates=[movie])
                movies.remove(movie)
            case 1 if others:
                delete_movies(Movie.objects.filter(pk=movie.pk))
                movies.remove(movie)
            case 2:
                rate_movie(user=member, movie=movie, stars=3)
            case 3:
                unrate_movie(user=member, movie=movie)
            case _:
                member.hidden_movies.filter(movie=movie).delete()

    for _ in range(90):
        device, chance = draw.choice(devices), draw.random()
        if chance < 0.65:
            kind = draw.choice(list(VALUES))
            key, value = (kind, draw.choice(subjects[kind])), draw.choice([*values[kind], None])
            device.change(key, value, START + timedelta(minutes=next(minutes)))
            latest[key] = value
        elif chance < 0.8:
            device.push(answer_is_lost=draw.random() < 0.4)
        elif chance < 0.92:
            device.pull(pages=draw.randint(1, 3))
        elif disturbed:
            disturb()
    for device in draw.sample(devices, 3):
        device.push()
    devices.append(Device(member, limit=2))
    for device in devices:
        device.pull()

    assert [device.marks for device in devices] == [held(member)] * 4
    assert disturbed or held(member) == {key: value for key, value in latest.items() if value}
    assert_spreads_are_right()


def test_a_first_reading_has_no_removals_and_later_ones_only_what_changed(phone, member, stranger):
    kept, dropped = make_movie(), make_movie()
    for user in (member, stranger):
        rate(user, {kept: 4, dropped: 2})
    unrate_movie(user=member, movie=dropped)

    [row] = phone.pull()
    assert (row["movie"]["title"], row["value"], row["removed"]) == (kept.title, 4, False)
    assert datetime.fromisoformat(row["changed_at"]) == member.ratings.get().rated_at
    assert phone.pull() == []
    unrate_movie(user=member, movie=kept)
    assert [(row["movie"]["id"], row["value"], row["removed"]) for row in phone.pull()] == [
        (kept.pk, None, True)
    ]


def test_imports_their_undo_and_plain_sql_are_all_logged(phone, member):
    heat = make_movie("Heat", 1995)
    phone.pull()
    job = bring(member, "title,year,rating\nHeat,1995,4.5\n")
    assert [row["value"] for row in phone.pull()] == [4.5]
    with connection.cursor() as cursor:
        cursor.execute("UPDATE catalog_rating SET rated_at = rated_at")
    assert [row["movie_id"] for row in phone.pull()] == [heat.pk]
    undo_import(job=job)
    assert [row["removed"] for row in phone.pull()] == [True]


def test_a_merge_moves_marks_and_is_no_decision_of_the_members(phone, member):
    old, kept = make_movie(), make_movie()
    later = START + timedelta(days=2)
    send(phone.api, edit("rating", kept.pk, 1), edit("rating", old.pk, 2, START + timedelta(hours=1)))
    send(phone.api, edit("watchlist", old.pk, None, later))
    phone.pull()

    merge_movies(keep=kept, duplicates=[old])

    assert {"id": old.pk, "merged_into": kept.pk} in [row["movie"] for row in phone.pull()]
    assert phone.marks == {("rating", kept.pk): 2}
    assert send(phone.api, edit("rating", old.pk, 5, later), edit("watchlist", old.pk, True)) == [
        "applied",
        "unchanged",
    ]
    assert held(member) == {("rating", kept.pk): 5}
    assert phone.api.read(f"ratings/{old.pk}/")["stars"] == 5
    assert phone.api.read(f"movies/{old.pk}/")["id"] == kept.pk


def test_a_replayed_add_does_not_undo_a_later_removal_nor_an_old_removal_a_later_add(phone, member):
    movie = make_movie()
    send(phone.api, edit("watchlist", movie.pk, True))
    offline_at = timezone.now()
    add_to_watchlist(user=member, movie=movie)
    assert send(phone.api, edit("watchlist", movie.pk, None, offline_at)) == ["unchanged"]

    remove_from_watchlist(user=member, movie=movie)
    assert send(phone.api, edit("watchlist", movie.pk, True)) == ["unchanged"]
    assert held(member) == {}


def test_edits_of_one_instant_count_in_their_order_however_often_they_are_sent(phone, member):
    pk = make_movie().pk
    rows = [
        edit("watchlist", pk, None),
        edit("watchlist", pk, True),
        edit("hidden", pk, "seen"),
        edit("hidden", pk, None),
    ]
    assert send(phone.api, *rows) == ["unchanged", "applied", "unchanged", "unchanged"]
    assert send(phone.api, *rows) == ["unchanged"] * 4
    assert held(member) == {("watchlist", pk): True}


def test_each_row_stands_alone(phone, member, stranger, monkeypatch):
    monkeypatch.setattr(corrections, "MOST_RULES", 1)
    pk, private = (
        make_movie(genres=["Horror", "Comedy"]).pk,
        Movie.objects.create(title="Hers", owner=stranger),
    )
    wrong = [
        *(edit("rating", pk, value) for value in (True, 7, "4", [], {})),
        edit("watchlist", pk, 1),
        edit("watchlist", None, True),
        edit("tag", pk, True),
        edit("correction", "Western", "mute"),
        edit("rating", pk, 4, datetime(2020, 1, 1)),
        None,
    ]
    rules = [edit("correction", "horror", "never"), edit("correction", "Comedy", "mute")]

    statuses = send(phone.api, *wrong, *rules, edit("rating", private.pk, 4), edit("rating", pk, 4))

    assert statuses == ["invalid"] * len(wrong) + ["applied", "invalid", "unknown_movie", "applied"]
    assert held(member) == {("rating", pk): 4, ("correction", "Horror"): "never"}


def test_a_batch_and_a_reading_cost_the_same_for_more_rows(phone):
    counts = []
    for size in (2, 20):
        pks = [make_movie().pk for _ in range(size)]
        with CaptureQueriesContext(connection) as queries:
            for value, at in ((True, START), (None, timezone.now())):
                send(
                    phone.api,
                    *(
                        edit(kind, pk, value and VALUES[kind][0], at)
                        for pk in pks
                        for kind in ("rating", "hidden")
                    ),
                )
                phone.pull()
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_cursor_that_the_log_no_longer_has_says_to_start_again(phone, member, stranger):
    movie = make_movie()
    add_to_watchlist(user=member, movie=movie)
    phone.pull()
    remove_from_watchlist(user=member, movie=movie)
    compact_log()
    assert phone.api.get("changes/", {"since": phone.cursor}).status_code == 200
    problem(ApiClient(stranger).get("changes/", {"since": phone.cursor}), 410)

    member.changes.filter(decided_at__isnull=False).update(logged_at=timezone.now() - timedelta(days=91))
    compact_log()

    assert problem(phone.api.get("changes/", {"since": phone.cursor}), 410)["code"] == "cursor_expired"
    assert member.changes.count() == 1
    assert send(phone.api, edit("watchlist", movie.pk, True)) == ["unchanged"]
    assert list(problem(phone.api.get("changes/", {"since": "yesterday"}), 400)["fields"]) == ["since"]


def test_the_log_catches_up_with_a_migration_and_its_cursors_expire(phone, member):
    first, second = make_movie(), make_movie()
    rate(member, {first: 4})
    phone.pull()
    connection.check_constraints()  # PostgreSQL alters no table while these are pending.
    suspend_log()
    rate(member, {second: 2})
    connection.check_constraints()

    keep_change_log()

    assert "Start again" in problem(phone.api.get("changes/", {"since": phone.cursor}), 410)["message"]
    assert [row["value"] for row in Device(member).pull()] == [4, 2]


def test_raters_have_no_log_and_a_deleted_member_leaves_none(member):
    movie = make_movie()
    Rating.objects.create(user=make_rater(), movie=movie, stars=3)
    rate(member, {movie: 4})
    assert Change.objects.get().user == member
    delete_account(user=member)
    assert not Change.objects.exists()


def during(slow, quick):
    """Start `quick` while the transaction of `slow` is open, and give its future once both have ended."""
    has_written, may_commit = threading.Event(), threading.Event()

    def run(work, is_slow):
        try:
            with transaction.atomic():
                work()
                has_written.set()
                assert not is_slow or may_commit.wait(30)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(run, slow, True)
        assert has_written.wait(30)
        second = pool.submit(run, quick, False)
        threading.Event().wait(0.2)
        yield second
        may_commit.set()
    first.result()


def test_no_change_is_missed_when_a_later_write_tries_to_commit_first(transactional_db, phone, member):
    slow, quick = (WatchlistEntry(user=member, movie=make_movie()) for _ in range(2))
    for _ in during(slow.save, quick.save):
        phone.pull()
    phone.pull()
    assert len(phone.marks) == 2


def test_a_write_during_a_merge_lands_and_one_during_a_deletion_is_not_found(transactional_db, member):
    old, kept = make_movie(), make_movie()

    def write():
        rate_movie(user=member, movie=old, stars=4)

    [merged] = during(lambda: merge_movies(keep=kept, duplicates=[old]), write)
    merged.result()
    assert held(member) == {("rating", kept.pk): 4}
    [deleted] = during(lambda: delete_movies(Movie.objects.all()), write)
    assert isinstance(deleted.exception(), Http404)
