"""Handing a member's upload, and their answers about it, to a worker."""

from collections.abc import Mapping

from django.core.files import File
from django.utils.translation import gettext as _

from catalog.models import Import
from catalog.sources.tables import file_error
from recsite.accounts.models import User
from recsite.core.database.leases import hold
from recsite.core.limits import Limit
from recsite.core.queueing import queue_task
from recsite.portability.imports.jobs import create_import
from recsite.portability.readers.questions import check_answers, open_questions

UPLOADS = Limit("imports", 60, 3600)
MAX_UNFINISHED = 20  # Each holds a file in storage.


def start_import(*, user: User, file: File, answers: Mapping[str, object]) -> Import:
    UPLOADS.check(user.pk)
    if user.imports.filter(status__in=[*Import.ACTIVE, Import.Status.QUESTION]).count() >= MAX_UNFINISHED:
        raise file_error(
            _("You have %(count)s unfinished imports. Answer or cancel one first.")
            % {"count": MAX_UNFINISHED}
        )
    job = create_import(user=user, file=file, answers=check_answers(answers))
    UPLOADS.record(user.pk)
    queue_task("recsite.portability.tasks.run_import", job.pk)
    return job


def answer_import(*, job: Import, answers: Mapping[str, object]) -> None:
    """Answer every open question, and go on. An import that asks nothing is left as it is."""
    if job.status != Import.Status.QUESTION:
        return
    given = check_answers(answers, asked=open_questions(job))
    if hold(
        Import.objects.filter(pk=job.pk, status=Import.Status.QUESTION),
        status=Import.Status.QUEUED,
        answers=job.answers | given,
        questions=[],
        attempts=0,
    ):
        queue_task("recsite.portability.tasks.run_import", job.pk)
    job.refresh_from_db()
