import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from catalog.models import USUAL_RATINGS
from catalog.sources.online.asking import (
    ask_for_update,
    current_update,
    owners_contact,
    stop_update,
    wake_worker,
)
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report

NOTICES = {
    "ratings": "Ratings and tags come from MovieLens, by GroupLens Research: not for commercial use without "
    "their permission.",
    "wanted": "The titles, years and ids of films that members have added or are waiting for go to Wikidata, "
    "without names or ratings.",
    "details": "Films and credits come from Wikidata (CC0), and plots from Wikipedia (CC BY-SA 4.0).",
    "posters": "Posters come from TMDB, whose terms forbid use in connection with a machine-learning "
    "application. Recsite learns nothing from them, but it is a recommender.",
}


class Command(ReportingCommand):
    help = "Bring ratings and films up to date, online, and retrain. If it is stopped, run it again to go on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--ratings",
            type=int,
            metavar="N",
            help=f"take up to N of GroupLens's ratings (default: as last time, at first {USUAL_RATINGS:,}); "
            "0 leaves GroupLens out",
        )
        add("--release", default="", metavar="PATH", help="a release's zip that you have downloaded")
        add("--contact", default="", metavar="ADDRESS", help="your e-mail or web address, for Wikimedia")
        add("--no-look-up", action="store_true", help="don't send the titles of members' missing films")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--background", action="store_true", help="leave the work to the running site")
        mode.add_argument("--stop", action="store_true", help="stop the update that is running")

    def run(self, **options: Any) -> Report:
        if options["stop"]:
            stop_update()
            return Report(notes=["The update stops after its current step."])
        ask_for_update(
            most_ratings=options["ratings"],
            release_path=options["release"],
            contact=options["contact"] or self.ask_for_contact(),
            look_up_wanted=not options["no_look_up"],
        )
        for stage in current_update().stages:
            if stage in NOTICES:
                self.progress(NOTICES[stage])
        if options["background"]:
            wake_worker()
            return Report(
                notes=["The site’s worker will do the update. The admin’s front page shows how far it is."]
            )
        from catalog.sources.online.updating import update_now  # Asking needs neither pandas nor HTTP.

        return update_now(progress=self.progress)

    def ask_for_contact(self) -> str:
        if owners_contact():
            return ""
        need = "Wikimedia requires a way to reach you."
        if sys.stdin.isatty() and (contact := input(f"{need} Your e-mail or web address: ").strip()):
            return contact
        raise CommandError(f"{need} Pass your e-mail or web address as --contact, or set RECSITE_CONTACT.")
