"""Finding the person whom a record names, or adding them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass

from django.db.models import Exists, OuterRef

from catalog.models import Credit, Person, name_key
from catalog.movies.records import MovieRecord, PersonIdentity
from recsite.core.batches import batches
from recsite.core.database.bulk import create_rows, update_rows
from recsite.core.database.plain_reads import fetch_rows

_IDENTITY_COLUMNS = ["wikidata_id", "qualifier", "korean_name"]
_UNKNOWN = PersonIdentity()


@dataclass(eq=False)
class _Known:
    pk: int | None
    name: str
    wikidata_id: str = ""
    qualifier: str = ""
    korean_name: str = ""


def find_people(records: Mapping[int, MovieRecord]) -> dict[tuple[int, str], int]:
    """Give the person's id for each (movie id, name) in these films' records.

    People of one name are one person, unless their Wikidata ids or qualifiers say otherwise. Among
    namesakes, the one whom the film already credits is meant.
    """
    mentions = [(pk, name) for pk, record in records.items() for name in (*record.directors, *record.cast)]
    keys = {name: name_key(name) for _, name in mentions}
    by_key = _read_namesakes(
        set(keys.values()), (i.wikidata_id for r in records.values() for i in r.identities.values())
    )
    by_id = {known.wikidata_id: known for group in by_key.values() for known in group if known.wikidata_id}
    credited = set(Credit.objects.filter(movie_id__in=records).values_list("movie_id", "person_id"))
    found, new, changed = {}, [], set()
    for pk, name in mentions:
        identity, namesakes = records[pk].identities.get(name, _UNKNOWN), by_key[keys[name]]
        fitting = [known for known in namesakes if _may_be(known, identity, (pk, known.pk) in credited)]
        person = by_id.get(identity.wikidata_id) or min(
            fitting, key=lambda known: (pk, known.pk) not in credited, default=None
        )
        if person is None:
            person = _Known(None, name, qualifier=identity.qualifier)
            namesakes.append(person)
            new.append(person)
        if identity.wikidata_id and not person.wikidata_id:
            person.wikidata_id, by_id[identity.wikidata_id] = identity.wikidata_id, person
            changed.add(person)
        if identity.korean_name and not person.korean_name:
            person.korean_name = identity.korean_name
            changed.add(person)
        found[pk, name] = person
    update_rows(Person, _IDENTITY_COLUMNS, ((p.pk, *astuple(p)[2:]) for p in changed if p.pk))
    rows = ((keys[p.name], p.name, p.wikidata_id, p.qualifier, p.korean_name) for p in new)
    for person, pk in zip(
        new, create_rows(Person, ["name_key", "name", *_IDENTITY_COLUMNS], rows), strict=True
    ):
        person.pk = pk
    return {mention: person.pk for mention, person in found.items() if person.pk}


def find_directors(keys: Iterable[str]) -> dict[str, set[int]]:
    """Give the ids of the directors whose name, or Korean name, has each of these `name_key`s."""
    wanted, found = set(keys), defaultdict(set)
    directing = Credit.objects.filter(person=OuterRef("pk"), role=Credit.Role.DIRECTOR)
    directors = Person.objects.filter(Exists(directing))
    for batch in batches(wanted):
        for pk, key in directors.filter(name_key__in=batch).values_list("id", "name_key"):
            found[key].add(pk)
    if not all(key.isascii() for key in wanted):
        for pk, name in directors.exclude(korean_name="").values_list("id", "korean_name"):
            found[name_key(name)].add(pk)
    return found


def _may_be(known: _Known, identity: PersonIdentity, is_credited: bool) -> bool:
    if identity.wikidata_id and known.wikidata_id:
        return identity.wikidata_id == known.wikidata_id
    return known.qualifier == identity.qualifier or (is_credited and not identity.qualifier)


def _read_namesakes(keys: set[str], wikidata_ids: Iterable[str]) -> dict[str, list[_Known]]:
    people = f"SELECT id, name_key, name, {', '.join(_IDENTITY_COLUMNS)} FROM catalog_person"
    rows = {
        row
        for column, values in (("name_key", keys), ("wikidata_id", {*wikidata_ids} - {""}))
        for batch in batches(sorted(values))
        for row in fetch_rows(f"{people} WHERE {column} IN ({', '.join(['%s'] * len(batch))})", batch)
    }
    by_key = defaultdict(list)
    for pk, key, *rest in sorted(rows):
        by_key[key].append(_Known(pk, *rest))
    return by_key
