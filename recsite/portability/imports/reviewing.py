"""The member's own word on which film a row means. It can be changed until the import is undone."""

from __future__ import annotations

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from catalog.models import Import, ImportRow, Movie
from catalog.movies.private import delete_unused_movies
from catalog.ratings.locking import lock_member
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer
from recsite.portability.imports.adding import add_movies
from recsite.portability.imports.applying import ROWS_A_TRANSACTION, apply_rows, revert_rows, save_results

Outcome = ImportRow.Outcome


@transaction.atomic
def review_row(*, row: ImportRow, movie: Movie | None) -> None:
    """Apply a row to the film that the member chose, or skip it. What it did before is taken back."""
    _lock(row)
    _point_at(row, movie.pk if movie else None)


@transaction.atomic
def add_row_movie(*, row: ImportRow) -> None:
    """Apply a row to a new film of the member's own, which is none of those that were offered."""
    _lock(row)
    draft = ImportRow.objects.get(pk=row.pk)
    draft.movie_id, draft.candidates = None, [*row.candidates, *filter(None, [row.movie_id])]
    add_movies(row.job.user, [draft])
    if not draft.movie_id:
        raise ValidationError({"row": draft.note})
    _point_at(row, draft.movie_id)


def add_missing_movies(*, job: Import) -> int:
    """Add the film of every row that has no likely one, and tell how many rows that applied."""
    missing, pacer, added = job.rows.waiting().filter(outcome=Outcome.MISSING), TransactionPacer(), 0
    for batch in batches(list(missing.order_by("id").values_list("id", flat=True)), ROWS_A_TRANSACTION):
        with pacer.atomic():
            lock_member(job.user)
            rows = list(missing.filter(pk__in=batch).order_by("id"))
            add_movies(job.user, rows)
            apply_rows(job.user, rows)
            save_results(rows)
        added += sum(row.movie_id is not None for row in rows)
    return added


def _lock(row: ImportRow) -> None:
    lock_member(row.job.user)
    if not ImportRow.objects.reviewable().filter(pk=row.pk).exists():
        raise ValidationError({"row": _("This row’s film can no longer be chosen.")})
    row.refresh_from_db()


def _point_at(row: ImportRow, movie_id: int | None) -> None:
    user, former_id = row.job.user, row.movie_id
    if movie_id is None or movie_id != former_id:
        revert_rows(row.job, [row])
        row.movie_id, row.outcome, row.change = movie_id, "" if movie_id else Outcome.SKIPPED, None
        apply_rows(user, [row])
    row.reviewed, row.year_off, row.year_assumed = True, False, False
    save_results([row])
    if former_id and former_id != movie_id:
        delete_unused_movies(user, [former_id])
