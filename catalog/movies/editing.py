"""Staff's changes to films, which automatic sources then leave alone."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from catalog.models import DeletedId, Movie, OutsideId
from catalog.movies.credits import write_credits
from catalog.movies.records import MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.movies.storing import PUBLIC_SOURCES
from catalog.ratings.locking import lock_all_members
from recsite.core.batches import batches
from recsite.core.database.bulk import add_rows


@transaction.atomic
def record_edit(*, movie_ids: Iterable[int], fields: Iterable[str]) -> None:
    """Call after staff have changed these fields of these films."""
    edited = set(fields)
    for batch in batches(sorted(set(movie_ids)), 500):
        movies = list(Movie.objects.filter(pk__in=batch).only("edited_fields", "labelled_fields"))
        for movie in movies:
            movie.edited_fields = sorted(edited.union(movie.edited_fields))
            movie.labelled_fields = sorted(set(movie.labelled_fields) - edited)
        Movie.objects.bulk_update(movies, ["edited_fields", "labelled_fields"])
        refresh_movies(batch)


def set_credits(*, movie: Movie, field: str, names: list[str]) -> None:
    """Set "cast" or "directors"."""
    record = MovieRecord(movie.title, cast=names, directors=names)
    write_credits({movie.pk: record}, {field: {movie.pk}})


@transaction.atomic
def delete_movies(movies: QuerySet[Movie]) -> None:
    """Delete films with all that members have said about them."""
    lock_all_members()
    for batch in batches(list(movies.values_list("id", flat=True))):
        ids = OutsideId.objects.filter(movie_id__in=batch, source__in=[*PUBLIC_SOURCES, OutsideId.STARTER])
        add_rows(DeletedId, ["source", "value"], ids.values_list("source", "value"))
        Movie.objects.filter(pk__in=batch).delete()
    # Processes drop what they have cached about the catalogue when its latest change moves.
    Movie.objects.filter(pk__in=list(Movie.objects.values_list("id", flat=True)[:1])).mark_changed()
