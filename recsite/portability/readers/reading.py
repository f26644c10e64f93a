"""Working out what each row of a file says, before any film is looked up."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePosixPath

from django.utils import timezone

from catalog.models import FIRST_YEAR, LAST_YEAR, ImportRow, OutsideId
from catalog.search.matching import read_imdb_id
from catalog.sources.tables import Row, column_key, file_error
from recsite.core.spreadsheets import from_text
from recsite.portability.readers import formats
from recsite.portability.readers.dates import is_ambiguous, read_date, tell_day_first
from recsite.portability.readers.files import Contents, Part
from recsite.portability.readers.formats import first_of, scale_in_name
from recsite.portability.readers.questions import Answers, UnclearError
from recsite.portability.readers.scores import read_score, tell_scale, to_stars
from recsite.portability.readers.title_types import is_movie

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome

_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")
_WHOLE_NUMBER = re.compile(r"0*([1-9][0-9]{0,11})(?:\.0+)?")
_NO_VALUE = {"", "na", "null", "none", "unknown", "unrated", "notrated"}
CLOCK_SLACK = timedelta(days=2)  # The member's today can be the site's tomorrow.


@dataclass(frozen=True)
class Reading:
    """A file's rows. Those with an outcome already are no films, or could not be read."""

    format: str
    rows: list[ImportRow]
    notes: list[str]


def read_rows(contents: Contents, answers: Answers) -> Reading:
    """Raise UnclearError, with every open question, rather than guess."""
    readers = [_PartReader(part, answers, named=contents.zipped) for part in contents.parts]
    shown_order = tell_day_first(text for reader in readers for text in reader.all_dates())
    day_first = answers["date_order"] == "day-first" if "date_order" in answers else shown_order
    causes: dict[str, str] = {}
    for reader in readers:
        causes = reader.open_questions(day_first) | causes
    if causes:
        raise UnclearError(causes)
    rows = [reader.read(row, bool(day_first)) for reader in readers for row in reader.rows]
    if not rows:
        raise file_error("The file has a header but no rows.")
    scales = sorted({reader.scale for reader in readers if reader.scale and reader.has_ratings})
    notes = [f"Ratings were read as out of {scale}." for scale in scales]
    if day_first is not None:
        notes.append(f"Dates were read with the {'day' if day_first else 'month'} first.")
    if unread := contents.unread:
        more = f" and {len(unread) - 20} more" if len(unread) > 20 else ""
        notes.append(f"Files left unread: {', '.join(name[:100] for name in unread[:20])}{more}.")
    return Reading(", ".join(dict.fromkeys(part.format.name for part in contents.parts)), rows, notes)


def _is_blank(text: str) -> bool:
    return column_key(text[:200]) in _NO_VALUE and "#" not in text


class _PartReader:
    """Reads the rows of one table, with its columns and scale settled once."""

    def __init__(self, part: Part, answers: Answers, *, named: bool) -> None:
        self.format, self.rows, columns = part.format, part.table.rows, part.table.columns
        self.name = part.name[-200:] if named else ""
        self.titles = [name for name in formats.TITLE if name in columns]
        self.dates = [name for name in self.format.date if name in columns and self._has_digits(name)]
        self.year = first_of(formats.YEAR + formats.RELEASE_DATE, columns) or ""
        self.type = first_of(formats.TYPE, columns) or ""
        self.imdb_id = first_of(formats.IMDB_ID, columns) or ""
        self.tmdb_id = first_of(formats.TMDB_ID, columns) or ""
        ratings = self.format.rating_columns(columns)
        self.rating = next(filter(self._may_hold_scores, ratings), ratings[0] if ratings else None)
        self.twins_differ_in = first_of(self.format.twins_differ_in, columns)
        self._check_shape(columns)
        self.has_ratings = any(map(self._score_text, self.rows))
        self.scale = int(answers["scale"]) if "scale" in answers else self._find_scale()
        self.unrated = self._meaning_of_unrated(part.name, answers)
        self.latest = timezone.now() + CLOCK_SLACK

    def _has_digits(self, column: str) -> bool:
        """Tell a column of dates from one like "Watched" that holds yes and no."""
        return any(re.search("[0-9]", row.cells.get(column, "")) for row in self.rows)

    def _may_hold_scores(self, column: str) -> bool:
        """Pass over a "Rating" of PG-13 or "Stars" who act."""
        texts = {row.cells.get(column, "") for row in self.rows} - {""}
        return not texts or any(map(read_score, texts))

    def _check_shape(self, columns: list[str]) -> None:
        for name in (self.rating, self.year, *self.titles[:1], *self.dates[:1]):
            if name and columns.count(name) > 1:
                raise file_error(f"Two columns are named “{name}”. Rename or remove one of them.")
        if len({row.cells.get("userid") for row in self.rows} - {None, ""}) > 1:
            raise file_error("The file holds the ratings of several people. Keep only your own rows.")

    def _find_scale(self) -> int | None:
        scores = list(filter(None, (read_score(self._score_text(row)) for row in self.rows)))
        stated = scale_in_name(self.rating or "") or self.format.scale
        # Some people mark out of 10 on Criticker's scale of 100, and would get half a star for everything.
        if stated == 100 and len(scores) >= 20 and all(not top and value <= 10 for value, top in scores):
            return None
        return stated or tell_scale(scores)

    def _meaning_of_unrated(self, file_name: str, answers: Answers) -> str | None:
        # Letterboxd's watched.csv and watchlist.csv differ in nothing but their names.
        name = column_key(PurePosixPath(file_name).stem)
        by_name = None
        if re.search("watchlist|wishlist|towatch|unwatched|unseen|notseen|notwatched", name):
            by_name = Mark.WATCHLIST
        elif re.search("watched|seen|history", name):
            by_name = Mark.WATCHED
        answer = {"seen": Mark.WATCHED, "watchlist": Mark.WATCHLIST}.get(answers.get("unrated", ""))
        return self.format.unrated or ((by_name or answer) if self.name else (answer or by_name))

    def _score_text(self, row: Row) -> str:
        text = row.cells.get(self.rating, "") if self.rating else ""
        if not text and row.cells.get("rating10"):  # Letterboxd's import format allows either column.
            return f"{row.cells['rating10']}/10"
        return text

    def _date_text(self, row: Row) -> str:
        return next(filter(None, map(row.cells.get, self.dates)), "")

    def all_dates(self) -> list[str]:
        """Release dates count too: the spreadsheet that respelled one column respelled them all."""
        columns = [*self.dates, *formats.RELEASE_DATE, "modified"]
        return [text for row in self.rows for text in map(row.cells.get, columns) if text]

    def open_questions(self, day_first: bool | None) -> dict[str, str]:
        causes = {}
        if self.scale is None:
            scores = ((read_score(self._score_text(row)), row) for row in self.rows)
            bare = [(score.value, row.line) for score, row in scores if score and not score.top]
            value, line = max(pair for pair in bare if pair[0] <= 100)
            causes["scale"] = f"The scale cannot be told from ratings such as {value:g} in row {line}."
        if day_first is None and (
            row := next((r for r in self.rows if is_ambiguous(self._date_text(r))), None)
        ):
            causes["date_order"] = (
                f"Day and month cannot be told apart in “{self._date_text(row)[:40]}” in row {row.line}."
            )
        dated = self.format.date_means_watched and all(map(self._date_text, self.rows))
        only_a_list = not self.has_ratings and (self.format.may_be_a_list or not self.rating)
        if self.rows and only_a_list and not (self.unrated or dated):
            lack = "holds no ratings" if self.rating else "has no column named “rating”"
            causes["unrated"] = f"{self.name or 'The file'} {lack}, and does not say what its films are."
        return causes

    def read(self, row: Row, day_first: bool) -> ImportRow:
        cells = row.cells
        title_type = is_movie(cells.get(self.type, "")[:100])
        # An episode's own title is reported where it has one. Otherwise only the first column is a title.
        titles = self.titles[: 2 if self.titles[:1] == ["episodetitle"] else 1]
        result = ImportRow(
            part=self.name,
            line=row.line,
            title=from_text(next(filter(None, map(cells.get, titles)), ""))[:500],
            original_title=cells.get("originaltitle", "")[:500],
            year=self._read_year(cells.get(self.year, ""), day_first),
            unsure_type=title_type is None and self.format.types_are_strict,
        )
        result.ids = self._read_ids(cells, result.unsure_type)
        result.title = result.title or result.original_title or (result.ids[0][1] if result.ids else "")
        result.rank = self.format.rank
        if self.twins_differ_in:
            result.twin_mark = cells.get(self.twins_differ_in, "")
        if title_type is False or self._is_television(cells):
            result.outcome = Outcome.NOT_A_FILM
        elif fault := self._fault(row, result) or self._read_mark(row, result):
            result.outcome, result.note = Outcome.BAD_ROW, fault
        elif text := self._date_text(row):
            self._read_time(text, day_first, result)
        return result

    def _is_television(self, cells: dict[str, str]) -> bool:
        number = cells.get("seasonnumber", "") + cells.get("episodenumber", "")
        return bool(number.strip("0.")) or "criticker.com/tv/" in cells.get("url", "").lower()

    def _read_ids(self, cells: dict[str, str], unsure_type: bool) -> list[list[str]]:
        address = cells.get("url", "")
        written = cells.get(self.imdb_id, "") if self.imdb_id else ""
        if self.imdb_id == "imdb" and "tt" not in written.lower():  # Such a column often holds IMDb's score.
            written = ""
        imdb_id = read_imdb_id(written) or (read_imdb_id(address) if "imdb.com/" in address else None)
        ids = [[OutsideId.IMDB, imdb_id]] if imdb_id else []
        # TMDB numbers films and series apart, so a series can have a film's number.
        columns = {OutsideId.MOVIELENS: self.format.movielens_id, OutsideId.TMDB: self.tmdb_id}
        for source, column in columns.items():
            if column and not unsure_type and (found := _WHOLE_NUMBER.fullmatch(cells.get(column, ""))):
                ids.append([source, found[1]])
        return ids

    def _read_year(self, text: str, day_first: bool) -> int | None:
        if not self.year:
            return None
        found = _YEAR.search(text)
        released = None if found or not text else read_date(text, day_first=day_first)
        year = int(found[0]) if found else timezone.localtime(released).year if released else 0
        return year if FIRST_YEAR <= year <= LAST_YEAR else None

    def _read_time(self, text: str, day_first: bool, result: ImportRow) -> None:
        moment = read_date(text, day_first=day_first)
        if moment is None or moment.year < FIRST_YEAR or moment > self.latest:
            if not _is_blank(text):
                result.note = f"{result.note} “{text[:40]}” is no past date, so the row is undated.".strip()
            return
        result.marked_at = moment
        if result.mark == Mark.NOTHING and self.format.date_means_watched:
            result.mark = Mark.WATCHED

    def _fault(self, row: Row, result: ImportRow) -> str | None:
        year = row.cells.get(self.year, "") if self.year else ""
        if row.overflows and not self._only_a_note_overflows(row, result):
            return "The row has more values than the header has columns. A comma may need quotes around it."
        if self.rating and self.rating not in row.cells:
            return "The row ends before its rating."
        if not result.title:
            return "The row has no title or id."
        if result.year is None and not result.ids and not _is_blank(year):
            return f"“{year[:40]}” is not a year."
        return None

    def _only_a_note_overflows(self, row: Row, result: ImportRow) -> bool:
        """A year in its place shows that no title was split. Digits after the rating may be its decimals."""
        names, values = list(row.cells), [*row.cells.values(), *row.overflows]
        if not (result.year and self.rating) or self.type in names[names.index(self.year) :]:
            return False
        return not values[names.index(self.rating) + 1].isdigit()

    def _read_mark(self, row: Row, result: ImportRow) -> str | None:
        """Fill in what the member said of the film, or tell what is wrong with it."""
        text = self._score_text(row)
        if not text.strip("-–—"):
            result.mark = self.unrated or Mark.NOTHING
            return None
        if not (score := read_score(text)):
            return f"“{text[:40]}” is not a rating."
        top = score.top or self.scale
        assert top
        result.mark, result.stars = Mark.RATING, to_stars(score.value, top)
        if result.stars is None:
            return f"“{text[:40]}” is not a rating out of {top}."
        if top == 5 and result.stars != score.value:
            result.note = f"{score.value:g} stars were rounded to {result.stars:g}."
        return None
