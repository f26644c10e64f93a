"""Scores, dates and title types, as they are written."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.models import STAR_VALUES
from catalog.sources.tables import column_key
from recsite.portability.readers.dates import is_ambiguous, read_date, tell_day_first
from recsite.portability.readers.formats import scale_in_name
from recsite.portability.readers.scores import read_score, tell_scale, to_stars
from recsite.portability.readers.title_types import is_movie


@pytest.mark.parametrize(
    "text",
    [
        "4.5",
        "4,50",
        "4½",
        "4 1/2",
        "4 ½ stars",
        "★★★★½",
        "****½",
        "9/10",
        "9 out of 10",
        "90%",
        "４.５",
        "4.5E+00",
    ],
)
def test_scores_are_read_however_written(text):
    score = read_score(text)
    assert to_stars(score.value, score.top or 5) == 4.5


@pytest.mark.parametrize("text", ["", "great", "nan", "inf", "-1", "4-5", "3/4", "about 4", "1,234.5"])
def test_other_text_is_no_score(text):
    assert read_score(text) is None


@given(st.floats(0, 200), st.sampled_from([5, 10, 20, 100]))
def test_a_score_on_its_scale_gives_the_nearest_half_star(value, top):
    stars = to_stars(value, top)
    if stars is not None:
        assert stars in STAR_VALUES
        assert abs(stars - max(0.5, value * 5 / top)) <= 0.25 + 1e-9
    assert (stars is None) == (value > top or (value < 0.5 and top != 100))


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        ("4 3 5", 5),
        ("4.5 3 2 7", 5),
        ("4 3 2 45", 5),
        ("4 3 2 7", None),
        ("7 8 9", None),
        ("4 8/10", None),
        ("4.5 3 8", None),
        ("4.5 3 2 5 4 1 7 11", 5),
        ("85 72 8", 100),
        ("12 17 25", None),
    ],
)
def test_the_scale_is_told_only_when_it_is_plain(scores, scale):
    assert tell_scale(map(read_score, scores.split())) == scale


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("Rating10", 10),
        ("Score (0-100)", 100),
        ("Rating (0.5-5)", 5),
        ("Note sur 20", 20),
        ("Rating out of ten", 10),
        ("Rating 2020", None),
    ],
)
def test_a_columns_name_can_give_the_scale(name, scale):
    assert scale_in_name(column_key(name)) == scale


SPELLINGS = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y. %m. %d.", "%Y년 %m월 %d일", "%Y-%m-%dT12:00:00.000Z", "%d/%m/%Y",
    "%d.%m.%y", "%d/%m/%Y 2:05 PM", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d %Y, 14:17",
    "%a %b %d 00:00:00 %Y", "%a %d/%m/%Y", "%d %m %Y", "%d.%m.%Y 14:05 Uhr", "%Y-%m-%d 오후 2:05", "%b %d %y",
    "%Y-%m-%dT00:30:00+02:00", "%Y-%m-%d 23:30 -0800", "%a %b %d %Y 00:00:00 GMT+0100 (CET)", "%A, %d %B %Y",
]  # fmt: skip


@given(st.dates(date(1990, 1, 1), date(2025, 1, 1)))
def test_every_spelling_gives_the_same_date(day):
    texts = [*map(day.strftime, SPELLINGS), str((day - date(1899, 12, 30)).days)]
    assert {read_date(text, day_first=True).date() for text in texts} == {day}
    assert read_date(day.strftime("%m/%d/%Y"), day_first=False).date() == day


@pytest.mark.parametrize(
    "text",
    ["Donnerstag, 4. März 2021", "4 mars 2021 à 14:05", "4 de marzo de 2021", "04-mrt-21", "Mar. 4th, 2021"],
)
def test_months_can_be_named_in_other_languages(text):
    assert read_date(text, day_first=False).date() == date(2021, 3, 4)


@pytest.mark.parametrize(
    "text", ["2019", "March 2020", "3/4", "31/02/2020", "yes", "12:30", "from 2019 to 21"]
)
def test_part_of_a_date_is_not_filled_in(text):
    assert read_date(text, day_first=True) is None


def test_a_weekday_does_not_hide_that_day_and_month_are_ambiguous():
    assert is_ambiguous("Tue 03/04/2018")


@given(st.text("0123456789/.-: TZ+JanPM", max_size=25))
def test_no_text_breaks_the_readers(text):
    moment = read_date(text, day_first=True)
    assert moment is None or moment.tzinfo
    assert tell_day_first([text]) in (True, False, None)


@pytest.mark.parametrize(
    ("movie", "types"),
    [
        (
            True,
            "movie|tvMovie|Feature Film|TV Special|short|Spielfilm|Fernsehfilm|Téléfilm|Película de TV|फ़िल्म",
        ),
        (
            False,
            "tv|tvMiniSeries|TV Episode|videoGame|Fernsehserie|TV-Folge|Série télévisée|Episódio de TV",
        ),
        (
            False,
            "Jeu vidéo|Videojuego|Podcast Series|Music Video|टीवी सीरीज़|टीवी एपिसोड|Сериал|テレビシリーズ",
        ),
        (False, "BOOK|tvPilot"),
        (None, "Þáttur|Serious|Jeunesse|Book adaptation|Personal favourite"),
    ],
)
def test_title_types_are_told_in_many_languages(movie, types):
    assert {is_movie(name) for name in types.split("|")} == {movie}
