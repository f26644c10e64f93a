"""Rows that are slow to make, recorded once a run and replayed into each test's database."""

import fcntl
import os
import pickle

from django.apps import apps
from django.db import connection

ID_RANGE = 1_000_000  # Each recording has a range of ids to itself, so that it fits beside a test's own rows.


def once_a_run(tmp_path_factory, name, make):
    """Give what `make` gives for an empty folder. Of parallel test processes, only the first calls it."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / name
    folder.mkdir(exist_ok=True)
    with (folder / "made.pickle").open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (made := file.read()):
            file.write(made := pickle.dumps(make(folder)))
    return pickle.loads(made)


class Recording:
    """The rows that are added inside the block. Edits to older rows are not recorded."""

    def __init__(self, number):
        self.start, self.rows = number * ID_RANGE, {}

    def __enter__(self):
        for table in _tables():
            _number_after(table, self.start)
        return self

    def __exit__(self, error, *details):
        with connection.cursor() as cursor:
            for table in () if error else _tables():
                cursor.execute(f"SELECT * FROM {table} WHERE id > %s ORDER BY id", [self.start])
                if rows := cursor.fetchall():
                    self.rows[table] = [column[0] for column in cursor.description], rows

    def replay(self):
        with connection.cursor() as cursor:
            for table, (columns, rows) in self.rows.items():
                names = ", ".join(map(connection.ops.quote_name, columns))
                blanks = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({blanks})", rows)
                _number_after(table, rows[-1][columns.index("id")])


def _tables():
    models = apps.get_models(include_auto_created=True)
    return [model._meta.db_table for model in models if model._meta.auto_field and not model._meta.proxy]


def _number_after(table, last_id):
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = f"pg_get_serial_sequence('{table}', 'id')"
            cursor.execute(f"SELECT setval({sequence}, GREATEST(nextval({sequence}), %s))", [last_id])
            return
        cursor.execute("UPDATE sqlite_sequence SET seq = MAX(seq, %s) WHERE name = %s", [last_id, table])
        if not cursor.rowcount:
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
