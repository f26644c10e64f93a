from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from catalog.movies.records import tidy
from catalog.sources.decoding import ENCODINGS, UnclearEncodingError, encoding_name
from catalog.sources.sheet import EXPECTED, import_films
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Add or update films, with their credits and plots, from a CSV file or a workbook."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help=f"a table with {EXPECTED}")
        parser.add_argument(
            "--encoding",
            type=encoding_name,
            choices=list(ENCODINGS),
            help="that of a file that is not Unicode",
        )

    def run(self, **options: Any) -> Report:
        try:
            with options["file"].open("rb") as file:
                return import_films(file, options["encoding"])
        except UnclearEncodingError as unclear:
            choices = (f"\n  --encoding {name}  {tidy(text)}" for name, text in unclear.previews.items())
            raise CommandError(f"{unclear.cause} Pass one of these:{''.join(choices)}") from None
        except OSError as error:
            raise CommandError(f"{options['file']} could not be read: {error.strerror}.") from error
