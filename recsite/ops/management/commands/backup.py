from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from recsite.ops.backups.archive import new_backup_path, write_backup
from recsite.ops.backups.automatic import is_automatic


class Command(BaseCommand):
    help = (
        "Write the database, models and uploads to one zip file, and print its path. The site may be running."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="A new file or a folder. By default, backups/ in the data folder.",
        )

    def handle(self, *args: Any, path: Path | None, **options: Any) -> str:
        if path is None or path.is_dir():
            default = new_backup_path("recsite")
            path = path / default.name if path else default
        if is_automatic(path):
            raise CommandError("That name marks an automatic backup, which would be deleted. Choose another.")
        try:
            write_backup(path)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"No backup was written: {error}") from error
        return str(path)
