"""What the catalogue's commands share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from recsite.core.progress import Report


class ReportingCommand(BaseCommand):
    """Prints progress on standard error, and the report of `run` on standard output."""

    requires_system_checks = []  # They would load every page and the libraries behind it.

    def run(self, **options: Any) -> Report:
        raise NotImplementedError

    def progress(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write("\n".join(self.run(**options).lines()))
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
