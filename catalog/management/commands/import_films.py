from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from catalog.sources.sheet import EXPECTED, import_films
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Add or update films, with their credits and plots, from a CSV file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help=f"a table with {EXPECTED}")

    def run(self, **options: Any) -> Report:
        try:
            with options["file"].open("rb") as file:
                return import_films(file)
        except OSError as error:
            raise CommandError(f"{options['file']} could not be read: {error.strerror}.") from error
