from argparse import ArgumentParser
from typing import Any

from catalog.sources.movielens.removing import remove_raters
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Delete a data set's raters with their ratings and tags. Its films and all members stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the data set's name, such as sample")

    def run(self, **options: Any) -> Report:
        return remove_raters(name=options["name"], progress=self.progress)
