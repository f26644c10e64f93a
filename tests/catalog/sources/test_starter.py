import re
from collections import Counter

from catalog.models import OutsideId
from catalog.search.titles import title_key
from catalog.sources.starter.table import read_starter_records

GENRES = """Action Adventure Animation Children Comedy Crime Documentary Drama Fantasy Film-Noir Horror
Musical Mystery Romance Sci-Fi Thriller War Western"""
CIRCLES = {"arthouse", "indie", "a24"}


def test_every_row_is_well_formed():
    for record in read_starter_records():
        assert set(record.ids) <= {OutsideId.STARTER, OutsideId.MOVIELENS}, record
        assert set(record.genres) <= set(GENRES.split()), record
        assert record.minimum_age in (None, *range(19)), record
        assert len(record.leads) <= 5, record
        assert len(record.keywords) >= 5, record
        assert len(set(record.keywords) - CIRCLES) <= 8, record
        assert record.plot.endswith((".", "?", "!")), record
        assert bool(record.series) == bool(record.series_part), record
        assert not record.korean_title or re.search("[가-힣0-9A-Z]", record.korean_title), record


def test_no_film_and_no_part_of_a_series_is_there_twice():
    records = read_starter_records()
    for keys in (
        [record.ids[OutsideId.STARTER] for record in records],
        [(title_key(record.title), record.year, *record.directors[:1]) for record in records],
        [(record.series, record.series_part) for record in records if record.series],
    ):
        assert [key for key, count in Counter(keys).items() if count > 1] == []


def test_each_recent_year_has_its_films_and_korean_ones_among_them():
    records = read_starter_records()
    movies = Counter(record.year for record in records)
    korean = Counter(record.year for record in records if record.language == "Korean")
    assert min(movies[year] for year in range(2015, 2026)) >= 140
    assert min(korean[year] for year in range(2015, 2026)) >= 10
