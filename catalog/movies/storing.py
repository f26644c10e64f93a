"""Writing records into the catalogue.

A source fills gaps and replaces what is model-labelled, unless its record says to do more or less. Staff's
word replaces anything.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db.models import Model, Q
from django.utils.text import slugify

from catalog.models import Credit, DeletedId, Genre, Movie, OtherTitle, OutsideId, name_key
from catalog.movies.credits import CREDIT_FIELDS, ROLES, write_credits
from catalog.movies.linking import Links
from catalog.movies.records import MAX_LABEL, MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.statistics import update_sort_keys
from catalog.signals import movies_arrived
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer, add_rows, create_rows, update_rows

COLUMNS = [
    *("title", "korean_title", "year", "runtime", "language", "plot", "keywords"),
    *("minimum_age", "series", "series_part", "fame", "reputation"),
]
FIELDS = [*COLUMNS, "genres", *CREDIT_FIELDS]
PUBLIC_SOURCES = {OutsideId.IMDB, OutsideId.TMDB, OutsideId.WIKIDATA}
MOVIES_A_TRANSACTION = 2000
GenreLink: type[Model] = Movie.genres.through
# A film's columns, its other FIELDS and other "titles", and its ids by their source.
Held = dict[str, Any]


@dataclass
class Stored:
    movie_ids: dict[int, int] = field(default_factory=dict)  # By the record's position.
    added: int = 0
    changed: int = 0


def store_records(
    records: Sequence[MovieRecord],
    links: Mapping[int, int],
    *,
    add: Iterable[int] = (),
    as_staff: bool = False,
) -> Stored:
    """Update the linked films, and add the records at the positions in `add` as new ones.

    Call `settle_catalogue` once the whole job is done.
    """
    stored, pacer = Stored(dict(links)), TransactionPacer()
    for batch in batches(sorted(links), MOVIES_A_TRANSACTION):
        with pacer.atomic():
            stored.changed += _update_movies({links[at]: records[at] for at in reversed(batch)}, as_staff)
    for batch in batches(sorted(add), MOVIES_A_TRANSACTION):
        with pacer.atomic():
            stored.movie_ids.update(
                zip(batch, _add_movies([records[at] for at in batch], as_staff), strict=True)
            )
        stored.added += len(batch)
    return stored


def settle_catalogue() -> None:
    """Do what follows the arrival of films or of many ratings."""
    movies_arrived.send(None)
    update_sort_keys()


def worth_adding(records: Sequence[MovieRecord], links: Links) -> list[int]:
    """Give the positions of the records that are surely new, without films that staff have deleted.

    A re-release shares its film's IMDb id and comes after it, so only the first of an id counts.
    """
    seen, positions = set(DeletedId.objects.values_list("source", "value")), []
    for position, record in enumerate(records):
        is_new = position not in links.movie_ids and position not in links.doubtful
        if is_new and seen.isdisjoint(record.ids.items()):
            positions.append(position)
        seen.update(record.ids.items())
    return positions


def _add_movies(records: list[MovieRecord], as_staff: bool) -> list[int]:
    """Write each film's row complete, which spares `refresh_movies` reading it all back."""
    genres = _genres(records)
    rows = (
        (
            *_cells(record, COLUMNS),
            json.dumps(_given(record)) if as_staff else "[]",
            json.dumps(_given(record)) if record.model_labelled else "[]",
            json.dumps(sorted({genres[name].name for name in record.genres})),
            record.ids.get(OutsideId.IMDB, ""),
            record.plot_url,
        )
        for record in records
    )
    names = [*COLUMNS, "edited_fields", "labelled_fields", "genre_names", "imdb_id", "plot_url"]
    movie_ids = create_rows(Movie, names, rows)
    by_movie = dict(zip(movie_ids, records, strict=True))
    _add_genres(by_movie)
    credited = {pk: record for pk, record in by_movie.items() if record.cast or record.directors}
    write_credits(credited, {name: set(credited) for name in CREDIT_FIELDS})
    _add_other_titles((pk, title) for pk, record in by_movie.items() for title in record.other_titles)
    gained = Counter(_add_ids((pk, *pair) for pk, record in by_movie.items() for pair in record.ids.items()))
    refresh_movies(pk for pk, record in by_movie.items() if gained[pk] < len(record.ids))
    return movie_ids


def _update_movies(records: dict[int, MovieRecord], as_staff: bool) -> int:
    """Tell how many films changed."""
    writes: dict[str, set[int]] = defaultdict(set)  # Movie ids by field
    ids, titles, marks, credited = [], [], [], {}
    for pk, movie in _lock_movies(records).items():
        record, edited, labelled = records[pk], set(movie["edited_fields"]), set(movie["labelled_fields"])
        closed = set() if as_staff else _closed_fields(edited)
        taken = {
            name for name in _given(record) if name not in closed and _yields(movie, name, record, as_staff)
        }
        for name in taken:
            if _differs(name, getattr(record, name), movie[name]):
                writes[name].add(pk)
        if taken.intersection(CREDIT_FIELDS) or (record.identities and closed.isdisjoint(ROLES)):
            credited[pk] = record
        ids += [(pk, *pair) for pair in _new_ids(record, movie, closed)]
        if "other_titles" not in closed:
            titles += [(pk, title) for title in _new_titles(record, movie, renamed=pk in writes["title"])]
        after = (
            edited | taken if as_staff else edited,
            labelled | taken if record.model_labelled else labelled - taken,
        )
        if after != (edited, labelled):
            marks.append((pk, *(json.dumps(sorted(names)) for names in after)))
    update_rows(Movie, ["edited_fields", "labelled_fields"], marks)
    for name in COLUMNS:
        update_rows(Movie, [name], ((pk, *_cells(records[pk], [name])) for pk in writes[name]))
    update_rows(Movie, ["plot_url"], ((pk, records[pk].plot_url) for pk in writes["plot"]))
    GenreLink._default_manager.filter(movie_id__in=writes["genres"]).delete()
    _add_genres({pk: records[pk] for pk in writes["genres"]})
    write_credits(credited, writes)
    changed = {*chain(*writes.values()), *_add_ids(ids), *_add_other_titles(titles)}
    refresh_movies(changed)
    return len(changed)


def _closed_fields(edited: set[str]) -> set[str]:
    return edited | {"leads"} if "cast" in edited else edited


def _yields(movie: Held, name: str, record: MovieRecord, as_staff: bool) -> bool:
    """Tell whether the film's value gives way to the record's."""
    if name == "fame" and not as_staff:
        return record.fame > movie[name]  # Each source sees only some of the signs of it.
    if as_staff or name in record.corrected or not _is_known(name, movie[name]):
        return True
    is_disputed = name in record.doubted and _differs(name, getattr(record, name), movie[name])
    return name in movie["labelled_fields"] and not is_disputed


def _differs(name: str, new: Any, old: Any) -> bool:
    if name in CREDIT_FIELDS:
        new, old = ([name_key(person) for person in people] for people in (new, old))
    return set(new) != set(old) if name in ("genres", *ROLES) else new != old


def _given(record: MovieRecord) -> list[str]:
    return sorted(name for name in FIELDS if _is_known(name, getattr(record, name)))


def _is_known(name: str, value: object) -> bool:
    return value is not None if name == "minimum_age" else bool(value)


def _cells(record: MovieRecord, names: list[str]) -> list[Any]:
    return [json.dumps(record.keywords) if name == "keywords" else getattr(record, name) for name in names]


def _new_ids(record: MovieRecord, movie: Held, closed: set[str]) -> list[tuple[str, str]]:
    barred = PUBLIC_SOURCES if "outside_ids" in closed else ()
    return [(s, value) for s, value in record.ids.items() if s not in barred and value not in movie[s]]


def _new_titles(record: MovieRecord, movie: Held, *, renamed: bool) -> list[str]:
    """A film goes on being found by every title that it has had or been given."""
    known = {title.casefold() for title in [record.title if renamed else movie["title"], *movie["titles"]]}
    return sorted(
        {t for t in [movie["title"], record.title, *record.other_titles] if t and t.casefold() not in known}
    )


def _lock_movies(movie_ids: Iterable[int]) -> dict[int, Held]:
    movies = Movie.objects.filter(pk__in=list(movie_ids)).order_by("id").select_for_update(no_key=True)
    rows = movies.values("id", *COLUMNS, "genre_names", "edited_fields", "labelled_fields")
    held: dict[int, Held] = {row["id"]: defaultdict(list, row, genres=row["genre_names"]) for row in rows}
    names, theirs = {role: name for name, role in ROLES.items()}, Q(movie_id__in=held)
    credits = Credit.objects.filter(theirs).in_billing_order()
    for pk, role, person, billing in credits.values_list("movie_id", "role", "person__name", "billing"):
        held[pk][names[role]].append(person)
        if billing is not None:
            held[pk]["leads"].append(person)
    for pk, title in OtherTitle.objects.filter(theirs).values_list("movie_id", "title"):
        held[pk]["titles"].append(title)
    for pk, source, value in OutsideId.objects.filter(theirs).values_list("movie_id", "source", "value"):
        held[pk][source].append(value)
    return held


def _genres(records: Iterable[MovieRecord]) -> dict[str, Genre]:
    """Find or make the records' genres. One that staff have renamed is known by its slug."""
    known, genres = {genre.name: genre for genre in Genre.objects.all()}, {}
    for name in sorted({name for record in records for name in record.genres}):
        slug = slugify(name, allow_unicode=True)[:MAX_LABEL]
        genres[name] = known.get(name) or Genre.objects.get_or_create(slug=slug, defaults={"name": name})[0]
    return genres


def _add_genres(records: dict[int, MovieRecord]) -> None:
    genres = _genres(records.values())
    rows = ((pk, genres[name].pk) for pk, record in records.items() for name in record.genres)
    add_rows(GenreLink, ["movie_id", "genre_id"], rows)


def _add_other_titles(rows: Iterable[tuple[int, str]]) -> list[int]:
    return add_rows(OtherTitle, ["movie_id", "title"], rows)


def _add_ids(rows: Iterable[tuple[int, str, str]]) -> list[int]:
    """Add the (movie id, source, value) that no film holds yet, and give their movie ids."""
    return add_rows(OutsideId, ["movie_id", "source", "value"], rows)
