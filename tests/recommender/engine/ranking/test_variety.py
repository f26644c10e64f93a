import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.ranking.variety import diversity, vary
from tests.recommender.engine.movies import any_movie, content_of, movie


def titled(*titles):
    """Titles in order of release."""
    return content_of([movie(title=title, year=1970 + place) for place, title in enumerate(titles)])


def varied(content, order, seen=(), count=100):
    allowed = ~np.isin(np.arange(len(content)), seen)
    return vary(content, np.array(order, np.int32), allowed, count).tolist()


@pytest.mark.parametrize(
    "titles",
    [
        ("Toy Story", "Toy Story 2", "Toy Story 3"),
        ("Shrek", "Shrek 2", "Shrek the Third"),
        ("The Godfather", "The Godfather: Part II", "The Godfather Part III"),
        ("The Terminator", "Terminator 2: Judgment Day", "TERMINATOR 3 - Rise of the Machines"),
        ("Kill Bill: Vol. 1", "Kill Bill: Vol. 2"),
        ("Star Wars: Episode IV - A New Hope", "Star Wars: Episode V – The Empire Strikes Back"),
        ("John Wick", "John Wick: Chapter Two", "John Wick: Chapter 3 – Parabellum"),
        ("Star Trek: The Motion Picture", "Star Trek II: The Wrath of Khan"),
        ("Mission: Impossible", "Mission: Impossible II"),
        ("The Jungle Book", "The Jungle Book 2"),
        ("The Omen", "Damien: Omen II"),
        ("Alien", "Alien³"),
        ("Jaws", "Jaws 2", "Jaws 3-D"),
        ("Dune", "Dune: Part Two"),
        ("Rocky", "Rocky IV"),
    ],
    ids=lambda titles: titles[-1],
)
def test_each_part_follows_the_one_before(titles):
    assert titled(*titles).previous_parts.tolist() == list(range(-1, len(titles) - 1))


@pytest.mark.parametrize(
    "titles",
    [
        ("Apollo", "Apollo 11", "Apollo 13", "Apollo 18"),
        ("Super", "Super 8"),
        ("Henry", "Henry: Portrait of a Serial Killer", "Henry V"),
        ("Malcolm", "Malcolm X"),
        ("Ocean's", "Ocean's Eleven"),
        ("2001: A Space Odyssey", "2012", "300", "9"),
        ("Saturn 3", "Saturn"),
        tuple(f"Lecture {number}" for number in range(1, 30)),
    ],
    ids=lambda titles: titles[-1],
)
def test_a_number_alone_makes_no_sequel(titles):
    assert (titled(*titles).previous_parts == -1).all()


def test_a_remake_and_a_prequel_start_their_own_order():
    assert titled("Halloween", "Halloween II", "Halloween", "Halloween II").previous_parts.tolist() == [
        -1,
        0,
        -1,
        2,
    ]
    wars = titled(*(f"Star Wars: Episode {number}" for number in ("IV", "V", "I", "II")))
    assert wars.previous_parts.tolist() == [-1, 0, -1, 2]


def test_unnumbered_parts_follow_each_other_if_the_cast_returns():
    titles, casts = ["The Matrix", "The Matrix Reloaded", "Matrix Algebra"], [[1, 2, 3], [1, 2, 3], [1, 8, 9]]
    content = content_of([movie(title=titles[n], cast=casts[n], year=1999 + n) for n in range(3)])
    assert content.previous_parts.tolist() == [-1, 0, -1]


def test_a_sequel_waits_for_its_unseen_earlier_parts():
    content = titled("Saga", "Saga 2", "Saga 3", "Heat", "Fargo")

    assert varied(content, [2, 3, 1, 0, 4]) == [3, 0, 1, 2, 4]
    assert varied(content, [1, 3, 4], seen=[0]) == [1, 3, 4]
    assert varied(content, [2, 3, 0], seen=[1]) == [3, 0, 2]
    assert varied(content, [1, 3]) == [3, 0, 1]


def test_a_franchise_gets_three_places_in_ten_while_there_is_anything_else():
    potters = [
        f"Harry Potter and the {thing}" for thing in ("Stone", "Chamber", "Prisoner", "Goblet", "Order")
    ]
    content = titled(*potters, *(f"Z{number}" for number in range(9)))

    assert varied(content, range(14)) == [0, 1, 2, *range(5, 12), 3, 4, 12, 13]
    assert varied(content, range(6)) == [0, 1, 2, 5, 3, 4]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(any_movie, min_size=1, max_size=25), st.data())
def test_nothing_is_lost_and_a_short_list_starts_a_long_one(movies, data):
    content = content_of(movies)
    order = data.draw(st.permutations(range(len(movies))))
    count = data.draw(st.integers(0, len(movies)))

    whole = varied(content, order)

    assert sorted(whole) == sorted(order)
    assert varied(content, order, count=count) == whole[:count]
    assert all(content.previous_parts[movie] in (-1, *whole[:place]) for place, movie in enumerate(whole))


def test_diversity_runs_from_all_alike_to_nothing_shared():
    content = content_of([movie("War"), movie("War"), movie("Noir")])

    assert diversity(content, np.array([0, 1])) == pytest.approx(0)
    assert diversity(content, np.array([0, 2])) == 1
    assert diversity(content, np.array([0, 1, 2])) == pytest.approx(2 / 3)
    assert np.isnan(diversity(content, np.array([0])))


def test_stated_series_settle_what_titles_cannot():
    parts = [("X2", 2), ("X-Men: The Last Stand", 3), ("X-Men", 1), ("Logan", 9)]
    content = content_of([movie(title=title, series="X-Men", part=part) for title, part in parts] + [movie()])

    assert content.previous_parts.tolist() == [2, 0, -1, 1, -1]
    assert varied(content, [1, 0, 4, 2], count=4) == [4, 2, 0, 1]
