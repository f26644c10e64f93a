import io
from datetime import timedelta
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from catalog import tasks
from catalog.models import LookUp, Movie, OnlineUpdate
from catalog.movies.editing import record_edit
from catalog.sources.online import service, stages
from catalog.sources.online.asking import change_stages
from catalog.sources.online.updating import Run, update_online
from tests.catalog.checks import names
from tests.factories import make_movie

NOW = timezone.now().year
EMPTY = (200, {}, b'{"head": {"vars": []}, "results": {"bindings": []}}')
CUT_OFF = (200, {}, b'{"results": {"bindings": [ java.util.concurrent.TimeoutException')


def enrich_online():
    out = io.StringIO()
    call_command("enrich", "--online", stdout=out, stderr=io.StringIO())
    return out.getvalue()


def run(*chosen):
    change_stages(add=chosen)
    Run().work()


def titles():
    return sorted(Movie.objects.values_list("title", flat=True))


def test_notable_films_are_added_for_each_year_since_the_catalogue_ends(wikidata):
    for year in [NOW - 2] * 4 + [NOW]:
        make_movie(year=year, cast=["Someone"])
    wikidata.add(
        "Barbie",
        NOW - 1,
        imdb="tt1517268",
        links=70,
        tag="mul",
        more="wdt:P4947 '346698' ; skos:altLabel 'Barbie Movie'@en ; "
        "p:P2047 [psn:P2047 [wikibase:quantityAmount 6840.0]]",
        P57=["Greta Gerwig"],
        P161=["Margot Robbie", "Ryan Gosling"],
        P136=["romantic comedy", "Edwardian film"],
        P364=["English"],
    )
    wikidata.add("Flow", NOW - 2, links=30, kind="Q202866", P725=["A Cat"])
    wikidata.add("Too old", NOW - 3, links=99)
    wikidata.add("Not out yet", NOW + 1, links=99)
    wikidata.add("Obscure", NOW - 1, links=2)
    wikidata.add("A series", NOW - 1, links=99, kind="Q5398426")

    assert "Films added: 2" in enrich_online()

    barbie, flow = Movie.objects.best_known_first()[:2]
    assert (barbie.title, barbie.year, barbie.runtime, barbie.language) == ("Barbie", NOW - 1, 114, "English")
    assert (barbie.imdb_id, barbie.genre_names) == ("tt1517268", ["Comedy", "Romance"])
    assert names(barbie, "director") + names(barbie, "actor") == [
        "Greta Gerwig",
        "Margot Robbie",
        "Ryan Gosling",
    ]
    assert (barbie.outside_ids.get(source="tmdb").value, str(barbie.other_titles.get())) == (
        "346698",
        "Barbie Movie",
    )
    assert names(flow, "actor") == ["A Cat"]
    assert wikidata.requests[0].headers["User-Agent"].startswith("Recsite")
    asked = len(wikidata.requests)
    assert "Films added: 0" in enrich_online()
    assert len(wikidata.requests) == asked


def test_credits_are_filled_by_id_or_title_but_never_guessed_or_overwritten(wikidata):
    by_id = make_movie("Se7en", 1995, ids={"imdb": "tt0114369"}, runtime=100)
    by_title = make_movie("Deadpool", 2016, cast=["A Guess"], labelled_fields=["cast"])
    doubtful, edited = make_movie("Chaos", 2005), make_movie("Heat", 1995)
    record_edit(movie_ids=[edited.pk], fields=["cast"])
    wikidata.add("Seven", 1995, imdb="tt0114369", P161=["Brad Pitt"])
    for title, year in [
        ("Deadpool", 2016),
        ("Chaos", 2005),
        ("Chaos", 2005),
        ("Heat", 1995),
        ("Deadpool", 1988),
    ]:
        wikidata.add(title, year, P161=[f"Star of {year}"])
    run("credits")
    cast = [names(movie, "actor") for movie in (by_id, by_title, doubtful, edited)]
    assert cast == [["Brad Pitt"], ["Star of 2016"], [], []]
    assert titles() == ["Chaos", "Deadpool", "Heat", "Se7en"]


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
    wikidata.faults = [EMPTY]
    run("years")
    assert LookUp.objects.get().due_at < timezone.now() + timedelta(hours=25)


def test_an_outage_ends_the_run_and_the_schedule_resumes_it(wikidata):
    make_movie("Old", NOW - 9, cast=["Someone"])
    for year in (NOW, NOW - 9):
        wikidata.add(f"Of {year}", year, links=20, P161=["Someone"])
    wikidata.faults = [None, None, *[(502, {}, b"")] * 9]
    with pytest.raises(CommandError, match="HTTP 502"):
        enrich_online()
    assert (len(wikidata.requests), titles()) == (11, [f"Of {NOW}", "Old"])
    tasks.update_catalogue_on_schedule()
    assert f"Of {NOW - 9}" in titles()
    assert not any(f"{NOW}-01-01" in request.body for request in wikidata.requests[11:])
    assert change_stages() == []


def test_one_process_works_at_a_time_and_a_dead_one_is_taken_over(wikidata):
    change_stages()
    OnlineUpdate.objects.update(holder="other", held_until=timezone.now() + timedelta(minutes=1))
    with pytest.raises(CommandError, match="Another update is running"):
        enrich_online()
    tasks.update_catalogue()
    assert not wikidata.requests
    OnlineUpdate.objects.update(held_until=timezone.now())
    tasks.update_catalogue()
    assert wikidata.requests


def test_ctrl_c_lets_the_next_run_start_at_once():
    def interrupt(message):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        update_online(progress=interrupt)
    assert "Films added" in enrich_online()


def test_a_task_works_in_slices(wikidata, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    make_movie("Old", NOW - 1)
    change_stages(add=["years"])
    with django_capture_on_commit_callbacks() as queued:
        tasks.update_catalogue()
    assert (len(wikidata.requests), len(queued), change_stages()) == (1, 1, ["years"])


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
    assert stored[0].outside_ids.get(source="tmdb").value == "1"
    assert (len(tmdb.requests), wikidata.requests) == (7, [])
    assert all(b.at - a.at >= stages.TMDB_GAP_SECONDS for a, b in pairwise(tmdb.requests[2:]))
    settings.TMDB_TOKEN = ""
    assert stored[0].poster_url == ""


def test_a_wrong_token_is_reported_after_one_request(tmdb, settings):
    settings.TMDB_TOKEN = "a-secret"
    make_movie(year=NOW, ids={"tmdb": "2"})
    with pytest.raises(CommandError, match="TMDB refused") as raised:
        enrich_online()
    assert len(tmdb.requests) == 1
    assert "a-secret" not in f"{raised.value}{OnlineUpdate.objects.get().status}"
