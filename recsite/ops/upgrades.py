"""Bringing the database in line with the code before the site starts."""

from collections.abc import Callable

from django.core.management import call_command

from recommender.feedback.changes import keep_change_log
from recsite.core.database.locks import SCHEMA
from recsite.ops.backups.archive import new_backup_path, write_backup
from recsite.ops.backups.automatic import BEFORE_UPGRADE
from recsite.ops.schema import create_tables, has_tables, needs_migrating
from recsite.ops.server.start_page import StartStep, report


def upgrade_database(progress: Callable[[str], None]) -> None:
    """Hosts that start together take turns, and the later ones find nothing to do."""
    with SCHEMA.held(waiting=lambda: progress("Waiting for another process to finish with the database")):
        if not needs_migrating():
            keep_change_log()  # A migration that was killed at its very end leaves no triggers.
            return
        is_new = not has_tables()
        if not is_new:
            path = new_backup_path(BEFORE_UPGRADE)
            progress(f"Backing up to {path}")
            report(StartStep.BACKUP)
            write_backup(path)
        progress("Creating the database" if is_new else "Upgrading the database")
        report(StartStep.DATABASE)
        create_tables()
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
