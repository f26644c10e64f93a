from argparse import ArgumentParser
from typing import Any

from catalog.sources.enriching import enrich
from catalog.sources.online.asking import CATALOGUE_STAGES, ask_for, owners_contact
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
            help="do what `update` does, without GroupLens's ratings and the retraining",
        )

    def run(self, **options: Any) -> Report:
        if options["online"]:
            from catalog.sources.online.updating import update_now  # Offline runs need no HTTP client.

            if not owners_contact():
                self.progress("Wikimedia slows down those who give no address. Set RECSITE_CONTACT to yours.")
            ask_for(CATALOGUE_STAGES)
            return update_now(progress=self.progress)
        return enrich(add_films=options["add_films"], progress=self.progress)
