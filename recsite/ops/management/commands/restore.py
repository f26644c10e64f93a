from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from recsite.accounts.models import User
from recsite.ops.backups.archive import restore_backup


class Command(BaseCommand):
    help = "Load a backup into this installation, on SQLite or PostgreSQL. Stop the site first."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="A file written by `backup`.")
        parser.add_argument("--replace", action="store_true", help="Overwrite the site that is here.")

    def handle(self, *args: Any, path: Path, replace: bool, **options: Any) -> str:
        try:
            restore_backup(path, replace=replace)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"The database was left as it was: {error}") from error
        return f"Restored {path}. Members: {User.objects.members().count():,}."
