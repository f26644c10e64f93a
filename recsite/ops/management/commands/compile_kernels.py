from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from recsite.core.database.locks import COMPILING


class Command(BaseCommand):
    help = "Compile the recommender. A first `demo` does it on another core while the sample loads."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        with TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            with COMPILING.held():
                from recommender.engine.rehearsal import rehearse_reasons, rehearse_training

                member = rehearse_training(Path(folder))
            rehearse_reasons(member)
