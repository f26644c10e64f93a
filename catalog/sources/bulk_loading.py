"""Setting Python and SQLite up for a long run of writes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# Every transaction touches the indexes all over, so SQLite would read and write their pages many times.
_BULK_PRAGMAS = {
    "cache_size": -256 * 1024,  # kilobytes
    "temp_store": 2,  # Each statement's journal stays in memory.
    "wal_autocheckpoint": 60_000,  # pages
    "synchronous": 1,  # Sync at checkpoints only. The usual commits that follow sync the rest.
}


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Films and rows are many small objects but no garbage, which Python would search again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def bulk_pragmas() -> Iterator[None]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:

        def apply(values: dict[str, int]) -> None:
            for name, value in values.items():
                cursor.execute(f"PRAGMA {name} = {value}")

        usual = {name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in _BULK_PRAGMAS}
        apply(_BULK_PRAGMAS)
        try:
            yield
        finally:
            apply(usual)
