"""A short run of benchmarks/load_and_faults.py."""

import pytest

from benchmarks.load_and_faults import Rig, failures
from tests.processes import POSTGRES_URL, Site, cut_connections

pytestmark = pytest.mark.slow


def test_members_carry_on_and_jobs_resume_whatever_is_killed(original, tmp_path):
    with Site(tmp_path) as site, Rig(site, with_redis=bool(POSTGRES_URL)) as rig:
        site.run("restore", original.backup)
        site.environment["RECSITE_WEB_PROCESSES"] = "2"
        rig.start()
        quickly = {"clients": 8, "with_imports": False}

        figures = rig.measure(seconds=4, faults=rig.faults(), **quickly)

        assert failures(figures) == {}, rig.server.output
        assert figures["2xx"] > 10 * figures["dropped"]
        if POSTGRES_URL:
            cut_connections(site.environment["DATABASE_URL"])
            assert failures(rig.measure(seconds=1, **quickly)) == {}, rig.server.output
