"""Rows whose film is not known yet: applied when it arrives."""

from __future__ import annotations

from itertools import groupby

from django.db import transaction

from catalog.models import Import, ImportRow, Movie
from catalog.movies.private import merge_arrived_movies
from catalog.ratings.locking import lock_member
from recsite.core.batches import batches
from recsite.portability.imports.applying import ROWS_A_TRANSACTION, apply_rows, follow_merges, save_results
from recsite.portability.imports.planning import accept_matches, match_rows

Outcome = ImportRow.Outcome


def apply_waiting_rows() -> int:
    """Match private films and waiting rows again if the catalogue has changed, and count the finds."""
    changed_at = Movie.objects.last_change()
    if changed_at is None:
        return 0
    found = merge_arrived_movies()
    stale = Import.objects.filter(status=Import.Status.DONE).exclude(catalogue_seen=changed_at)
    jobs = {job.pk: job for job in stale.select_related("user")}
    waiting = ImportRow.objects.waiting().order_by("job_id", "id")
    rows = [row for batch in batches(jobs) for row in waiting.filter(job_id__in=batch)]
    pairs = zip(rows, match_rows(rows), strict=True)
    for job_id, group in groupby(pairs, key=lambda pair: pair[0].job_id):
        # A lone candidate was put before the member on purpose, so only an id overrules that.
        changed = [
            (row, match) for row, match in group if match.by_id or set(row.candidates) != set(match.choices)
        ]
        accept_matches([row for row, _ in changed], [match for _, match in changed])
        for batch_of_rows in batches((row for row, _ in changed), ROWS_A_TRANSACTION):
            found += sum(row.movie_id is not None for row in _settle(jobs[job_id], batch_of_rows))
    for batch in batches(jobs):
        Import.objects.filter(pk__in=batch).update(catalogue_seen=changed_at)
    return found


@transaction.atomic
def _settle(job: Import, rows: list[ImportRow]) -> list[ImportRow]:
    """Apply and save those of the rows that nobody reviewed or undid since they were read."""
    if not Import.objects.filter(pk=job.pk).exists():  # The account was deleted.
        return []
    lock_member(job.user)
    waiting = set(job.rows.waiting().filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True))
    rows = [row for row in rows if row.pk in waiting]
    follow_merges(rows)
    apply_rows(job.user, rows)
    save_results(rows)
    return rows
