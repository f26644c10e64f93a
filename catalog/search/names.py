"""Finding films and people by what a member types."""

from __future__ import annotations

import re
import threading
from dataclasses import dataclass

import numpy as np
from django.db import connection
from django.utils import timezone

from catalog.models import Credit, Movie, OtherTitle, Person
from catalog.search.name_index import NameIndex, query_words

MAX_QUERY_LENGTH = 200
OTHER_TITLE, THROUGH_A_PERSON = 0.5, 0.02  # Beside a match on the film's own title
ENOUGH_MATCHES = 3  # With fewer, typos are looked for too.
_YEAR = re.compile(r"[12][0-9]{3}")
_SELECT_STATE = """
    SELECT (SELECT MAX(changed_at) FROM catalog_movie), (SELECT MAX(popularity) FROM catalog_movie)
"""


@dataclass(frozen=True)
class _Index:
    titles: NameIndex
    title_years: np.ndarray
    people: NameIndex
    credit_people: np.ndarray  # Positions in `people`
    credit_titles: np.ndarray  # Positions in `titles`

    def title_fit(self, words: list[str]) -> np.ndarray:
        fit = self.titles.fit(words)
        if np.count_nonzero(fit) < ENOUGH_MATCHES:
            fit = self.titles.fit(words, lenient=True)
        if len(words) > 1 and _YEAR.fullmatch(words[-1]):
            of_the_year = self.title_years == int(words[-1])
            fit = np.maximum(fit, self.titles.fit(words[:-1], lenient=True) * of_the_year)
        return fit

    def people_fit(self, words: list[str]) -> np.ndarray:
        """A title spelled rightly is no misspelling of somebody's name."""
        fit = self.people.fit(words)
        if np.count_nonzero(fit) < ENOUGH_MATCHES and not self.titles.fit(words).any():
            fit = self.people.fit(words, lenient=True)
        return fit

    def through_people(self, people_fit: np.ndarray) -> np.ndarray:
        """Hand each person's fit to their films. "Nolan" means the director before a namesake's cameo."""
        fit = np.zeros(len(self.titles.owners))
        if people_fit.any():
            likeliest = people_fit * self.people.renown
            weights = people_fit * likeliest / likeliest.max()
            credited = np.flatnonzero((weights > 0)[self.credit_people])
            np.maximum.at(fit, self.credit_titles[credited], weights[self.credit_people[credited]])
        return THROUGH_A_PERSON * fit

    def mixed_fit(self, words: list[str]) -> np.ndarray:
        """Let each word be of the title or of a person: "batman nolan"."""
        fit = np.ones(len(self.titles.owners))
        for at in range(len(words)):
            named = self.people.word_fit(words, at) == 1
            fit *= np.maximum(self.titles.word_fit(words, at), self.through_people(named))
        return fit


def search_movie_ids(query: str) -> np.ndarray:
    """List the films that match by title, other title or a person in them, the likeliest first."""
    index, words = _holder.current(), query_words(query[:MAX_QUERY_LENGTH])
    fit = np.maximum(index.title_fit(words), index.through_people(index.people_fit(words)))
    if len(words) > 1 and not fit.any():
        fit = index.mixed_fit(words)
    return index.titles.best_owners(fit)


def search_people(query: str, limit: int = 5) -> list[Person]:
    index = _holder.current()
    fit = index.people_fit(query_words(query[:MAX_QUERY_LENGTH]))
    ids = index.people.best_owners(fit)[:limit].tolist()
    found = Person.objects.in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


class _Holder:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.state: object = None
        self.index: _Index | None = None

    def current(self) -> _Index:
        state = _catalogue_state()
        # A large catalogue takes seconds to index. One thread does it, and the others use what there is.
        if state != self.state and self.lock.acquire(blocking=self.index is None):
            try:
                if state != self.state:
                    self.index, self.state = _build_index(), state
            finally:
                self.lock.release()
        assert self.index is not None
        return self.index


_holder = _Holder()


def _catalogue_state() -> object:
    with connection.cursor() as cursor:
        cursor.execute(_SELECT_STATE)
        changed_at, most_popular = cursor.fetchone()
    # Popularity moves without marking a film as changed: slowly by the day, or in a leap with an import.
    return changed_at, timezone.now().toordinal(), int(most_popular or 0).bit_length()


def _build_index() -> _Index:
    movies = list(Movie.objects.best_known_first().values_list("id", "title", "popularity", "year"))
    position_of = {movie[0]: position for position, movie in enumerate(movies)}
    titles = [(pk, title, 1 + popularity) for pk, title, popularity, _ in movies]
    titles += [
        (pk, title, OTHER_TITLE * titles[position_of[pk]][2])
        for pk, title in OtherTitle.objects.order_by("id").values_list("movie_id", "title")
        if pk in position_of
    ]
    people = list(Person.objects.order_by("id").values_list("id", "name"))
    person_at = {pk: position for position, (pk, _) in enumerate(people)}
    credits = [
        (person_at[person_id], position_of[movie_id])
        for person_id, movie_id in Credit.objects.values_list("person_id", "movie_id")
        if person_id in person_at and movie_id in position_of
    ]
    credit_people, credit_titles = np.array(credits, np.int64).reshape(-1, 2).T.copy()
    title_index = NameIndex(titles)
    renown = 1 + np.bincount(credit_people, title_index.renown[credit_titles], len(people))
    return _Index(
        titles=title_index,
        title_years=np.array([movies[position_of[pk]][3] or 0 for pk, _, _ in titles]),
        people=NameIndex((pk, name, known) for (pk, name), known in zip(people, renown, strict=True)),
        credit_people=credit_people,
        credit_titles=credit_titles,
    )
