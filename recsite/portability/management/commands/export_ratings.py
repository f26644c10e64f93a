from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from recsite.accounts.lookup import require_account
from recsite.portability.exports import EXPORTS


class Command(BaseCommand):
    help = "Print a member's ratings as CSV, or all that the site holds about them as JSON."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--format", choices=list(EXPORTS), default="csv")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(EXPORTS[options["format"]].write(require_account(options["username"])))
