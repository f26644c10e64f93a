"""Expiring values in a SQLite file of their own, shared by the processes of one machine.

Django's file cache lists its whole folder on every write and cannot count atomically.
"""

import os
import sqlite3
import threading
import time
from pathlib import Path

from recsite.core.database.sqlite_files import database_files, is_damage

SCHEMA = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=OFF;
CREATE TABLE IF NOT EXISTS entry (key TEXT PRIMARY KEY, expires REAL NOT NULL, value);
"""
SWEEP_SECONDS = 60
MAX_ENTRIES = 50_000


class _Connections(threading.local):
    def __init__(self) -> None:
        self.by_path: dict[Path, sqlite3.Connection] = {}

    def close(self) -> None:
        while self.by_path:
            self.by_path.popitem()[1].close()


_connections = _Connections()
os.register_at_fork(before=_connections.close)  # SQLite's locks do not survive a fork.


class LocalStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.next_sweep = 0.0

    def get(self, key: str) -> bytes | None:
        rows = self._run("SELECT value FROM entry WHERE key = ? AND expires > ?", key, time.time())
        return rows[0][0] if rows else None

    def put(self, key: str, value: bytes, seconds: float, replace: bool) -> bool:
        now = self._sweep()
        return bool(
            self._run(
                "INSERT INTO entry VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE "
                "SET expires = ?2, value = ?3 WHERE ?4 OR expires <= ?5 RETURNING 1",
                *(key, now + seconds, value, replace, now),
            )
        )

    def count(self, key: str, amount: int, seconds: float) -> tuple[int, float]:
        now = self._sweep()
        [(total, expires)] = self._run(
            "INSERT INTO entry VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE "
            "SET value = iif(expires > ?4, value + ?3, ?3), expires = iif(expires > ?4, expires, ?2) "
            "RETURNING value, expires",
            *(key, now + seconds, amount, now),
        )
        return total, expires - now

    def delete(self, key: str) -> bool:
        return bool(self._run("DELETE FROM entry WHERE key = ? RETURNING 1", key))

    def clear(self) -> None:
        self._run("DELETE FROM entry")

    def _sweep(self) -> float:
        """Now and then drop what has expired, and past the cap what would expire soonest. Give the time."""
        now = time.time()
        if time.monotonic() >= self.next_sweep:
            self.next_sweep = time.monotonic() + SWEEP_SECONDS
            self._run(
                "DELETE FROM entry WHERE expires <= "
                "max(?, coalesce((SELECT expires FROM entry ORDER BY expires DESC LIMIT 1 OFFSET ?), 0))",
                *(now, MAX_ENTRIES),
            )
        return now

    def _run(self, sql: str, *values: object) -> list[tuple]:
        try:
            if self.path not in _connections.by_path:
                connection = sqlite3.connect(self.path, timeout=2, isolation_level=None)
                connection.executescript(SCHEMA)
                _connections.by_path[self.path] = connection
            return _connections.by_path[self.path].execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                # The file is never synced, so a power cut can damage it.
                _connections.close()
                for file in database_files(self.path):
                    file.unlink(missing_ok=True)
            raise
