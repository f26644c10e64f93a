"""The reads that nearly every request makes. The ORM takes longer to build such a query than to run it."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


class _Table(Generic[M]):
    """A model's columns, and the conversions that the ORM would make of their values."""

    def __init__(self, model: type[M]) -> None:
        self.model, self.name, self.alias = model, model._meta.db_table, connection.alias
        fields = model._meta.concrete_fields
        self.attributes = [field.attname for field in fields]
        self.columns = ", ".join(f'{self.name}."{field.column}"' for field in fields)
        self.conversions = [
            (place, convert, column)
            for place, column in enumerate(field.get_col(self.name) for field in fields)
            for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        ]

    def instance(self, row: Sequence[Any]) -> M:
        values = list(row)
        for place, convert, column in self.conversions:
            values[place] = convert(values[place], column, connection)
        return self.model.from_db(self.alias, self.attributes, values)


_table = cache(_Table)


class Prepared(Generic[M]):
    """A query for whole rows of one model, built once by the ORM and then run any number of times."""

    def __init__(self, rows: QuerySet[M]) -> None:
        self.table = _table(rows.model)
        self.sql, self.values = rows.query.sql_with_params()

    def read(self) -> list[M]:
        return [self.table.instance(row) for row in fetch_rows(self.sql, self.values)]

    def among(self, ids: Iterable[int]) -> list[M]:
        """Give its rows that have these ids, in no order."""
        numbers = ", ".join(map(str, map(int, ids)))
        sql = f"SELECT * FROM ({self.sql}) AS found WHERE id IN ({numbers})"
        return [self.table.instance(row) for row in fetch_rows(sql, self.values)] if numbers else []


def fetch_rows(sql: str, values: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def read_column(model: type[Model], column: str, ids: Iterable[int]) -> dict[int, Any]:
    """Give the values as the database has them: JSON comes as text."""
    return dict(_select_by_id(model, f"id, {column}", ids))


def read_instances(model: type[M], ids: Iterable[int]) -> list[M]:
    """Give the rows with these ids, in no order. No manager has a say in which."""
    table = _table(model)
    return [table.instance(row) for row in _select_by_id(model, table.columns, ids)]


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
    found = table.instance(rows[0][: len(table.attributes)])
    if related:
        setattr(found, related, other.instance(rows[0][len(table.attributes) :]))
    return found


def _select_by_id(model: type[Model], columns: str, ids: Iterable[int]) -> list[tuple[Any, ...]]:
    numbers = ", ".join(map(str, map(int, ids)))
    return (
        fetch_rows(f"SELECT {columns} FROM {model._meta.db_table} WHERE id IN ({numbers})") if numbers else []
    )
