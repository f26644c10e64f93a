"""The reads that nearly every request makes. The ORM takes longer to build such a query than to run it."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import JSONField, Model, QuerySet
from django.db.models.base import ModelState
from pydantic_core import from_json

M = TypeVar("M", bound=Model)


class _Table(Generic[M]):
    """A model's columns, and the conversions that the ORM would make of their values."""

    def __init__(self, model: type[M]) -> None:
        self.model, self.name, self.alias = model, model._meta.db_table, connection.alias
        fields = model._meta.concrete_fields
        self.attributes = [field.attname for field in fields]
        self.columns = ", ".join(f'{self.name}."{field.column}"' for field in fields)
        self.conversions = [
            (field.attname, convert, column)
            for field in fields
            for column in [field.get_col(self.name)]
            for convert in (
                [_read_json]
                if isinstance(field, JSONField)
                else connection.ops.get_db_converters(column) + column.get_db_converters(connection)
            )
        ]

    def instances(self, rows: Iterable[Sequence[Any]]) -> list[M]:
        database, found = connections[self.alias], []
        for row in rows:
            values = dict(zip(self.attributes, row, strict=True))
            for name, convert, column in self.conversions:
                values[name] = convert(values[name], column, database)
            found.append(as_instance(self.model, values))
        return found


def as_instance(model: type[M], values: dict[str, Any]) -> M:
    """Fill in a stored row as unpickling would, which is far quicker than the constructor.

    Fields that are left out are deferred.
    """
    instance, state = object.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    instance.__dict__ = {"_state": state, **values}
    return instance


def _read_json(text: str | None, *_: object) -> Any:
    try:
        return text and from_json(text)
    except ValueError:  # It refuses half a surrogate pair.
        return json.loads(text or "")


_table = cache(_Table)


class Prepared(Generic[M]):
    """A query for whole rows of one model, built once by the ORM and then run any number of times."""

    def __init__(self, rows: QuerySet[M]) -> None:
        self.table = _table(rows.model)
        self.sql, self.values = rows.query.sql_with_params()

    def read(self) -> list[M]:
        return self.table.instances(fetch_rows(self.sql, self.values))

    def among(self, ids: Iterable[int]) -> list[M]:
        """Give its rows that have these ids, in no order."""
        return self.table.instances(fetch_among(f"SELECT * FROM ({self.sql}) AS found", ids, self.values))


def fetch_rows(sql: str, values: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def one_of(ids: Iterable[int]) -> tuple[str, str]:
    """Give SQL to follow a column, and its one value. The SQL never varies, so SQLite compiles it once."""
    numbers = ",".join([str(pk) for pk in map(int, ids) if abs(pk) < 2**63])  # No row has a larger id.
    if connection.vendor == "sqlite":
        return "IN (SELECT value FROM json_each(%s))", f"[{numbers}]"
    return "= ANY(CAST(%s AS bigint[]))", f"{{{numbers}}}"


def fetch_among(select: str, ids: Iterable[int], values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    if not (ids := list(ids)):
        return []
    condition, numbers = one_of(ids)
    return fetch_rows(f"{select} WHERE id {condition}", [*values, numbers])


def read_column(model: type[Model], column: str, ids: Iterable[int]) -> dict[int, Any]:
    """Give the values as the database has them: JSON comes as text."""
    return dict(fetch_among(f"SELECT id, {column} FROM {model._meta.db_table}", ids))


def read_instance(model: type[M], column: str, value: Any, *, related: str = "") -> M | None:
    """Find a row by a unique column. `related` names a required foreign key, as for `select_related`."""
    table = _table(model)
    columns, source = table.columns, table.name
    if related:
        other = _table(model._meta.get_field(related).related_model)
        columns += f", {other.columns}"
        source += f" JOIN {other.name} ON {other.name}.id = {table.name}.{related}_id"
    rows = fetch_rows(f"SELECT {columns} FROM {source} WHERE {table.name}.{column} = %s", [value])
    if not rows:
        return None
    [found] = table.instances([rows[0][: len(table.attributes)]])
    if related:
        setattr(found, related, *other.instances([rows[0][len(table.attributes) :]]))
    return found
