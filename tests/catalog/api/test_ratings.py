from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.models import STAR_VALUES, Rating
from catalog.ratings.writing import unrate_movie
from recommender.api.changes import MAX_BATCH
from tests.api_client import ApiClient, problem
from tests.factories import make_movie, rate


@pytest.fixture
def api(member):
    return ApiClient(member)


def send_batch(api, *rows):
    ratings = [{"movie_id": pk, "stars": stars, "rated_at": at} for pk, stars, at in rows]
    return api.post("ratings/batch/", {"ratings": ratings})


def statuses(response):
    return [row["status"] for row in response.json()["results"]]


def test_rating_and_unrating_are_safe_to_repeat(api, member):
    movie = make_movie()
    path = f"ratings/{movie.pk}/"

    assert [api.put(path, {"stars": 4.5}).json()["stars"] for _ in range(2)] == [4.5, 4.5]
    assert [(row["movie"]["id"], row["stars"]) for row in api.read("ratings/")["results"]] == [
        (movie.pk, 4.5)
    ]
    assert member.ratings.get().source == Rating.Source.API

    assert [api.delete(path).status_code for _ in range(2)] == [204, 204]
    problem(api.get(path), 404)
    problem(api.put(f"ratings/{movie.pk + 1}/", {"stars": 4}), 404)


@pytest.mark.parametrize(
    "stars", [0, 5.5, 3.3, -1, "4", True, None, [4], float("nan"), float("inf"), 10**400]
)
def test_only_half_stars_are_a_rating(api, member, stars):
    response = api.put(f"ratings/{make_movie().pk}/", {"stars": stars})

    assert list(problem(response, 400)["fields"]) == ["stars"]
    assert not member.ratings.exists()


def test_a_quick_answer_is_never_shown_as_stars(api):
    movie = make_movie()
    api.put(f"onboarding/{movie.pk}/", {"answer": "like"})

    [row] = api.read("ratings/")["results"]

    for shown in (row, row["movie"]["mine"], api.read(f"ratings/{movie.pk}/")):
        assert (shown["stars"], shown["verdict"]) == (None, "like")


@pytest.mark.parametrize("sort", ["latest", "highest", "lowest", "title"])
def test_paging_repeats_and_skips_nothing_while_the_member_rates(api, member, sort):
    movies = [make_movie() for _ in range(9)]
    rate(member, dict(zip(movies, STAR_VALUES, strict=False)))
    expected = [row["movie"]["id"] for row in api.read("ratings/", sort=sort)["results"]]

    seen = []
    for page in api.pages("ratings/", sort=sort, limit=3):
        seen += [row["movie"]["id"] for row in page]
        api.put(f"ratings/{expected[0]}/", {"stars": 0.5 if sort == "highest" else 5})
        api.put(f"ratings/{expected[-1]}/", {"stars": 5 if sort == "highest" else 0.5})

    assert seen == expected


def test_a_batch_reports_on_each_row_and_keeps_the_good_ones(api, member):
    new, rated_since, twice = make_movie(), make_movie(), make_movie()
    rate(member, {rated_since: 2})
    rows = [
        (new.pk, 4, "2019-05-01T20:30:00+02:00"),
        (10**9, 4, "2019-05-01T20:30:00Z"),
        (rated_since.pk, 5, "2019-05-01T20:30:00Z"),
        (twice.pk, 3, "2019-05-01T20:30:00Z"),
        (twice.pk, 3, "2019-05-02T20:30:00Z"),
    ]

    assert statuses(send_batch(api, *rows)) == [
        "applied",
        "unknown_movie",
        "unchanged",
        "unchanged",
        "applied",
    ]

    assert dict(member.ratings.values_list("movie", "stars")) == {new.pk: 4, rated_since.pk: 2, twice.pk: 3}
    assert api.read(f"ratings/{new.pk}/")["rated_at"] == "2019-05-01T18:30:00Z"
    assert set(statuses(send_batch(api, *rows))) == {"unchanged", "unknown_movie"}


def test_a_time_in_the_future_counts_as_now(api, member):
    movie = make_movie()

    assert statuses(send_batch(api, (movie.pk, 5, "2999-01-01T00:00:00Z"))) == ["applied"]

    assert member.ratings.get().rated_at <= timezone.now()
    assert api.put(f"ratings/{movie.pk}/", {"stars": 1}).json()["stars"] == 1


def test_of_two_times_in_the_future_the_later_still_wins(api, member):
    pk = make_movie().pk

    response = send_batch(api, (pk, 5, "2999-01-02T00:00:00Z"), (pk, 1, "2999-01-01T00:00:00Z"))

    assert (statuses(response), member.ratings.get().stars) == (["applied", "unchanged"], 5)


def test_a_malformed_row_is_named_and_the_good_ones_are_kept(api, member):
    good = {"movie_id": make_movie().pk, "stars": 4, "rated_at": "2019-05-01T20:30:00Z"}
    faults = [{"stars": 7}, {"stars": None}, {"rated_at": "2019-05-01T20:30:00"}, {"movie_id": "7"}]

    response = api.post("ratings/batch/", {"ratings": [*(good | fault for fault in faults), None, [], good]})

    assert statuses(response) == ["invalid"] * 6 + ["applied"]
    named = [list(row["error"]["fields"]) for row in response.json()["results"][:4]]
    assert named == [list(fault) for fault in faults]
    assert member.ratings.get().stars == 4


def test_too_long_a_batch_is_refused_whole(api, member):
    rows = [(make_movie().pk, 4, "2019-05-01T20:30:00Z")] * (MAX_BATCH + 1)

    assert list(problem(send_batch(api, *rows), 400)["fields"]) == ["ratings"]
    assert not member.ratings.exists()


def test_a_batch_sent_again_does_not_bring_back_a_rating_removed_since(api, member, stranger):
    movie = make_movie()
    row = (movie.pk, 4, "2019-05-01T20:30:00Z")
    send_batch(api, row)
    unrate_movie(user=member, movie=movie)

    assert statuses(send_batch(api, row)) == ["unchanged"]
    assert not member.ratings.exists()
    assert statuses(send_batch(ApiClient(stranger), row)) == ["applied"]
    assert statuses(send_batch(api, (movie.pk, 2, timezone.now().isoformat()))) == ["applied"]


def test_a_removal_dated_in_the_future_counts_as_now(api):
    pk = make_movie().pk
    api.delete(f"ratings/{pk}/?removed_at=2999-01-01T00:00:00Z")

    assert statuses(send_batch(api, (pk, 2, timezone.now().isoformat()))) == ["applied"]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    actions=st.lists(
        st.tuples(st.integers(0, 1000), st.none() | st.sampled_from(STAR_VALUES)),
        min_size=1,
        max_size=6,
        unique_by=lambda action: action[0],
    ),
    cut=st.integers(0, 6),
)
def test_the_latest_rating_or_removal_wins_however_two_devices_send_theirs(api, actions, cut):
    pk, start = make_movie().pk, datetime(2020, 1, 1, tzinfo=UTC)
    sent = [(pk, stars, f"{start + timedelta(hours=hours):%FT%TZ}") for hours, stars in actions]

    for part in (sent[:cut], sent[cut:], sent[:cut]):
        assert statuses(send_batch(api, *(row for row in part if row[1]))).count("applied") <= 1
        for at in (at for _, stars, at in part if not stars):
            assert api.delete(f"ratings/{pk}/?removed_at={at}").status_code == 204

    assert api.read(f"movies/{pk}/")["mine"]["stars"] == max(actions)[1]


def test_hiding_and_showing_again_are_safe_to_repeat(api):
    first, second = make_movie(), make_movie()

    for path, body in [(first, None), (second, None), (second, {"reason": "seen"}), (first, None)]:
        assert api.put(f"hidden/{path.pk}/", body).status_code == 204
    listed = [(row["movie"]["id"], row["reason"]) for [row] in api.pages("hidden/", limit=1)]
    assert listed == [(second.pk, "seen"), (first.pk, "not_interested")]

    assert [api.delete(f"hidden/{first.pk}/").status_code for _ in range(2)] == [204, 204]
    assert len(api.read("hidden/")["results"]) == 1
