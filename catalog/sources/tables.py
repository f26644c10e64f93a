"""Reading a table as people save it: with any usual separator, and titles and gaps around it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.search.titles import fold
from catalog.sources.workbooks import WorkbookError, read_workbook

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
MAX_COLUMNS = 100
MAX_LINES = 2_000_000  # A spreadsheet can save all its 1,048,576 rows, however few are filled.
MAX_LINE_LENGTH = 1_000_000
_TOTALS = {"total", "totals", "grand total", "sum", "average", "합계", "총계", "평균"}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

csv.field_size_limit(MAX_LINE_LENGTH)  # A review or plot can pass the default.


class Row(NamedTuple):
    line: int  # Where it starts in the file, from 1.
    cells: dict[str, str]  # By column key. A row that ends early lacks its last keys.
    overflows: Sequence[str] = ()  # Any values past the header's last column. The others may have slipped.

    @property
    def looks_like_a_total(self) -> bool:
        return next(filter(None, self.cells.values()), "")[:20].lower().rstrip(":") in _TOTALS


@dataclass(frozen=True)
class Rows(Sequence[Row]):
    """Each is kept as one string of bytes until it is read: a dict of cells takes ten times the memory."""

    columns: list[str]
    packed: list[tuple[int, bytes]]  # The line, and the values with a NUL between them.

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return Rows(self.columns, self.packed[position])
        line, packed = self.packed[position]
        values = packed.decode().split("\0")
        extra = values[len(self.columns) :]
        return Row(line, dict(zip(self.columns, values, strict=False)), extra if any(extra) else ())

    def drain(self) -> Iterator[Row]:
        """Give the rows in order, and let go of each as it is given."""
        self.packed.reverse()
        while self.packed:
            yield self[-1]
            self.packed.pop()

    def values(self, column: str | None) -> dict[str, int]:
        """Give the different values that a column holds, each with the line where it first comes."""
        lines: dict[bytes, int] = {}
        if column and column in self.columns:
            position = self.columns.index(column)
            for line, packed in self.packed:
                for value in packed.split(b"\0", position + 1)[position : position + 1]:
                    lines.setdefault(value, line)
        return {value.decode(): line for value, line in lines.items()}


@dataclass(frozen=True)
class Table:
    columns: list[str]  # Column keys, in the file's order.
    headings: list[str]  # The same as they are written.
    packed: list[tuple[int, bytes]]

    @property
    def rows(self) -> Rows:
        return Rows(self.columns, self.packed)

    def heading(self, column: str) -> str:
        return self.headings[self.columns.index(column)]

    def unread_headings(self, read: Iterable[str | None]) -> list[str]:
        skipped = {*read, ""}
        return [text for key, text in zip(self.columns, self.headings, strict=True) if key not in skipped]


def file_error(message: str) -> ValidationError:
    return ValidationError({"file": message})


class NotATableError(ValidationError):
    """The file holds no table of the kind that was looked for. `headings` are those of a header it has."""

    def __init__(self, message: str, headings: Sequence[str] = ()) -> None:
        super().__init__({"file": message})
        self.headings = headings


def column_key(name: str) -> str:
    """Give "imdbid" for "IMDb ID", "imdb_id" and " IMDB id "."""
    return fold(name[:200]).replace(" ", "")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise file_error(_("The file is larger than the limit of %(limit)s MB.") % {"limit": limit // 2**20})


def check_row_count(count: int, limit: int) -> None:
    if count > limit:
        raise file_error(_("The file has more than the limit of %(limit)s rows.") % {"limit": f"{limit:,}"})


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise file_error(_("The file has more than the limit of %(limit)s columns.") % {"limit": MAX_COLUMNS})


def clean_text(text: str) -> str:
    """Trim a value, compose its accents, and drop what databases refuse."""
    if text.isascii():
        return text.replace("\0", "").strip()
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text)).strip()


def read_sheets(workbook: bytes) -> dict[str, bytes]:
    try:
        return read_workbook(workbook) or {"": b""}
    except WorkbookError as error:
        raise file_error(
            _("The workbook is too large to open. Save its sheet of films as “CSV UTF-8” and use that.")
            if error.too_large
            else _("The workbook is damaged, locked or too large. Save its sheet of films as “CSV UTF-8”.")
        ) from None


def read_table(
    text: str | IO[str],
    *,
    is_header: Callable[[set[str]], bool],
    expected: str,
    max_rows: int,
    needed: Mapping[str, Iterable[str]] | None = None,
    header: str | None = None,
) -> Table:
    """Read the rows below the first line whose column keys satisfy `is_header`.

    Blank rows, rules and repeats of the header are left out. `header` is one for a table that has none.
    A refusal says what was `expected`, and which `needed` column is there under none of its keys.
    """
    lines = _lines(io.StringIO(text, newline=None) if isinstance(text, str) else text)
    top = [header] if header else list(islice(lines, LINES_ABOVE_HEADER))
    if not (found := find_header(top, is_header)):
        if not any(map(str.strip, chain(top, lines))):
            raise NotATableError(_("The file is empty."))
        raise _header_error(top, expected, needed or {})
    start, separator, columns = found
    check_column_count(len(columns))
    packed = []
    for line, record in _records(chain(top[start + 1 :], lines), 1 if header else start + 2, separator):
        if len(record) > len(columns) and not any(record[len(columns) :]):
            del record[len(columns) :]
        values = "\0".join(map(str.strip, record[: 2 * MAX_COLUMNS]))
        if _LETTER_OR_DIGIT.search(values) and not _repeats(record, columns):
            encoded = unicodedata.normalize("NFC", values).encode(errors="ignore")
            # Encoding shrinks a block of malloc's, which Python's objects can't reuse once it is freed.
            packed.append((line, bytes(memoryview(encoded))))
            check_row_count(len(packed), max_rows)
    headings = [clean_text(name)[:100] for name in _split(top[start], separator)[: len(columns)]]
    return Table(columns, headings, packed)


def find_header(lines: list[str], is_header: Callable[[set[str]], bool]) -> tuple[int, str, list[str]] | None:
    for position, line in enumerate(lines[:LINES_ABOVE_HEADER]):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            columns = [column_key(name) for name in _split(line, separator)[: 10 * MAX_COLUMNS]]
            while columns and not columns[-1]:
                columns.pop()
            if is_header(set(columns)):
                return position, separator, columns
    return None


def _header_error(lines: list[str], expected: str, needed: Mapping[str, Iterable[str]]) -> NotATableError:
    """The header is taken to be the first line with several cells, unless it holds a number."""
    found = find_header(lines, lambda keys: len(keys - {""}) > 1)
    if not found or any(map(str.isdigit, found[2])):
        return NotATableError(_("No header row was found. Expected %(expected)s.") % {"expected": expected})
    position, separator, columns = found
    headings = [text for name in _split(lines[position], separator) if (text := clean_text(name)[:40])][:20]
    missing = next((name for name, keys in needed.items() if set(keys).isdisjoint(columns)), None)
    message = (
        _("The header in row %(line)s has no column named “%(missing)s”. Its columns are: %(columns)s.")
        if missing
        else _("The header in row %(line)s has these columns: %(columns)s. Expected %(expected)s.")
    )
    facts = {"line": position + 1, "missing": missing, "columns": ", ".join(headings), "expected": expected}
    return NotATableError(message % facts, headings)


def _lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
        if len(line) == MAX_LINE_LENGTH:
            message = _("Line %(line)s is longer than the limit of %(limit)s characters.")
            raise file_error(message % {"line": number, "limit": f"{MAX_LINE_LENGTH:,}"})
        if number > MAX_LINES:
            message = _("The file has more than the limit of %(limit)s lines, blank ones included.")
            raise file_error(message % {"limit": f"{MAX_LINES:,}"})
        yield line.replace("\0", "")


def _repeats(record: list[str], columns: list[str]) -> bool:
    return len(record) >= len(columns) and all(
        column_key(value) == column for value, column in zip(record, columns, strict=False)
    )


def _split(line: str, separator: str) -> list[str]:
    """Split one line. A quote that is never closed is an ordinary character."""
    if line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _records(lines: Iterator[str], line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Give (line number, values). A stray quote spoils its own line at most, never the ones after it."""
    taken: list[str] = []  # The lines of the record being read
    again: deque[str] = deque()  # Those that a stray quote swallowed
    reread = 0

    def take() -> str | None:
        text = again.popleft() if again else next(lines, None)
        if text is not None:
            taken.append(text)
        return text

    while True:
        try:
            for record in csv.reader(
                iter(take, None), delimiter=separator, skipinitialspace=True, strict=True
            ):
                yield line, record
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            reread += len(taken) - 1
            if reread > 2 * (line + len(taken) + len(again)) + 10_000:
                message = _("Many quotation marks are never closed, as on line %(line)s.")
                raise file_error(message % {"line": line}) from None
            yield line, _split(taken[0], separator)
            line += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
