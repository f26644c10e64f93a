"""The order in which writers of members' marks wait for each other. SQLite has one writer anyway."""

import zlib

from django.db import connection

from recsite.accounts.models import User

_MARKS = zlib.crc32(b"recsite.marks")


def lock_member(user: User) -> None:
    """Make the member's other writes, and any merging or deleting of films, wait for this transaction."""
    keep_movies_in_place()
    # Read again under the lock: these decide whether spreads change, and a suspension may have just come.
    user.refresh_from_db(
        fields=["is_active", "age"], from_queryset=User.objects.select_for_update(no_key=True)
    )


def keep_movies_in_place() -> None:
    """Wait for any merging or deleting of films, and hold off the next until this transaction ends."""
    _take("pg_advisory_xact_lock_shared")


def lock_all_members() -> None:
    """Begin a transaction that merges or deletes films with this, ahead of any other lock."""
    _take("pg_advisory_xact_lock")


def _take(function: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [_MARKS])
