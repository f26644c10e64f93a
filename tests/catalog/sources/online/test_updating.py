from datetime import timedelta
from itertools import pairwise

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.utils import timezone

from catalog import tasks
from catalog.models import LookUp, Movie, OnlineUpdate
from catalog.sources.online import service, stages
from catalog.sources.online.asking import UPDATING, ask_for, current_update, stop_update
from catalog.sources.online.updating import update_now
from tests.catalog.sources.online.running import command, run, titles
from tests.factories import make_movie

pytestmark = pytest.mark.usefixtures("wikipedia")
NOW = timezone.now().year
EMPTY = (200, {}, b'{"head": {"vars": []}, "results": {"bindings": []}}')
CUT_OFF = (200, {}, b'{"results": {"bindings": [ java.util.concurrent.TimeoutException')


def enrich_online():
    return command("enrich", "--online")


def test_what_has_been_asked_is_not_asked_again(wikidata):
    wikidata.add("New", NOW, links=20)
    assert "Films added: 1" in enrich_online()
    asked = len(wikidata.requests)
    assert "Films added: 0" in enrich_online()
    assert len(wikidata.requests) == asked


@pytest.mark.parametrize(
    ("setting", "value"), [("CONTACT", "ann@example.org"), ("SITE_URL", "https://films.example.org")]
)
def test_wikimedia_is_told_whom_to_contact(wikidata, settings, setting, value):
    setattr(settings, setting, value)
    run("years")
    assert wikidata.requests[0].headers["User-Agent"].startswith(f"Recsite-bot/2 ({value}) requests/")


def test_a_stop_ends_a_wait(wikidata, monkeypatch):
    wikidata.faults = [(429, {"Retry-After": "100"}, b"")]
    monkeypatch.setattr(service.time, "sleep", lambda seconds: stop_update())
    run("years")
    assert (len(wikidata.requests), current_update().stopped_stages) == (1, ["years"])


@pytest.mark.parametrize("fault", ["hang", CUT_OFF, (500, {}, b"Timeout"), (200, {}, b""), (200, {}, b"[]")])
def test_a_failed_request_is_tried_again(wikidata, monkeypatch, fault):
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.5)
    wikidata.add("New", NOW, links=20)
    wikidata.faults = [fault]
    run("years")
    assert titles() == ["New"]


def test_retry_after_is_obeyed(wikidata):
    wikidata.add("New", NOW, links=20)
    wikidata.faults = [(429, {"Retry-After": "1"}, b"")]
    run("years")
    assert wikidata.requests[1].at - wikidata.requests[0].at >= 1
    assert titles() == ["New"]


def test_a_long_retry_after_stops_this_run_and_the_next(wikidata):
    wikidata.faults = [(429, {"Retry-After": "3600"}, b"")]
    for _ in range(2):
        with pytest.raises(CommandError, match="asked us to wait"):
            enrich_online()
    assert len(wikidata.requests) == 1


def test_an_empty_year_is_asked_about_again_the_next_day(wikidata):
    wikidata.faults = [EMPTY] * 2
    run("years")
    assert LookUp.objects.get().due_at < timezone.now() + timedelta(hours=25)


def test_an_outage_ends_the_run_and_the_schedule_resumes_it(wikidata):
    make_movie("Old", NOW - 9, cast=["Someone"])
    for year in (NOW, NOW - 9):
        wikidata.add(f"Of {year}", year, links=20, P161=["Someone"])
    wikidata.faults = [None, None, *[(502, {}, b"")] * 9]
    assert "HTTP 502" in "".join(run("years").problems)
    assert (len(wikidata.requests), titles()) == (11, [f"Of {NOW}", "Old"])
    tasks.update_catalogue_on_schedule()
    assert f"Of {NOW - 9}" in titles()
    assert not any(f"{NOW}-01-01" in request.body for request in wikidata.requests[11:])
    assert current_update().stages == []


def test_one_process_works_at_a_time(wikidata):
    ask_for(["years"])
    with UPDATING.held():
        tasks.update_catalogue()
    assert not wikidata.requests
    tasks.update_catalogue()
    assert wikidata.requests


def test_ctrl_c_stops_the_update_until_it_is_run_again(wikidata):
    def interrupt(message):
        raise KeyboardInterrupt

    ask_for(["years"])
    with pytest.raises(ValidationError, match="Stopped"):
        update_now(progress=interrupt)
    tasks.update_catalogue_on_schedule()
    assert not wikidata.requests
    assert "Films added" in enrich_online()


def test_a_task_works_in_slices_with_one_report(wikidata, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    make_movie("Old", NOW - 1)
    for year in (NOW, NOW - 1):
        wikidata.add(f"Of {year}", year, links=20)
    ask_for(["years"])
    with django_capture_on_commit_callbacks() as queued:
        tasks.update_catalogue()
    assert (len(wikidata.requests), len(queued), current_update().stages) == (2, 1, ["years"])
    tasks.update_catalogue()
    assert ["films added", 2] in current_update().report["done"]


def test_nothing_is_asked_unless_it_is_switched_on(wikidata, settings):
    make_movie("Heat", NOW, ids={"imdb": "tt0113277"})
    tasks.update_catalogue_on_schedule()
    assert not wikidata.requests
    settings.ONLINE_UPDATES = True
    tasks.update_catalogue_on_schedule()
    assert wikidata.requests


def test_posters_arrive_with_a_token_alone(wikidata, tmdb, settings):
    ids = [
        {"imdb": "tt0000001"},
        {"tmdb": "2"},
        {"tmdb": "404"},
        {"imdb": "tt0000404"},
        {"tmdb": "5"},
        {"tmdb": "6"},
    ]
    movies = [make_movie(ids=movie_ids) for movie_ids in ids]
    Movie.objects.filter(pk=movies[-1].pk).update(poster_path="/mine.jpg", edited_fields=["poster_path"])
    paths = {"tt0000001": "/one.jpg", "2": "/two.jpg", "5": '/x.jpg" onload="', "6": "/theirs.jpg"}
    tmdb.movies = {
        key: {"id": number, "poster_path": path} for number, (key, path) in enumerate(paths.items(), 1)
    }
    tmdb.faults = [(429, {"Retry-After": "0"}, b""), (504, {}, b"")]

    for _ in range(2):
        tasks.update_catalogue_on_schedule()

    stored = Movie.objects.order_by("id")
    assert [movie.poster_path for movie in stored] == ["/one.jpg", "/two.jpg", "", "", "", "/mine.jpg"]
    assert stored[0].poster_url == "https://image.tmdb.org/t/p/w342/one.jpg"
    assert (len(tmdb.requests), wikidata.requests) == (7, [])
    assert all(b.at - a.at >= stages.TMDB_GAP_SECONDS for a, b in pairwise(tmdb.requests[2:]))
    settings.TMDB_TOKEN = ""
    assert stored[0].poster_url == ""


@pytest.mark.parametrize("loss", ["film", "token removed", "token revoked", "outage", None])
def test_a_poster_goes_with_its_film_or_the_token_and_after_six_months(tmdb, settings, loss):
    movie, staffs = (
        make_movie(ids={"tmdb": "2"}),
        make_movie(poster_path="/a.jpg", edited_fields=["poster_path"]),
    )
    tmdb.movies["2"] = {"id": 2, "poster_path": "/two.jpg"}
    tasks.update_catalogue_on_schedule()
    LookUp.objects.update(due_at=timezone.now() - timedelta(days=31 if loss == "outage" else 1))
    settings.TMDB_TOKEN = {"token removed": "", "token revoked": "old"}.get(loss, "the-token")
    tmdb.faults = [(502, {}, b"")] * 3 * (loss == "outage")
    if loss == "film":
        tmdb.movies.clear()
    tasks.update_catalogue_on_schedule()
    paths = [Movie.objects.get(pk=each.pk).poster_path for each in (movie, staffs)]
    assert paths == ["" if loss else "/two.jpg", "/a.jpg"]


def test_a_wrong_token_is_reported_after_one_request(tmdb, settings):
    settings.TMDB_TOKEN = "a-secret"
    make_movie(year=NOW, ids={"tmdb": "2"})
    with pytest.raises(CommandError, match="TMDB refused") as raised:
        enrich_online()
    assert len(tmdb.requests) == 1
    assert "a-secret" not in f"{raised.value}{OnlineUpdate.objects.get().problems}"
