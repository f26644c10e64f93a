"""What a film's page shows beyond the film's own row, in one plain query."""

from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.models import Genre, Movie, Person
from recsite.core.database.plain_reads import as_instance, fetch_rows

_SELECT_DETAILS = """
    SELECT credit.role, credit.billing, credit.id, person.id, person.name, person.korean_name,
           CASE WHEN credit.billing IS NULL
                   AND (SELECT COUNT(*) FROM catalog_credit WHERE movie_id = %s) > %s
               THEN (SELECT COUNT(*) FROM catalog_credit WHERE person_id = person.id) ELSE 0 END
        FROM catalog_credit AS credit JOIN catalog_person AS person ON person.id = credit.person_id
        WHERE credit.movie_id = %s
    UNION ALL SELECT 'genre', NULL, 0, genre.id, genre.name, genre.slug, 0
        FROM catalog_movie_genres JOIN catalog_genre AS genre ON genre.id = genre_id WHERE movie_id = %s
    UNION ALL SELECT 'title', NULL, 0, 0, title, '', 0 FROM catalog_othertitle WHERE movie_id = %s
    UNION ALL SELECT 'id', NULL, id, 0, source, value, 0 FROM catalog_outsideid WHERE movie_id = %s
"""


class MovieCredit(NamedTuple):
    person: Person  # Only the names are read.
    role: str
    billing: int | None
    credits: int  # All that the person has, where the billing is unknown


@dataclass
class Details:
    parts: list[MovieCredit] = field(default_factory=list)  # In billing order
    genres: list[Genre] = field(default_factory=list)
    other_titles: list[str] = field(default_factory=list)
    outside_ids: dict[str, str] = field(default_factory=dict)


def read_details(movie: Movie, *, short_cast: int = 0) -> Details:
    """People's credits are counted only if the film has more than a `short_cast`."""
    values = [movie.pk, short_cast, *[movie.pk] * 4]
    details = Details()
    # The database would set up a sorter for each part of the query.
    rows = sorted(
        fetch_rows(_SELECT_DETAILS, values), key=lambda row: (row[1] is None, row[1], row[2], row[4])
    )
    for kind, billing, _, pk, name, text, credits in rows:
        if kind == "genre":
            details.genres.append(as_instance(Genre, {"id": pk, "name": name, "slug": text}))
        elif kind == "title":
            details.other_titles.append(name)
        elif kind == "id":
            details.outside_ids[name] = text
        else:
            person = as_instance(Person, {"id": pk, "name": name, "korean_name": text})
            details.parts.append(MovieCredit(person, kind, billing, credits))
    return details
