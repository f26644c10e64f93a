import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.processes import POSTGRES_URL, Site

pytestmark = pytest.mark.slow

# Every row of every table as Django reads it, and every stored file.
CONTENTS = """
import hashlib, json
from django.apps import apps
from django.core.files.storage import default_storage
for model in apps.get_models(include_auto_created=True):
    print(model, json.dumps(list(model._base_manager.order_by("pk").values()), default=str, sort_keys=True))
version = ModelVersion.objects.get(is_live=True)
for name in ["uploads/kept.csv", *(f"models/{version.key}/{file}" for file in version.files)]:
    print(name, hashlib.sha256(default_storage.open(name).read()).hexdigest())
"""


def test_a_restore_gives_the_same_site_and_it_can_be_backed_up_again(original, tmp_path):
    """When the suite runs on PostgreSQL, this moves the site there from SQLite, and back."""
    expected = original.python(CONTENTS)
    with Site(tmp_path / "moved") as moved:
        moved.run("restore", original.backup)
        assert moved.python(CONTENTS) == expected
        backup = moved.run("backup").stdout.strip()
        moved.python("from tests.factories import *; rate(make_user('new'), {make_movie(): 4})")
        assert "--replace" in moved.run("restore", backup, check=False).stderr
        moved.run("restore", backup, "--replace")
        assert moved.python(CONTENTS) == expected

    assert Path(backup).stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not POSTGRES_URL, reason="Needs DATABASE_URL.")
def test_a_restore_keeps_every_key_and_index_and_a_failed_one_changes_nothing(original, tmp_path):
    schema = """
from django.db import connection
with connection.cursor() as cursor:
    for table in connection.introspection.table_names():
        print(sorted(connection.introspection.get_constraints(cursor, table).items()))
"""
    broken = edited(original.backup, tmp_path, "DELETE FROM catalog_movie")
    with Site(tmp_path / "moved") as moved:
        moved.run("migrate", "--skip-checks")
        expected = moved.python(schema)
        moved.run("restore", original.backup)
        assert moved.python(schema) == expected

        assert "left as it was" in moved.run("restore", broken, "--replace", check=False).stderr
        assert moved.python(CONTENTS) == original.python(CONTENTS)


@pytest.mark.skipif(not POSTGRES_URL, reason="Needs DATABASE_URL.")
def test_going_back_drops_a_later_versions_tables_and_no_others(original, tmp_path):
    with (
        Site(tmp_path) as site,
        psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as database,
    ):
        site.run("migrate", "--skip-checks")
        database.execute("CREATE TABLE catalog_later (); CREATE TABLE owners_notes ()")

        site.run("restore", original.backup)

        tables = database.execute("SELECT to_regclass('catalog_later'), to_regclass('owners_notes')")
        assert tables.fetchone() == (None, "owners_notes")


@pytest.mark.skipif(not POSTGRES_URL, reason="Needs DATABASE_URL.")
def test_postgresql_is_backed_up_before_it_is_migrated(original, tmp_path):
    with Site(tmp_path / "old") as old, Site(tmp_path / "back", DATABASE_URL="") as back:
        old.run("restore", original.backup)
        old.run("migrate", "recommender", "0005", "--skip-checks")
        server = old.start("serve", "--only", "schedule")
        server.wait_until(lambda: "Data folder" in server.output)

        [backup] = (old.data / "backups").iterdir()
        assert "Members: 1." in back.run("restore", backup).stdout
        ratings = "print(list(Rating.objects.order_by('id').values()), User.objects.find_member('MAYA'))"
        assert back.python(ratings) == original.python(ratings)


def test_a_restore_is_refused_while_the_site_runs(original, tmp_path):
    with Site(tmp_path) as site:
        server = site.start("serve", "--only", "schedule")
        server.wait_until(lambda: "Data folder" in server.output)

        assert "Stop it first" in site.run("restore", original.backup, "--replace", check=False).stderr


def test_a_restore_replaces_a_damaged_database_and_keeps_it(original, copy):
    (copy.data / "recsite.sqlite3").write_bytes(garbage := b"garbage" * 1000)
    assert copy.run("serve", "--only", "worker", check=False).stderr.startswith("Cannot open the database")

    assert "Members: 1." in copy.run("restore", original.backup, "--replace").stdout
    assert (copy.data / "damaged-recsite.sqlite3").read_bytes() == garbage


def edited(backup, folder, statement):
    path = zipfile.ZipFile(backup).extract("recsite.sqlite3", folder)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)
    with zipfile.ZipFile(folder / "edited.zip", "w") as archive:
        archive.write(path, "recsite.sqlite3")
    return folder / "edited.zip"


def test_a_backup_neither_waits_for_nor_sees_a_write_in_progress(copy, tmp_path):
    with closing(sqlite3.connect(copy.data / "recsite.sqlite3")) as writer:
        writer.execute("UPDATE accounts_user SET username = 'committed' WHERE username = 'maya'")
        writer.commit()  # Still only in the write-ahead log, which a plain copy of the file would miss.
        writer.execute("UPDATE accounts_user SET username = 'unfinished' WHERE username = 'committed'")
        backup = copy.run("backup", tmp_path / "site.zip").stdout.strip()

    with closing(sqlite3.connect(zipfile.ZipFile(backup).extract("recsite.sqlite3", tmp_path))) as saved:
        assert saved.execute("SELECT username FROM accounts_user WHERE dataset = ''").fetchall() == [
            ("committed",)
        ]


def test_a_bad_backup_is_refused_and_loses_nothing(original, copy, tmp_path):
    (tmp_path / "cut.zip").write_bytes(Path(original.backup).read_bytes()[:5000])
    newer = edited(
        original.backup, tmp_path, "UPDATE django_migrations SET name = '9999' WHERE app = 'catalog'"
    )
    before = (copy.data / "recsite.sqlite3").read_bytes()

    for path, reason in ((tmp_path / "cut.zip", "is damaged"), (newer, "newer than this version")):
        assert reason in copy.run("restore", path, "--replace", check=False).stderr
    assert "exists already" in copy.run("backup", newer, check=False).stderr
    assert (copy.data / "recsite.sqlite3").read_bytes() == before
