"""Reading a JSON list of films, such as Trakt's, as a table."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from django.utils.translation import gettext as _

from catalog.sources.tables import (
    Table,
    check_column_count,
    check_row_count,
    clean_text,
    column_key,
    file_error,
)

JSON_START = re.compile(r'\s*(?:\[\s*[\[{\]]|\{\s*["}])')
CONTAINERS_A_ROW, VALUES_A_ROW = 10, 30
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_SPACE = re.compile(r"\s*")


def read_json(file: IO[str], max_rows: int) -> Table | dict[str, Any]:
    """Give a list as a table, and an object as it is."""
    # With the rest escaped, the text takes a byte a letter. One emoji would make it four.
    text = "".join(_BEYOND_ASCII.sub(_escape, piece) for piece in iter(partial(file.read, 2**16), ""))
    check_row_count(text.count(",") // VALUES_A_ROW, max_rows)
    check_row_count((text.count("{") + text.count("[")) // CONTAINERS_A_ROW, max_rows)
    with _refusing_damage():
        start = _after_space(text, 0)
        return _as_table(_items(text, start), max_rows) if text[start] == "[" else json.loads(text)


def _escape(letters: re.Match[str]) -> str:
    return json.dumps(letters[0])[1:-1]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        message = _("The JSON is damaged at line %(line)s: %(fault)s.")
        raise file_error(message % {"line": error.lineno, "fault": error.msg}) from None
    except (RecursionError, ValueError):
        raise file_error(_("The JSON is nested too deeply or holds an impossible number.")) from None


def _after_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def _items(text: str, position: int) -> Iterator[Any]:
    """Parse the list that opens here an item at a time, since all at once take ten times the text's size."""
    decoder, mark = json.JSONDecoder(), ","
    if text.startswith("]", closing := _after_space(text, position + 1)):
        position, mark = closing, "]"
    while mark == ",":
        item, position = decoder.raw_decode(text, _after_space(text, position + 1))
        position = _after_space(text, position)
        mark = text[position : position + 1]
        yield item
    if mark != "]" or _after_space(text, position + 1) < len(text):
        raise json.JSONDecodeError("Expecting ',' or the end", text, position)


def _as_table(items: Iterator[Any], max_rows: int) -> Table:
    headings: dict[str, str] = {}
    packed = []
    for number, item in enumerate(items, 1):
        check_row_count(number, max_rows)
        cells = {}
        for name, value in _flatten(item).items():
            cells[key := column_key(name)] = "" if value is None else clean_text(str(value))
            headings.setdefault(key, clean_text(name)[:100])
        check_column_count(len(headings))
        packed.append((number, "\0".join(cells.get(key, "") for key in headings).encode()))
    # An object may leave a key out, where a line of a table would be cut short.
    padded = [(number, row + b"\0" * (len(headings) - 1 - row.count(0))) for number, row in packed]
    return Table(list(headings), list(headings.values()), padded)


def _flatten(item: Any) -> dict[str, Any]:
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
    return {name: value for name, value in values.items() if not isinstance(value, dict | list)}
