"""What a member is asked when their file cannot tell."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError

Answers = Mapping[str, str]


@dataclass(frozen=True)
class Question:
    text: str
    choices: dict[str, str]


QUESTIONS = {
    "scale": Question(
        "What are your ratings out of?", {"5": "5 stars", "10": "10", "20": "20", "100": "100"}
    ),
    "date_order": Question(
        "Which comes first in the dates?",
        {"day-first": "The day: 03/04 is 3 April", "month-first": "The month: 03/04 is March 4"},
    ),
    "unrated": Question(
        "What are the films that have no rating?",
        {"seen": "Films I have seen", "watchlist": "Films I want to see"},
    ),
}


class UnclearError(Exception):
    """The file can be read in several ways. `causes` says why, by question."""

    def __init__(self, causes: dict[str, str]) -> None:
        super().__init__(" ".join(causes.values()))
        self.causes = causes


def check_answers(answers: Mapping[str, object], *, required: list[str] | None = None) -> dict[str, str]:
    """Pick the answers out of a form, body or command line."""
    given = {name: str(answers[name]) for name in QUESTIONS if answers.get(name)}
    errors = {
        name: f"Choose one of: {', '.join(QUESTIONS[name].choices)}."
        for name in [*given, *(required or [])]
        if given.get(name) not in QUESTIONS[name].choices
    }
    if errors:
        raise ValidationError(errors)
    return given
