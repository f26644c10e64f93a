"""Opening a member's file, be it a table, a workbook, JSON or a ZIP of them, as tables of a known format."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from catalog.sources.decoding import ENCODINGS, UnclearEncodingError, find_encoding, open_text
from catalog.sources.tables import (
    NotATableError,
    Table,
    check_row_count,
    check_size,
    clean_text,
    column_key,
    file_error,
    read_sheets,
    read_table,
)
from catalog.sources.workbooks import is_workbook
from recsite.portability.readers import formats
from recsite.portability.readers.formats import EXPECTED, SHEET, Format, find_format, imdb_columns
from recsite.portability.readers.json_tables import JSON_START, read_json
from recsite.portability.readers.questions import Asked, UnclearError

MAX_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_ROWS = 100_000
MAX_ZIPPED_FILES = 2_000

LIKES = re.compile(r"(?:^|/)likes/films\.csv$", re.IGNORECASE)
# Letterboxd keeps removed entries, lists, and likes of other people's lists and reviews.
_IGNORED_FOLDERS = {"deleted", "orphaned", "lists", "likes"}
_TRAKT_FILES = re.compile(r"rating|watchlist|watched.movies|history")
# A sheet may do without a header if it starts with a title, a year and a number, and nothing more.
_TYPED_ROW = re.compile(r"[^\r\n]+(?P<separator>[,;\t]) *(?:18|19|20)[0-9]{2} *\1[0-9.,½/ ]{1,7}(?:[\r\n]|$)")


@dataclass(frozen=True)
class FilePart:
    name: str
    format: Format
    table: Table
    code_page: str | None = None  # Where the text was not Unicode.


@dataclass
class FileContents:
    parts: list[FilePart] = field(default_factory=list)
    has_parts: bool = False  # A ZIP, or a workbook of several sheets
    unread: list[str] = field(default_factory=list)
    document: dict[str, Any] | None = None  # A JSON object, which is no table. The caller may know it.


def open_file(data: bytes, name: str, encoding: str | None = None) -> FileContents:
    """Check the limits and find the formats. No value is interpreted yet.

    `encoding` is that of any text that is not Unicode. Without it, the member may have to be asked.
    """
    check_size(len(data), MAX_BYTES)
    try:
        if is_workbook(data):
            return _open_workbook(read_sheets(data), name)
        if data.startswith((b"PK\3\4", b"PK\5\6")):
            return _open_zip(data, encoding)
        found = _read_part(name, data, encoding, is_alone=True)
    except UnclearEncodingError as unclear:
        raise UnclearError(Asked("encoding", unclear.cause, unclear.previews)) from None
    return FileContents([found]) if isinstance(found, FilePart) else FileContents(document=found)


def _open_workbook(sheets: dict[str, bytes], file_name: str) -> FileContents:
    if len(sheets) > 1 and (parts := _read_parts(sheets.items(), None)):
        return _contents(parts, sheets)
    name, data = max(sheets.items(), key=lambda sheet: len(sheet[1]))
    # Either name may say what the unrated films are.
    part = _read_text(f"{name} {file_name}", data, "utf-8", is_alone=True)
    return FileContents([part], unread=[other for other in sheets if other != name])


def _open_zip(data: bytes, encoding: str | None) -> FileContents:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if len(archive.infolist()) > MAX_ZIPPED_FILES:
            message = _("The ZIP file holds more than the limit of %(limit)s files.")
            raise file_error(message % {"limit": f"{MAX_ZIPPED_FILES:,}"})
        files = {clean_text(info.filename.replace("\\", "/")): info for info in archive.infolist()}
        names = sorted(name for name in files if name and not re.search(r"(^|/)(\.|__MACOSX/)|/$", name))
        wanted = _worth_reading(names)
        if sum(files[name].file_size for name in wanted) > MAX_UNPACKED_BYTES:
            message = _("The ZIP file unpacks to more than the limit of %(limit)s MB.")
            raise file_error(message % {"limit": MAX_UNPACKED_BYTES // 2**20})
        parts = _read_parts(((name, _unpack(archive, files[name])) for name in wanted), encoding)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        raise file_error(_("The ZIP file is damaged. Download it again.")) from None
    if not parts:
        raise file_error(_("The ZIP file holds no ratings. Expected %(expected)s.") % {"expected": EXPECTED})
    return _contents(parts, names)


def _contents(parts: list[FilePart], names: Iterable[str]) -> FileContents:
    read = {part.name for part in parts}
    return FileContents(parts, has_parts=True, unread=[name for name in names if name not in read])


def _worth_reading(names: list[str]) -> list[str]:
    paths = {name: PurePosixPath(name.lower()) for name in names}
    # Trakt's history repeats its list of watched films, among thousands of episodes.
    skip_history = any(re.search("watched.movies", path.name) for path in paths.values())
    return [
        name
        for name, path in paths.items()
        if (path.suffix in (".csv", ".tsv") and not _IGNORED_FOLDERS.intersection(path.parent.parts))
        or LIKES.search(name)
        or (
            path.suffix == ".json"
            and _TRAKT_FILES.search(path.name)
            and not path.name.startswith(("lists-list", "list-", "notes", "hidden"))
            and not (skip_history and "history" in path.name)
        )
    ]


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise file_error(_("The ZIP file has a password. Unpack it and upload its files."))
    # Only these methods stop unpacking at the size asked for, whatever the file really holds.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise file_error(_("The ZIP file uses an unusual compression. Unpack it and upload its files."))
    with archive.open(info) as file:
        return file.read(info.file_size)


def _read_parts(files: Iterable[tuple[str, bytes]], encoding: str | None) -> list[FilePart]:
    """Read those of several files that list films."""
    parts: list[FilePart] = []
    for name, data in files:
        try:
            found = _read_part(name, data, encoding, is_alone=False)
        except NotATableError:
            continue
        parts += [found] if isinstance(found, FilePart) else []
        check_row_count(sum(len(part.table.rows) for part in parts), MAX_ROWS)
    return parts


def _read_part(name: str, data: bytes, otherwise: str | None, *, is_alone: bool) -> FilePart | dict[str, Any]:
    encoding = find_encoding(data, otherwise)
    if not JSON_START.match(open_text(data, encoding).read(1000)):
        return _read_text(name, data, encoding, is_alone=is_alone)
    found = read_json(open_text(data, encoding), MAX_ROWS)
    if isinstance(found, dict):
        return found
    if not (format := find_format(found.columns)):
        raise NotATableError(_("The file lists no films. Expected %(expected)s.") % {"expected": EXPECTED})
    return FilePart(name, format, found)


def _read_text(name: str, data: bytes, encoding: str, *, is_alone: bool) -> FilePart:
    def read(is_header: Callable[[Collection[str]], bool], header: str | None = None) -> Table:
        return read_table(
            open_text(data, encoding),
            is_header=is_header,
            expected=str(EXPECTED),
            max_rows=MAX_ROWS,
            needed={"title": formats.TITLE},
            header=header,
        )

    try:
        table = read(formats.is_header)
    except NotATableError as refusal:
        if typed := _TYPED_ROW.match(open_text(data, encoding).read(1000).lstrip()):
            table = read(formats.is_header, typed["separator"].join(["title", "year", "rating"]))
        elif is_alone:  # Then titles are enough, and the member is asked what else the file says.
            keys = set(map(column_key, refusal.headings))
            table = read(lambda columns: keys <= set(columns) and formats.has_titles(columns))
        else:
            raise
    first_row = list(table.rows[0].cells.values()) if table.rows else []
    table = replace(table, columns=imdb_columns(table.columns, first_row))
    if not (find_format(table.columns) or formats.has_titles(table.columns)):
        raise NotATableError(_("The file lists no films. Expected %(expected)s.") % {"expected": EXPECTED})
    return FilePart(
        name, find_format(table.columns) or SHEET, table, encoding if encoding in ENCODINGS else None
    )
