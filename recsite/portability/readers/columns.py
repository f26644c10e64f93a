"""Settling which of a table's columns holds what."""

from __future__ import annotations

import re

from django.utils.translation import gettext as _

from catalog.sources.tables import Table, column_key, file_error
from recsite.portability.readers import formats
from recsite.portability.readers.formats import Format, first_of
from recsite.portability.readers.questions import NO_COLUMN, Asked
from recsite.portability.readers.scores import read_score
from recsite.portability.readers.statuses import read_status

SAMPLED_ROWS, PREVIEWED_VALUES = 1_000, 3


class Columns:
    """Each attribute is a column's key, which is empty if the table has no such column."""

    def __init__(self, table: Table, format: Format, chosen_rating: str | None) -> None:
        self.table, self.format, self.rows, keys = table, format, table.rows, table.columns
        titles = [name for name in formats.TITLE if name in keys]
        # An episode's own title is reported where it has one. Otherwise only the first column is a title.
        self.titles = titles[: 2 if titles[:1] == ["episodetitle"] else 1]
        self.original_title = first_of(formats.ORIGINAL_TITLE, keys)
        self.dates = [name for name in format.date if name in keys and self._has_digits(name)]
        self.year = first_of(formats.YEAR + formats.RELEASE_DATE, keys)
        self.type = first_of(formats.TYPE, keys)
        self.status = next((name for name in formats.STATUS if name in keys and self._has_statuses(name)), "")
        self.imdb_id = first_of(formats.IMDB_ID, keys)
        self.tmdb_id = first_of((format.tmdb_id, *formats.TMDB_ID), keys)
        self.movielens_id = format.movielens_id
        self.details = {
            fact: key for fact, names in formats.DETAILS.items() if (key := first_of(names, keys))
        }
        self.rating = self._find_rating(format, chosen_rating)
        self.rating_is_settled = bool(chosen_rating) or format.is_service
        self._check_shape()

    def unread(self) -> list[str]:
        return [key for key in self.table.columns if key and key not in self._read()]

    def unread_headings(self) -> list[str]:
        empty = (key for key in self.format.date if not any(self.rows.values(key)))
        return self.table.unread_headings([*self._read(), *empty])

    def _read(self) -> set[str]:
        ids = (self.imdb_id, self.tmdb_id, self.movielens_id)
        facts = (*self.titles, self.original_title, self.year, self.type, *self.details.values())
        return {*ids, *facts, self.rating, *self.dates, self.status, *formats.ALSO_READ}

    def rating_question(self) -> Asked | None:
        """Ask, if the ratings may be in a column whose name doesn't say so."""
        if self.rating_is_settled or any(map(read_score, self.rows.values(self.rating))):
            return None
        choices = {}
        for key in (key for key in self.unread() if not formats.NO_SCORES.search(key)):
            texts = [
                text for text in self.rows[:SAMPLED_ROWS].values(key) if column_key(text) or read_score(text)
            ]
            scores = [text for text in texts if (score := read_score(text)) and score.value <= 100]
            if scores and 2 * len(scores) >= len(texts):
                choices[key] = f"{self.table.heading(key)}: {' · '.join(scores[:PREVIEWED_VALUES])}"
        if not choices:
            return None
        headings = ", ".join(f"“{self.table.heading(key)}”" for key in choices)
        cause = _("No column named “rating” holds ratings, but %(columns)s may.") % {"columns": headings}
        return Asked("rating_column", cause, choices | {NO_COLUMN: _("No column holds my ratings")})

    def _find_rating(self, format: Format, chosen: str | None) -> str:
        if chosen and column_key(chosen) in self.table.columns:
            return column_key(chosen)
        named = format.rating_columns(self.table.columns)
        return next(filter(self._may_hold_scores, named), named[0] if named else "")

    def _has_digits(self, column: str) -> bool:
        """Tell a column of dates from one like "Watched" that holds yes and no."""
        return any(re.search("[0-9]", text) for text in self.rows.values(column))

    def _has_statuses(self, column: str) -> bool:
        return any(read_status(column, text) for text in self.rows.values(column))

    def _may_hold_scores(self, column: str) -> bool:
        """Pass over a "Rating" of PG-13 or "Stars" who act."""
        texts = self.rows.values(column).keys() - {""}
        return not texts or any(map(read_score, texts))

    def _check_shape(self) -> None:
        for name in (self.rating, self.year, *self.titles[:1], *self.dates[:1]):
            if name and self.table.columns.count(name) > 1:
                message = _("Two columns are named “%(name)s”. Rename or remove one of them.")
                raise file_error(message % {"name": self.table.heading(name)})
        if any(len(self.rows.values(name).keys() - {""}) > 1 for name in formats.PERSON):
            raise file_error(_("The file holds the ratings of several people. Keep only your own rows."))
