"""Real processes of the site, and real services for them, each on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

ROOT = Path(__file__).resolve().parent.parent
# Set when the suite itself runs on PostgreSQL. A Site then gets a database of its own on that server.
POSTGRES_URL = os.environ.get("DATABASE_URL", "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=90, what=None):
    """Give the condition's first true result. A connection error or time-out counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError, requests.Timeout, ConnectionError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"Waited {seconds} s for {what() if what else condition}")


class Process(subprocess.Popen):
    """A process in a group of its own, with its output in a file."""

    def __init__(self, command, log, **options):
        self.log = Path(log)
        with self.log.open("w") as output:
            super().__init__(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **options,
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait_until(self, condition, seconds=90):
        """Like wait_for, but it gives up, with the output, as soon as the process ends."""

        def check():
            assert self.poll() is None, f"The process ended with {self.returncode}:\n{self.output}"
            return condition()

        return wait_for(check, seconds, lambda: f"{self.args}:\n{self.output}")

    def children(self, containing="", parent=None):
        """Give the ids of this process's children, or of `parent`'s, whose command line holds the text."""
        listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
        rows = (line.split(None, 2) for line in listing.splitlines())
        return [
            int(pid) for pid, ppid, line in rows if int(ppid) == (parent or self.pid) and containing in line
        ]

    def kill_group(self):
        """kill -9 for the process and its children."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()

    def __exit__(self, *error):
        self.kill_group()


class Site(ExitStack):
    """One installation with its own data folder and database. Leaving the block kills what it started.

    It runs the code of `checkout`, which needs a .venv unless it is this one. Other keyword arguments are
    environment variables.
    """

    def __init__(self, folder, checkout=ROOT, **environment):
        super().__init__()
        self.folder, self.checkout = Path(folder), checkout
        self.manage = [sys.executable if checkout == ROOT else checkout / ".venv/bin/python", "manage.py"]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "data"
        if POSTGRES_URL and "DATABASE_URL" not in environment:
            environment["DATABASE_URL"] = self.enter_context(postgres_database(POSTGRES_URL))
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RECSITE_", "DJANGO_", "DATABASE_URL", "REDIS_URL"))
        }
        self.environment = (
            inherited | {"RECSITE_DATA_DIR": str(self.data), "PYTHONUNBUFFERED": "1"} | environment
        )
        self.url = None

    def run(self, *arguments, check=True, timeout=300, **options):
        """Run a management command to its end."""
        result = subprocess.run(
            [*self.manage, *map(str, arguments)],
            cwd=self.checkout,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=timeout,
            **options,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def python(self, code, **options):
        """Run code with the site set up, its models imported and `tests` importable. Give what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code, **options).stdout.strip()

    def start(self, *arguments):
        """Start a management command."""
        log = self.folder / f"{arguments[0]}-{uuid.uuid4().hex[:6]}.log"
        command = [*self.manage, *arguments]
        return self.enter_context(Process(command, log, cwd=self.checkout, env=self.environment))

    def serve(self, *arguments, command="serve"):
        """Start `serve`, and wait until it answers at `self.url`."""
        port = free_port()
        process = self.start(command, "--port", port, *arguments)
        self.url = f"http://127.0.0.1:{port}"
        process.wait_until(lambda: requests.get(f"{self.url}/healthz", timeout=30).ok, 240)
        return process

    def start_part(self, part):
        """Start one of worker, training and schedule on a migrated database."""
        return self.start("run_part", part)


@contextmanager
def postgres_database(server_url):
    """Make an empty database, and give its URL."""
    name = f"recsite_{uuid.uuid4().hex[:12]}"
    parts = urlsplit(server_url)
    with psycopg.connect(parts._replace(path="/postgres").geturl(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield parts._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def cut_connections(url, **options):
    """Do to a database's connections what a restart of its server does."""
    with psycopg.connect(url, **options) as connection:
        connection.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )


def start_redis(folder, port):
    """Start a Redis that keeps nothing on disk. Use the result as a context manager."""
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
    process = Process(command, Path(folder) / f"redis-{uuid.uuid4().hex[:6]}.log")
    process.wait_until(lambda: "Ready to accept connections" in process.output)
    return process


@contextmanager
def s3_bucket(folder):
    """Start an S3 server, SeaweedFS if it is installed and else moto's. Give the site's variables for it."""
    import boto3

    port = free_port()
    if shutil.which("weed"):
        command = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-master.telemetry=false", "-s3"]
        command += [
            f"-s3.port={port}",
            "-s3.port.iceberg=0",
            "-master.volumeSizeLimitMB=100",
            "-volume.max=20",
        ]
        listeners = ["master.port", "volume.port", "filer.port"]
        command += [f"-{name}={free_port()}" for name in listeners]
        command += [f"-{name}.grpc={free_port()}" for name in [*listeners, "s3.port"]]
    else:
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    url = f"http://127.0.0.1:{port}"
    keys = {"AWS_ACCESS_KEY_ID": "recsite", "AWS_SECRET_ACCESS_KEY": "recsite-tests"}
    with Process(command, Path(folder) / "s3.log", env=os.environ | keys) as server:
        server.wait_until(lambda: requests.get(url, timeout=30).status_code)
        credentials = {name.lower(): value for name, value in keys.items()}
        boto3.client("s3", "us-east-1", endpoint_url=url, **credentials).create_bucket(Bucket="recsite")
        yield keys | {
            "AWS_ENDPOINT_URL": url,
            "AWS_DEFAULT_REGION": "us-east-1",
            "RECSITE_S3_BUCKET": "recsite",
        }
