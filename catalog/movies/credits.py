"""Writing who directed a film, who is in it, and who leads."""

from collections.abc import Mapping

from catalog.models import Credit, name_key
from catalog.movies.people import find_people
from catalog.movies.records import MovieRecord
from recsite.core.batches import batches
from recsite.core.database.bulk import add_rows, put_rows

ROLES = {"directors": Credit.Role.DIRECTOR.value, "cast": Credit.Role.ACTOR.value}
CREDIT_FIELDS = [*ROLES, "leads"]


def write_credits(records: Mapping[int, MovieRecord], fields: Mapping[str, set[int]]) -> None:
    """Set each of CREDIT_FIELDS for the films that `fields` lists under it.

    Those who stay keep their credit and billing. Leads join the cast where it lacks them.
    """
    people = find_people(records)
    wanted = {
        (pk, role, people[pk, person]): None
        for name, role in ROLES.items()
        for pk in sorted(fields.get(name, ()))
        for person in getattr(records[pk], name)
    }
    replaced = {(pk, role) for name, role in ROLES.items() for pk in fields.get(name, ())}
    # A credit also gives way to a namesake whom the record tells apart.
    meant = {
        (pk, role, name_key(person)): people[pk, person]
        for pk, record in records.items()
        for name, role in ROLES.items()
        for person in getattr(record, name)
        if person in record.identities
    }
    stale, successors = [], []
    held = Credit.objects.filter(movie_id__in=records)
    for credit_id, pk, role, person_id, key, billing in held.values_list(
        "id", "movie_id", "role", "person_id", "person__name_key", "billing"
    ):
        person_meant = meant.get((pk, role, key), person_id)
        if person_meant != person_id:
            successors.append((pk, role, person_meant, billing))
        if person_meant != person_id or ((pk, role) in replaced and (pk, role, person_id) not in wanted):
            stale.append(credit_id)
    for batch in batches(stale):
        Credit.objects.filter(pk__in=batch).delete()
    columns, led = ["movie_id", "role", "person_id"], sorted(fields.get("leads", ()))
    add_rows(Credit, [*columns, "billing"], successors)
    add_rows(Credit, columns, wanted)
    Credit.objects.filter(movie_id__in=led).exclude(billing=None).update(billing=None)
    billing_of = {
        (pk, ROLES["cast"], people[pk, person]): place
        for pk in led
        for place, person in enumerate(records[pk].leads)
    }
    put_rows(Credit, columns, ["billing"], ((*credit, place) for credit, place in billing_of.items()))
