"""Where the ids of merged films lead."""

from collections.abc import Iterable

from django.db import models

from catalog.models.movies import Movie, MovieQuerySet
from recsite.core.batches import batches


class FormerId(models.Model):
    """The id of a film that was merged into another. Links and offline devices go on using it."""

    id = models.BigIntegerField(primary_key=True)
    movie = models.ForeignKey(Movie, models.CASCADE, related_name="former_ids")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Film {self.pk}, now {self.movie_id}"


def current_ids(movies: MovieQuerySet, ids: Iterable[int]) -> dict[int, int]:
    """Map ids to those of `movies` that they name today. An id that names none is left out."""
    found: dict[int, int] = {}
    for batch in batches(set(ids)):
        found |= {pk: pk for pk in movies.filter(pk__in=batch).values_list("id", flat=True)}
        if missing := [pk for pk in batch if pk not in found]:
            found |= dict(movies.filter(former_ids__in=missing).values_list("former_ids", "id"))
    return found
