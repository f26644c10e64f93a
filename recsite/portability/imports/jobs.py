"""An import from upload to report, and its undoing.

Rows are applied and recorded together, a batch to a transaction. So a job whose worker died goes on
from its last batch, and whatever has been applied can always be undone.
"""

from __future__ import annotations

import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from catalog.models import Import, ImportRow, Movie
from catalog.movies.private import delete_unused_movies
from catalog.ratings.locking import lock_member
from catalog.sources.tables import check_size, clean_text
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer
from recsite.core.database.leases import hold, lapsed
from recsite.core.progress import ProgressLog, silent
from recsite.portability.imports.adding import add_movies
from recsite.portability.imports.applying import (
    ROWS_A_TRANSACTION,
    apply_rows,
    follow_merges,
    revert_rows,
    store_rows,
)
from recsite.portability.imports.planning import plan_rows
from recsite.portability.imports.restoring import check_archive, read_archive, restore_taste, revert_taste
from recsite.portability.imports.uploads import delete_upload, store_upload
from recsite.portability.readers.files import MAX_BYTES, FileContents, open_file
from recsite.portability.readers.questions import Answers, UnclearError
from recsite.portability.readers.reading import Reading, read_rows

logger = logging.getLogger(__name__)
Outcome, Status = ImportRow.Outcome, Import.Status

LEASE = timedelta(seconds=60)  # Renewed with each batch that is matched or applied.
QUEUE_WAIT = timedelta(seconds=20)  # After this, a job's message may have been lost.
MAX_ATTEMPTS = 3


class _LeaseLostError(Exception):
    """The job was undone, deleted, or taken over by another worker."""


def create_import(*, user: User, file: File, answers: Answers) -> Import:
    """Store a file to be imported. One that passes a limit or lists no films is refused here."""
    name = _name(file)
    with suppress(UnclearError):  # The worker will ask.
        if (document := _open(file, name, answers).document) is not None:
            check_archive(document)
    return _create(user, name, file, answers)


def import_ratings(*, user: User, file: File, answers: Answers, progress: ProgressLog = silent) -> Import:
    """Import here and now. A file that is refused or unclear leaves nothing behind."""
    name = _name(file)
    reading = _read(file, name, answers)
    job = _create(user, name, file, answers, status=Status.RUNNING, attempts=1)
    try:
        _store(job, reading, progress)
    except (_LeaseLostError, User.DoesNotExist):
        raise ValidationError(_("The import was undone, or taken over by a worker, while it ran.")) from None
    job.refresh_from_db()
    return job


def _name(file: File) -> str:
    return clean_text(PureWindowsPath(file.name or "").name)[-200:]


def _open(file: File, name: str, answers: Answers) -> FileContents:
    check_size(file.size, MAX_BYTES)
    return open_file(file.read(MAX_BYTES + 1), name, answers.get("encoding"))


def _create(user: User, name: str, file: File, answers: Answers, **fields: Any) -> Import:
    upload = store_upload(file)
    return user.imports.create(
        file_name=name,
        upload=upload,
        answers=dict(answers),
        language=translation.get_language() or "",
        **fields,
    )


def _read(file: File, name: str, answers: Answers) -> Reading:
    contents = _open(file, name, answers)
    return read_rows(contents, answers) if contents.document is None else read_archive(contents.document)


def due_imports() -> QuerySet[Import]:
    """Give the jobs whose message was lost or whose worker died."""
    lost, abandoned = Q(status=Status.QUEUED) & lapsed(QUEUE_WAIT), Q(status=Status.RUNNING) & lapsed(LEASE)
    return Import.objects.filter(lost | abandoned)


def work_on_import(job_id: int) -> None:
    """Run a job if nobody else is running it. It is safe to call at any time, any number of times."""
    job = Import.objects.select_related("user").filter(pk=job_id).first()
    if job is None:
        return
    free = Import.objects.filter(status=Status.QUEUED) | due_imports()
    unchanged = free.filter(pk=job_id, attempts=job.attempts, answers=job.answers)
    if not hold(unchanged, status=Status.RUNNING, attempts=F("attempts") + 1):
        return
    job.attempts += 1
    with translation.override(job.language or None):
        _attempt(job)


def _attempt(job: Import) -> None:
    if job.attempts > MAX_ATTEMPTS:
        _end(job, Status.FAILED, error=_("The import was interrupted again and again. Upload the file anew."))
        return
    try:
        with job.upload.open("rb") as file:
            reading = _read(file, job.file_name, job.answers)
        _store(job, reading, silent)
    except UnclearError as unclear:
        _held(job).update(status=Status.QUESTION, questions=unclear.questions)
    except ValidationError as refusal:
        _end(job, Status.FAILED, error=" ".join(refusal.messages))
    except (_LeaseLostError, User.DoesNotExist):
        logger.info("Import %s was undone, deleted or taken over.", job.pk)


def _held(job: Import) -> QuerySet[Import]:
    """Select the job only while this attempt still has it."""
    return Import.objects.filter(pk=job.pk, status=Status.RUNNING, attempts=job.attempts)


def _renew(job: Import, **fields: Any) -> None:
    if not hold(_held(job), **fields):
        raise _LeaseLostError


def _end(job: Import, status: str, **fields: Any) -> None:
    if _held(job).update(status=status, **fields):
        delete_upload(job)


def _store(job: Import, reading: Reading, progress: ProgressLog) -> None:
    rows = reading.rows
    _renew(job, format=reading.format, notes=reading.notes, total_rows=len(rows))
    progress(f"Matching {len(rows):,} rows")
    catalogue_seen = Movie.objects.last_change()
    plan_rows(job.user, rows, carry_on=partial(_renew, job))
    done, pacer = job.rows.count(), TransactionPacer()
    if done:  # Earlier batches saw an older catalogue.
        catalogue_seen = None
    for batch in batches(rows[done:], ROWS_A_TRANSACTION):
        done += len(batch)
        with pacer.atomic():
            lock_member(job.user)
            _renew(job, done_rows=done)
            follow_merges(batch)
            add_movies(
                job.user, [row for row in batch if row.outcome == Outcome.MISSING and row.may_add_movie]
            )
            restore_taste(job.user, batch)
            apply_rows(job.user, batch)
            store_rows(job, batch)
        progress(f"Imported {done:,} of {len(rows):,} rows")
    _end(job, Status.DONE, catalogue_seen=catalogue_seen)


def undo_import(*, job: Import) -> None:
    """Stop an import and take back what it wrote. Ratings and lists changed since are left alone."""
    with transaction.atomic():
        lock_member(job.user)
        if Import.objects.filter(pk=job.pk).exclude(status=Status.UNDONE).update(status=Status.UNDONE):
            revert_rows(job, job.rows.filter(change__isnull=False))
            revert_taste(job)
            added = list(job.rows.filter(movie__owner=job.user).values_list("movie_id", flat=True))
            job.rows.all().delete()
            delete_unused_movies(job.user, added)
    delete_upload(job)
    job.refresh_from_db()
