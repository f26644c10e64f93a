"""Films that only the member who added them can see, until the catalogue has them.

All that is known of one is in its own row, so no person, genre, title or id can lead anyone else to it.
It is never edited. Its `changed_at` is the catalogue's last change when the two were last compared, so
adding one doesn't make every process read the catalogue again.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Genre, ImportRow, Movie, MovieQuerySet, OutsideId
from catalog.models.fields import EPOCH
from catalog.movies.merging import absorb_movie
from catalog.movies.records import MovieRecord
from catalog.movies.storing import settle_catalogue, store_records
from catalog.ratings.locking import lock_all_members, lock_member
from catalog.search.matching import Match, MovieQuery, match_movies
from catalog.search.titles import title_key
from catalog.search.wanted import private_movie_query
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer, create_rows

MAX_PRIVATE_MOVIES = 10_000  # For each member
MOST_DIRECTORS = 10


class NewMovie(NamedTuple):
    record: MovieRecord
    unlike: Sequence[int] = ()  # Catalogue films that the member has said it is not.


class LikelyMoviesError(ValidationError):
    """The catalogue may already have the film that a member wants to add."""

    def __init__(self, match: Match) -> None:
        super().__init__({"title": _("The catalogue may already have this film.")})
        self.movie_ids, self.is_certain = match.choices, match.by_id


def private_movies(user: User) -> MovieQuerySet:
    return Movie.all_objects.filter(owner=user)


def has_room(user: User) -> bool:
    return private_movies(user).count() < MAX_PRIVATE_MOVIES


def limit_message() -> str:
    return _("You have reached the limit of %(limit)s films of your own.") % {
        "limit": f"{MAX_PRIVATE_MOVIES:,}"
    }


class _Index:
    """Finds films by id, or by exact title and year."""

    def __init__(self) -> None:
        self.count = 0
        self.by_id: dict[tuple[str, str], int] = {}
        self.by_title: dict[tuple[str, int | None], list[tuple[int, set[str]]]] = defaultdict(list)

    def find(self, query: MovieQuery) -> int | None:
        by_id = (self.by_id[pair] for pair in query.ids.items() if pair in self.by_id)
        by_title = (
            pk
            for title in (query.titles if self.count else ())
            for pk, sources in self.by_title.get((title_key(title), query.year), ())
            if sources.isdisjoint(query.ids)  # A namesake with a different id is another film.
        )
        return next(by_id, None) or next(by_title, None)

    def put(self, pk: int, query: MovieQuery) -> None:
        self.count += 1
        self.by_id |= dict.fromkeys(query.ids.items(), pk)
        for title in query.titles:
            self.by_title[title_key(title), query.year].append((pk, set(query.ids)))


class PrivateMovies(_Index):
    """One member's films as they are now. To add some, make it under `lock_member` and use it once."""

    def __init__(self, user: User) -> None:
        super().__init__()
        self.user = user
        for movie in private_movies(user).order_by("id").only("title", "year", "private_details"):
            self.put(movie.pk, private_movie_query(movie))

    def add(self, movies: Sequence[NewMovie], *, imported: bool) -> list[int | None]:
        """Give each one's id, which is an earlier film's if that is the same, and None past the limit."""
        new: list[NewMovie] = []
        found = []
        for movie in movies:
            query = _query(movie.record)
            if not self.find(query) and self.count < MAX_PRIVATE_MOVIES:
                new.append(movie)
                self.put(-len(new), query)  # Its place, until it has an id.
            found.append(self.find(query))
        ids = _create(self.user, new, imported)
        return [ids[-pk - 1] if pk and pk < 0 else pk for pk in found]


def _query(record: MovieRecord) -> MovieQuery:
    return MovieQuery([record.title, *record.other_titles], record.year, record.ids)


def _create(user: User, movies: list[NewMovie], imported: bool) -> list[int]:
    genres = (
        {name.casefold(): name for name in Genre.objects.values_list("name", flat=True)} if movies else {}
    )
    rows = (
        (
            record.title,
            record.year,
            record.runtime,
            record.ids.get(OutsideId.IMDB, "")[:20],
            json.dumps(
                sorted({genres[key] for name in record.genres if (key := name.casefold()) in genres}),
                ensure_ascii=False,  # The genre filter searches this text.
            ),
            json.dumps(
                {
                    "ids": record.ids,
                    "other_titles": record.other_titles,
                    "directors": record.directors[:MOST_DIRECTORS],
                    "unlike": list(unlike),
                    "imported": imported,
                    "added_in": timezone.now().year,
                }
            ),
        )
        for record, unlike in movies
    )
    columns = ["title", "year", "runtime", "imdb_id", "genre_names", "private_details"]
    return create_rows(Movie, columns, rows, owner=user, changed_at=EPOCH)


def add_private_movie(*, user: User, record: MovieRecord, anyway: bool = False) -> Movie:
    """Add a film that the member could not find. `anyway` says that it is none of the likely ones."""
    if not record.title:
        raise ValidationError({"title": _("Give the film’s title.")})
    [match] = match_movies([_query(record)])
    with transaction.atomic():
        lock_member(user)
        own = PrivateMovies(user)
        if match.by_id or (match.choices and not anyway and not own.find(_query(record))):
            raise LikelyMoviesError(match)
        [pk] = own.add([NewMovie(record, match.choices)], imported=False)
    if pk is None:
        raise ValidationError(limit_message())
    return private_movies(user).get(pk=pk)


@transaction.atomic
def delete_private_movie(*, user: User, movie: Movie) -> None:
    """Delete a film with all that its owner has said about it."""
    lock_member(user)
    private_movies(user).filter(pk=movie.pk).delete()


def delete_unused_movies(user: User, movie_ids: Iterable[int]) -> None:
    """Delete those that an import added, once no mark is on them and no import holds them."""
    held = ImportRow.objects.filter(movie=OuterRef("pk")).exclude(outcome=ImportRow.Outcome.REPEAT)
    unused = private_movies(user).filter(
        ~Exists(held), private_details__imported=True, ratings=None, watchlist_entries=None, hidings=None
    )
    for batch in batches(set(movie_ids)):
        unused.filter(pk__in=batch).delete()


@transaction.atomic
def merge_private_movie(*, movie: Movie, into: Movie) -> None:
    """Move the owner's marks to a catalogue film, which takes nothing of the private one's text."""
    if not movie.is_private or into.is_private:
        raise ValidationError({"movie_id": _("Choose a film of the catalogue.")})
    lock_all_members()
    # Like a choice in review, it is remembered, or the next export would add the film again.
    movie.import_rows.update(reviewed=True)
    absorb_movie(keep_id=into.pk, duplicate_id=movie.pk)


def likely_movies(movie: Movie) -> Match:
    return match_movies([private_movie_query(movie)])[0]


def merge_arrived_movies() -> int:
    """Merge each private film that the catalogue has gained, and tell how many there were."""
    if (changed_at := Movie.objects.last_change()) is None:
        return 0
    stale = Movie.all_objects.filter(owner__isnull=False).exclude(changed_at=changed_at)
    movies = list(stale.only("owner", "title", "year", "private_details"))
    merged, pacer = 0, TransactionPacer()
    for movie, match in zip(movies, match_movies(list(map(private_movie_query, movies))), strict=True):
        if real_id := _arrival(movie, match):
            with pacer.atomic():
                lock_all_members()
                movie.import_rows.update(
                    year_off=match.year_off, year_assumed=movie.year is None and not match.by_id
                )
                merged += absorb_movie(keep_id=real_id, duplicate_id=movie.pk)
    for batch in batches(movie.pk for movie in movies):
        stale.filter(pk__in=batch).update(changed_at=changed_at)
    return merged


def _arrival(movie: Movie, match: Match) -> int | None:
    if match.by_id:
        return match.movie_id
    offered = set(match.choices).difference(movie.private_details["unlike"])
    if not offered:
        return None
    fitting = Movie.objects.filter(pk__in=offered)
    if movie.year is None:  # It had been announced, so an old namesake is not it.
        recent = fitting.filter(year__gte=movie.private_details["added_in"] - 1).values_list("id", "title")
        named = [pk for pk, title in recent if title_key(title) == title_key(movie.title)]
        return named[0] if len(named) == 1 else None
    if match.year_off:  # Someone who has rated both takes them for two films.
        fitting = fitting.exclude(ratings__user=movie.owner_id)
    return match.movie_id if match.movie_id and fitting.exists() else None


def approve_movies(movies: MovieQuerySet) -> int:
    """Put private films in the catalogue. One that it has already, or that two members added, is merged."""
    approved = list(movies.filter(owner__isnull=False).order_by("id"))
    added = _Index()
    for movie, match in zip(approved, match_movies(list(map(private_movie_query, approved))), strict=True):
        query = private_movie_query(movie)
        real_id = _arrival(movie, match) or added.find(query)
        with transaction.atomic():
            lock_all_members()
            real_id = real_id or store_records([private_record(movie)], {}, add=[0]).movie_ids[0]
            absorb_movie(keep_id=real_id, duplicate_id=movie.pk)
        added.put(real_id, query)
    settle_catalogue()
    return len(approved)


def private_record(movie: Movie) -> MovieRecord:
    details = movie.private_details
    return MovieRecord(
        movie.title,
        movie.year,
        details["ids"],
        details["other_titles"],
        movie.genre_names,
        details["directors"],
        runtime=movie.runtime,
    )
