"""Staff's changes to films, which automatic sources then leave alone."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import DeletedId, Movie, OutsideId
from catalog.movies.records import MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.movies.storing import PUBLIC_SOURCES, ROLES, add_credits
from recsite.core.batches import batches
from recsite.core.bulk import add_rows


@transaction.atomic
def record_edit(*, movie_ids: Iterable[int], fields: Iterable[str]) -> None:
    """Call after staff have changed these fields of these films."""
    edited = set(fields)
    for batch in batches(sorted(set(movie_ids)), 500):
        movies = list(Movie.objects.filter(pk__in=batch).only("edited_fields"))
        for movie in movies:
            movie.edited_fields = sorted(edited.union(movie.edited_fields))
        Movie.objects.bulk_update(movies, ["edited_fields"])
        refresh_movies(batch)


def set_credits(*, movie: Movie, field: str, names: list[str]) -> None:
    """Set "cast" or "directors". Those who stay keep their credit, since people can share a name."""
    credits = movie.credits.filter(role=ROLES[field])
    credits.exclude(person__name__in=names).delete()
    staying = set(credits.values_list("person__name", flat=True))
    new = [name for name in names if name not in staying]
    add_credits({field: {movie.pk: MovieRecord(movie.title, cast=new, directors=new)}})


@transaction.atomic
def delete_movies(movies: QuerySet[Movie]) -> None:
    """Delete films with all that members have said about them."""
    for batch in batches(list(movies.values_list("id", flat=True))):
        ids = OutsideId.objects.filter(movie_id__in=batch, source__in=PUBLIC_SOURCES)
        add_rows(DeletedId, ["source", "value"], ids.values_list("source", "value"))
        Movie.objects.filter(pk__in=batch).delete()
    # Processes drop what they have cached about the catalogue when its latest change moves.
    Movie.objects.filter(pk__in=list(Movie.objects.values_list("id", flat=True)[:1])).update(
        changed_at=timezone.now()
    )
