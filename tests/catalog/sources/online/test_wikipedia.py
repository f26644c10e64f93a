import io

import pytest

from catalog.models import LookUp, Movie
from catalog.movies.merging import merge_movies
from catalog.sources.sheet import import_films
from tests.catalog.sources.online.running import run
from tests.factories import make_movie

FIRST = "Tide is a 2021 American drama film directed by J. R. Lee."
STORY = "It follows Dr. Ann B. Cole, who returns to St. Ives. There she finds a boat."
PLOT = (
    "\n\n\n== Plot ==\n\n\n=== Part one ===\nAnn sails. A storm comes. She is lost. She was a ghost.\nMore."
)


@pytest.fixture
def film(wikidata, wikipedia):
    def add(text, article="Tide (2021 film)", **fields):
        wikipedia.articles[article] = text
        return make_movie(ids={"wikidata": wikidata.add("Tide", 2021, article=article)[3:]}, **fields)

    return add


@pytest.mark.parametrize(
    ("text", "fame", "plot"),
    [
        (f"{FIRST} {STORY} The film stars Kim Park.\nIt was released in May.{PLOT}", 0.9, STORY),
        (f"{FIRST} In the film, two cooks feud.\nIt won.", 0, "In the film, two cooks feud."),
        (f"{FIRST}\nIt won.{PLOT}", 0.9, "Ann sails. A storm comes."),
        (f"{FIRST}\nIt won.{PLOT}", 0.1, ""),
        (f"{FIRST}\n\n\n== Plot ==\n\n\n== Cast ==\nKim Park as Ann. And others.", 0.9, ""),
        (f"It follows {'a very long road, ' * 60}home.", 0, f"It follows {'a very long road, ' * 27}a…"),
        (f"{FIRST} The film stars Kim Park and Al Roy, and follows a cook.", 0, "It follows a cook."),
        (None, 0.9, ""),
    ],
)
def test_a_plot_is_what_the_article_says_of_the_story(film, text, fame, plot):
    film(text, fame=fame)
    assert not run("plots").problems
    movie = Movie.objects.get()
    assert (movie.plot, bool(movie.plot_url)) == (plot, bool(plot))


def test_a_plot_replaces_a_labelled_one_follows_its_article_and_is_credited(film, wikipedia, client):
    wikipedia.most = 1
    movie = film(STORY, "Amélie & Co?", plot="A guess.", labelled_fields=["plot"])
    other, staffs = film(STORY, "Other"), film(STORY, plot="Ours.", edited_fields=["plot"])
    run("plots")
    assert [Movie.objects.get(pk=m.pk).plot for m in (movie, other, staffs)] == [STORY, STORY, "Ours."]
    url = "https://en.wikipedia.org/wiki/Am%C3%A9lie_%26_Co%3F"
    page = client.get(movie.get_absolute_url()).text
    assert (f'href="{url}"' in page, "CC BY-SA 4.0" in page, "Model-labelled" in page) == (True, True, False)
    assert client.get(f"/api/v1/movies/{movie.pk}/").json()["plot_url"] == url
    assert "CC BY-SA" not in client.get(staffs.get_absolute_url()).text

    wikipedia.articles["Other"] = "It follows a corrected story."
    LookUp.objects.all().delete()
    run("plots")
    assert Movie.objects.get(pk=other.pk).plot == "It follows a corrected story."


def test_the_credit_goes_where_the_plot_goes(film):
    kept, duplicate = make_movie("Tide", 2021), film(STORY)
    run("plots")
    merge_movies(keep=kept, duplicates=[duplicate])
    assert Movie.objects.get().plot_url.endswith("/Tide_(2021_film)")
    import_films(io.BytesIO(b"title,year,plot\nTide,2021,Our own words.\n"))
    assert Movie.objects.values_list("plot", "plot_url").get() == ("Our own words.", "")


def test_an_error_in_a_good_answer_is_reported(film, wikipedia):
    film(STORY)
    wikipedia.faults = [(200, {}, b'{"error": {"code": "ratelimited", "info": "Slow down."}}')]
    assert list(run("plots").problems) == ["Wikipedia gave no articles (ratelimited)."]
    assert not LookUp.objects.exists()
