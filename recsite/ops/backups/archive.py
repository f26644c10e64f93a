"""A backup is one zip file: the database as a SQLite file, whatever it came from, and the stored files.

It is our own, since django-dbbackup needs pg_dump, and cannot restore one kind of database into the other.
"""

import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.core.cache import cache
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.utils import timezone

from catalog.models import Movie
from recsite.accounts.models import User
from recsite.core.database.locks import SCHEMA, SERVING
from recsite.core.database.sqlite_files import database_files, is_damage
from recsite.environment import make_private_folder
from recsite.ops.backups import postgres
from recsite.ops.backups.scratch import scratch_folder
from recsite.ops.schema import applied_migrations, has_tables, migrate_file, refuse_unknown_migrations

DATABASE, FILES = "recsite.sqlite3", "files/"
STAMP = "%Y%m%d-%H%M%S"


def backups_folder() -> Path:
    return settings.DATA_DIR / "backups"


def new_backup_path(label: str) -> Path:
    return make_private_folder(backups_folder()) / f"{label}-{timezone.now():{STAMP}}.zip"


def write_backup(path: Path, *, every_model: bool = True) -> None:
    """Safe while the site runs: the database is read at one instant, and stored files never change."""
    if path.exists():
        raise CommandError(f"{path} exists already. Choose another name.")
    if not has_tables():
        raise CommandError(f"There is no site to back up: the data folder is {settings.DATA_DIR}.")
    with scratch_folder(path.parent) as scratch:
        _snapshot(scratch / DATABASE)
        left_out = () if every_model else _drop_older_models(scratch / DATABASE)
        draft = scratch / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(scratch / DATABASE, DATABASE)
            for name in (name for name in _stored_files() if not name.startswith(left_out)):
                with (
                    suppress(FileNotFoundError),  # Pruned in the meantime.
                    default_storage.open(name) as stored,
                    archive.open(FILES + name, "w", force_zip64=True) as entry,
                ):
                    shutil.copyfileobj(stored, entry, 2**20)
        with draft.open("r+b") as file:
            os.fsync(file)  # A power cut must not leave an empty file under the backup's name.
        draft.rename(path)


def restore_backup(path: Path, *, replace: bool) -> None:
    """Load a backup into this installation. The database changes whole or not at all."""
    with SCHEMA.held(), scratch_folder(settings.DATA_DIR) as scratch:
        if SERVING.is_held():
            raise CommandError("The site is running on this database. Stop it first, on every host.")
        if not replace and _holds_a_site():
            raise CommandError(
                "This installation has members or films already. Pass --replace to overwrite them."
            )
        _unpack(path, scratch)
        migrate_file(scratch / DATABASE)
        for file in filter(Path.is_file, (scratch / FILES).rglob("*")):
            name = file.relative_to(scratch / FILES).as_posix()
            with file.open("rb") as content:
                default_storage.delete(name)
                default_storage.save(name, File(content))
        with closing(sqlite3.connect(scratch / DATABASE)) as source:
            if connection.vendor == "sqlite":
                _load_sqlite(source)
            else:
                postgres.load(source)
    cache.clear()


def _load_sqlite(source: sqlite3.Connection) -> None:
    def copy() -> None:
        connection.ensure_connection()
        with connection.wrap_database_errors:
            source.backup(connection.connection)

    try:
        copy()
    except DatabaseError as error:
        if not is_damage(error.__cause__):
            raise
        # SQLite won't write over a file that it cannot read. It is kept, as rows may yet be rescued from it.
        connection.close()
        for file in database_files(connection.settings_dict["NAME"]):
            with suppress(FileNotFoundError):
                file.replace(file.with_name(f"damaged-{file.name}"))
        copy()


def _snapshot(path: Path) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
        return
    migrate_file(path, only=applied_migrations())
    with closing(sqlite3.connect(path)) as target:
        postgres.dump(target)


def _drop_older_models(snapshot: Path) -> tuple[str, ...]:
    """Keep only the live version in a snapshot, and give the folders of the others."""
    with closing(sqlite3.connect(snapshot)) as database, database:
        keys = database.execute('DELETE FROM recommender_modelversion WHERE NOT is_live RETURNING "key"')
        return tuple(f"models/{key}/" for (key,) in keys)


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.getinfo(DATABASE)
            archive.extractall(folder)
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            refuse_unknown_migrations(database.execute("SELECT app, name FROM django_migrations"))
    except (zipfile.BadZipFile, zlib.error, KeyError, sqlite3.DatabaseError) as error:
        raise CommandError(f"{path} is damaged, or was not made by `backup`: {error}") from None


def _holds_a_site() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._default_manager.exists() for model in (User, Movie))


def _stored_files(folder: str = "") -> Iterator[str]:
    from recommender.training.registry.storage import SHARED_INPUTS

    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        if folder + name != SHARED_INPUTS:  # Scratch files of a run in progress.
            yield from _stored_files(f"{folder}{name}/")
