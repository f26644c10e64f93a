"""Reading a few rows by id. Building such a query through the ORM takes longer than running it."""

from typing import Any

from django.db import connection
from django.db.models import Field, Model

from catalog.models import Movie


def read_column(model: type[Model], column: str, ids: list[int]) -> dict[int, Any]:
    """Give the values as the database has them: JSON comes as text."""
    return dict(_select(model, ["id", column], ids))


def read_movies(ids: list[int]) -> list[Movie]:
    fields = Movie._meta.concrete_fields
    names = [field.attname for field in fields]
    rows = _select(Movie, names, ids)
    return [Movie.from_db(connection.alias, names, list(map(_convert, fields, row))) for row in rows]


def _convert(field: Field, value: Any) -> Any:
    from_database = getattr(field, "from_db_value", None)
    return from_database(value, None, connection) if from_database else field.to_python(value)


def _select(model: type[Model], columns: list[str], ids: list[int]) -> list[tuple[Any, ...]]:
    if not ids:
        return []
    numbers = ", ".join(map(str, map(int, ids)))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(columns)} FROM {model._meta.db_table} WHERE id IN ({numbers})")
        return cursor.fetchall()
