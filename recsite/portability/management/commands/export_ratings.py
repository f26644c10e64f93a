from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from recsite.accounts.lookup import require_account
from recsite.portability.exports import EXPORTS


class Command(BaseCommand):
    help = "Print a member's ratings as CSV, or all that the site holds about them as JSON."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--format", choices=list(EXPORTS), default="csv")

    def handle(self, *args: Any, **options: Any) -> None:
        export = EXPORTS[options["format"]](require_account(options["username"]))
        if isinstance(export.content, str):
            self.stdout.write(export.content)
            return
        notice = "These ratings pass Letterboxd's limit for one file, so the output is a ZIP of several."
        if self.stdout.isatty():
            raise CommandError(f"{notice} Add “> {export.file_name}” to the command.")
        self.stderr.write(notice, style_func=str)
        self.stdout.buffer.write(export.content)
