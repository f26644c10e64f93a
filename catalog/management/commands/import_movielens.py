from argparse import ArgumentParser
from typing import Any

from catalog.sources.movielens.importing import import_movielens
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Load a MovieLens data set's films, ratings and tags. A second run adds what is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", help="a zip, a folder, or a release to download, such as ml-latest-small")
        parser.add_argument("--name", help="raters become accounts NAME-<id> (default: the data set's name)")

    def run(self, **options: Any) -> Report:
        return import_movielens(options["path"], name=options["name"], progress=self.progress)
