"""Opening a member's file, be it a table, JSON or a ZIP of them, as tables of a known format."""

from __future__ import annotations

import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from catalog.sources.tables import (
    MAX_COLUMNS,
    NotATableError,
    Row,
    Table,
    check_row_count,
    check_size,
    clean_text,
    column_key,
    decode,
    file_error,
    read_table,
)
from recsite.portability.readers.formats import EXPECTED, Format, find_format, imdb_columns, is_header

MAX_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_ROWS = 100_000
MAX_ZIPPED_FILES = 2_000

# Letterboxd keeps removed entries, and lists and likes that say nothing of the member's rating.
_IGNORED_FOLDERS = {"deleted", "orphaned", "lists", "likes"}
_TRAKT_FILES = re.compile(r"rating|watchlist|watched.movies|history")
# A sheet may do without a header if it starts with a title, a year and a number, and nothing more.
_TYPED_ROW = re.compile(r"[^\r\n]+(?P<separator>[,;\t]) *(?:18|19|20)[0-9]{2} *\1[0-9.,½/ ]{1,7}(?:[\r\n]|$)")
_JSON_START = re.compile(r'\s*(?:\[\s*[\[{\]]|\{\s*["}])')


@dataclass(frozen=True)
class Part:
    name: str
    format: Format
    table: Table


@dataclass
class Contents:
    parts: list[Part] = field(default_factory=list)
    zipped: bool = False
    unread: list[str] = field(default_factory=list)
    document: dict[str, Any] | None = None  # A JSON object, which is no table. The caller may know it.


def open_file(data: bytes, name: str) -> Contents:
    """Check the limits and find the formats. No value is interpreted yet."""
    check_size(len(data), MAX_BYTES)
    if data.startswith((b"PK\3\4", b"PK\5\6")):
        try:
            return _open_zip(zipfile.ZipFile(io.BytesIO(data)))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
            raise file_error("The ZIP file is damaged. Download it again.") from None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise _workbook_error()
    text = decode(data)
    document = _load_json(text)
    if isinstance(document, dict):
        return Contents(document=document)
    return Contents([_read_part(name, text, document)])


def _workbook_error() -> Exception:
    return file_error("This is a spreadsheet program's own file. Save the sheet as “CSV UTF-8” and use that.")


def _open_zip(archive: zipfile.ZipFile) -> Contents:
    if len(archive.infolist()) > MAX_ZIPPED_FILES:
        raise file_error(f"The ZIP file holds more than the limit of {MAX_ZIPPED_FILES:,} files.")
    files = {clean_text(info.filename.replace("\\", "/")): info for info in archive.infolist()}
    if files.keys() & {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}:
        raise _workbook_error()
    names = sorted(name for name in files if name and not re.search(r"(^|/)(\.|__MACOSX/)|/$", name))
    wanted = _worth_reading(names)
    if sum(files[name].file_size for name in wanted) > MAX_UNPACKED_BYTES:
        raise file_error(f"The ZIP file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB.")
    parts: dict[str, Part] = {}
    for name in wanted:
        text = decode(_unpack(archive, files[name]))
        try:
            parts[name] = _read_part(name, text, _load_json(text))
        except NotATableError:
            continue
        check_row_count(sum(len(part.table.rows) for part in parts.values()), MAX_ROWS)
    if not parts:
        raise file_error(f"The ZIP file holds no ratings. Expected {EXPECTED}.")
    return Contents(list(parts.values()), zipped=True, unread=[name for name in names if name not in parts])


def _worth_reading(names: list[str]) -> list[str]:
    paths = {name: PurePosixPath(name.lower()) for name in names}
    # Trakt's history repeats its list of watched films, among thousands of episodes.
    skip_history = any(re.search("watched.movies", path.name) for path in paths.values())
    return [
        name
        for name, path in paths.items()
        if (path.suffix in (".csv", ".tsv") and not _IGNORED_FOLDERS.intersection(path.parent.parts))
        or (
            path.suffix == ".json"
            and _TRAKT_FILES.search(path.name)
            and not path.name.startswith(("lists-list", "list-", "notes", "hidden"))
            and not (skip_history and "history" in path.name)
        )
    ]


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise file_error("The ZIP file has a password. Unpack it and upload its files.")
    # Only these methods stop unpacking at the size asked for, whatever the file really holds.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise file_error("The ZIP file uses an unusual compression. Unpack it and upload its files.")
    with archive.open(info) as file:
        return file.read(info.file_size)


def _load_json(text: str) -> Any:
    """Give None for text that does not start as JSON does."""
    if not _JSON_START.match(text):
        return None
    if text.count("{") + text.count("[") > 10 * MAX_ROWS:
        check_row_count(MAX_ROWS + 1, MAX_ROWS)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise file_error(f"The JSON is damaged at line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise file_error("The JSON is nested too deeply or holds an impossible number.") from None


def _read_part(name: str, text: str, document: Any) -> Part:
    table = (
        _text_table(text) if document is None else _json_table(document if isinstance(document, list) else [])
    )
    if not (format := find_format(table.columns)):
        raise NotATableError(f"The file lists no films. Expected {EXPECTED}.")
    return Part(name, format, table)


def _text_table(text: str) -> Table:
    def read(text: str) -> Table:
        return read_table(text, is_header=is_header, expected=EXPECTED, max_rows=MAX_ROWS)

    try:
        table = read(text)
    except NotATableError:
        if not (typed := _TYPED_ROW.match(text[:1000].lstrip())):
            raise
        table = read(typed["separator"].join(["title", "year", "rating\n"]) + text)
        return Table(table.columns, [row._replace(line=row.line - 1) for row in table.rows])
    columns = imdb_columns(table.columns, list(table.rows[0].cells.values()) if table.rows else [])
    if columns == table.columns:
        return table
    return Table(
        columns,
        [row._replace(cells=dict(zip(columns, row.cells.values(), strict=False))) for row in table.rows],
    )


def _json_table(items: list[Any]) -> Table:
    check_row_count(len(items), MAX_ROWS)
    rows = [Row(number, _flatten(item)) for number, item in enumerate(items, 1)]
    columns = list({column: None for row in rows for column in row.cells})[:MAX_COLUMNS]
    # An object may leave a key out, where a line of a table would be cut short.
    if "rating" in columns:
        for row in rows:
            row.cells.setdefault("rating", "")
    return Table(columns, rows)


def _flatten(item: Any) -> dict[str, str]:
    """Give one of Trakt's items the columns of Trakt's CSV. A flat object stays as it is."""
    if not isinstance(item, dict):
        return {}
    values = dict(item)
    for kind in ("episode", "season", "show", "movie", "person"):
        if isinstance(subject := item.get(kind), dict):
            show, ids = item.get("show"), subject.get("ids")
            title = subject.get("title") or (
                show.get("title") if isinstance(show, dict) else subject.get("name")
            )
            values |= {"type": kind, "title": title, "year": subject.get("year")}
            for source in ("trakt", "imdb", "tmdb"):
                values[f"{source}_id"] = ids.get(source) if isinstance(ids, dict) else None
            break
    return {
        column_key(key[:200]): "" if value is None else clean_text(str(value))
        for key, value in values.items()
        if not isinstance(value, dict | list)
    }
