from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from catalog.sources.sample.loading import load_sample
from recommender.models import ModelVersion
from recsite.ops.server.start_page import Step, report


class Command(BaseCommand):
    help = "Load the sample data and train a first model, where that isn't done yet. `demo` starts with this."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            loaded = load_sample(self.show_loading)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        if loaded or not ModelVersion.objects.readable().filter(is_live=True).exists():
            self.train()

    def show_loading(self, step: str) -> None:
        report(Step.SAMPLE)
        self.stderr.write(step, style_func=str)

    def train(self) -> None:
        """Fit with the settings there are, which is quick. Leave the search for better ones to a worker."""
        from recommender.training.pipeline import train_now
        from recommender.training.runs.queue import Kind, Status, Trigger, request_run
        from recommender.training.terminal import progress_bar
        from recsite.ops.warm_up import warm_up

        report(Step.TRAINING)
        with progress_bar(self.stderr) as progress:
            run = train_now(kind=Kind.REFRESH, trigger=Trigger.SETUP, progress=progress)
        if run.status == Status.FAILED:
            raise CommandError(f"Training failed: {run.message}")
        request_run(kind=Kind.TUNE, trigger=Trigger.SETUP)
        # Done here, the compiled code is on disk for every web process.
        self.stderr.write("Compiling the recommender (first start only)", style_func=str)
        report(Step.WARM_UP)
        warm_up()
