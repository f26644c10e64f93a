"""Copying every table between PostgreSQL and a SQLite file of the same schema, in bulk."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from recsite.ops.schema import models_as_migrated

CHUNK_ROWS = 20_000
# How Django spells these in SQLite. PostgreSQL reads all of SQLite's spellings as they are.
SQLITE_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "DateTimeField": lambda instant: str(instant.replace(tzinfo=None)),
    "DateField": str,
    "UUIDField": lambda value: value.hex,
}
# (what drops it, what makes it again) for each key and index, foreign keys first.
KEYS_AND_INDEXES = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
           format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s',
                  conrelid::regclass, conname, pg_get_constraintdef(oid)),
           contype <> 'f'
    FROM pg_constraint WHERE contype IN ('f', 'p', 'u') AND conrelid = ANY(%(tables)s::regclass[])
    UNION ALL
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid), true
    FROM pg_index WHERE indrelid = ANY(%(tables)s::regclass[])
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
    ORDER BY 3
"""


def dump(target: sqlite3.Connection) -> None:
    target.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-200000")
    # The change log is copied like any table, so nothing may add to it meanwhile.
    triggers = target.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for name, _ in triggers:
        target.execute(f"DROP TRIGGER {name}")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        for model in models_as_migrated():
            table, columns = _names(model)
            slots = ", ".join("?" * len(model._meta.local_concrete_fields))
            target.execute(f"DELETE FROM {table}")
            target.executemany(f"INSERT INTO {table} ({columns}) VALUES ({slots})", _rows_for_sqlite(model))
    for _, create in triggers:
        target.execute(create)
    target.commit()


def load(source: sqlite3.Connection) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        # The tables are made anew, as those here may be of an earlier or a later version.
        for table in _tables_here():
            cursor.execute(f'DROP TABLE "{table}" CASCADE')
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        tables = [_names(model)[0] for model in _models()]
        cursor.execute(f"TRUNCATE {', '.join(tables)}")
        with _without_keys(cursor, tables), _without_triggers(cursor, tables):
            for table, columns in map(_names, _models()):
                with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                    for row in source.execute(f"SELECT {columns} FROM {table}"):
                        copy.write_row(row)
        for statement in connection.ops.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)
        cursor.execute(f"ANALYZE {', '.join(tables)}")


def _tables_here() -> list[str]:
    """Those that only a later version has count too, or they would be in the way of the next upgrade."""
    known = {model._meta.db_table for model in _models()} | {"django_migrations"}
    prefixes = tuple(f"{app}_" for app, _ in MigrationRecorder(connection).applied_migrations())
    return [
        name for name in connection.introspection.table_names() if name in known or name.startswith(prefixes)
    ]


@contextmanager
def _without_keys(cursor: Any, tables: list[str]) -> Iterator[None]:
    """Building an index or checking a key once is several times faster than doing so row by row."""
    cursor.execute(KEYS_AND_INDEXES, {"tables": tables})
    statements = cursor.fetchall()
    for drop, _, _ in statements:
        cursor.execute(drop)
    yield
    for _, create, _ in reversed(statements):
        cursor.execute(create)


@contextmanager
def _without_triggers(cursor: Any, tables: list[str]) -> Iterator[None]:
    for table in tables:
        cursor.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER")
    yield
    for table in tables:
        cursor.execute(f"ALTER TABLE {table} ENABLE TRIGGER USER")


def _rows_for_sqlite(model: type[Model]) -> Iterator[Any]:
    table, columns = _names(model)
    spellings = [
        SQLITE_SPELLINGS.get(field.get_internal_type()) for field in model._meta.local_concrete_fields
    ]
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {table}")
        while rows := cursor.fetchmany(CHUNK_ROWS):
            yield from (_respell(row, spellings) for row in rows) if any(spellings) else rows


def _respell(row: tuple, spellings: list) -> list:
    pairs = zip(row, spellings, strict=True)
    return [spell(value) if spell and value is not None else value for value, spell in pairs]


def _models() -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _names(model: type[Model]) -> tuple[str, str]:
    columns = ", ".join(f'"{field.column}"' for field in model._meta.local_concrete_fields)
    return f'"{model._meta.db_table}"', columns
