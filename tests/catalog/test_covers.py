from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.covers.drawing import (
    BLOCK_HEIGHT,
    LINE_WIDTH,
    STYLES,
    cover_url,
    draw_cover,
    fit_title,
    text_width,
)
from catalog.models import Movie
from tests.factories import make_movie

titles = st.text(min_size=1, max_size=500)


def lettering(movie):
    return [text.text for text in ElementTree.fromstring(draw_cover(movie)).findall(".//{*}text")]


@given(titles, st.lists(st.sampled_from(list(STYLES)), max_size=3))
def test_any_title_gives_a_well_formed_picture_and_always_the_same(title, genres):
    movie = Movie(title=title, year=1999, genre_names=genres)
    assert lettering(movie)[-1] == "1999"
    assert draw_cover(movie) == draw_cover(movie)


@given(titles)
def test_any_title_fits_its_place(title):
    size, lines = fit_title(title)
    assert len(lines) * size <= BLOCK_HEIGHT
    assert all(text_width(line.removesuffix("…")) * size <= LINE_WIDTH + 1e-6 for line in lines)


def test_markup_in_a_title_stays_text():
    assert lettering(Movie(title="<b>&</b>", year=2000)) == ["<b>&</b>", "2000"]


@pytest.mark.parametrize("title", ["Dampfnudelblues", "The Lord of the Rings: The Return of the King"])
def test_words_stay_whole(title):
    assert " ".join(fit_title(title)[1]) == title


def test_films_of_one_genre_look_different():
    pictures = {
        draw_cover(Movie(title=f"Film {number}", genre_names=["Drama"])).split("<text")[0]
        for number in range(30)
    }
    assert len(pictures) == 30


def test_cover_is_one_read_kept_for_a_year_and_moves_when_the_film_changes(
    client, db, django_assert_num_queries
):
    movie = make_movie("Heat")
    url = cover_url(movie)
    with django_assert_num_queries(1):
        response = client.get(url)
    assert response["Content-Type"] == "image/svg+xml"
    assert "max-age=31536000" in response["Cache-Control"]
    movie.title = "Heat 2"
    assert cover_url(movie) != url


def test_poster_and_its_credit_appear_only_with_the_owners_key(client, db, settings):
    movie = make_movie(poster_path="/heat.jpg")
    assert cover_url(movie).startswith("/covers/")
    assert "TMDB" not in client.get("/").text
    settings.TMDB_TOKEN = "key"
    assert cover_url(movie).startswith("https://image.tmdb.org/")
    assert "not endorsed, certified, or otherwise approved by TMDB" in client.get("/").text
