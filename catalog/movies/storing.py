"""Writing records into the catalogue. An automatic source only fills gaps; staff's word replaces."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from django.db.models import Model, Q
from django.utils.text import slugify

from catalog.models import Credit, DeletedId, Genre, Movie, OtherTitle, OutsideId, Person
from catalog.movies.linking import Links
from catalog.movies.records import MAX_LABEL, MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.statistics import update_sort_keys
from catalog.signals import movies_arrived
from recsite.core.batches import batches
from recsite.core.bulk import Turns, add_rows, create_rows, update_rows

COLUMNS = ["title", "year", "runtime", "language", "plot", "fame"]
ROLES = {"directors": Credit.Role.DIRECTOR.value, "cast": Credit.Role.ACTOR.value}
PUBLIC_SOURCES = {OutsideId.IMDB, OutsideId.TMDB, OutsideId.WIKIDATA}
MOVIES_A_TRANSACTION = 2000
GenreLink: type[Model] = Movie.genres.through
# A film's columns, its "genres", "cast", "directors" and other "titles", and its ids by their source.
Held = dict[str, Any]
_columns = attrgetter(*COLUMNS)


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
    stored, turns = Stored(dict(links)), Turns()
    for batch in batches(sorted(links), MOVIES_A_TRANSACTION):
        with turns.take():
            stored.changed += _update_movies({links[at]: records[at] for at in reversed(batch)}, as_staff)
    for batch in batches(sorted(add), MOVIES_A_TRANSACTION):
        with turns.take():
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
            *_columns(record),
            json.dumps(_given(record)) if as_staff else "[]",
            json.dumps(sorted({genres[name].name for name in record.genres})),
            record.ids.get(OutsideId.IMDB, ""),
        )
        for record in records
    )
    movie_ids = create_rows(Movie, [*COLUMNS, "edited_fields", "genre_names", "imdb_id"], rows)
    by_movie = dict(zip(movie_ids, records, strict=True))
    _add_genres(by_movie)
    add_credits(dict.fromkeys(ROLES, by_movie))
    _add_other_titles((pk, title) for pk, record in by_movie.items() for title in record.other_titles)
    gained = Counter(_add_ids((pk, *pair) for pk, record in by_movie.items() for pair in record.ids.items()))
    refresh_movies(pk for pk, record in by_movie.items() if gained[pk] < len(record.ids))
    return movie_ids


def _update_movies(records: dict[int, MovieRecord], as_staff: bool) -> int:
    """Tell how many films changed."""
    writes: dict[str, dict[int, MovieRecord]] = defaultdict(dict)  # By field.
    ids, titles, edits = [], [], []
    for pk, movie in _lock_movies(records).items():
        record, edited = records[pk], [] if as_staff else movie["edited_fields"]
        if movie["credits_model_labelled"] and record.cast and not record.model_labelled:
            movie["cast"] = movie["directors"] = []
        for name in _given(record):
            if name not in edited and _should_write(getattr(record, name), movie[name], as_staff):
                writes[name][pk] = record
        ids += [(pk, *pair) for pair in _new_ids(record, movie, edited)]
        if "other_titles" not in edited:
            titles += [(pk, title) for title in _new_titles(record, movie, renamed=pk in writes["title"])]
        if as_staff:
            edits.append((pk, json.dumps(sorted({*movie["edited_fields"], *_given(record)}))))
    update_rows(Movie, ["edited_fields"], edits)
    changed = {*_write_fields(writes), *_add_ids(ids), *_add_other_titles(titles)}
    refresh_movies(changed)
    return len(changed)


def _write_fields(writes: dict[str, dict[int, MovieRecord]]) -> set[int]:
    for name in COLUMNS:
        update_rows(Movie, [name], ((pk, getattr(record, name)) for pk, record in writes[name].items()))
    GenreLink._default_manager.filter(movie_id__in=writes["genres"]).delete()
    _add_genres(writes["genres"])
    for name, role in ROLES.items():
        Credit.objects.filter(movie_id__in=writes[name], role=role).delete()
    # The mark goes once no model-labelled credit can be left.
    replaced = Movie.objects.filter(pk__in=writes["cast"], credits_model_labelled=True)
    replaced.filter(credits=None).update(credits_model_labelled=False)
    add_credits({name: writes[name] for name in ROLES})
    return {pk for movies in writes.values() for pk in movies}


def _new_ids(record: MovieRecord, movie: Held, edited: list[str]) -> list[tuple[str, str]]:
    closed = PUBLIC_SOURCES if "outside_ids" in edited else ()
    return [(s, value) for s, value in record.ids.items() if s not in closed and value not in movie[s]]


def _new_titles(record: MovieRecord, movie: Held, *, renamed: bool) -> list[str]:
    """A film goes on being found by every title that it has had or been given."""
    known = {title.casefold() for title in [record.title if renamed else movie["title"], *movie["titles"]]}
    return sorted(
        {t for t in [movie["title"], record.title, *record.other_titles] if t.casefold() not in known}
    )


def _given(record: MovieRecord) -> list[str]:
    return sorted(name for name in [*COLUMNS, "genres", *ROLES] if getattr(record, name))


def _should_write(new: object, old: object, as_staff: bool) -> bool:
    if not old or not as_staff:
        return not old
    return set(new) != set(old) if isinstance(new, list) and isinstance(old, list) else new != old


def _lock_movies(movie_ids: Iterable[int]) -> dict[int, Held]:
    movies = Movie.objects.filter(pk__in=list(movie_ids)).order_by("id").select_for_update(no_key=True)
    rows = movies.values("id", *COLUMNS, "genre_names", "edited_fields", "credits_model_labelled")
    held: dict[int, Held] = {row["id"]: defaultdict(list, row, genres=row["genre_names"]) for row in rows}
    names, theirs = {role: name for name, role in ROLES.items()}, Q(movie_id__in=held)
    for pk, role, person in Credit.objects.filter(theirs).values_list("movie_id", "role", "person__name"):
        held[pk][names[role]].append(person)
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


def add_credits(records_by_field: dict[str, dict[int, MovieRecord]]) -> None:
    credits = [
        (pk, ROLES[name], person)
        for name, records in records_by_field.items()
        for pk, record in records.items()
        for person in getattr(record, name)
    ]
    names = sorted({person for _, _, person in credits})
    people: dict[str, int] = {}
    for batch in batches(names):
        people.update(Person.objects.filter(name__in=batch).order_by("-id").values_list("name", "id"))
    new = [name for name in names if name not in people]
    people.update(zip(new, create_rows(Person, ["name"], zip(new)), strict=True))
    add_rows(Credit, ["movie_id", "role", "person_id"], ((pk, role, people[p]) for pk, role, p in credits))
    labelled = [pk for movies in records_by_field.values() for pk in movies if movies[pk].model_labelled]
    Movie.objects.filter(pk__in=labelled).update(credits_model_labelled=True)


def _add_other_titles(rows: Iterable[tuple[int, str]]) -> list[int]:
    return add_rows(OtherTitle, ["movie_id", "title"], rows)


def _add_ids(rows: Iterable[tuple[int, str, str]]) -> list[int]:
    """Add the (movie id, source, value) that no film holds yet, and give their movie ids."""
    return add_rows(OutsideId, ["movie_id", "source", "value"], rows)
