"""How a database's tables stand to this version of the code."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from django.apps import apps
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from recsite.accounts.models import User
from recsite.ops.supervisor import ChildProcess


def has_tables() -> bool:
    return User._meta.db_table in connection.introspection.table_names()


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    refuse_unknown_migrations(executor.loader.applied_migrations)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def create_tables() -> None:
    """Give an empty SQLite file the tables as they are now, in a fifth of the time that migrating takes.

    So a migration may change rows, but never add one that a new site needs.
    """
    executor = MigrationExecutor(connection)
    if connection.vendor != "sqlite" or executor.loader.applied_migrations:
        return
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
            executor.record_migration(migration)  # type: ignore[call-arg, arg-type]


def applied_migrations() -> list[tuple[str, str]]:
    applied = list(MigrationLoader(connection).applied_migrations)
    refuse_unknown_migrations(applied)
    return applied


def models_as_migrated() -> list[type[Model]]:
    """Give the models as the database has them, which before an upgrade is not as the code does."""
    state = MigrationLoader(None).project_state(applied_migrations())
    return [model for model in state.apps.get_models(include_auto_created=True) if not model._meta.proxy]


def refuse_unknown_migrations(applied: Iterable[tuple[str, str]]) -> None:
    """Raise CommandError for a database that a later version has migrated, as this code could damage it."""
    migrations = MigrationLoader(None).disk_migrations
    known = {*migrations, *(name for migration in migrations.values() for name in migration.replaces)}
    if unknown := set(applied) - known:
        raise CommandError(
            "The database is newer than this version of Recsite: it has the migration "
            f"{'.'.join(max(unknown))}. Nothing was changed. Install the newer version, or restore a "
            "backup from before the upgrade."
        )


def explain_database_error() -> str:
    """Name the cause of a failed command, if it is the state of the database and no fault of the code."""
    try:
        outdated = needs_migrating()
    except CommandError as error:
        return str(error)
    except DatabaseError as error:
        return f"Cannot open the database: {error}"
    return "The database isn't set up for this version. Run `migrate` first, or `serve`." if outdated else ""


def migrate_file(path: Path, only: Iterable[tuple[str, str]] = ()) -> None:
    """Migrate a SQLite file in a process of its own, since data migrations assume the default database."""
    url = f"sqlite:///{quote(str(path.absolute()))}"
    command = (
        ["migrate_only", *map(".".join, only)] if only else ["migrate", "--verbosity=0", "--skip-checks"]
    )
    child = ChildProcess(command, {"DATABASE_URL": url})
    child.start()
    with child.process:
        if child.process.wait():
            raise CommandError("The backup's tables could not be brought to this version.")
