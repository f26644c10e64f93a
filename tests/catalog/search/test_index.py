import random
import threading
from datetime import timedelta

import pytest

from catalog.models import Movie, Person
from catalog.movies.editing import delete_movies
from catalog.movies.refreshing import refresh_movies
from catalog.search.indexing import index
from catalog.search.names import search_movie_ids, search_people
from tests.factories import make_movie

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _own_index(monkeypatch):
    monkeypatch.setattr(index, "_holder", index._IndexHolder())
    monkeypatch.setattr(index, "SMALL_SEGMENT", 2)


def found(query):
    return sorted(search_movie_ids(query).tolist())


def test_a_change_is_found_at_once_and_nothing_else_is_read_again():
    old, _, _ = make_movie("Heat", cast=["Al Pacino"]), make_movie(), make_movie()
    [whole] = index.current_index().segments
    assert found(make_movie("Uncredited").title)
    new = make_movie("Serpico", cast=["Al Pacino"], plot="An honest policeman.")

    assert (found("honest cop"), found("pacino")) == ([new.pk], [old.pk, new.pk])
    assert [len(segment.movie_ids) for segment in index.current_index().segments] == [3, 2]
    assert index.current_index().segments[0] is whole
    assert [person.name for person in search_people("pacino")] == ["Al Pacino"]


def test_a_renamed_person_is_not_found_by_the_old_name():
    movie, _, _ = make_movie(cast=["Ellen Page"]), make_movie(), make_movie()
    assert search_people("ellen")
    Person.objects.update(name="Elliot Page")
    refresh_movies([movie.pk])

    assert (search_people("ellen"), found("elliot")) == ([], [movie.pk])


def test_a_change_that_commits_after_a_later_one_is_not_missed():
    slow, *_, quick = make_movie("Heat"), *(make_movie() for _ in range(index.LATEST_CHANGES))
    assert found("heat")
    Movie.objects.filter(pk=slow.pk).update(
        title="Thief", changed_at=quick.changed_at - timedelta(microseconds=1)
    )

    assert (found("heat"), found("thief")) == ([], [slow.pk])


def test_after_any_changes_search_agrees_with_the_database():
    rng, words = random.Random(0), ["alpha", "bravo", "charlie"]
    for _ in range(60):
        some = Movie.objects.filter(pk=rng.choice([0, *Movie.objects.values_list("id", flat=True)]))
        action = rng.random()
        if action < 0.5:
            make_movie(rng.choice(words))
        elif action < 0.8:
            some.update(title=rng.choice(words))
            some.mark_changed()
        else:
            delete_movies(some)
        if rng.random() < 0.7:
            word = rng.choice(words)
            assert found(word) == sorted(Movie.objects.filter(title=word).values_list("id", flat=True))


@pytest.mark.django_db(transaction=True)
def test_searches_go_on_while_the_index_is_rebuilt(monkeypatch):
    first = make_movie("Heat")
    assert found("heat") == [first.pk]
    may_finish, build = threading.Event(), index._build
    monkeypatch.setattr(index, "_build", lambda: may_finish.wait(10) and build())
    make_movie("Thief"), found("thief")
    monkeypatch.setattr(index, "MOST_SEGMENTS", 0)
    second = make_movie("Heat")

    assert found("heat") == [first.pk, second.pk]
    assert index._holder.rebuilding.locked()
    monkeypatch.setattr(index, "MOST_SEGMENTS", 1)
    may_finish.set()
    with index._holder.rebuilding:
        assert len(index.current_index().segments) == 1
