import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.search.titles import fold, natural_title, parse_title, title_key


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("Matrix, The", "The Matrix"),
        ("Avventura, L'", "L'Avventura"),
        ("Good, the Bad and the Ugly, The", "The Good, the Bad and the Ugly"),
        ("Godfather: Part II, The", "The Godfather: Part II"),
        ("Naked Gun, The: From the Files", "The Naked Gun: From the Files"),
        ("I, Robot", "I, Robot"),
        ("Monsters, Inc.", "Monsters, Inc."),
    ],
)
def test_articles_go_back_to_the_front(stored, said):
    assert natural_title(stored) == said


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Amélie", "AMELIE"),
        ("Matrix, The", "the matrix"),
        ("WALL·E", "Wall-E"),
        ("Schindler’s List", "Schindlers List"),
        ("Fast & Furious", "Fast and Furious"),
        ("Alien³", "Alien 3"),
    ],
)
def test_spellings_of_one_title_share_a_key(one, other):
    assert title_key(one) == title_key(other)


def test_other_scripts_are_not_mistaken_for_latin_titles():
    assert len({title_key("Ран"), title_key("Ran"), title_key("乱"), title_key("기생충"), ""}) == 5


@given(st.text())
def test_folding_leaves_single_spaces_between_words(text):
    assert fold(text) == " ".join(fold(text).split())


@pytest.mark.parametrize(
    ("text", "title", "others"),
    [
        ("Birdman: Or (The Virtue of Ignorance) (2014)", "Birdman: Or (The Virtue of Ignorance)", []),
        (
            "Twelfth Night, or (What You Will) (La nuit) (2014)",
            "Twelfth Night, or (What You Will)",
            ["La nuit"],
        ),
        ("Or (My Treasure) (2014)", "Or", ["My Treasure"]),
        (
            "Let the Right One In (Låt den rätte komma in) (2014)",
            "Let the Right One In",
            ["Låt den rätte komma in"],
        ),
    ],
)
def test_brackets_hold_another_title_unless_they_finish_this_one(text, title, others):
    assert parse_title(text) == (title, 2014, others)
