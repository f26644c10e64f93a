"""Writing many rows at the database's speed without keeping members waiting."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

from django.db import connection, models, transaction

from recsite.core.batches import batches

ROWS_A_STATEMENT = 500
# A waiting SQLite writer tries again every 0.1 s at the slowest, so a gap this long always lets it in.
GAP_SECONDS = 0.11
HOLD_SECONDS = 0.5  # After this long without a gap, the next transaction starts with one.

T = TypeVar("T")


class TransactionPacer:
    """Transactions in a row. SQLite has one write lock and no queue for it, so they leave gaps."""

    def __init__(self) -> None:
        self.shares_lock = connection.vendor == "sqlite" and not connection.in_atomic_block
        self.gap_ended = self.released = time.monotonic()

    @contextmanager
    def atomic(self) -> Iterator[None]:
        if self.shares_lock and time.monotonic() - self.gap_ended > HOLD_SECONDS:
            time.sleep(max(0, self.released + GAP_SECONDS - time.monotonic()))
            self.gap_ended = time.monotonic()
        with transaction.atomic():
            yield
        self.released = time.monotonic()

    def write_each(self, pieces: Iterable[T], write: Callable[[T], None]) -> None:
        """Write in one transaction, which is quickest, unless a slow machine makes that too long a wait."""
        remaining = iter(pieces)
        for first in remaining:
            with self.atomic():
                for piece in chain([first], remaining):
                    write(piece)
                    if self.shares_lock and time.monotonic() - self.gap_ended > 2 * HOLD_SECONDS:
                        break


def create_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], **same: Any
) -> list[int]:
    """Insert rows and give their ids, in order. See `_insert` for the arguments."""
    return sorted(_insert(model, names, rows, same, "RETURNING id"))


def add_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> list[int]:
    """Insert the rows that are not there yet, and give the first column of those."""
    return _insert(model, names, rows, {}, f"ON CONFLICT DO NOTHING RETURNING {names[0]}")


def put_rows(
    model: type[models.Model], keys: Sequence[str], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert rows of (keys..., names...), or set `names` where a row with those keys is there already."""
    changes = ", ".join(f"{name} = excluded.{name}" for name in names)
    ending = f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {changes} RETURNING id"
    _insert(model, [*keys, *names], rows, {}, ending)


def _insert(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    same: dict[str, Any],
    ending: str,
) -> list[int]:
    """Insert rows of database values for the columns `names`. The rest take `same` or their default.

    `bulk_create` builds an object and prepares every field for each row, which takes ten times as long.
    """
    blank = model(**same)
    rest = [f for f in model._meta.concrete_fields if not f.primary_key and f.column not in names]
    shared = [f.get_db_prep_save(f.pre_save(blank, True), connection) for f in rest]
    columns = ", ".join(connection.ops.quote_name(str(name)) for name in [*names, *(f.column for f in rest)])
    ids = []
    with connection.cursor() as cursor:
        for _, table, values in _as_tables(model, names, rows):
            # Without a WHERE, SQLite would take "ON CONFLICT" for a join's condition.
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({columns}) "
                f"SELECT new.*{', %s' * len(shared)} FROM {table} WHERE true {ending}",
                [*shared, *values],
            )
            ids += [pk for (pk,) in cursor.fetchall()]
    return ids


def update_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Set the columns `names` from rows of (id, database values...). Call it in a transaction."""
    target = model._meta.db_table
    changes = ", ".join(
        f"{connection.ops.quote_name(name)} = new.column{n}" for n, name in enumerate(names, 2)
    )
    with connection.cursor() as cursor:
        for batch, table, values in _as_tables(model, ["id", *names], sorted(rows, key=itemgetter(0))):
            if connection.vendor == "postgresql" and len(batch) > 1:
                # Locked in order of id, as everywhere, so that two writers cannot deadlock.
                cursor.execute(
                    f"SELECT count(*) FROM (SELECT FROM {target} WHERE id = ANY(%s) "
                    f"ORDER BY id FOR NO KEY UPDATE) AS locked",
                    [[row[0] for row in batch]],
                )
            cursor.execute(
                f"UPDATE {target} SET {changes} FROM {table} WHERE {target}.id = new.column1", values
            )


def _as_tables(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> Iterator[tuple[list[Sequence[Any]], str, list[Any]]]:
    """Give batches of rows, each with the SQL and parameters of a table `new` (column1, column2, ...)."""
    if connection.vendor == "postgresql":
        # One JSON parameter, since psycopg reads a statement's marks one by one in Python.
        types = {field.column: field.db_type(connection) for field in model._meta.concrete_fields}
        cells = ", ".join(f"(cells ->> {n})::{types[name]} AS column{n + 1}" for n, name in enumerate(names))
        for batch in batches(rows):
            yield (
                batch,
                f"(SELECT {cells} FROM jsonb_array_elements(%s) AS cells) AS new",
                [json.dumps(batch)],
            )
    else:
        marks = f"({', '.join(['%s'] * len(names))})"
        for batch in batches(rows, ROWS_A_STATEMENT):
            yield (
                batch,
                f"(VALUES {', '.join([marks] * len(batch))}) AS new",
                list(chain.from_iterable(batch)),
            )
