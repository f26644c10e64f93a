from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import LookUp, Movie, Person
from catalog.movies.editing import record_edit
from catalog.movies.private import add_private_movie
from catalog.movies.records import MovieRecord
from tests.catalog.checks import assert_spreads_are_right, names
from tests.catalog.sources.online.conftest import literal
from tests.catalog.sources.online.running import run, titles
from tests.factories import make_movie, make_rater, rate

TODAY = timezone.now().date()
NOW = TODAY.year


@pytest.mark.parametrize("as_in_dumps", [False, True])
def test_a_later_film_arrives_with_its_facts(wikidata, as_in_dumps):
    wikidata.as_in_dumps = as_in_dumps
    wikidata.count_sitelinks("wd:Q11424", 200)
    make_movie("Old", NOW - 1)
    bong = wikidata.thing("Bong Joon-ho", more=f"rdfs:label {literal('봉준호', 'ko')}")
    star = wikidata.thing("Song Kang-ho", "mul", "wikibase:sitelinks 50")
    wikidata.add(
        "Parasite",
        f"{NOW - 1}-05-21",
        imdb="tt6751668",
        links=90,
        more=f"rdfs:label {literal('기생충 (영화)', 'ko')} ; "
        f"wdt:P1476 {literal('Gisaengchung', 'ko-latn')} ; "
        "wdt:P4947 '496243' ; p:P2047 [psn:P2047 [wikibase:quantityAmount 7920.0]]",
        P57=[bong],
        P161=["An Extra", star],
        P136=["black comedy", "Edwardian film"],
        P364=["Korean"],
        P1657=["wd:Q18665344"],
    )
    run("years")
    movie = Movie.objects.get(imdb_id="tt6751668")
    assert (movie.title, movie.korean_title, movie.year) == ("Parasite", "기생충", NOW - 1)
    assert (movie.runtime, movie.language, movie.genre_names) == (132, "Korean", ["Comedy"])
    assert (movie.minimum_age, movie.outside_ids.get(source="tmdb").value) == (17, "496243")
    assert set(map(str, movie.other_titles.all())) == {"Gisaengchung", "기생충"}
    assert names(movie, "actor") == ["Song Kang-ho", "An Extra"]
    assert Person.objects.filter(name="Bong Joon-ho", korean_name="봉준호", wikidata_id=bong[3:]).exists()


def test_only_notable_films_that_are_surely_out_are_added(wikidata):
    for year in [NOW - 2] * 4:
        make_movie("Here", year)
    for _ in range(4):
        make_movie("Here", NOW, labelled_fields=["year"])  # The starter catalogue covers no year.
    for title, date, details in [
        ("Out today", str(TODAY), {}),
        ("Out, by its year", str(NOW - 2), {}),
        ("A short", NOW - 1, {"kind": "Q17517379"}),
        ("Tomorrow", str(TODAY + timedelta(days=1)), {}),
        ("Next year", str(NOW + 1), {}),
        ("Too old", NOW - 3, {}),
        ("Obscure", NOW - 1, {"links": 2}),
        ("A series", NOW - 1, {"kind": "Q5398426"}),
    ]:
        wikidata.add(title, date, **{"links": 30} | details)
    wikidata.date(wikidata.add("Put off", str(NOW + 1), links=30), f"{NOW - 1}-06-01", "Deprecated")
    if (TODAY + timedelta(days=1)).day != 1:
        wikidata.add("Some time this year", str(NOW), links=30)
        wikidata.add("Some time this month", f"{TODAY:%Y-%m}", links=30)
    run("years")
    assert set(titles()) == {"Here", "Out today", "Out, by its year", "A short"}


def test_members_films_are_confirmed_whatever_kind_of_film_they_are(wikidata, member):
    asked = [("Bao", "Q17517379"), ("Nanette", "Q145806"), ("A Grand Day", "Q1261214"), ("Dark", "Q5398426")]
    for number, (title, kind) in enumerate(asked):
        wikidata.add(title, 2018, kind=kind, imdb=f"tt000000{number + 1}")
        record = MovieRecord(f"my {title}", 2018, {"imdb": f"tt000000{number + 1}"})
        rate(member, {add_private_movie(user=member, record=record): 4})
    wikidata.add("Exhuma", 2024, more=f"rdfs:label {literal('파묘', 'ko')}")
    wikidata.add("Announced", str(NOW + 1))
    for record in (MovieRecord("파묘", 2024), MovieRecord("Announced", NOW + 1)):
        rate(member, {add_private_movie(user=member, record=record): 4})
    run("wanted")
    assert titles() == ["A Grand Day", "Bao", "Exhuma", "Nanette"]
    assert {rating.movie.title for rating in member.ratings.all()} == {*titles(), "my Dark", "Announced"}


def test_no_other_stage_sends_a_private_title(wikidata, wikipedia, member):
    make_movie("Heat", NOW)
    rate(member, {add_private_movie(user=member, record=MovieRecord("Homemovie", NOW)): 4})
    run("years", "details", "plots")
    sent = "".join(request.body for request in wikidata.requests)
    assert ("Heat" in sent, "Homemovie" in sent) == (True, False)


def test_details_are_found_by_id_or_title_but_never_guessed_and_staffs_stay(wikidata):
    by_id = make_movie("Se7en", 1995, ids={"imdb": "tt0114369", "dataset:sample": "47"})
    by_title = make_movie("Deadpool", 2016, cast=["A Guess"], labelled_fields=["cast"])
    doubtful, edited = make_movie("Chaos", 2005), make_movie("Heat", 1995)
    record_edit(movie_ids=[edited.pk], fields=["cast"])
    wikidata.add("Seven", 1995, imdb="tt0114369", P161=["Brad Pitt"])
    for title, year in [("Deadpool", 2016), *[("Chaos", 2005)] * 2, ("Heat", 1995), ("Deadpool", 1988)]:
        wikidata.add(title, year, P161=[f"Star of {year}"])
    run("details")
    cast = [names(movie, "actor") for movie in (by_id, by_title, doubtful, edited)]
    assert cast == [["Brad Pitt"], ["Star of 2016"], [], []]
    assert titles() == ["Chaos", "Deadpool", "Heat", "Se7en"]


def test_a_slipped_year_and_a_working_title_are_corrected(wikidata):
    def add(title, year, number, *ids, **fields):
        wikidata.add(f"Film {number}", "2022-07-22", imdb=f"tt000000{number}", P161=["Cast in the end"])
        ids = dict.fromkeys(ids, str(number)) | {"imdb": f"tt000000{number}"}
        return make_movie(title, year, ids=ids, cast=["Rumoured"], **fields)

    own, staffs = add("Untitled film", 2021, 1), add("Staff’s", 2021, 2, edited_fields=["title", "year"])
    festival, slipped = add("Listed", 2021, 3, "dataset:ml"), add("Listed", 2020, 4, "dataset:ml")
    run("details")
    found = [str(Movie.objects.get(pk=movie.pk)) for movie in (own, staffs, festival, slipped)]
    assert found == ["Film 1 (2022)", "Staff’s (2021)", "Listed (2021)", "Listed (2022)"]
    assert names(own, "actor") == ["Cast in the end"]


@pytest.mark.parametrize(
    ("mpa", "kmrb", "age"),
    [
        (["wd:Q18665330"], [], 0),
        (["wd:Q18665339"], ["15"], 15),
        (["wd:Q18665344"], ["12"], 17),
        ([], ["All"], 0),
        ([], ["19"], 18),
        ([], ["Restricted Screening"], 18),
        (["Not Rated"], ["Pending"], None),
    ],
)
def test_the_higher_age_rating_counts(wikidata, mpa, kmrb, age):
    make_movie("Heat", 1995)
    wikidata.add("Heat", 1995, P1657=mpa, P3818=kmrb)
    run("details")
    assert Movie.objects.get().minimum_age == age


def test_a_series_is_the_narrowest_story_and_never_a_studios_list(wikidata):
    labelled = {"series": "Creed", "series_part": 2, "labelled_fields": ["series", "series_part"]}
    movies = [
        make_movie("Iron Man 3", 2013),
        make_movie("Coco", 2017),
        make_movie("Creed II", 2018, **labelled),
    ]
    iron_man, coco, creed = (wikidata.add(movie.title, movie.year) for movie in movies)
    wikidata.put_in_series(iron_man, "The Infinity Saga", 7)
    wikidata.put_in_series(iron_man, "Iron Man film series", 3)
    wikidata.put_in_series(coco, "list of Pixar films", 19)
    wikidata.put_in_series(coco, "A poll", 2, kind="Q5398426")
    wikidata.put_in_series(creed, "Rocky", 8)
    run("details")
    found = list(Movie.objects.order_by("id").values_list("series", "series_part"))
    assert found == [("Iron Man", 3), ("", None), ("Creed", 2)]


def test_a_film_that_two_sources_knew_by_different_titles_becomes_one(wikidata, member):
    starter = make_movie("Avengers: Endgame", 2019, directors=["Joe Russo"], ids={"starter": "a"})
    listed = make_movie(
        "Avengers: Infinity War - Part II", 2018, ids={"imdb": "tt4154796", "dataset:ml": "1"}
    )
    rate(member, {starter: 5})
    rate(make_rater(), {listed: 4})
    wikidata.add("Avengers: Endgame", 2019, imdb="tt4154796", P57=["Anthony Russo", "Joe Russo"])
    assert run("details").report.done["duplicates merged"] == 1
    movie = Movie.objects.get()
    assert (movie.pk, str(movie), movie.imdb_id) == (starter.pk, "Avengers: Endgame (2019)", "tt4154796")
    assert movie.ratings.count() == 2
    assert_spreads_are_right()


def test_a_short_is_not_merged_with_its_remake_nor_a_film_with_anothers_namesake(wikidata):
    make_movie("Whiplash", 2014, directors=["Damien Chazelle"], runtime=106)
    make_movie("Whiplash", 2013, directors=["Someone Else"], runtime=18)
    make_movie("Whiplash (short)", 2013, ids={"imdb": "tt2654430", "dataset:ml": "1"})
    length = "p:P2047 [psn:P2047 [wikibase:quantityAmount 1080]]"
    wikidata.add("Whiplash", 2013, imdb="tt2654430", P57=["Damien Chazelle"], more=length)
    run("details")
    assert Movie.objects.count() == 3


def test_recent_films_are_asked_about_again_sooner(wikidata):
    old, new = make_movie(year=1990), make_movie(year=NOW)
    run("details")
    days = {row.key: (row.due_at - timezone.now()).days + 1 for row in LookUp.objects.all()}
    assert days == {f"details:{old.pk}": 90, f"details:{new.pk}": 14}
