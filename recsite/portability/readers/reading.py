"""Working out what each row of a file says, before any film is looked up."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePosixPath

from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import FIRST_YEAR, LAST_YEAR, ROUGH_LIKE, ImportRow, OutsideId
from catalog.search.matching import read_imdb_id
from catalog.sources.decoding import ENCODINGS
from catalog.sources.tables import Row, column_key, file_error
from recsite.core.spreadsheets import from_text
from recsite.portability.readers import formats
from recsite.portability.readers.columns import Columns
from recsite.portability.readers.dates import is_ambiguous, is_placeholder, read_date, tell_day_first
from recsite.portability.readers.files import LIKES, FileContents, FilePart
from recsite.portability.readers.formats import first_of, scale_in_name
from recsite.portability.readers.questions import NO_COLUMN, Answers, Asked, UnclearError
from recsite.portability.readers.scores import read_score, tell_scale, to_stars
from recsite.portability.readers.statuses import read_status
from recsite.portability.readers.title_types import find_episodes, is_movie, names_venues

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome

_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")
_THOUSANDS = re.compile(r"(?<=^[12])[,.\s](?=[0-9]{3}$)")  # A year in a column of numbers: "2,019"
_WHOLE_NUMBER = re.compile(r"0*([1-9][0-9]{0,11})(?:\.0+)?")
_NO_VALUE = {"", "0", "na", "null", "none", "unknown", "unrated", "notrated"}
_LIKED = "liked"
_UNRATED_ANSWERS = {"seen": Mark.WATCHED, "watchlist": Mark.WATCHLIST, "liked": _LIKED}
CLOCK_SLACK = timedelta(days=2)  # The member's today can be the site's tomorrow.
MOST_NAMED = 20


@dataclass(frozen=True)
class Reading:
    """A file's rows. Those with an outcome already are no films, or could not be read."""

    format: str
    rows: list[ImportRow]
    notes: list[str]


def read_rows(contents: FileContents, answers: Answers) -> Reading:
    """Raise UnclearError, with every open question, rather than guess. Otherwise empty the tables."""
    readers = [_PartReader(part, answers, named=contents.has_parts) for part in contents.parts]
    _check_chosen_column(readers, answers.get("rating_column", NO_COLUMN))
    shown_order = tell_day_first(text for reader in readers for text in reader.all_dates())
    day_first = answers["date_order"] == "day-first" if "date_order" in answers else shown_order
    questions: dict[str, Asked] = {}
    for question in (question for reader in readers for question in reader.open_questions(day_first)):
        questions.setdefault(question.name, question)
    if questions:
        raise UnclearError(*questions.values())
    notes = _notes(contents, readers, day_first)
    rows = [reader.read(row, bool(day_first)) for reader in readers for row in reader.rows.drain()]
    if not rows:
        raise file_error(_("The file has a header but no rows."))
    names = dict.fromkeys(part.format.name for part in contents.parts)
    return Reading(", ".join(names), rows, notes)


def _check_chosen_column(readers: list[_PartReader], chosen: str) -> None:
    if chosen != NO_COLUMN and not any(reader.columns.rating == column_key(chosen) for reader in readers):
        raise file_error(_("The file has no column named “%(name)s”.") % {"name": chosen})


def _notes(contents: FileContents, readers: list[_PartReader], day_first: bool | None) -> list[str]:
    scales = sorted({reader.scale for reader in readers if reader.scale and reader.has_ratings})
    notes = [_("Ratings were read as out of %(scale)s.") % {"scale": scale} for scale in scales]
    if day_first is not None:
        notes.append(
            _("Dates were read with the day first.")
            if day_first
            else _("Dates were read with the month first.")
        )
    for code_page in dict.fromkeys(part.code_page for part in contents.parts if part.code_page):
        message = _("The text was read as %(language)s (%(encoding)s).")
        notes.append(message % {"language": ENCODINGS[code_page], "encoding": code_page})
    if headings := [heading for reader in readers for heading in reader.columns.unread_headings()]:
        notes.append(_("Columns left unread: %(names)s.") % {"names": ", ".join(dict.fromkeys(headings))})
    if unread := [name[:100] for name in contents.unread]:
        names = ", ".join(unread[:MOST_NAMED] + ["…"] * (len(unread) > MOST_NAMED))
        notes.append(_("Files or sheets left unread: %(names)s.") % {"names": names})
    return notes


def _is_blank(text: str) -> bool:
    return column_key(text) in _NO_VALUE and "#" not in text


class _PartReader:
    """Reads the rows of one table, with its columns and scale settled once."""

    def __init__(self, part: FilePart, answers: Answers, *, named: bool) -> None:
        self.format, self.rows = part.format, part.table.rows
        self.name = part.name[-200:] if named else ""
        self.columns = Columns(part.table, part.format, answers.get("rating_column"))
        self.twins_differ_in = first_of(self.format.twins_differ_in, part.table.columns)
        self.scores = [
            (sys.intern(text), row.line)
            for row in self.rows
            if not self._is_total(row) and (text := self._score_text(row))
        ]
        self.has_ratings = bool(self.scores)
        self.scale = int(answers["scale"]) if "scale" in answers else self._find_scale()
        self.unrated = self._meaning_of_unrated(part.name, answers)
        self.latest = timezone.now() + CLOCK_SLACK
        self.episodes = find_episodes(self.rows.values("title")) if self.format.has_episodes else set()
        types = self.columns.type
        self.type_column = "" if names_venues(types, self.rows.values(types)) else types

    def _find_scale(self) -> int | None:
        scores = list(filter(None, (read_score(text) for text, _line in self.scores)))
        stated = scale_in_name(self.columns.rating) or self.format.scale
        # Some people mark out of 10 on Criticker's scale of 100, and would get half a star for everything.
        if stated == 100 and len(scores) >= 20 and all(not top and value <= 10 for value, top in scores):
            return None
        return stated or tell_scale(scores)

    def _meaning_of_unrated(self, file_name: str, answers: Answers) -> str | None:
        # Letterboxd's watched.csv, watchlist.csv and likes differ in nothing but their names.
        name = column_key(PurePosixPath(file_name).stem)
        by_name: str | None = None
        if LIKES.search(file_name):
            by_name = _LIKED
        elif re.search("watchlist|wishlist|towatch|unwatched|unseen|notseen|notwatched|보고싶|볼영화", name):
            by_name = Mark.WATCHLIST
        elif re.search("watched|seen|history|본영화", name):
            by_name = Mark.WATCHED
        answer = _UNRATED_ANSWERS.get(answers.get("unrated", ""))
        return self.format.unrated or ((by_name or answer) if self.name else (answer or by_name))

    def _is_total(self, row: Row) -> bool:
        """The sums in a spreadsheet's last row could pass for a rating and a TMDB id."""
        return row.looks_like_a_total and not self._date_text(row)

    def _score_text(self, row: Row) -> str:
        text = row.cells.get(self.columns.rating, "") if self.columns.rating else ""
        if not text and row.cells.get("rating10"):  # Letterboxd's import format allows either column.
            return f"{row.cells['rating10']}/10"
        # Trackers write 0 beside a film that is yet to be watched.
        is_filler = _is_blank(text) and self._status(row) in (Mark.WATCHLIST, Mark.NOTHING)
        return "" if is_filler or not text.strip("-–—") else text

    def _status(self, row: Row) -> str | None:
        """A word that isn't known doesn't say that the film was watched, even beside a date."""
        text = row.cells.get(self.columns.status) if self.columns.status else None
        if not text or (self.columns.status in self.columns.dates and re.search("[0-9]", text)):
            return None
        return read_status(self.columns.status, text) or Mark.NOTHING

    def _date_text(self, row: Row) -> str:
        return next(filter(None, map(row.cells.get, self.columns.dates)), "")

    def all_dates(self) -> list[str]:
        """Release dates count too: the spreadsheet that respelled one column respelled them all."""
        columns = [*self.columns.dates, *formats.RELEASE_DATE, "modified"]
        return [text for column in columns for text in self.rows.values(column)]

    def open_questions(self, day_first: bool | None) -> list[Asked]:
        questions = []
        if self.scale is None:
            scores = ((read_score(text), line) for text, line in self.scores)
            value, line = max((s.value, line) for s, line in scores if s and not s.top and s.value <= 100)
            cause = _("The scale cannot be told from ratings such as %(rating)s in row %(line)s.")
            questions.append(Asked("scale", cause % {"rating": f"{value:g}", "line": line}))
        if day_first is None and (
            row := next((r for r in self.rows if is_ambiguous(self._date_text(r))), None)
        ):
            cause = _("Day and month cannot be told apart in “%(date)s” in row %(line)s.")
            questions.append(
                Asked("date_order", cause % {"date": self._date_text(row)[:40], "line": row.line})
            )
        if question := self.columns.rating_question() or self._unrated_question():
            questions.append(question)
        return questions

    def _unrated_question(self) -> Asked | None:
        if self.unrated or (self.columns.rating and not self.format.may_be_a_list):
            return None
        for row in self.rows:
            is_watched = self.format.date_means_watched and self._date_text(row)
            if (
                not (self._score_text(row) or self._status(row) or is_watched)
                and self._is_movie(row) is not False
            ):
                cause = (
                    _("The file does not say what its unrated films are, such as that in row %(line)s.")
                    if self.columns.rating
                    else _("The file has no column named “rating”, and does not say what its films are.")
                ) % {"line": row.line}
                return Asked("unrated", f"{self.name}: {cause}" if self.name else cause)
        return None

    def read(self, row: Row, day_first: bool) -> ImportRow:
        cells, columns, is_a_movie = row.cells, self.columns, self._is_movie(row)
        result = ImportRow(
            part=self.name,
            line=row.line,
            title=from_text(next(filter(None, map(cells.get, columns.titles)), ""))[:500],
            original_title=cells.get(columns.original_title, "")[:500] if columns.original_title else "",
            year=self._read_year(cells.get(columns.year, ""), day_first),
            unsure_type=is_a_movie is None and self.format.types_are_strict,
            details={
                fact: sys.intern(cells[key][:500]) for fact, key in columns.details.items() if cells.get(key)
            }
            or None,
        )
        result.ids = self._read_ids(cells, result.unsure_type)
        result.may_add_movie = not result.unsure_type and (self.format.is_service or bool(result.ids))
        result.may_be_an_episode = result.title in self.episodes
        result.title = result.title or result.original_title or (result.ids[0][1] if result.ids else "")
        if result.original_title == result.title:
            result.original_title = ""
        result.rank = self.format.rank
        if self.twins_differ_in:
            result.twin_mark = cells.get(self.twins_differ_in, "")
        if is_a_movie is False:
            result.outcome = Outcome.NOT_A_FILM
        elif fault := self._fault(row, result) or self._read_mark(row, result):
            result.outcome, result.note = Outcome.BAD_ROW, fault
        elif text := self._date_text(row):
            self._read_time(text, day_first, result, means_watched=not self._status(row))
        if self.format.yearless_is_announced and result.mark == Mark.WATCHLIST and result.year is None:
            result.unsure_type = True
        return result

    def _is_movie(self, row: Row) -> bool | None:
        cells = row.cells
        number = cells.get("seasonnumber", "") + cells.get("episodenumber", "")
        if number.strip("0.") or "criticker.com/tv/" in cells.get("url", "").lower():
            return False
        return is_movie(cells.get(self.type_column, "")[:100] if self.type_column else "")

    def _read_ids(self, cells: dict[str, str], unsure_type: bool) -> list[list[str]]:
        address, columns = cells.get("url", ""), self.columns
        written = cells.get(columns.imdb_id, "") if columns.imdb_id else ""
        if (
            columns.imdb_id == "imdb" and "tt" not in written.lower()
        ):  # Such a column often holds IMDb's score.
            written = ""
        imdb_id = read_imdb_id(written) or (read_imdb_id(address) if "imdb.com/" in address else None)
        ids = [[OutsideId.IMDB, imdb_id]] if imdb_id else []
        # Yamtrack has one column for the ids of every source, and another that names the source.
        is_tmdbs = not self.format.tmdb_id or cells.get("source", "").lower() == "tmdb"
        numbered = {OutsideId.MOVIELENS: columns.movielens_id, OutsideId.TMDB: is_tmdbs and columns.tmdb_id}
        for source, column in numbered.items():
            # TMDB numbers films and series apart, so a series can have a film's number.
            if column and not unsure_type and (found := _WHOLE_NUMBER.fullmatch(cells.get(column, ""))):
                ids.append([source, found[1]])
        return ids

    def _read_year(self, text: str, day_first: bool) -> int | None:
        if not self.columns.year:
            return None
        found = _YEAR.search(_THOUSANDS.sub("", text))
        released = None if found or not text else read_date(text, day_first=day_first)
        year = int(found[0]) if found else timezone.localtime(released).year if released else 0
        return year if FIRST_YEAR <= year <= LAST_YEAR else None

    def _read_time(self, text: str, day_first: bool, result: ImportRow, *, means_watched: bool) -> None:
        moment = read_date(text, day_first=day_first)
        if moment is None or moment.year < FIRST_YEAR or moment > self.latest:
            if not _is_blank(text):
                note = _("“%(date)s” is no past date, so the row is undated.") % {"date": text[:40]}
                result.note = f"{result.note} {note}".strip()
            return
        result.marked_at = None if is_placeholder(moment) else moment
        if result.mark == Mark.NOTHING and means_watched and self.format.date_means_watched:
            result.mark = Mark.WATCHED

    def _fault(self, row: Row, result: ImportRow) -> str | None:
        year = row.cells.get(self.columns.year, "") if self.columns.year else ""
        if self._is_total(row):
            return _("The row looks like the sheet’s total.")
        if row.overflows and not self._only_a_note_overflows(row, result):
            return _(
                "The row has more values than the header has columns. A comma may need quotes around it."
            )
        if self.columns.rating and self.columns.rating not in row.cells:
            return _("The row ends before its rating.")
        if not result.title:
            return _("The row has no title or id.")
        if result.year is None and not result.ids and not _is_blank(year):
            return _("“%(text)s” is not a year.") % {"text": year[:40]}
        return None

    def _only_a_note_overflows(self, row: Row, result: ImportRow) -> bool:
        """A year in its place shows that no title was split. Digits after the rating may be its decimals."""
        names, values, columns = list(row.cells), [*row.cells.values(), *row.overflows], self.columns
        if not (result.year and columns.rating) or columns.type in names[names.index(columns.year) :]:
            return False
        return not values[names.index(columns.rating) + 1].isdigit()

    def _read_mark(self, row: Row, result: ImportRow) -> str | None:
        """Fill in what the member said of the film, or tell what is wrong with it."""
        if not (text := self._score_text(row)):
            result.mark = self._status(row) or self.unrated or Mark.NOTHING
            if result.mark == _LIKED:  # Any stars outrank it.
                result.mark, result.stars, result.rough, result.rank = Mark.RATING, ROUGH_LIKE, True, -1
            return None
        if not (score := read_score(text)):
            return _("“%(text)s” is not a rating.") % {"text": text[:40]}
        top = score.top or self.scale
        assert top
        result.mark = Mark.RATING
        result.stars = to_stars(score.value, top, starts_at_zero=self.format.starts_at_zero)
        if result.stars is None:
            return _("“%(text)s” is not a rating out of %(scale)s.") % {"text": text[:40], "scale": top}
        if top == 5 and result.stars != score.value:
            facts = {"written": f"{score.value:g}", "stars": f"{result.stars:g}"}
            result.note = _("%(written)s stars were rounded to %(stars)s.") % facts
        return None
