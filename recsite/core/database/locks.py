"""Locks among all the processes that use one database, on any host.

A lock needs no attention: the operating system or the database server lets it go when its process or its
host dies. A restart of PostgreSQL lets it go too.
"""

import fcntl
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from django.db import Error, connection, connections

# A host that vanishes closes no connection. With these the server notices in 8 + 3 x 4 seconds, not hours.
# The probes are answered by the host's kernel, so a busy process passes them.
_SETTINGS = {"tcp_keepalives_idle": 8, "tcp_keepalives_count": 3, "tcp_keepalives_interval": 4}
# A server's own limits must not end the wait for a lock, or the idle transaction that holds one.
_SETTINGS |= {
    f"{limit}_timeout": 0 for limit in ("statement", "lock", "transaction", "idle_in_transaction_session")
}
_SET_IF_KNOWN = """
    SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) AS wanted (name, value)
    WHERE current_setting(name, true) IS NOT NULL
"""


class Lock:
    """On SQLite it is a file beside the database, and on PostgreSQL an advisory lock."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.key = zlib.crc32(f"recsite.{name}".encode())

    @contextmanager
    def held(self, *, shared: bool = False, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Wait for the lock, after calling `waiting` if someone has it. Many can share it at once."""
        if self.is_held():
            waiting()
        if connection.vendor == "sqlite":
            with self._file() as file:
                fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
                yield
            return
        # A connection of its own, so that the holder may close the usual one or fail a transaction on it.
        # The lock is a transaction's: behind a pooler, a session's would pass to whichever client came next.
        with closing(connections.create_connection(connection.alias)) as own, own.cursor() as cursor:
            cursor.execute("BEGIN ISOLATION LEVEL READ COMMITTED")  # Holds no snapshot, so VACUUM goes on.
            try:
                cursor.execute(_SET_IF_KNOWN, [list(_SETTINGS), list(map(str, _SETTINGS.values()))])
                cursor.execute(f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}(%s)", [self.key])
                yield
            finally:
                with suppress(Error):  # Closing lets it go too, but a moment later.
                    cursor.execute("ROLLBACK")

    def is_held(self) -> bool:
        if connection.vendor == "sqlite":
            with self._file() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return True
            return False
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database"
                " WHERE datname = current_database() AND locktype = 'advisory' AND objid::bigint = %s",
                [self.key],
            )
            return cursor.fetchone() is not None

    def _file(self) -> IO[str]:
        return Path(connection.settings_dict["NAME"]).resolve().with_name(f"{self.name}.lock").open("a")


SCHEMA = Lock("schema")  # Held to migrate or to restore.
SERVING = Lock("serving")  # Shared by every `serve`.
COMPILING = Lock("compiling")  # Held by `compile_kernels`, until training has the kernels that it needs.
PREPARING = Lock("preparing")  # Held by `demo`, until the web server has a model and kernels to load.
