"""Reading a table as people save it: any usual encoding and separator, with titles and gaps around it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError

from catalog.search.titles import fold

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
MAX_COLUMNS = 500
MAX_LINES = 2_000_000  # A spreadsheet can save all its 1,048,576 rows, however few are filled.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

csv.field_size_limit(2**27)  # A review or plot can pass the default, and callers limit the whole file.


class Row(NamedTuple):
    line: int  # Where it starts in the file, from 1.
    cells: dict[str, str]  # By column key. A row that ends early lacks its last keys.
    overflows: Sequence[str] = ()  # Any values past the header's last column. The others may have slipped.


@dataclass(frozen=True)
class Table:
    columns: list[str]  # Column keys, in the file's order.
    rows: list[Row]


def file_error(message: str) -> ValidationError:
    return ValidationError({"file": message})


class NotATableError(ValidationError):
    """The file holds no table of the kind that was looked for."""

    def __init__(self, message: str) -> None:
        super().__init__({"file": message})


def column_key(name: str) -> str:
    """Give "imdbid" for "IMDb ID", "imdb_id" and " IMDB id "."""
    return fold(name).replace(" ", "")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise file_error(f"The file is larger than the limit of {limit // 2**20} MB.")


def check_row_count(count: int, limit: int) -> None:
    if count > limit:
        raise file_error(f"The file has more than the limit of {limit:,} rows.")


def decode(data: bytes) -> str:
    # Titles in many scripts look like noise to the detector, so its scores are set aside: the first
    # encoding that fits every byte wins.
    fitting = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not fitting:
        raise file_error("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8”.")
    return str(min(fitting, key=lambda match: ENCODINGS.index(match.encoding)))


def clean_text(text: str) -> str:
    """Trim a value, compose its accents, and drop what databases refuse."""
    if text.isascii():
        return text.replace("\0", "").strip()
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text)).strip()


def read_table(text: str, *, is_header: Callable[[set[str]], bool], expected: str, max_rows: int) -> Table:
    """Read the rows below the first line whose column keys satisfy `is_header`.

    `expected` ends the sentence "No header row was found. Expected ...". Blank rows, rules and
    repeats of the header are left out.
    """
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise file_error(f"The file has more than the limit of {MAX_LINES:,} lines, blank ones included.")
    lines = io.StringIO(text.replace("\0", ""), newline=None).readlines()
    header = find_header(lines, is_header)
    if header is None:
        if not text.strip():
            raise NotATableError("The file is empty.")
        raise NotATableError(f"No header row was found. Expected {expected}.")
    start, separator, columns = header
    rows: list[Row] = []
    for line, record in _records(lines, start + 1, separator):
        if not any(map(_LETTER_OR_DIGIT.search, record)) or _repeats(record, columns):
            continue
        values = [clean_text(value) for value in record[:MAX_COLUMNS]]
        extra = values[len(columns) :]
        rows.append(Row(line, dict(zip(columns, values, strict=False)), extra if any(extra) else ()))
        check_row_count(len(rows), max_rows)
    return Table(columns, rows)


def find_header(lines: list[str], is_header: Callable[[set[str]], bool]) -> tuple[int, str, list[str]] | None:
    for position, line in enumerate(lines[:LINES_ABOVE_HEADER]):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            columns = [column_key(name[:200]) for name in _split(line, separator)[:MAX_COLUMNS]]
            while columns and not columns[-1]:
                columns.pop()
            if is_header(set(columns)):
                return position, separator, columns
    return None


def _repeats(record: list[str], columns: list[str]) -> bool:
    return len(record) >= len(columns) and all(
        column_key(value[:200]) == column for value, column in zip(record, columns, strict=False)
    )


def _split(line: str, separator: str) -> list[str]:
    """Split one line. A quote that is never closed is an ordinary character."""
    if line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _records(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Give (line number, values). A stray quote spoils its own line at most, never the ones after it."""
    # Such a quote makes the reader go over later lines again, which must not get out of hand.
    lines_to_spare = 2 * len(lines) + 10_000
    while start < len(lines):
        remaining = (lines[position] for position in range(start, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, skipinitialspace=True, strict=True)
        consumed = 0
        try:
            for record in reader:
                yield start + consumed + 1, record
                consumed = reader.line_num
            return
        except csv.Error:
            lines_to_spare -= reader.line_num - consumed - 1
            start += consumed + 1
            if lines_to_spare < 0:
                raise file_error(f"Many quotation marks are never closed, as on line {start}.") from None
            yield start, _split(lines[start - 1], separator)
