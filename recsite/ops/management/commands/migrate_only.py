from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


class Command(BaseCommand):
    help = "Apply just these migrations to an empty database, as `backup` does for its copy of PostgreSQL."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("migrations", nargs="+", metavar="APP.NAME")

    def handle(self, *args: Any, migrations: list[str], **options: Any) -> None:
        executor = MigrationExecutor(connection)
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
        executor.migrate([], [step for step in everything if str(step[0]) in migrations])
