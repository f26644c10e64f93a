from argparse import ArgumentParser
from typing import Any

from catalog.sources.enriching import enrich
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Fill in what films lack from public-domain records and the starter catalogue, offline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "--add-films", action="store_true", help="also add their films that the catalogue lacks"
        )
        mode.add_argument(
            "--online",
            action="store_true",
            help="ask Wikidata for members' missing films, newer films and credits, and TMDB for posters",
        )

    def run(self, **options: Any) -> Report:
        if options["online"]:
            from catalog.sources.online.updating import update_online  # Offline runs need no HTTP client.

            return update_online(progress=self.progress)
        return enrich(add_films=options["add_films"], progress=self.progress)
