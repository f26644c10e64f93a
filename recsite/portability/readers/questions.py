"""What a member is asked when their file cannot tell."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from catalog.models import Import
from catalog.sources.decoding import ENCODINGS, encoding_name
from catalog.sources.tables import clean_text

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Answers = Mapping[str, str]
NO_COLUMN = "none"


@dataclass(frozen=True)
class Question:
    text: StrOrPromise
    choices: Mapping[str, StrOrPromise]  # Empty where only the file can give them.


QUESTIONS = {
    "scale": Question(
        _("What are your ratings out of?"), {"5": _("5 stars"), "10": "10", "20": "20", "100": "100"}
    ),
    "date_order": Question(
        _("Which comes first in the dates?"),
        {"day-first": _("The day: 03/04 is 3 April"), "month-first": _("The month: 03/04 is March 4")},
    ),
    "unrated": Question(
        _("What are the films that have no rating?"),
        {"seen": _("Films I have seen"), "watchlist": _("Films I want to see"), "liked": _("Films I liked")},
    ),
    "rating_column": Question(_("Which column holds your ratings?"), {}),
    "encoding": Question(_("Which of these reads correctly?"), ENCODINGS),
}


class Asked(NamedTuple):
    """A question about one file. An import keeps these as JSON."""

    name: str
    cause: str
    choices: dict[str, str] | None = None  # Where the file decides them.

    @property
    def text(self) -> str:
        return str(QUESTIONS[self.name].text)

    @property
    def labels(self) -> dict[str, str]:
        return self.choices or {value: str(label) for value, label in QUESTIONS[self.name].choices.items()}


class UnclearError(Exception):
    """The file can be read in several ways."""

    def __init__(self, *questions: Asked) -> None:
        super().__init__(" ".join(question.cause for question in questions))
        self.questions = questions
        self.causes = {question.name: question.cause for question in questions}


def open_questions(job: Import) -> list[Asked]:
    return [Asked(*question) for question in job.questions] if job.status == Import.Status.QUESTION else []


def check_answers(answers: Mapping[str, object], *, asked: list[Asked] | None = None) -> dict[str, str]:
    """Pick the answers out of a form, body or command line. Each question that was `asked` needs one."""
    given = {name: clean_text(str(answers[name]))[:200] for name in QUESTIONS if answers.get(name)}
    if "encoding" in given:
        given["encoding"] = encoding_name(given["encoding"])
    allowed = {question.name: list(question.labels) for question in asked or []}
    allowed |= {name: list(QUESTIONS[name].choices) for name in given if QUESTIONS[name].choices}
    errors = {
        name: _("Choose one of: %(choices)s.") % {"choices": ", ".join(choices)}
        for name, choices in allowed.items()
        if given.get(name) not in choices
    }
    if errors:
        raise ValidationError(errors)
    return given
