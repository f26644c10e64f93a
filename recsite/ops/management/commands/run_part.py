import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

PARTS = ["web", "worker", "training", "schedule"]


class Command(BaseCommand):
    help = "Run one part of the site, as `serve` does for each. To choose parts, use `serve --only`."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=PARTS)
        parser.add_argument("--descriptor", type=int, help="The web server's listening socket.")
        parser.add_argument("--with-schedule", action="store_true", help="The worker keeps the schedule too.")

    def handle(self, *args: Any, part: str, descriptor: int, with_schedule: bool, **options: Any) -> None:
        os.dup2(1, 2)  # A server has no results, so its log takes standard output.
        if part == "web":
            from recsite.ops.server.processes import WebServer

            WebServer(descriptor).run()
            return
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # They would import every view.
        from recsite.ops import workers

        if part == "worker":
            workers.run_worker(with_schedule=with_schedule)
        elif part == "training":
            workers.run_training()
        else:
            workers.run_schedule()
