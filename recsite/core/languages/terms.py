"""The catalogue's genres, languages and keywords in the reader's language.

They are stored in English, and are data rather than messages: a language lists those that it knows in
locale/LANGUAGE/terms.csv, and any other is shown as it is stored.
"""

import csv
from functools import cache
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.utils.translation import get_language

TermKind = Literal["genre", "language", "keyword"]


def local_term(kind: TermKind, name: str) -> str:
    return _terms(get_language()).get((kind, name), name)


def local_terms(kind: TermKind, names: list[str]) -> list[str]:
    terms = _terms(get_language())
    return [terms.get((kind, name), name) for name in names] if terms else names


def stored_term(kind: TermKind, name: str) -> str:
    """Give the English for a term in any language, so that a filter takes what a reader was shown."""
    return _stored_terms().get((kind, name), name)


@cache
def _terms(language: str | None) -> dict[tuple[str, str], str]:
    path = Path(settings.LOCALE_PATHS[0], language or "", "terms.csv")
    if not path.exists():
        return {}
    with path.open(encoding="utf-8") as file:
        return {(row["kind"], row["name"]): row["translation"] for row in csv.DictReader(file)}


@cache
def _stored_terms() -> dict[tuple[str, str], str]:
    return {
        (kind, translation): name
        for language, _name in settings.LANGUAGES
        for (kind, name), translation in _terms(language).items()
    }
