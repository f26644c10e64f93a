"""The database triggers that log each change to a member's marks, whatever code made it.

They are no part of the migrations: SQLite alters a table by making it anew, which loses its triggers and
fails on any that name it. So they are dropped before migrating and made again afterwards.
"""

from collections.abc import Iterator, Sequence

from django.db import connection, transaction

from catalog.models import Rating
from catalog.ratings.marks import MarkKind

PREFIX = "log_changes"
_EVENTS = {"insert": ["NEW"], "update": ["OLD", "NEW"], "delete": ["OLD"]}
_INTO = "INSERT INTO catalog_change (user_id, kind, subject, logged_at, decided_at)"
_NOW = {  # In microseconds, as InstantField
    "sqlite": "(strftime('%s', 'now') * 1000000 + substr(strftime('%f', 'now'), 4) * 1000)",
    "postgresql": "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
}


@transaction.atomic
def install_triggers(kinds: Sequence[MarkKind]) -> None:
    """Make them unless they are there. The log then catches up with marks that it lacks."""
    triggers = list(_triggers(kinds))
    tables = {"catalog_change", *(table for _, table, *_ in triggers)}
    if not tables <= {*connection.introspection.table_names()}:
        return
    if set(_installed()) == {(name, table) for name, table, *_ in triggers}:
        return
    _drop_triggers()
    with connection.cursor() as cursor:
        for trigger in triggers:
            for statement in _create(*trigger):
                cursor.execute(statement)
        cursor.execute("DELETE FROM catalog_change WHERE user_id NOT IN (SELECT id FROM accounts_user)")
        for kind in kinds:
            subject, now = _subject(kind, "mark"), _NOW[connection.vendor]
            cursor.execute(
                f"{_INTO} SELECT user_id, '{kind.name}', {subject}, {now}, NULL "
                f"FROM {kind.model._meta.db_table} AS mark "
                f"WHERE user_id IN (SELECT id FROM accounts_user WHERE dataset = '') AND NOT EXISTS ("
                f"SELECT 1 FROM catalog_change AS logged WHERE logged.user_id = mark.user_id "
                f"AND logged.kind = '{kind.name}' AND logged.subject = {subject})"
            )


@transaction.atomic
def suspend_log() -> None:
    """Drop the triggers. What changes without them goes unlogged, so every cursor given out expires."""
    _drop_triggers()
    if "catalog_change" in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("UPDATE catalog_change SET logged_at = logged_at + 1")


def _drop_triggers() -> None:
    with connection.cursor() as cursor:
        for name, _ in _installed():
            is_sqlite = connection.vendor == "sqlite"
            cursor.execute(f"DROP TRIGGER {name}" if is_sqlite else f"DROP FUNCTION {name} CASCADE")


def _installed() -> list[tuple[str, str]]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, tbl_name FROM sqlite_master WHERE type = 'trigger'")
        else:
            cursor.execute(
                "SELECT tgname, tgrelid::regclass::text FROM pg_trigger WHERE pg_table_is_visible(tgrelid)"
            )
        return [(name, table) for name, table in cursor.fetchall() if name.startswith(PREFIX)]


def _triggers(kinds: Sequence[MarkKind]) -> Iterator[tuple[str, str, str, str, list[str]]]:
    """Give each one's name, table, event, condition and statements."""
    for kind in kinds:
        for event, rows in _EVENTS.items():
            # The millions of ratings in a data set are passed over before anything is looked up.
            is_members = [f"{row}.source <> {Rating.Source.DATASET}" for row in rows if kind.model is Rating]
            statements = [statement for row in rows for statement in _log(kind, event, row)]
            name, table = f"{PREFIX}_{kind.name}_{event}", kind.model._meta.db_table
            yield name, table, event, " OR ".join(is_members) or "true", statements
    forget = "DELETE FROM catalog_change WHERE user_id = OLD.id"
    yield f"{PREFIX}_account_delete", "accounts_user", "delete", "true", [forget]


def _log(kind: MarkKind, event: str, row: str) -> Iterator[str]:
    now, member = _NOW[connection.vendor], f"FROM accounts_user WHERE id = {row}.user_id AND dataset = ''"
    if connection.vendor == "postgresql":
        # Numbered under the member's lock, so that no row of theirs can commit behind a reader's cursor.
        yield f"PERFORM {member} FOR NO KEY UPDATE"
    if (event, row) == ("update", "OLD"):
        member += f" AND (OLD.user_id <> NEW.user_id OR {_subject(kind, 'OLD')} <> {_subject(kind, 'NEW')})"
    decided_at = now if row == "OLD" else "NULL"
    yield f"{_INTO} SELECT id, '{kind.name}', {_subject(kind, row)}, {now}, {decided_at} {member}"


def _subject(kind: MarkKind, row: str) -> str:
    return " || ':' || ".join(f'CAST({row}."{name}" AS text)' for name in kind.subject_fields)


def _create(name: str, table: str, event: str, condition: str, statements: list[str]) -> list[str]:
    head = f"CREATE TRIGGER {name} AFTER {event} ON {table} FOR EACH ROW WHEN ({condition})"
    body = "".join(f"{statement}; " for statement in statements)
    if connection.vendor == "sqlite":
        return [f"{head} BEGIN {body} END"]
    return [
        f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN {body} RETURN NULL; END $$",
        f"{head} EXECUTE FUNCTION {name}()",
    ]
