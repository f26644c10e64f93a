import subprocess
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.core.management.commands import makemessages


class Extraction(makemessages.Command):
    # A guess from a similar message is more often wrong than right. Sorted, the file merges well.
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching", "--sort-output"]


class Command(BaseCommand):
    help = "For developers: collect the source's messages into each language's catalogue, and compile it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        languages = [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
        call_command(
            Extraction(),
            locale=languages,
            ignore_patterns=["tests", "benchmarks", "build", "docs", "migrations"],
            no_location=True,
            no_obsolete=True,
            no_wrap=True,
            verbosity=0,
        )
        for language in languages:
            source = Path(settings.LOCALE_PATHS[0], language, "LC_MESSAGES", "django.po")
            # The time of extraction would change both files on every run.
            lines = source.read_text(encoding="utf-8").splitlines(keepends=True)
            source.write_text("".join(line for line in lines if "POT-Creation" not in line), encoding="utf-8")
            compiled = source.with_suffix(".mo")
            subprocess.run(["msgfmt", "--check-format", "--statistics", "-o", compiled, source], check=True)
