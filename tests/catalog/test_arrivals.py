"""A member's unmatched rows are applied by every route on which a film can arrive."""

import io

import pytest
from django.core.files import File
from django.core.management import call_command
from django.urls import reverse

from catalog import tasks
from catalog.models import Movie
from catalog.movies.merging import merge_movies
from catalog.search.names import search_movie_ids
from catalog.sources.movielens.importing import import_movielens
from catalog.sources.online.asking import current_update
from catalog.sources.sheet import import_films
from recommender.serving.onboarding import next_questions
from recommender.serving.viewer import Viewer
from recsite.portability.imports.jobs import import_ratings
from tests.catalog.sources.online.conftest import wikidata  # noqa: F401
from tests.factories import make_movie


def bring(member, rows):
    sheet = File(io.BytesIO(f"title,year,imdb_id,rating\n{rows}\n".encode()), "ratings.csv")
    return import_ratings(user=member, file=sheet, answers={}, progress=str)


def rated(member):
    return {str(rating.movie): rating.stars for rating in member.ratings.all()}


def test_from_a_csv_of_films(member):
    bring(member, "Barbie,2023,,4.5")
    import_films(io.BytesIO(b"title,year\nBarbie,2023\n"))
    assert rated(member) == {"Barbie (2023)": 4.5}


def test_from_a_data_set(member, tmp_path):
    bring(member, "Barbie,2023,,4.5")
    (tmp_path / "movies.csv").write_text("movieId,title\n7,Barbie (2023)\n")
    (tmp_path / "ratings.csv").write_text("userId,movieId,rating\n1,7,3\n")
    import_movielens(str(tmp_path))
    assert rated(member) == {"Barbie (2023)": 4.5}


def test_from_a_merge(member):
    kept, duplicate = make_movie("Emma", 1996), make_movie("Emma", 1996)
    bring(member, "Emma,1996,,4.5")
    merge_movies(keep=kept, duplicates=[duplicate])
    assert rated(member) == {"Emma (1996)": 4.5}


def test_from_wikidata_after_one_click(member, admin_client, wikidata):  # noqa: F811
    odd = 'Say "Hi" } # now'
    rows = ["Barbi,2023,tt1517268,4.5", "the zone of interest,2023,,4", "Dune,2021,,3", "Chaos,2005,,2"]
    bring(member, "\n".join([*rows, '"Say ""Hi"" } # now",2020,,1', "\\u0022 x\\,2020,,1"]))
    wikidata.add("Barbie", 2023, imdb="tt1517268")
    for title, year in [
        ("The Zone of Interest", 2023),
        ("Dune", 1984),
        ("Dune", 2021),
        (odd, 2020),
        *[("Chaos", 2005)] * 2,
    ]:
        wikidata.add(title, year)
    wikidata.add("Dune", 2021, kind="Q5398426")

    for back, place in [("/import/1/", "/import/1/"), ("//elsewhere/", reverse("admin:index"))]:
        assert admin_client.post(reverse("admin:catalog_look_up"), {"next": back}).url == place
    assert current_update().stages == ["wanted"]
    tasks.look_up_wanted()

    assert rated(member) == {
        "Barbie (2023)": 4.5,
        "The Zone of Interest (2023)": 4,
        "Dune (2021)": 3,
        f"{odd} (2020)": 1,
    }
    assert Movie.objects.count() == 6
    assert "Films added: 6" in admin_client.get(reverse("admin:index")).text


@pytest.mark.slow
@pytest.mark.any_database
def test_a_site_starts_from_the_public_domain_records_alone(member):
    pytest.importorskip("bokeh_sampledata")
    bring(member, "The Matrix,1999,,4.5")
    call_command("enrich", "--add-films", stdout=io.StringIO(), stderr=io.StringIO())

    # Two of the records are re-releases.
    assert Movie.objects.filter(outside_ids__source="wikidata").count() == 17_470
    assert rated(member) == {"The Matrix (1999)": 4.5}
    asked = next_questions(Viewer(member), limit=20).movies
    assert min(movie.fame for movie in asked) >= Movie.objects.get(title="Forrest Gump").fame
    assert str(Movie.objects.get(pk=search_movie_ids("titanic")[0])) == "Titanic (1997)"
    assert Movie.objects.filter(credits__person__name="Ed Begley, Jr.").exists()
    assert not Movie.objects.filter(credits__person__name="Jr.").exists()
