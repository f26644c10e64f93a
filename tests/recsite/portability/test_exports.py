import csv
import io
import json
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.models import Genre, Movie, Person, Rating
from catalog.ratings.lists import add_to_watchlist, hide_movie
from catalog.ratings.writing import rate_movie, rate_roughly
from recommender.feedback.corrections import correct_taste
from recsite.accounts.models import User
from recsite.portability import exports
from recsite.portability.exports import EXPORTS
from recsite.portability.imports.jobs import undo_import
from recsite.portability.imports.restoring import SECTIONS, read_archive
from recsite.portability.imports.waiting import apply_waiting_rows
from tests.factories import make_movie
from tests.recsite.portability.files import SHEET, bring, dates, outcomes, stars


def export(user, format):
    return EXPORTS[format](user).content


def restorable(user):
    document = json.loads(export(user, "json"))
    return {name: document[name] for name in SECTIONS}


@pytest.fixture
def busy_member(member, movies):
    """A member with one of everything."""
    twin = [make_movie("=Twin", 2000) for _ in range(2)][1]
    bring(member, SHEET + "Heat,1995,4,2020-01-01\nJaws,1975,2,\nDune,2021,5,2022-02-02")
    rate_movie(user=member, movie=twin, stars=1.5, source=Rating.Source.API)
    rate_roughly(user=member, movie=movies["up"], liked=False)
    add_to_watchlist(user=member, movie=movies["emma_tv"])
    hide_movie(user=member, movie=movies["emma"], reason="not_interested")
    hide_movie(user=member, movie=movies["heat"], reason="seen")
    member.unseen_movies.create(movie=movies["amelie"])
    correct_taste(user=member, kind="genre", key="Horror", effect="never")
    correct_taste(
        user=member, kind="actor", key=str(Person.objects.get(name="Roy Scheider").pk), effect="mute"
    )
    correct_taste(user=member, kind="runtime", key="", effect="mute")
    return member


def test_the_csv_has_real_ratings_only_and_no_formula(busy_member):
    rows = list(csv.reader(io.StringIO(export(busy_member, "csv"))))
    assert rows[:3] == [
        ["imdb_id", "title", "year", "rating", "rated_on"],
        ["", "Jaws", "1975", "2.0", ""],
        ["tt0113277", "Heat", "1995", "4.0", "2020-01-01"],
    ]
    assert [row[1] for row in rows[3:]] == ["'=Twin"]


@pytest.mark.parametrize("format", ["csv", "letterboxd"])
def test_either_csv_can_be_imported_again(member, stranger, movies, format):
    make_movie("+", 2000)
    bring(member, SHEET + "Heat,1995,4,2020-01-01\nJaws,1975,2,\n+,2000,1,")
    bring(stranger, export(member, format))
    assert stars(stranger) == {"Heat": 4, "Jaws": 2, "+": 1}
    assert dates(stranger) == dates(member)


def test_letterboxds_csv_has_no_quote_to_escape(member):
    rate_movie(user=member, movie=make_movie('"Crocodile" Dundee', 1986), stars=3)
    assert ",'Crocodile' Dundee,1986,3.0," in export(member, "letterboxd")


def test_a_round_trip_through_the_json_loses_nothing_and_can_be_undone(busy_member, stranger):
    nothing, original = restorable(stranger), restorable(busy_member)
    assert all(original.values())

    job = bring(stranger, export(busy_member, "json"))
    assert restorable(stranger) == original
    again = bring(stranger, export(busy_member, "json"))
    assert (set(outcomes(again)), restorable(stranger)) == ({"unchanged", "missing"}, original)

    undo_import(job=again)
    undo_import(job=job)
    assert restorable(stranger) == nothing


def test_the_json_finds_its_films_and_people_on_a_site_that_numbers_them_otherwise(busy_member, stranger):
    text, heat_id = export(busy_member, "json"), Movie.objects.get(title="Heat").pk
    Movie.objects.all().delete()
    Person.objects.all().delete()
    Genre.objects.all().delete()
    make_movie("Another Film", id=heat_id)
    make_movie("Jaws", 1975, cast=["Roy Scheider"])

    job = bring(stranger, text)
    make_movie("Fuego contra fuego", 1995, ids={"tmdb": "949"})
    apply_waiting_rows()

    assert stars(stranger) == {"Jaws": 2, "Fuego contra fuego": 4, "=Twin": 1.5, "Up": 2}
    assert stranger.ratings.filter(movie__owner=stranger).count() == 2
    assert stranger.taste_rules.get(kind="actor").key == str(Person.objects.get().pk)
    assert [row.title for row in job.rows.filter(outcome="skipped").order_by("id")] == ["Amélie", "Horror"]


def test_a_json_tools_respelling_loses_no_rating(member, movies):
    rating = {"movie": {"title": "Heat", "year": 1995.0}, "stars": 4, "source": "Elsewhere"}
    bring(member, json.dumps({"format": "recsite", "version": 1.0, "ratings": [rating]}))
    assert stars(member) == {"Heat": 4}


def test_no_table_of_members_data_is_forgotten(member):
    with CaptureQueriesContext(connection) as queries:
        export(member, "json")
    read = " ".join(query["sql"] for query in queries)
    tables = {relation.related_model._meta.db_table for relation in User._meta.related_objects}
    # The address is the account's own: allauth's table of addresses stays empty.
    assert {table for table in tables if f'"{table}"' not in read} == {"account_emailaddress"}


def test_the_json_holds_no_secret(busy_member):
    busy_member.tokens.create(name="Phone", digest="d1gest")
    text = export(busy_member, "json")
    assert json.loads(text)["account"]["devices"][0]["name"] == "Phone"
    assert busy_member.password not in text
    assert "d1gest" not in text


VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just([]) | st.just({})
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(data=st.data())
def test_a_damaged_record_never_stops_the_rest(busy_member, data):
    document = json.loads(export(busy_member, "json"))
    record = data.draw(st.sampled_from([record for name in SECTIONS for record in document[name]]))
    holder = data.draw(st.sampled_from([record, record.get("movie", record)]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(VALUES)

    rows = read_archive(dict(document)).rows

    assert len(rows) == sum(len(document[name]) for name in SECTIONS)
    assert sum(row.outcome == "bad_row" for row in rows) <= 1


def test_the_export_for_letterboxd_splits_itself_at_their_limit(busy_member, monkeypatch):
    header, *lines = EXPORTS["letterboxd"](busy_member).content.splitlines()
    monkeypatch.setattr(
        exports, "LETTERBOXD_BYTES", limit := len(header) + 2 + max(len(line.encode()) for line in lines)
    )

    archive = zipfile.ZipFile(io.BytesIO(exports.download(busy_member, "letterboxd").content))

    parts = [archive.read(name) for name in archive.namelist()]
    assert len(parts) > 1
    assert all(len(part) <= limit and part.startswith(header.encode()) for part in parts)
    assert [line for part in parts for line in part.decode().splitlines()[1:]] == lines


def test_a_rule_about_a_namesake_is_restored(member, stranger):
    make_movie(directors=["Steve McQueen"])
    Person.objects.filter(name="Steve McQueen").update(qualifier="director")
    key = str(Person.objects.get(qualifier="director").pk)
    make_movie().credits.create(role="director", person=Person.objects.create(name="Steve McQueen"))
    correct_taste(user=member, kind="director", key=key, effect="never")

    bring(stranger, export(member, "json"))

    assert list(stranger.taste_rules.values_list("key", "effect")) == [(key, "never")]
