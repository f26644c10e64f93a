from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from catalog.sources.sample.loading import load_sample
from recommender.models import ModelVersion
from recsite.core.database.locks import COMPILING
from recsite.ops.server.start_page import StartStep, report


class Command(BaseCommand):
    help = "Load the sample data and train a first model, where that isn't done yet. `demo` starts with this."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--provisional", action="store_true", help="Leave the slow part of the first model to a worker."
        )

    def handle(self, *args: Any, provisional: bool, **options: Any) -> None:
        try:
            loaded = load_sample(self.show_loading)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        has_model = ModelVersion.objects.readable().filter(is_live=True).exists()
        if loaded or not has_model:
            self.train(provisional and not has_model)

    def show_loading(self, step: str) -> None:
        report(StartStep.SAMPLE)
        self.stderr.write(step, style_func=str)

    def train(self, provisional: bool) -> None:
        """Fit with the settings there are, which is quick. Leave the search for better ones to a worker."""
        from recommender.training.pipeline import train_now
        from recommender.training.runs.queue import Kind, Status, Trigger, request_run
        from recommender.training.terminal import progress_bar

        report(StartStep.TRAINING)
        # Two processes that compile at once would do the same work.
        with COMPILING.held(), progress_bar(self.stderr) as progress:
            run = train_now(
                kind=Kind.REFRESH, trigger=Trigger.SETUP, progress=progress, provisional=provisional
            )
        if run.status == Status.FAILED:
            raise CommandError(f"Training failed: {run.message}")
        if provisional:
            request_run(kind=Kind.REFRESH, trigger=Trigger.SETUP)
        request_run(kind=Kind.TUNE, trigger=Trigger.SETUP)
        report(StartStep.WARM_UP)
