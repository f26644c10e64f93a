"""The formats of other services, each a description of its columns and scale.

Columns are named by `tables.column_key`. Where several names are listed, the first one present is used.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from catalog.models import ImportRow

Mark = ImportRow.Mark

EXPECTED = _(
    "an export from Letterboxd, IMDb, MovieLens, Trakt, TMDB, Criticker, Simkl, Yamtrack, Netflix, Watcha "
    "or this site, or a sheet with columns named title, year and rating"
)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TITLE = _names(
    "episodetitle title filmtitle movietitle filmname moviename titel titre titulo titolo tytul filmtitel "
    "englishtitle film movie pelicula filme films movies name название фильм タイトル "
    "제목 영화제목 영화명 작품명 한글제목 영화 작품 타이틀 originaltitle 원제"
)
ORIGINAL_TITLE = _names("originaltitle 원제 영문제목 영어제목")
YEAR = _names(
    "year releaseyear filmyear movieyear yearreleased yearofrelease jahr annee ano anno jaar rok год "
    "연도 년도 개봉연도 개봉년도 제작연도 제작년도"
)
RELEASE_DATE = _names("releasedate released releasedatemonthdayyear 개봉일 개봉")
RATING = _names(
    "yourrating myrating userrating personalrating myscore yourscore mystars rating score stars starrating "
    "ratings starsgiven bewertung wertung sterne note nota voto valutazione puntuacion calificacion "
    "avaliacao cijfer betyg ocena оценка 評価 내평점 내별점 나의평점 나의별점 내점수 평점 별점 점수 평가"
)
DATE = _names(
    "ratedon ratedat daterated ratingdate watcheddate datewatched watchedon watchedat lastwatchedat seenon "
    "dateseen dateviewed viewingdate viewedon watchdate date watched viewed seen when datum "
    "gesehenam bewertetam vule fecha data дата 평가일 평가날짜 "
    "관람일 관람일자 관람날짜 본날짜 본날 시청일 감상일 날짜 일자 timestamp"
)
IMDB_ID = _names("imdbid imdb const tconst imdburl imdblink")
TMDB_ID = _names("tmdbid tmdb")
TYPE = _names(
    "titletype type mediatype medium format kind typ titeltyp art tipo 유형 종류 구분 "
    "media category 매체 분류 카테고리"
)
STATUS = _names("status watchstatus state watchlist list watched seen 상태")
PERSON = _names("userid profilename")
# What a film that is added from its row starts with.
DETAILS = {
    "genres": _names("genres genre 장르"),
    "directors": _names("directors director 감독"),
    "runtime": _names("runtimemins runtime runtimeminutes 상영시간 러닝타임"),
}
ALSO_READ = _names("rating10 seasonnumber episodenumber")
# Columns of small numbers that are nobody's own ratings.
NO_SCORES = re.compile(r"^(?:id|no|nr|position|번호|순번)$|imdb|tmdb|average|minutes|length|duration")
# Such as "Rating10", "Rating (1-10)" and "Score out of 100".
_RATING_WITH_SCALE = re.compile(
    rf"(?:{'|'.join(RATING)})(?:outof|of|sur|von|su|de|(?:0|1|05)(?:to)?)??(100|10|20|5|five|ten)(?:stars|점|점만점)?"
)
_IMDB_FACTS = "url titletype imdbrating runtimemins year genres numvotes releasedate directors"
_IMDB_LAYOUTS = {  # Ratings and lists, by their number of columns.
    len(layout): layout
    for titles in ("title", "title originaltitle")
    for layout in (
        _names(f"const yourrating daterated {titles} {_IMDB_FACTS}"),
        _names(f"position const created modified description {titles} {_IMDB_FACTS} yourrating daterated"),
    )
}


@dataclass(frozen=True)
class Format:
    name: str
    signs: tuple[str, ...]  # Each is a group of columns that together give the format away.
    scale: int | None  # The top score, or None if the values must tell.
    rating: tuple[str, ...] = RATING
    date: tuple[str, ...] = DATE  # The first that has a value counts.
    movielens_id: str = ""
    tmdb_id: str = ""  # Where the column has a name of the service's own.
    is_service: bool = True  # Its rows name real films, so one that the catalogue lacks can be added.
    starts_at_zero: bool = False  # Otherwise 0 stands in for "not rated".
    has_episodes: bool = False  # Only their titles tell them from films.
    yearless_is_announced: bool = False  # Such a film on a watchlist is often the remake of a known one.
    twins_differ_in: tuple[str, ...] = ()  # Namesakes that differ in this column may be two films.
    may_be_a_list: bool = False  # The service exports its lists with the same columns, and no ratings.
    unrated: str | None = None  # What a row with no rating means, where the format says.
    date_means_watched: bool = True
    types_are_strict: bool = False  # Its type column holds kinds of title, never genres or notes.
    rank: int = 0

    def fits(self, columns: Collection[str]) -> bool:
        return any(all(column in columns for column in sign.split()) for sign in self.signs)

    def rating_columns(self, columns: Collection[str]) -> list[str]:
        return [name for name in self.rating if name in columns] + list(filter(scale_in_name, columns))


SHEET = Format(gettext_noop("Sheet"), (), scale=None, is_service=False, twins_differ_in=RATING)
# Its two columns are also all that a typed diary needs, and its titles come with no year.
NETFLIX = Format("Netflix", (), scale=5, is_service=False, has_episodes=True)
FORMATS = [
    Format("Letterboxd", ("letterboxduri watcheddate", "name rewatch watcheddate"), 5, unrated=Mark.WATCHED),
    # ratings.csv holds the member's present opinion, so it outranks the diary.
    Format(
        "Letterboxd",
        ("letterboxduri rating",),
        5,
        twins_differ_in=("letterboxduri",),
        unrated=Mark.WATCHED,
        rank=1,
    ),
    Format(
        "Letterboxd",
        ("letterboxduri", "position name year url"),
        5,
        date_means_watched=False,
        yearless_is_announced=True,
    ),
    Format(
        "IMDb",
        ("const", "yourated", "titletype yourrating daterated"),
        10,
        rating=("yourrating", "yourated"),
        date=("daterated", "created"),
        date_means_watched=False,
        types_are_strict=True,
        may_be_a_list=True,
    ),
    Format("MovieLens", ("movieid averagerating rating", "userid movieid rating"), 5, movielens_id="movieid"),
    Format("MovieLens", ("movieid averagerating",), 5, movielens_id="movieid", unrated=Mark.WATCHLIST),
    Format(
        "TMDB",
        ("tmdbid type name yourrating", "seasonnumber episodenumber name"),
        10,
        rating=("yourrating",),
        may_be_a_list=True,
        types_are_strict=True,
    ),
    Format(
        "Trakt", ("traktid listedat",), 10, date=("listedat",), date_means_watched=False, may_be_a_list=True
    ),
    Format("Trakt", ("traktid", "traktrating"), 10, may_be_a_list=True, types_are_strict=True),
    Format("Criticker", ("filmname minireview", "filmname daterated url imdbid"), 100, starts_at_zero=True),
    Format("Simkl", ("simklid",), 10, types_are_strict=True),
    Format(
        "Yamtrack",
        ("mediaid source mediatype",),
        10,
        date=("enddate", "startdate", "progressedat", "createdat"),
        tmdb_id="mediaid",
        starts_at_zero=True,
        types_are_strict=True,
    ),
    Format(
        "Watcha",
        ("watchedat spoiler",),
        5,
        twins_differ_in=("url",),
        unrated=Mark.WATCHED,
        types_are_strict=True,
    ),
    Format("Recsite", ("imdbid title year rating ratedon",), 5, twins_differ_in=RATING),
]


def first_of(names: tuple[str, ...], columns: Collection[str]) -> str:
    return next((name for name in names if name and name in columns), "")


def has_titles(columns: Collection[str]) -> bool:
    return bool(first_of(TITLE, columns))


def scale_in_name(column: str) -> int | None:
    found = _RATING_WITH_SCALE.fullmatch(column)
    return int({"five": "5", "ten": "10"}.get(found[1], found[1])) if found else None


def find_format(columns: Collection[str]) -> Format | None:
    """Tell the format from a header, or None if it is no header of a list of films."""
    if {*columns} - {""} == {"title", "date"}:
        return NETFLIX
    known = next((format for format in FORMATS if format.fits(columns)), None)
    format = known or SHEET
    title = first_of(TITLE, columns)
    ids = first_of((*IMDB_ID, *TMDB_ID, format.movielens_id, format.tmdb_id), columns)
    # One telling word is not enough: a heading above the table may be just "Films".
    others = known or format.rating_columns(columns) or first_of(YEAR, columns) or (title and ids)
    return format if (title or ids) and others and len(columns) > 1 else None


def is_header(columns: Collection[str]) -> bool:
    return bool(find_format(columns)) or (len(columns) in _IMDB_LAYOUTS and "url" in columns)


def imdb_columns(columns: list[str], first_row: list[str]) -> list[str]:
    """Give English names to a translated IMDb header, whose order is fixed."""
    english = _IMDB_LAYOUTS.get(len(columns))
    if not english or {"const", "title", "titletype"} <= set(columns):
        return columns
    said = dict(zip(english, columns, strict=True))
    row = dict(zip(english, first_row, strict=False))
    in_place = said["const"] == "const" or row.get("const", "").lower().startswith("tt")
    # Someone's own sheet may start with an id too, but has no address for it in just this place.
    translated = "imdb.com/" in row.get("url", "").lower() or (
        said["const"] == "const" and "title" not in columns
    )
    return list(english) if in_place and translated else columns
