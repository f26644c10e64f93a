import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import requests
from django.db import OperationalError, connection

from tests.processes import ROOT, Process, Site, free_port

pytestmark = pytest.mark.slow

PACKAGES = ["catalog", "recommender", "recsite"]


def test_behind_https(copy):
    copy.environment["RECSITE_URL"] = "https://films.example.org"
    assert "no issues" in copy.run("check", "--deploy", "--fail-level=WARNING").stdout
    copy.serve("--only", "web")
    login, host = f"{copy.url}/accounts/login/", {"Host": "films.example.org"}

    plain = requests.get(login, headers=host, allow_redirects=False)
    secure = requests.get(login, headers=host | {"X-Forwarded-Proto": "https"}, allow_redirects=False)

    assert plain.headers["Location"] == "https://films.example.org/accounts/login/"
    assert "Secure" in secure.headers["Set-Cookie"]
    assert secure.headers["Strict-Transport-Security"] == "max-age=31536000"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RECSITE_SIGN_UP", "invite"),
        ("RECSITE_URL", "films.example.org"),
        ("DATABASE_URL", "db:hunter2@host"),
        ("DATABASE_URL", "postgres://site:hunter2#x@localhost/site"),
        ("REDIS_URL", "redis://:hunter2/x@localhost/0"),
        ("RECSITE_DATA_DIR", f"{__file__}/data"),
    ],
)
def test_a_malformed_setting_stops_start_up_and_is_named(tmp_path, name, value):
    result = Site(tmp_path, **{"DATABASE_URL": "", name: value}).run("serve", check=False)

    assert result.returncode == 1
    assert name in result.stderr
    assert "Traceback" not in result.stderr
    assert "hunter2" not in result.stderr


def test_sqlite_named_by_url_is_set_up_for_many_writers_too(on_sqlite, tmp_path):
    site = Site(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/elsewhere.sqlite3")
    ask = (
        "print(connection.cursor().execute('PRAGMA journal_mode').fetchone()[0], connection.transaction_mode)"
    )

    assert site.python(f"from django.db import connection; {ask}") == "wal IMMEDIATE"


def test_a_command_says_when_the_database_is_missing_or_out_of_reach(on_sqlite, tmp_path):
    unreachable = Site(tmp_path, DATABASE_URL=f"postgres://recsite@127.0.0.1:{free_port()}/recsite")

    assert Site(tmp_path).run("evaluate", check=False).stderr.startswith("The database isn't set up")
    assert unreachable.run("serve", "--only", "worker", check=False).stderr.startswith(
        "Cannot open the database"
    )


def refuse(*_):
    raise OperationalError("The query went wrong")


def test_health_is_the_databases(client, db):
    assert client.get("/healthz", HTTP_HOST="10.1.2.3").status_code == 200
    with connection.execute_wrapper(refuse):
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize("path", ["/", "/api/v1/movies/"])
@pytest.mark.parametrize(("is_up", "status"), [(False, 503), (True, 500)])
def test_an_outage_is_a_503_and_any_other_database_error_a_fault(
    client, db, monkeypatch, caplog, path, is_up, status
):
    client.raise_request_exception = False
    monkeypatch.setattr(connection, "is_usable", lambda: is_up)

    with connection.execute_wrapper(refuse):
        assert client.get(path).status_code == status

    assert ("Traceback" in caplog.text) == is_up
    assert "went wrong" in caplog.text
    assert len([record for record in caplog.records if record.name == "django.request"]) == 1


def test_the_wheel_holds_every_file_and_serves_from_any_folder(copy, tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    # Just what the Dockerfile copies, with links left as links, as in a clone.
    for name in re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text()):
        if (ROOT / name).is_file():
            shutil.copy(ROOT / name, source)
        else:
            shutil.copytree(ROOT / name, source / name, True, shutil.ignore_patterns("__pycache__", ".*"))
    folders = {package: package for package in PACKAGES} | {"templates": "recsite/templates"}
    files = {
        f"{shipped_as}/{path.relative_to(source / name).as_posix()}"
        for name, shipped_as in folders.items()
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    assert "recsite/templates/pages/home.html" in files
    subprocess.run([sys.executable, "-m", "build", "-wnx", source], check=True, capture_output=True)
    [wheel] = (source / "dist").iterdir()
    assert files - set(zipfile.ZipFile(wheel).namelist()) == set()

    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target"]
    subprocess.run([*install, installed, wheel], check=True, capture_output=True)
    shutil.rmtree(copy.data)
    command = [installed / "bin" / "recsite", "serve", "--only", "web", "--port", port := free_port()]
    environment = copy.environment | {"PYTHONPATH": str(installed)}
    with Process(command, tmp_path / "log", cwd=installed.parent, env=environment) as server:
        server.wait_until(lambda: "is ready" in server.output)
        for path in ("/", "/accounts/login/", "/static/recsite/base.css"):
            assert requests.get(f"http://127.0.0.1:{port}{path}").ok


def test_a_huge_upload_is_refused_unread(client):
    assert client.post("/accounts/login/", {"file": "x"}, CONTENT_LENGTH=str(2**30)).status_code == 413
