"""Members read and rate during a retrain, first in peace and then while parts of the site are killed.

    python -m benchmarks.load_and_faults [--postgres] [--clients 50] [--seconds 60]

It loads the sample and starts every server itself, on loopback. With --postgres those are PostgreSQL and
Redis too, and it ends by restarting the database. A member uploads ratings just before each fault. It exits
with 1 if a request got a 5xx while the database was up, an acknowledged rating was lost or a job was lost.
"""

import argparse
import csv
import io
import json
import math
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import requests

from tests.processes import Site, free_port, start_redis, wait_for

READS = ["api/v1/recommendations/", "api/v1/movies/", "api/v1/movies/?search=the", "api/v1/ratings/", ""]
MAKE_ACCOUNTS = """
import json, uuid
from recsite.accounts.devices.tokens import create_token
users = [User.objects.create_superuser(uuid.uuid4().hex)]
users += [User.objects.create_user(uuid.uuid4().hex) for _ in range({count})]
films = list(Movie.objects.best_known_first().values_list("id", "title", "year")[:1000])
print(json.dumps([[create_token(user=user)[1] for user in users], films]))
"""
# Waits for every job, and counts those since a given run and of a given member.
COUNT_JOBS = """
import json, time
while TrainingRun.objects.unfinished().exists() or Import.objects.filter(status__in=Import.ACTIVE).exists():
    time.sleep(0.5)
runs, imports = TrainingRun.objects.filter(id__gte={run_id}), Import.objects.filter(id__in={import_ids})
done = runs.exclude(status__in=["failed", "cancelled"])
print(json.dumps(dict(
    runs=runs.filter(attempt=1).count(), runs_done=done.count(), runs_resumed=done.exclude(attempt=1).count(),
    imports=imports.count(), imports_done=imports.filter(status="done").count(),
    imports_resumed=imports.filter(status="done", attempts__gt=1).count(),
)))
"""


@dataclass
class Member:
    url: str
    token: str
    answers: list = field(default_factory=list)  # (sent at, answered at, kind of answer)
    # What each film's stars may now be: the last acknowledged, or any sent since that got no answer.
    possible: dict = field(default_factory=lambda: defaultdict(lambda: {None}))

    def __post_init__(self):
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Bearer {self.token}"

    def browse(self, movie_ids, stop):
        rng = random.Random(self.token)
        while not stop.is_set():
            movie_id, stars = rng.choice(movie_ids), rng.randint(1, 10) / 2
            self.possible[movie_id].add(stars)
            if self.send("PUT", f"api/v1/ratings/{movie_id}/", json={"stars": stars}):
                self.possible[movie_id] = {stars}
            for path in rng.sample(READS, 2):
                self.send("GET", path)

    def send(self, method, path, **options):
        start = time.monotonic()
        try:
            status = self.session.request(method, f"{self.url}/{path}", timeout=60, **options).status_code
        except requests.RequestException:
            status = 0
        self.answers.append((start, time.monotonic(), f"{status // 100}xx" if status else "dropped"))
        return 200 <= status < 300

    def call(self, method, path, **options):
        """Make an API request that must succeed, on a connection that no fault can have cut."""
        url = f"{self.url}/api/v1/{path}"
        response = requests.request(method, url, headers=self.session.headers, timeout=60, **options)
        response.raise_for_status()
        return response.json()

    def lost_ratings(self):
        stored, path = {}, "ratings/?limit=100"
        while path:
            page = self.call("GET", path)
            stored |= {rating["movie"]["id"]: rating["stars"] for rating in page["results"]}
            path = page["next"] and page["next"].partition("/api/v1/")[2]
        return sum(stored.get(movie_id) not in stars for movie_id, stars in self.possible.items())


class Rig(ExitStack):
    """A running site, and the harm that can be done to it."""

    def __init__(self, site, with_redis, restart_postgres=None):
        super().__init__()
        self.restart_postgres, self.outage = restart_postgres, (math.inf, math.inf)
        self.site, self.redis_port = site, free_port() if with_redis else None
        site.environment["RECSITE_MEMBER_REQUESTS_A_MINUTE"] = "1000000"
        site.environment["REDIS_URL"] = f"redis://127.0.0.1:{self.redis_port}/0" if with_redis else ""

    def start(self):
        if self.redis_port:
            self.start_redis()
        self.server = self.enter_context(self.site.serve())

    def faults(self):
        faults = [self.kill_workers, self.kill_a_web_process]
        return [*faults, self.stop_redis, self.start_redis] if self.redis_port else faults

    def kill_workers(self):
        for pid in self.server.children("run_part training") + self.server.children("run_part worker"):
            os.kill(pid, signal.SIGKILL)

    def kill_a_web_process(self):
        [master] = self.server.children("run_part web")
        os.kill(self.server.children(parent=master)[0], signal.SIGKILL)

    def stop_redis(self):
        self.redis.kill_group()
        self.retrain()  # Its message is lost, and it must still run.

    def start_redis(self):
        self.redis = self.enter_context(start_redis(self.site.folder, self.redis_port))

    def restart_the_database(self):
        start = time.monotonic()
        self.restart_postgres()
        self.outage = start, time.monotonic()

    def retrain(self):
        return self.admin.call("POST", "training/runs/", json={"kind": "refresh"})["id"]

    def keep_training(self, until):
        """Ask for another run whenever the last has ended, and tell whether one is running in the end."""
        while True:
            if not (runs := self.unfinished_runs()):
                self.retrain()
            if (left := until - time.monotonic()) <= 0:
                return "running" in runs.values()
            time.sleep(min(left, 1))

    def unfinished_runs(self):
        runs = self.admin.call("GET", "training/runs/")["results"]
        return {run["id"]: run["status"] for run in runs if not run["finished"]}

    def upload(self, movies):
        """Start an import, and give a worker a moment to take it, so that a fault finds it under way."""
        sheet = io.StringIO()
        csv.writer(sheet).writerows([("title", "year", "rating"), *((*movie[1:], 3.5) for movie in movies)])
        files = {"file": ("ratings.csv", sheet.getvalue())}
        job_id = self.admin.call("POST", "imports/", data={"scale": "5"}, files=files)["id"]
        with suppress(TimeoutError):
            wait_for(lambda: self.admin.call("GET", f"imports/{job_id}/")["status"] != "queued", 3)
        return job_id

    def measure(self, clients, seconds, faults=(), with_imports=True):
        tokens, movies = json.loads(self.site.python(MAKE_ACCOUNTS.format(count=clients)))
        self.admin, *members = (Member(self.site.url, token) for token in tokens)
        run_id = min(self.unfinished_runs() or [self.retrain()])
        wait_for(lambda: self.unfinished_runs().get(run_id) != "queued", 300)
        import_ids, while_training, stop = [], [], threading.Event()
        with ThreadPoolExecutor(clients) as pool:
            start = time.monotonic()
            browsing = [
                pool.submit(member.browse, [movie[0] for movie in movies], stop) for member in members
            ]
            try:
                for number, step in enumerate([*faults, stop.set], 1):
                    while_training.append(self.keep_training(start + seconds * number / (len(faults) + 1)))
                    if with_imports and step in faults:
                        import_ids.append(self.upload(movies))
                    step()
            finally:
                stop.set()
            for each in browsing:
                each.result()
        figures = self.describe([answer for member in members for answer in member.answers])
        figures["ratings_checked"] = sum(len(member.possible) for member in members)
        figures["ratings_lost"] = sum(member.lost_ratings() for member in members)
        figures["training_at_each_fault_and_the_end"] = while_training
        jobs = COUNT_JOBS.format(run_id=run_id, import_ids=import_ids)
        return figures | json.loads(self.site.python(jobs, timeout=900))

    def describe(self, answers):
        down, up = self.outage
        kinds = Counter(
            "5xx_in_outage" if kind == "5xx" and sent < up and answered > down else kind
            for sent, answered, kind in answers
        )
        times = [1000 * (answered - sent) for sent, answered, kind in answers if kind == "2xx"]
        return {name: kinds[name] for name in ("2xx", "4xx", "5xx", "5xx_in_outage", "dropped")} | {
            "median_ms": round(statistics.median(times)),
            "slowest_ms": round(max(times)),
        }


def failures(figures):
    """Give the figures that should have been zero and were not."""
    counts = {name: figures[name] for name in ("4xx", "5xx", "ratings_lost")}
    counts |= {f"{jobs}_lost": figures[jobs] - figures[f"{jobs}_done"] for jobs in ("runs", "imports")}
    return {name: count for name, count in counts.items() if count}


@contextmanager
def own_postgres(folder):
    """Give the URL of a new server, and a function that crashes and restarts it."""
    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    folder.mkdir()
    if user:
        folder.parent.chmod(0o711)
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [programs / program, "-D", folder, *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    port = free_port()
    options = ["-l", folder / "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}"]
    run("initdb", "-A", "trust", "-E", "UTF8", "-U", "recsite")
    run("pg_ctl", "start", *options)
    try:
        url = f"postgres://recsite@127.0.0.1:{port}/postgres"
        yield url, lambda: run("pg_ctl", "restart", "-m", "immediate", *options)
    finally:
        run("pg_ctl", "stop", "-m", "immediate")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options, passed = parser.parse_args(), True
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that its servers are stopped too.
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url, restart = (
            stack.enter_context(own_postgres(folder / "postgres")) if options.postgres else ("", None)
        )
        site = stack.enter_context(Site(folder / "site", DATABASE_URL=url))
        site.run("migrate")
        site.run("prepare_sample")
        site.python("TrainingRun.objects.queued().update(status='cancelled')")  # A tuning would take minutes.
        rig = stack.enter_context(Rig(site, options.postgres, restart))
        rig.start()
        rounds = {"retrain": [], "faults": rig.faults()}
        if restart:
            rounds["database restart"] = [rig.restart_the_database]
        for name, faults in rounds.items():
            figures = rig.measure(options.clients, options.seconds, faults)
            print(f"{name}: {json.dumps(figures)}", flush=True)
            if failed := failures(figures):
                print(f"{name} FAILED: {json.dumps(failed)}", flush=True)
                passed = False
        if not passed:
            print(rig.server.output[-20_000:], file=sys.stderr)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
