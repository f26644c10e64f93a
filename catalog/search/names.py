"""Finding films and people by what a member types: a title, a name or a description."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from django.contrib.auth.models import AnonymousUser

from catalog.models import Movie, Person
from catalog.search.descriptions import DescriptionSearch, LikeProbabilities
from catalog.search.indexing.index import Index, current_index
from catalog.search.indexing.name_index import RESPELLED, TYPO, WHOLE_NAME, query_words
from catalog.search.indexing.segments import Names
from recsite.accounts.models import User
from recsite.core.batches import batches

MAX_QUERY_LENGTH = 200
OTHER_TITLE, THROUGH_A_PERSON, A_YEAR_OFF = 0.5, 0.02, 0.1  # Beside a match on the film's own title
ENOUGH_MATCHES = 3  # With fewer, typos are looked for too.
ENOUGH_FOR_A_PAGE = 12  # With fewer films of a subject, those that fit it in part follow.
MOST_MIXED_WORDS = 6
MOST_PEOPLE_TRIED = 2_000
_YEAR = re.compile(r"[12][0-9]{3}")


def search_movie_ids(query: str, *, user: User | AnonymousUser | None = None) -> np.ndarray:
    """List the catalogue's and the user's own films that match, the likeliest first."""
    return np.concatenate(list(search_in_stages(query, user=user)))


def search_in_stages(
    query: str, *, user: User | AnonymousUser | None = None, taste: LikeProbabilities | None = None
) -> Iterator[np.ndarray]:
    """Give the same list in parts, so that a caller who has enough can spare the work of the rest."""
    index, query = current_index(), query[:MAX_QUERY_LENGTH]
    own_ids, own_fit = _private_fit(user, query_words(query))
    yield own_ids[own_fit >= WHOLE_NAME * RESPELLED]
    is_new = index.current.copy()
    for stage, places in enumerate(_stages(index, query, taste)):
        yield index.movie_ids[places[is_new[places]]]
        is_new[places] = False
        if stage == 0:
            yield own_ids[(own_fit > 0) & (own_fit < WHOLE_NAME * RESPELLED)]


def search_people(query: str, limit: int = 5, user: User | AnonymousUser | None = None) -> list[Person]:
    index, words = current_index(), query_words(query[:MAX_QUERY_LENGTH])
    fit = _people_fit(index, words)
    # A title or a subject spelled rightly is no misspelling of somebody's name.
    if (
        _is_scant(fit)
        and not _title_fit(index, words).any()
        and not DescriptionSearch(index, query).is_subject
    ):
        fit = _people_fit(index, words, lenient=True)
    ids = list(dict.fromkeys(index.person_ids[_best_first(fit, index.people_renown)].tolist()))
    people, found = Person.objects.visible_to(user), list[Person]()
    for batch in [
        ids[:limit],
        *batches(ids[limit:MOST_PEOPLE_TRIED], 500),
    ]:  # For a child, most are passed over.
        if len(found) < limit:
            rows = people.in_bulk(batch)
            found += [rows[pk] for pk in batch if pk in rows]
    return found[:limit]


def _stages(index: Index, query: str, taste: LikeProbabilities | None) -> Iterator[np.ndarray]:
    words, description = query_words(query), DescriptionSearch(index, query)
    titles, people = _title_fit(index, words), _people_fit(index, words)
    if description.is_subject and not (len(words) > 1 and people.max(initial=0) >= WHOLE_NAME):
        if len(words) > 1 and _is_scant(titles):  # "dark night" is a subject, and nearly a whole title.
            misspelled = _title_fit(index, words, lenient=True)
            titles = np.maximum(titles, misspelled * (misspelled >= TYPO * WHOLE_NAME * OTHER_TITLE))
        yield _best_first(titles, index.renown)
        yield description.rank(partly=False, taste=taste)
        yield _best_first(_through_people(index, people), index.renown)
        if len(description.complete) < ENOUGH_FOR_A_PAGE and not titles.any():
            yield description.rank(partly=True, taste=taste)
        return
    is_a_name = titles.any() or people.any()
    if _is_scant(people) and not titles.any():
        people = _people_fit(index, words, lenient=True)
    if _is_scant(titles):
        titles = _title_fit(index, words, lenient=True)
    fit = np.maximum(titles, _through_people(index, people))
    if 1 < len(words) <= MOST_MIXED_WORDS and not fit.any():
        fit = _mixed_fit(index, words)
    yield _best_first(fit, index.renown)
    yield description.rank(partly=not is_a_name, taste=taste)


def _is_scant(fit: np.ndarray) -> bool:
    return int(np.count_nonzero(fit > 0)) < ENOUGH_MATCHES


def _best_first(fit: np.ndarray, renown: np.ndarray) -> np.ndarray:
    found = np.flatnonzero(fit > 0)
    found = found[np.argsort(-fit[found] * renown[found], kind="stable")]
    # However little known, names typed in full come right after the best, or "It" could never be found.
    leads = fit[found] >= WHOLE_NAME * OTHER_TITLE
    leads[:1] = True
    return np.concatenate([found[leads], found[~leads]])


def _title_fit(index: Index, words: list[str], *, lenient: bool = False) -> np.ndarray:
    def fit_of(words: list[str]) -> np.ndarray:
        return index.join(
            lambda s: s.titles.of_owners(s.titles.index.fit(words, lenient=lenient), OTHER_TITLE)
        )

    fit = fit_of(words)
    if len(words) > 1 and _YEAR.fullmatch(words[-1]):
        years_off = np.abs(index.years - int(words[-1]))
        fit = np.maximum(
            fit, fit_of(words[:-1]) * np.select([years_off == 0, years_off == 1], [1, A_YEAR_OFF])
        )
    return fit * index.current


def _people_fit(index: Index, words: list[str], *, lenient: bool = False) -> np.ndarray:
    fit = index.join(lambda s: s.people.of_owners(s.people.index.fit(words, lenient=lenient)))
    return fit * (index.people_renown > 0)


def _through_people(index: Index, people_fit: np.ndarray) -> np.ndarray:
    """Hand each person's fit to their films. "Nolan" means the director before a namesake's cameo."""
    fit, likeliest = np.zeros(len(index.movie_ids), np.float32), people_fit * index.people_renown
    if likeliest.any():
        weights = THROUGH_A_PERSON * people_fit * likeliest / likeliest.max()
        first_person = first_movie = 0
        for segment in index.segments:
            own = weights[first_person : first_person + len(segment.person_ids)]
            credited = np.flatnonzero((own > 0).take(segment.credit_people))
            np.maximum.at(
                fit[first_movie:], segment.credit_movies[credited], own[segment.credit_people[credited]]
            )
            first_person, first_movie = first_person + len(own), first_movie + len(segment.movie_ids)
    return fit * index.current


def _mixed_fit(index: Index, words: list[str]) -> np.ndarray:
    """Let each word be of the title or of a person, and one of them misspelled: "batmn nolan"."""

    def word_fit(at: int, lenient: bool) -> np.ndarray:
        titles = index.join(lambda s: s.titles.of_owners(s.titles.index.word_fit(words, at, lenient=lenient)))
        people = index.join(lambda s: s.people.of_owners(s.people.index.word_fit(words, at, lenient=lenient)))
        return np.maximum(titles, _through_people(index, people * ((people == 1) | (people == TYPO))))

    exact = [word_fit(at, lenient=False) for at in range(len(words))]
    fit = np.prod(exact, axis=0) * index.current
    for at in range(len(words)) if not fit.any() else ():
        rest = np.prod(exact[:at] + exact[at + 1 :], axis=0) * index.current
        # A word that many films have is part of a description, not a typo.
        if rest.any() and len(words[at]) > 3 and not DescriptionSearch(index, words[at]).is_subject:
            fit = np.maximum(fit, rest * word_fit(at, lenient=True))
    return fit


def _private_fit(user: User | AnonymousUser | None, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Give a member's private films, which the shared index must not hold, and how well each fits."""
    if user is None or not user.is_authenticated:
        return np.zeros(0, np.int64), np.zeros(0)
    rows = Movie.all_objects.filter(owner=user.pk).values_list("id", "title", "private_details")
    names = {pk: (title, *(details or {}).get("other_titles", ())) for pk, title, details in rows}
    titles = _index_titles(tuple(names.values()))
    return np.array(list(names), np.int64), titles.of_owners(titles.index.fit(words, lenient=True))


@lru_cache(maxsize=32)
def _index_titles(movies: tuple[tuple[str, ...], ...]) -> Names:
    others = ((at, title) for at, titles in enumerate(movies) for title in titles[1:])
    return Names([titles[0] for titles in movies], others)
