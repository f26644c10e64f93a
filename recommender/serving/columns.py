"""Plain queries for a page of picks: building them through the ORM would take longer than running them."""

from django.db import connection


def read_column(table: str, column: str, ids: list[int]) -> dict[int, str]:
    if not ids:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id, {column} FROM {table} WHERE id IN ({', '.join(map(str, map(int, ids)))})")
        return dict(cursor.fetchall())
