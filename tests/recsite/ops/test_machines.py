"""Two web hosts and two worker hosts that share a database, Redis, a bucket and a key, and no folder."""

from contextlib import ExitStack

import psycopg
import pytest
import requests

from tests.processes import POSTGRES_URL, Site, free_port, postgres_database, s3_bucket, start_redis, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not POSTGRES_URL, reason="Needs DATABASE_URL.")]

ENOUGH_RATERS_TO_TUNE = """
from tests.factories import make_rater, rate
for first in range(24):
    rate(make_rater("more"), dict.fromkeys(Movie.objects.order_by("id")[first : first + 14], 4))
"""
TUNED_VERSION = """
import time
while TrainingRun.objects.unfinished().exists():
    time.sleep(0.2)
print(ModelVersion.objects.get(is_live=True, run__kind="tune").key)
"""
# A worker cannot record a job's result while the test holds the lock of the run's stage.
GATES = """
CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock_shared(0, hashtext(stage)) FROM recommender_trainingrun
    WHERE status = 'running';
    RETURN NULL;
END $$;
CREATE TRIGGER gate BEFORE UPDATE OF result ON recommender_runpart EXECUTE FUNCTION wait_at_gate();
SELECT pg_advisory_lock(0, hashtext('tune')), pg_advisory_lock(0, hashtext('evaluate'));
"""
AT_THE_GATE = """
SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE datname = current_database() AND locktype = 'advisory' AND objid = hashtext(%s)::oid AND NOT granted
"""


class Gates:
    """Holds up tuning and evaluation, so that no worker can do every job before the other wakes."""

    def __init__(self, database):
        self.database = database
        database.execute(GATES)

    def hosts_at(self, stage):
        return sorted(name for (name,) in self.database.execute(AT_THE_GATE, [stage]))

    def wait_for_two_hosts(self, stage):
        wait_for(lambda: len(self.hosts_at(stage)) > 1, 300, lambda: f"more than {self.hosts_at(stage)}")
        return self.hosts_at(stage)

    def open(self, stage):
        self.database.execute("SELECT pg_advisory_unlock(0, hashtext(%s))", [stage])


@pytest.fixture
def shared(original, tmp_path):
    with ExitStack() as stack:
        stack.enter_context(start_redis(tmp_path, port := free_port()))
        shared = stack.enter_context(s3_bucket(tmp_path)) | {
            "DATABASE_URL": stack.enter_context(postgres_database(POSTGRES_URL)),
            "REDIS_URL": f"redis://127.0.0.1:{port}/0",
            "RECSITE_SECRET_KEY": "one key for every host",
            "RECSITE_WEB_PROCESSES": "1",
        }
        admin = Site(tmp_path / "admin", **shared)
        admin.run("restore", original.backup)
        admin.python(ENOUGH_RATERS_TO_TUNE)
        yield shared


@pytest.fixture
def gates(shared):
    with psycopg.connect(shared["DATABASE_URL"], autocommit=True) as database:
        yield Gates(database)


@pytest.fixture
def hosts(shared, gates, tmp_path):
    """The schedule starts the site's first tuning at once."""
    with ExitStack() as stack:
        names = ["web-1", "web-2", "worker-1", "worker-2"]
        hosts = [stack.enter_context(Site(tmp_path / name, PGAPPNAME=name, **shared)) for name in names]
        for host in hosts[2:]:
            host.start("serve", "--only", "worker", "training", "schedule")
        for host in hosts[:2]:
            host.serve("--only", "web")
        yield hosts


def test_hosts_act_as_one_site(hosts, gates, original):
    first, second = (f"{host.url}/api/v1" for host in hosts[:2])
    member = requests.Session()
    member.headers.update(original.headers)

    def picks(url):
        return [pick["movie"]["id"] for pick in member.get(url).json()["results"]]

    # One host carries on from the other's cursor, and sees its ratings.
    order = picks(f"{first}/recommendations/?limit=6")
    cursor = member.get(f"{first}/recommendations/?limit=3").json()["next"]
    assert picks(cursor.replace(first, second)) == order[3:]
    assert member.put(f"{first}/ratings/{order[0]}/", json={"stars": 5}).ok
    assert order[0] not in picks(f"{second}/recommendations/")

    # Failed sign-ins add up across hosts.
    guess = {"username": "maya", "password": "a wrong guess"}
    statuses = [requests.post(f"{api}/auth/login/", json=guess).status_code for api in [first, second] * 3]
    assert [status == 429 for status in statuses] == [False] * 5 + [True]

    # Each worker host does a job of the tuning.
    assert gates.wait_for_two_hosts("tune") == ["worker-1", "worker-2"]

    # An upload reaches a worker through the bucket, and is imported while both are stuck in training.
    sheet = {"file": ("ratings.csv", "title,year,rating\nHarbour Haunting,1985,4.5\n")}
    job = member.post(f"{first}/imports/", {"scale": "5"}, files=sheet).json()
    wait_for(lambda: member.get(f"{second}/imports/{job['id']}/").json()["status"] == "done")
    assert "Harbour Haunting" in member.get(f"{second}/ratings/").text
    assert gates.hosts_at("tune") == ["worker-1", "worker-2"]

    # They share the evaluation too.
    gates.open("tune")
    assert gates.wait_for_two_hosts("evaluate") == ["worker-1", "worker-2"]
    gates.open("evaluate")

    # The new model reaches both web hosts through the bucket.
    key = hosts[0].python(TUNED_VERSION)
    for host in hosts[:2]:
        assert picks(f"{host.url}/api/v1/recommendations/")
        wait_for((host.data / "model-copies" / key).exists)
    assert not any((host.data / "files").exists() for host in hosts)
