"""Finding which films of the catalogue a source's records describe. In doubt, none.

Unlike a member's rows, a source's records are all different films, so each film takes one record at most.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from rapidfuzz import fuzz, process

from catalog.models import Credit, Movie, OtherTitle, OutsideId, name_key
from catalog.movies.records import MovieRecord
from catalog.search.likeness import Likeness, TitleLookup
from catalog.search.spellings import core_keys, part_keys, short_keys, title_words
from catalog.search.titles import fold, title_key
from recsite.core.batches import batches

MOST_YEARS_OFF = 2  # Between a festival and a release
ALIKE = 80  # Of 100, by the words that two titles share
PLAIN_GENRES = {"Animation", "Documentary", "Horror"}  # Those on which sources seldom disagree


@dataclass
class MovieIdentity:
    """A record or a film of the catalogue, as far as linking needs it."""

    titles: list[str]
    year: int | None
    genres: list[str]
    ids: dict[str, set[str]] = field(default_factory=dict)
    directors: set[str] = field(default_factory=set)  # Keys of their names
    runtime: int | None = None

    def years(self, off: int) -> set[int]:
        """A title without a year is too little to go on: "Item 7" of two data sets is not one film."""
        return {self.year - off, self.year + off} if self.year else set()

    def contradicts(self, other: "MovieIdentity", sources: Iterable[str]) -> bool:
        return any(s in self.ids and s in other.ids and not self.ids[s] & other.ids[s] for s in sources)


Keys = Callable[[MovieIdentity], set[str]]


@dataclass
class Links:
    movie_ids: dict[int, int] = field(default_factory=dict)  # By the record's position.
    doubtful: set[int] = field(default_factory=set)  # Records that fit several films, or share one.


def link_records(
    records: Sequence[MovieRecord],
    *,
    own_source: str = "",
    loosely: bool = False,
    warily: bool = False,
    among: Collection[int] | None = None,
    complete_to: int | None = None,
) -> Links:
    """Link by outside id, then by title and year, to any film or to those whose ids are `among`.

    Films with different ids of `own_source` are never taken for one. `loosely` also tries any part
    of a title, which suits sources that only add details. `warily` suits those that mostly repeat the
    catalogue. `complete_to` is the last year of a source that lists nearly every well-known film until then.
    """
    if not Movie.objects.exists():
        return Links()
    linker = _Linker(records, own_source, among)
    linker.link_by_id()
    if complete_to:
        linker.forget_movies_after(complete_to)
    linker.link_by_title(_main_key, _main_key, 0)
    linker.link_by_title(_all_keys, _all_keys, 0)
    if loosely:
        linker.doubt_near_namesakes()
    linker.link_by_title(_main_key, _main_key, 1)
    linker.link_by_title(_all_keys, _all_keys, 1)
    shorter = _part_keys if loosely else _short_keys
    linker.link_by_title(_all_keys, shorter, 0)
    linker.link_by_title(shorter, _all_keys, 0)
    linker.link_by_director()
    if complete_to:
        linker.link_undated()
    if warily:
        linker.doubt_lookalikes()
    return linker.links


def find_twins(records: Sequence[MovieRecord], links: Mapping[int, int], among: Set[int]) -> dict[int, int]:
    """Give, by position, a second film that a linked record describes just as surely.

    Two sources that knew a film by different titles have each added it. A merge cannot be undone, so a twin
    needs the record's id, or its director, one of its titles, its year and its length.
    """
    sources = [OutsideId.IMDB, OutsideId.WIKIDATA, OutsideId.MOVIELENS, OutsideId.STARTER]
    movies = _read_movies(sources, among | set(links.values()))
    spare, twins = {pk: movies[pk] for pk in movies.keys() - links.values()}, {}
    for position, pk in links.items():
        record = _describe(records[position])
        fitting = [
            other
            for other, movie in spare.items()
            if _is_surely(record, movie)
            and not any(movie.contradicts(film, sources) for film in (record, movies[pk]))
        ]
        if len(fitting) == 1:
            twins[position] = fitting[0]
            del spare[fitting[0]]
    return twins


def _is_surely(record: MovieIdentity, movie: MovieIdentity) -> bool:
    if any(movie.ids[source] & record.ids.get(source, set()) for source in movie.ids):
        return True
    if record.directors.isdisjoint(movie.directors) or not record.year or not movie.year:
        return False
    # A director may remake a short at full length, under the same title, within a year.
    if record.runtime and movie.runtime:
        is_near = abs(record.year - movie.year) <= 1 and 0.75 < record.runtime / movie.runtime < 1.33
    else:
        is_near = record.year == movie.year
    return is_near and not _all_keys(record).isdisjoint(_all_keys(movie))


class _Linker:
    def __init__(
        self, records: Sequence[MovieRecord], own_source: str, among: Collection[int] | None
    ) -> None:
        self.links, self.own_source = Links(), own_source
        self.linked_by_title: dict[int, MovieIdentity] = {}
        self.records = dict(enumerate(map(_describe, records)))
        self.title_counts = Counter(title_key(record.title) for record in records)
        self.sources = list(dict.fromkeys([own_source, *(s for record in records for s in record.ids)]))
        self.movies = _read_movies([*self.sources, OutsideId.STARTER], among)

    def link_by_id(self) -> None:
        owners = {(s, v): pk for pk, movie in self.movies.items() for s in movie.ids for v in movie.ids[s]}
        taken: set[int] = set()
        for source in self.sources:
            # TMDB ids are often wrong in data sets, so an IMDb id overrules them.
            stronger = [self.own_source, *([OutsideId.IMDB] if source == OutsideId.TMDB else [])]
            for position, record in list(self.records.items()):
                pk = next((owners.get((source, value)) for value in record.ids.get(source, ())), None)
                if pk is None or record.contradicts(self.movies[pk], stronger):
                    continue
                # A data set can pass for a release and still give some of its ids to other films.
                if source == OutsideId.MOVIELENS and not _alike(record, self.movies[pk]):
                    continue
                # Two ids of the source itself on one film mean that staff have merged them.
                if pk in taken and source != self.own_source:
                    self.links.doubtful.add(position)
                else:
                    self.links.movie_ids[position] = pk
                    taken.add(pk)
                del self.records[position]
        for pk in taken:
            del self.movies[pk]

    def link_by_title(self, record_keys: Keys, movie_keys: Keys, years_off: int) -> None:
        if not self.records or not self.movies:
            return
        index = defaultdict(list)
        years = {year for record in self.records.values() for year in record.years(years_off)}
        for pk, movie in self.movies.items():
            for key in movie_keys(movie) if movie.year in years else ():
                index[key, movie.year].append(pk)
        exact = record_keys is _main_key and not years_off
        fits = {
            position: {
                pk
                for year in record.years(years_off)
                for key in record_keys(record)
                for pk in index.get((key, year), ())
                if self._may_be_one(record, self.movies[pk], exact)
            }
            for position, record in self.records.items()
        }
        self._settle(fits)

    def link_by_director(self) -> None:
        """Link what is left by a loose title and year, where the director is the same."""
        directed = defaultdict(list)
        for pk, movie in self.movies.items():
            for director in movie.directors:
                directed[director].append(pk)
        self._settle(
            {
                position: {
                    pk
                    for director in record.directors
                    for pk in directed.get(director, ())
                    if _is_retitled(record, self.movies[pk])
                    and self._may_be_one(record, self.movies[pk], exact=True)
                }
                for position, record in self.records.items()
            }
        )

    def forget_movies_after(self, year: int) -> None:
        """The source cannot have them, so a namesake a year earlier is another film."""
        self.movies = {pk: movie for pk, movie in self.movies.items() if (movie.year or 0) <= year}

    def link_undated(self) -> None:
        """A film that was listed before it had a year is the starter film of its title that is left over."""
        left = defaultdict(list)
        for pk, movie in self.movies.items():
            if OutsideId.STARTER in movie.ids:
                left[title_key(movie.titles[0])].append(pk)
        self._settle(
            {
                position: {
                    pk
                    for pk in left.get(title_key(record.titles[0]), ())
                    if self._may_be_one(record, self.movies[pk], exact=False)
                }
                for position, record in self.records.items()
                if record.year is None
            }
        )

    def _settle(self, fits: dict[int, set[int]]) -> None:
        """Link the pairs in which each fits the other alone. Those with rivals are doubtful."""
        suitors = Counter(pk for pks in fits.values() for pk in pks)
        for position, pks in fits.items():
            is_pair = len(pks) == 1 and suitors[min(pks)] == 1
            if is_pair and not self._may_be_namesakes(self.records[position], self.movies[min(pks)]):
                self.links.movie_ids[position] = min(pks)
                self.linked_by_title[position] = self.records[position]
            elif pks:
                self.links.doubtful.add(position)
            if pks:
                del self.records[position]
        for pk in suitors:
            del self.movies[pk]

    def doubt_near_namesakes(self) -> None:
        """Unlink a record if a namesake a year later has none: sources often date a film by its festival."""
        spare = {(title_key(movie.titles[0]), movie.year): movie for movie in self.movies.values()}
        for position, record in self.linked_by_title.items():
            rival = spare.get((title_key(record.titles[0]), (record.year or 0) + 1))
            if rival and self._may_be_one(record, rival, exact=False):
                del self.links.movie_ids[position]
                self.links.doubtful.add(position)

    def doubt_lookalikes(self) -> None:
        """A record is not surely new while a film that found none has much the same title and year."""
        spare = defaultdict[int | None, list[str]](list)
        for movie in self.movies.values():
            if OutsideId.IMDB not in movie.ids:
                spare[movie.year] += _wordings(movie)
        for position, record in self.records.items():
            near = [
                title
                for off in range(MOST_YEARS_OFF + 1)
                for year in record.years(off)
                for title in spare[year]
            ]
            if any(
                process.extractOne(title, near, scorer=fuzz.token_set_ratio, score_cutoff=ALIKE)
                for title in _wordings(record)
            ):
                self.links.doubtful.add(position)

    def _may_be_one(self, record: MovieIdentity, movie: MovieIdentity, exact: bool) -> bool:
        if record.contradicts(movie, [self.own_source, OutsideId.IMDB, OutsideId.WIKIDATA]):
            return False
        if record.directors & movie.directors:
            return True
        return exact or _genres_agree({*record.genres}, {*movie.genres})

    def _may_be_namesakes(self, record: MovieIdentity, movie: MovieIdentity) -> bool:
        """A title that several films have had may be used twice in a year, for two kinds of film."""
        if record.directors & movie.directors or not record.genres or not movie.genres:
            return False
        differing = {*record.genres} ^ {*movie.genres}
        return self.title_counts[title_key(record.titles[0])] > 1 and not differing.isdisjoint(PLAIN_GENRES)


def _describe(record: MovieRecord) -> MovieIdentity:
    ids = {source: {value} for source, value in record.ids.items()}
    directors = set(map(name_key, record.directors))
    return MovieIdentity(
        [record.title, *record.other_titles], record.year, record.genres, ids, directors, record.runtime
    )


def _is_retitled(record: MovieIdentity, movie: MovieIdentity) -> bool:
    """Tell whether two films of one director are one. Titles that are only alike may be a film's sequel."""
    years_off = abs(record.year - movie.year) if record.year and movie.year else MOST_YEARS_OFF + 1
    if years_off > MOST_YEARS_OFF:
        return False
    if _all_keys(record) & _all_keys(movie):
        return True
    if years_off or _numbers(record) != _numbers(movie):
        return False
    lookup = TitleLookup(enumerate(movie.titles))
    return any(lookup.find(title, likeness) for title in record.titles for likeness in Likeness)


def _wordings(movie: MovieIdentity) -> set[str]:
    return {" ".join(title_words(title)) for title in movie.titles}


def _numbers(movie: MovieIdentity) -> list[str]:
    return [word for word in title_words(movie.titles[0]) if word.isdecimal()]


def _alike(record: MovieIdentity, movie: MovieIdentity) -> bool:
    """Tell whether one film may have become the other when a release corrected its title or year."""
    if record.titles[0] == movie.titles[0] or _all_keys(record) & _all_keys(movie):
        return True
    these, those = ({w for w in fold(" ".join(f.titles)).split() if len(w) > 3} for f in (record, movie))
    return bool(these & those) and abs((record.year or 0) - (movie.year or 0)) <= 1


def _genres_agree(these: set[str], those: set[str]) -> bool:
    """Half of all films are dramas, so that genre is no evidence."""
    if not these or not those:
        return True
    if "Documentary" in these ^ those:
        return False
    these, those = these - {"Drama"}, those - {"Drama"}
    return not these or not those or bool(these & those)


def _read_movies(sources: list[str], among: Collection[int] | None) -> dict[int, MovieIdentity]:
    def read(table: QuerySet[Any], key: str, *columns: str) -> Iterator[Any]:
        parts = [table] if among is None else (table.filter(**{f"{key}__in": ids}) for ids in batches(among))
        for part in parts:
            yield from part.values_list(key, *columns)

    rows = read(Movie.objects.all(), "id", "title", "year", "genre_names", "runtime")
    movies = {
        pk: MovieIdentity([title], year, genres, runtime=runtime) for pk, title, year, genres, runtime in rows
    }
    for pk, title in read(OtherTitle.objects.all(), "movie_id", "title"):
        if pk in movies:
            movies[pk].titles.append(title)
    for pk, source, value in read(OutsideId.objects.all(), "movie_id", "source", "value"):
        if pk in movies and source in sources:
            movies[pk].ids.setdefault(source, set()).add(value)
    for pk, key in read(Credit.objects.filter(role=Credit.Role.DIRECTOR), "movie_id", "person__name_key"):
        if pk in movies:
            movies[pk].directors.add(key)
    return movies


def _main_key(movie: MovieIdentity) -> set[str]:
    return {title_key(movie.titles[0])}


def _all_keys(movie: MovieIdentity) -> set[str]:
    """With every film of a source to choose from, one word needs its article: "Deal" is not "The Deal"."""
    return {
        key
        for title in movie.titles
        for key in (core_keys(title) if len(title_words(title)) > 1 else [title_key(title)])
    }


def _short_keys(movie: MovieIdentity) -> set[str]:
    # Part of a title is too little to go on without genres.
    return {key for title in movie.titles for key in short_keys(title)} if movie.genres else set()


def _part_keys(movie: MovieIdentity) -> set[str]:
    return {key for title in movie.titles for key in part_keys(title)} if movie.genres else set()
