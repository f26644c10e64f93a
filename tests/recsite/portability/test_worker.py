"""An import on a real worker."""

import pytest

from tests.processes import Site

pytestmark = [pytest.mark.slow, pytest.mark.database]

UPLOAD_AND_KILL_MIDWAY = """
import os, signal, time
from recsite.portability.imports.uploading import start_import
from tests.factories import make_user
from tests.recsite.portability.files import SHEET, upload
Movie.objects.bulk_create(Movie(title=f"Film {n}", year=2000) for n in range(6000))
text = SHEET + "".join(f"Film {n},2000,4,\\n" for n in range(6000))
start_import(user=make_user(), file=upload(text), answers={})
deadline = time.monotonic() + 120
while not Import.objects.get().done_rows and time.monotonic() < deadline:
    time.sleep(0.01)
os.killpg(WORKER, signal.SIGKILL)
Import.objects.update(heartbeat_at="2000-01-01T00:00Z")  # Spares waiting for the lease to run out.
print(Import.objects.get().status)
"""
RESULT = """
from tests.processes import wait_for
wait_for(lambda: Import.objects.get().status == "done")
rated = ImportRow.objects.filter(outcome="rated")
print(Rating.objects.count(), rated.count(), Import.objects.get().attempts)
"""


def test_the_schedule_resumes_an_import_whose_worker_was_killed(tmp_path):
    with Site(tmp_path) as site:
        site.run("migrate")
        worker = site.start_part("worker")
        assert site.python(f"WORKER = {worker.pid}{UPLOAD_AND_KILL_MIDWAY}") == "running"

        site.start_part("worker")
        site.start_part("schedule")

        assert site.python(RESULT) == "6000 6000 2"
