import csv
import io

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from catalog.sources.decoding import decode
from catalog.sources.tables import SEPARATORS, read_table


def read(text, max_rows=100):
    return read_table(text, is_header=lambda keys: "title" in keys, expected="a title", max_rows=max_rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["Heat", "Amélie", "Léon", "WALL·E", "Rosemary’s Baby", "8½", "Brüno", "Å"])
@pytest.mark.parametrize("padding", ["", "x", "Heat,1995\n" * 5000], ids=["short", "odd", "long"])
def test_each_encoding_gives_the_same_text(encoding, title, padding):
    text = f"title,year\n{padding}{title},2001\n{padding}"
    assert decode(text.encode(encoding)) == text


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12), max_size=5))
def test_utf8_is_never_taken_for_another_encoding(titles):
    text = "title,year\n" + "".join(f"{title},2001\n" for title in titles)
    assert decode(text.encode()) == text


@given(
    st.lists(st.text('ab ,;|\t"\n', max_size=8).map(lambda text: f"x{text}y"), min_size=1, max_size=5),
    st.sampled_from(SEPARATORS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "My films\n\n", "sep=;\n", '"Open quote\n']),
)
def test_separator_line_end_and_heading_make_no_difference(titles, separator, line_end, heading):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, lineterminator="\n")
    writer.writerows([[" TITLE ", "Year"], [], *([title, "1999"] for title in titles), ["", ""]])
    table = read((heading + saved.getvalue()).replace("\n", line_end))
    assert [row.cells for row in table.rows] == [{"title": title, "year": "1999"} for title in titles]


def test_a_stray_quote_spoils_no_other_row():
    table = read('title,year\n"Heat,1995\nUp,2009\n"Paris, Texas",1984\n"Crocodile" Dundee,1986\n"Jaws,1975')
    assert [(row.line, row.cells["year"]) for row in table.rows] == [
        (2, "1995"), (3, "2009"), (4, "1984"), (5, "1986"), (6, "1975"),
    ]  # fmt: skip


def test_short_long_and_repeated_rows_are_told_apart():
    short, long, padded = read("title,rating,\nHeat\nTitle,Rating\nUp,4,5\nJaws,3,,\n").rows
    assert "rating" not in short.cells
    assert (long.overflows, padded.overflows) == (["5"], ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("a,b\n1,2\n", "Expected a title"),
        ("title\n" + "Heat\n" * 1001, "limit of 1,000 rows"),
        ("title" + ",more" * 100, "limit of 100 columns"),
        ("title\n" + "x" * 2_000_000, "Line 2 is longer"),
        ("title,year\n" + 'x","y\n' * 900, "never closed"),
    ],
    ids=["empty", "no header", "too long", "too wide", "long line", "quotes"],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ValidationError, match=message):
        read(text, max_rows=1000)
