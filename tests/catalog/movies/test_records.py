import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.movies.records import MovieRecord, main_language, split_names
from catalog.search.titles import parse_title


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("Matrix, The (1999)", ("The Matrix", 1999, [])),
        ("Seven (a.k.a. Se7en) (1995) ", ("Seven", 1995, ["Se7en"])),
        ("Eye, The (Gin gwai) (Jian gui) (2002)", ("The Eye", 2002, ["Gin gwai", "Jian gui"])),
        ("Apartment, The (Appartement, L') (1996)", ("The Apartment", 1996, ["L'Appartement"])),
        ("(500) Days of Summer (2009)", ("(500) Days of Summer", 2009, [])),
        ("You Are (Not) Alone (2007)", ("You Are (Not) Alone", 2007, [])),
        ("Frontier(s) (2007)", ("Frontier(s)", 2007, [])),
        ("Death Note (2006–2007)", ("Death Note", 2006, [])),
        ("Big Bang Theory, The (2007-)", ("The Big Bang Theory", 2007, [])),
        ("Land Before Time III (1995) (V)", ("Land Before Time III", 1995, [])),
        ("1984 (1956)", ("1984", 1956, [])),
        ("Blade Runner 2049", ("Blade Runner 2049", None, [])),
        ("Akahige (Akanishi) (1965)", ("Akahige", 1965, ["Akanishi"])),
    ],
)
def test_movielens_titles_are_taken_apart(text, parsed):
    assert parse_title(text) == parsed


@given(st.text("ab (),1995-", max_size=30))
def test_a_title_is_never_parsed_away(text):
    assert bool(parse_title(text).title) == bool(text.strip())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ed Begley, Jr., Eve, Tyler, the Creator", ["Ed Begley, Jr.", "Eve", "Tyler, the Creator"]),
        ("Tim Bentinck, 12th Earl of Portland, 50 Cent", ["Tim Bentinck, 12th Earl of Portland", "50 Cent"]),
        ("Earth, Wind & Fire|Cher", ["Earth, Wind & Fire", "Cher"]),
        ("", []),
    ],
)
def test_names_are_split_between_people(text, names):
    assert split_names(text) == names


def test_a_record_takes_the_catalogues_terms():
    record = MovieRecord(
        " A\0  film",
        1066,
        genres=["science fiction", " Sci-Fi", "drama", "?"],
        runtime=0,
        language="Putonghua",
    )
    assert record == MovieRecord("A film", genres=["Sci-Fi", "Drama"], language="Mandarin")


def test_english_is_the_language_only_of_films_from_where_it_is_spoken():
    assert main_language(["English", "French"], ["France"]) == "French"
    assert main_language(["German", "English"], ["United States"]) == "English"
    assert main_language(["English"], ["France"]) == "English"
