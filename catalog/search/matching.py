"""Finding the catalogue's film for a row of someone else's list, in bulk and without guessing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from catalog.models import Movie, OtherTitle, OutsideId
from catalog.search.likeness import Likeness, TitleLookup
from catalog.search.spellings import title_words
from recsite.core.batches import batches

_IMDB_ID = re.compile(r"(?:.*\btt)?0*([1-9][0-9]{0,9})(?:\.0+|[/?#].*)?", re.IGNORECASE)

MOST_CANDIDATES = 8
# A loose fit is trusted for the most popular films, as these shares of a catalogue of up to this size.
WELL_KNOWN, FAMOUS, LARGEST_HEAD = 0.3, 0.1, 20_000
CLEAR_LEAD = 5  # A title alone means one of its namesakes if that is this many times as popular as the next.
TELLING_LENGTH = 3  # Titles of more words are seldom used twice, but for remakes.

# The ways in which a row may fit a film, the likeliest first: (likeness, years apart, whether it is sure).
# Ways that share a list compete, so a film found by each makes the row a question.
_LOOSE_FITS = [(Likeness.SHORTENED, 0, True), (Likeness.EXACT, 1, True), (Likeness.RESPELLED, 1, False)]
_FITS = (
    [(Likeness.EXACT, 0, True)],
    [(Likeness.RESPELLED, 0, True)],
    _LOOSE_FITS,
    [
        (Likeness.SIMILAR, 0, False),
        (Likeness.SHORTENED, 1, False),
        (Likeness.EXACT, 2, False),
        (Likeness.EXACT, None, False),  # A namesake of unknown year may be this film or its remake.
    ],
)


@dataclass(frozen=True, slots=True)
class MovieQuery:
    titles: Sequence[str] = ()
    year: int | None = None
    ids: Mapping[str, str] = field(default_factory=dict)  # By OutsideId source, the most trusted first.
    is_seen: bool = False  # The member rated or watched it, so it is out.
    seen_in: int | None = None  # The year in which they did


@dataclass(frozen=True, slots=True)
class Match:
    """A sure film, or candidates to choose from, or neither when the catalogue has no likely film."""

    movie_id: int | None = None
    candidates: tuple[int, ...] = ()  # The likeliest first
    by_id: bool = False
    year_off: bool = False
    year_assumed: bool = False  # The row has no year, and this film is clearly the one meant.
    namesakes: tuple[int, ...] = ()  # Films of that title, passed over for a better one or for their id

    @property
    def choices(self) -> tuple[int, ...]:
        """The films to offer if the member is asked."""
        return (self.movie_id, *self.namesakes) if self.movie_id else self.candidates or self.namesakes


def read_imdb_id(text: str) -> str | None:
    """Give "tt0114709" for that, for "114709" and for the film's address."""
    found = _IMDB_ID.fullmatch(text[:200])
    return f"tt{found[1]:0>7}" if found else None


def match_movies(queries: Sequence[MovieQuery]) -> list[Match]:
    """Match by outside id, or else by title and year.

    A namesake that has a different id from the same source is never taken. The number of database
    queries doesn't depend on the number of rows, up to a batch.
    """
    matcher = _Matcher(queries)
    # Year by year, so that a year's titles are still remembered when its next table is made.
    order = sorted(range(len(queries)), key=lambda at: queries[at].year or 0)
    matches = {at: matcher.match(queries[at]) for at in order}
    shared = {match: match for match in matches.values()}  # A large import may find nothing 100,000 times.
    return [shared[matches[at]] for at in range(len(queries))]


class _Movie(NamedTuple):
    year: int | None
    popularity: float
    titles: list[str]


class _Matcher:
    def __init__(self, queries: Sequence[MovieQuery]) -> None:
        self.by_id = _movies_by_id(queries)
        self.sources = {source for query in queries for source in query.ids}

    def match(self, query: MovieQuery) -> Match:
        if movie_id := self._by_id(query):
            return Match(movie_id, by_id=True)
        return self._with_year(query, query.year) if query.year else self._without_year(query)

    def _by_id(self, query: MovieQuery) -> int | None:
        """Where a more trusted id says that it is another film, the title has to agree."""
        passed: list[str] = []
        for source, value in query.ids.items():
            if movie_id := self.by_id.get((source, value)):
                if not any(movie_id in self.identified[other] for other in passed):
                    return movie_id
                own = TitleLookup((movie_id, title) for title in self._titles_of(movie_id))
                if any(own.find(title, Likeness.EXACT) for title in query.titles):
                    return movie_id
            passed.append(source)
        return None

    def _with_year(self, query: MovieQuery, year: int) -> Match:
        for ways in _FITS:
            found: set[int] = set()
            sure: set[int] = set()
            for likeness, apart, is_sure in ways:
                for other in [None] if apart is None else {year - apart, year + apart}:
                    if other in self.by_year:
                        fitting = self._find(query, self.by_year[other], likeness)
                        found |= fitting
                        sure |= fitting if is_sure else set()
            if len(found) == 1 and sure:
                [movie_id] = found
                if ways is not _LOOSE_FITS or self._is_telling(query, movie_id, WELL_KNOWN):
                    return Match(movie_id, year_off=self.movies[movie_id].year != year)
            if found:
                return Match(candidates=self._likeliest(found))
        # IMDb merges entries, and our id may have been found by title, so one film can have two ids.
        same_year = self.by_year.get(year) or TitleLookup([])
        namesakes = {pk for title in query.titles for pk in same_year.find(title, Likeness.EXACT)}
        return Match(namesakes=self._likeliest(namesakes))

    def _without_year(self, query: MovieQuery) -> Match:
        exact = self._find(query, self.everything, Likeness.EXACT)
        namesakes = self._likeliest(exact | self._find(query, self.everything, Likeness.RESPELLED))
        if not namesakes:
            found = self._find(query, self.best_known, Likeness.SHORTENED)
            return Match(
                candidates=self._likeliest(found or self._find(query, self.best_known, Likeness.SIMILAR))
            )
        seen_in = query.seen_in or float("inf")
        released = [pk for pk in namesakes if (self.movies[pk].year or 0) <= seen_in]
        # An unseen film with an id but no year is yet to come, and often a remake.
        if (query.ids and not query.is_seen) or not released or (exact and released[0] not in exact):
            return Match(candidates=namesakes)
        best, *rivals = (self.movies[pk] for pk in released)
        is_clear = self._is_telling(query, released[0], FAMOUS) and all(
            # A remake that had just come out is what people were watching, however it is remembered.
            CLEAR_LEAD * rival.popularity < best.popularity and (rival.year or 0) < seen_in - 1
            for rival in rivals
        )
        if not is_clear:
            return Match(candidates=namesakes)
        others = tuple(pk for pk in namesakes if pk != released[0])
        return Match(released[0], year_assumed=True, namesakes=others)

    def _find(self, query: MovieQuery, lookup: TitleLookup, likeness: Likeness) -> set[int]:
        found = {pk for title in query.titles for pk in lookup.find(title, likeness)}
        return {pk for pk in found if not any(pk in self.identified[source] for source in query.ids)}

    def _is_telling(self, query: MovieQuery, movie_id: int, share: float) -> bool:
        """Tell whether the title is unlikely to mean a namesake that the catalogue lacks."""
        is_long = all(len(title_words(title)) > TELLING_LENGTH for title in query.titles)
        least = self.popularities[int(share * min(len(self.popularities), LARGEST_HEAD))]
        return is_long or self.movies[movie_id].popularity >= least

    def _likeliest(self, movie_ids: set[int]) -> tuple[int, ...]:
        return tuple(sorted(movie_ids, key=lambda pk: (-self.movies[pk].popularity, pk))[:MOST_CANDIDATES])

    def _titles_of(self, movie_id: int) -> list[str]:
        return self.movies[movie_id].titles if movie_id in self.movies else []

    @cached_property
    def movies(self) -> dict[int, _Movie]:
        rows = Movie.objects.values_list("id", "year", "popularity", "title", "korean_title")
        movies = {pk: _Movie(year, known, list(filter(None, titles))) for pk, year, known, *titles in rows}
        for pk, title in OtherTitle.objects.values_list("movie_id", "title"):
            if pk in movies and title not in movies[pk].titles:
                movies[pk].titles.append(title)
        return movies

    @cached_property
    def everything(self) -> TitleLookup:
        return TitleLookup((pk, title) for pk, movie in self.movies.items() for title in movie.titles)

    @cached_property
    def best_known(self) -> TitleLookup:
        """With no year to narrow them, a large catalogue's titles are slow to compare and often alike."""
        movie_ids = sorted(self.movies, key=lambda pk: -self.movies[pk].popularity)[:LARGEST_HEAD]
        return TitleLookup((pk, title) for pk in movie_ids for title in self.movies[pk].titles)

    @cached_property
    def by_year(self) -> dict[int | None, TitleLookup]:
        titles: dict[int | None, list[tuple[int, str]]] = defaultdict(list)
        for pk, movie in self.movies.items():
            titles[movie.year] += [(pk, title) for title in movie.titles]
        return {year: TitleLookup(pairs) for year, pairs in titles.items()}

    @cached_property
    def popularities(self) -> list[float]:
        return sorted((movie.popularity for movie in self.movies.values()), reverse=True)

    @cached_property
    def identified(self) -> dict[str, set[int]]:
        """The films that have an id, by its source."""
        movie_ids = defaultdict(set)
        for source, pk in OutsideId.objects.filter(source__in=self.sources).values_list("source", "movie_id"):
            movie_ids[source].add(pk)
        return movie_ids


def _movies_by_id(queries: Iterable[MovieQuery]) -> dict[tuple[str, str], int]:
    wanted = defaultdict(set)
    for query in queries:
        for source, value in query.ids.items():
            wanted[source].add(value)
    movies = {}
    for source, values in wanted.items():
        for batch in batches(values):
            rows = OutsideId.objects.filter(source=source, value__in=batch).values_list("value", "movie_id")
            movies.update({(source, value): movie_id for value, movie_id in rows})
    return movies
