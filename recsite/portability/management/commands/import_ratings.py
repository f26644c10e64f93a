import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import pluralize
from django.utils import timezone

from catalog.models import Import, ImportRow
from catalog.sources.decoding import encoding_name
from recsite.accounts.lookup import require_account
from recsite.portability.imports.jobs import import_ratings
from recsite.portability.imports.report import GROUPS, TO_CHECK, count_outcomes, rows_in, without_ratings
from recsite.portability.readers.questions import QUESTIONS, Asked, UnclearError, check_answers

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome


def _option(question: str) -> str:
    return f"--{question.replace('_', '-')}"


def _hint(question: Asked) -> Iterator[str]:
    option = _option(question.name)
    if question.choices:
        yield f"{question.cause} Pass one of these:"
        yield from (f"  {option} {value}  {label}" for value, label in question.choices.items())
    else:
        yield f"{question.cause} Pass {' or '.join(f'{option} {value}' for value in question.labels)}."


class Command(BaseCommand):
    help = "Import a member's export from another service, or a sheet of title, year and rating."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("file", type=Path)
        parser.add_argument("--json", action="store_true", help="print the report as JSON")
        for name, question in QUESTIONS.items():
            spelling = encoding_name if name == "encoding" else str
            parser.add_argument(
                _option(name), type=spelling, choices=list(question.choices) or None, help=str(question.text)
            )

    def handle(self, *args: Any, **options: Any) -> None:
        user, answers = require_account(options["username"]), check_answers(options)
        try:
            with options["file"].open("rb") as file:
                job = import_ratings(user=user, file=File(file), answers=answers, progress=self.progress)
        except OSError as error:
            raise CommandError(f"{error.filename or options['file']}: {error.strerror}.") from None
        except ValidationError as error:
            raise CommandError(_printable(" ".join(error.messages))) from None
        except UnclearError as unclear:
            hints = (_printable(line) for question in unclear.questions for line in _hint(question))
            raise CommandError("\n".join(hints)) from None
        if options["json"]:
            self.stdout.write(json.dumps(_as_json(job), ensure_ascii=False, indent=2))
        else:
            self.stdout.write("\n".join(map(_printable, _as_lines(job))))

    def progress(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


def _printable(line: str) -> str:
    """Keep a file's control characters from steering the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def _as_lines(job: Import) -> Iterator[str]:
    yield f"{job.file_name}: {job.format}, {job.total_rows:,} row{pluralize(job.total_rows)}"
    yield from job.notes
    for outcome, count in count_outcomes(job).items():
        yield f"{GROUPS[outcome]}: {count:,}"
    if added := rows_in(job, "added").count():
        yield f"{GROUPS['added']}: {added:,}"
    for name, (label, _) in TO_CHECK.items():
        if rows := rows_in(job, name):
            yield from ("", f"{label}:")
            yield from (f"  {row} → {row.movie or 'no film yet'}. {row.note}".rstrip() for row in rows)
    if left_out := [(row, why) for row, why in without_ratings(job) if not _is_marked_seen(row)]:
        yield from ("", "Not imported:")
        yield from (f"  {row} [{row.place}]: {why}. {row.note}".rstrip() for row, why in left_out)


def _is_marked_seen(row: ImportRow) -> bool:
    return row.mark == Mark.WATCHED and row.movie_id is not None


def _as_json(job: Import) -> dict[str, Any]:
    matched = rows_in(job, None).filter(movie__isnull=False).exclude(outcome=Outcome.REPEAT)
    ratings = matched.filter(mark=Mark.RATING, rough=False).exclude(outcome=Outcome.KEPT)
    watchlist = matched.filter(mark=Mark.WATCHLIST).values_list("movie__imdb_id", "title")
    return {
        "format": job.format,
        "rows": job.total_rows,
        "notes": job.notes,
        "counts": count_outcomes(job),
        "ratings": [
            {
                "imdb_id": imdb_id or None,
                "rating": stars,
                "rated_on": at and timezone.localdate(at).isoformat(),
            }
            for imdb_id, stars, at in ratings.values_list("movie__imdb_id", "stars", "marked_at")
        ],
        "not_imported": [{"title": row.title, "why": why} for row, why in without_ratings(job)],
        "watchlist": [imdb_id or title for imdb_id, title in watchlist],
        "year_off": [
            {"title": row.title, "year": row.year, "matched": str(row.movie)}
            for row in rows_in(job, "year_off")
        ],
        "year_assumed": [
            {"title": row.title, "matched": str(row.movie)} for row in rows_in(job, "year_assumed")
        ],
        "added": [row.title for row in rows_in(job, "added")],
        "adjusted": [{"title": row.title, "note": row.note} for row in rows_in(job, "adjusted")],
    }
