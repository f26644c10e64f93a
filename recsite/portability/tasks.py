from datetime import timedelta

from catalog.models import Movie
from recsite.celery import app
from recsite.core.clock import is_recent
from recsite.core.queueing import queue_task
from recsite.portability.imports.jobs import due_imports, work_on_import
from recsite.portability.imports.waiting import apply_waiting_rows

# Halfway through a load of films, a namesake can be there while the right film is not.
CATALOGUE_AT_REST = timedelta(seconds=10)


@app.task
def run_import(job_id: int) -> None:
    work_on_import(job_id)


@app.task
def sweep_imports() -> None:
    """Queue stranded imports again, and apply the rows whose film has arrived."""
    for job_id in due_imports().values_list("id", flat=True):
        queue_task("recsite.portability.tasks.run_import", job_id)
    changed_at = Movie.objects.last_change()
    if changed_at and not is_recent(changed_at, CATALOGUE_AT_REST):
        apply_waiting_rows()
