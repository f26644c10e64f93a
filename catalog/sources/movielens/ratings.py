"""A data set's ratings and tags as compact arrays, without the rows that make no sense."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.sources.tables import file_error

UNDATED = -1
MAX_ID = 10**15  # Floats hold every whole number up to here.
MAX_TAG = 255
_GROUPED = r"^\d{1,3}(?:[., ]\d{3}){2,}$|^\d{1,3} \d{3}$"  # Thousands, where they cannot be a fraction.
_SECOND = np.timedelta64(1, "s")


class RatingArrays(NamedTuple):
    """21 bytes a rating."""

    raters: np.ndarray  # The data set's own numbers.
    movies: np.ndarray  # Positions in its list of films.
    halves: np.ndarray  # Stars × 2.
    times: np.ndarray  # Microseconds since 1970, or UNDATED.

    def take(self, rows: np.ndarray) -> "RatingArrays":
        return RatingArrays(*(column[rows] for column in self))


def clean_ratings(chunks: Iterable[pd.DataFrame], item_ids: list[int], skipped: Counter[str]) -> RatingArrays:
    parts, off_scale = [], 0
    for chunk in chunks:
        raters, movies, usable = _read_keys(chunk, "ratings", item_ids, skipped)
        halves = _numbers(chunk["rating"]) * 2
        on_scale = np.isin(halves, range(1, 11))
        off_scale += int((usable & ~on_scale).sum())
        rows = usable & on_scale
        times = _read_times(chunk[rows], skipped)
        parts.append((raters[rows].astype(np.int64), movies[rows], halves[rows].astype(np.int8), times))
    kept = sum(len(part[0]) for part in parts)
    # Of ratings out of ten, those up to five would pass, and would all be wrong.
    if off_scale > max(10, kept / 4):
        raise file_error(
            _("%(off_scale)s ratings are not 0.5 to 5 stars in half steps. Is the scale another?")
            % {"off_scale": f"{off_scale:,}"}
        )
    if (unreadable := skipped["ratings that could not be read"]) > max(10, kept / 4):
        raise file_error(
            _("%(unreadable)s rows lack a plain whole number for rater or film, or have too many values.")
            % {"unreadable": f"{unreadable:,}"}
        )
    skipped[gettext_noop("ratings that are not 0.5 to 5 stars in half steps")] += off_scale
    if not kept and any(what.startswith("ratings") for what in +skipped):
        raise file_error(_("No row is a rater’s number, a listed film’s id and 0.5 to 5 stars."))
    empty = (np.empty(0, kind) for kind in (np.int64, np.int32, np.int8, np.int64))
    return RatingArrays(*map(np.concatenate, zip(empty, *parts, strict=True)))


def choose_raters(chunks: Iterable[pd.DataFrame], most_ratings: int) -> np.ndarray:
    """Give the most recently active raters whose whole histories fit in the limit, and one at least."""
    parts = []
    for chunk in chunks:
        rows = pd.DataFrame({"rater": _numbers(chunk["userid"]), "time": _read_times(chunk, Counter())})
        parts.append(rows.groupby("rater")["time"].agg(["max", "size"]))
    if not parts:
        return np.empty(0)
    raters = pd.concat(parts).groupby("rater").agg({"max": "max", "size": "sum"})
    sizes = raters.sort_values("max", ascending=False, kind="stable")["size"]
    return sizes.index[: max(1, (sizes.cumsum() <= most_ratings).sum())].to_numpy()


def rows_of_raters(chunks: Iterable[pd.DataFrame], raters: np.ndarray) -> Iterator[pd.DataFrame]:
    return (chunk[pd.Index(_numbers(chunk["userid"])).isin(raters)] for chunk in chunks)


def clean_tags(chunks: Iterable[pd.DataFrame], item_ids: list[int], skipped: Counter[str]) -> pd.DataFrame:
    """Give the columns rater, film (a position), text and time, in that order."""
    parts, spellings = [], dict[str, str]()  # Each text is held once, however often it is used.
    for rows in (chunk for chunk in chunks if len(chunk)):
        raters, movies, usable = _read_keys(rows, "tags", item_ids, skipped)
        texts = rows["tag"].fillna("").str.normalize("NFC").str.strip().str[:MAX_TAG]
        skipped[gettext_noop("empty tags")] += int((usable & (texts == "")).sum())
        usable = usable & (texts != "").to_numpy()
        tags = {
            "rater": raters[usable].astype(np.int64),
            "film": movies[usable],
            "text": pd.Series([spellings.setdefault(text, text) for text in texts[usable]], dtype=object),
            "time": _read_times(rows[usable], skipped),
        }
        parts.append(pd.DataFrame(tags))
    if not parts:
        return pd.DataFrame({"rater": [], "film": [], "text": [], "time": []}, dtype=np.int64)
    return pd.concat(parts, ignore_index=True).sort_values(["film", "rater", "text", "time"])


def _read_keys(
    rows: pd.DataFrame, what: str, item_ids: list[int], skipped: Counter[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each row's rater, its film's position, and whether both are good."""
    raters, numbers = _numbers(rows["userid"]), _numbers(rows["movieid"])
    movies = pd.Index(item_ids, dtype=float).get_indexer(pd.Index(numbers)).astype(np.int32)
    readable = (raters >= 0) & (raters <= MAX_ID) & (raters == np.floor(raters)) & ~np.isnan(numbers)
    if "overflow" in rows:
        readable &= rows["overflow"].isna().to_numpy()
    skipped[gettext_noop("%(what)s that could not be read") % {"what": what}] += int(
        rows[~readable].notna().any(axis=1).sum()
    )
    skipped[gettext_noop("%(what)s of films that are not listed") % {"what": what}] += int(
        (readable & (movies < 0)).sum()
    )
    return raters, movies, readable & (movies >= 0)


def _texts(column: pd.Series) -> pd.Series:
    return column.astype("string").str.normalize("NFKC").str.strip("\"' ")


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind not in "iuf":
        texts = _texts(column).str.replace(_GROUPED, lambda found: re.sub(r"\D", "", found[0]), regex=True)
        column = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    return column.to_numpy(float, na_value=np.nan)


def _read_times(rows: pd.DataFrame, skipped: Counter[str]) -> np.ndarray:
    """Read seconds or milliseconds since 1970, or ISO dates. Anything else leaves a row undated."""
    if "timestamp" not in rows:
        return np.full(len(rows), UNDATED, np.int64)
    column = rows["timestamp"]
    seconds = _numbers(column)
    seconds = np.where(seconds > 1e11, seconds / 1000, seconds)
    if column.dtype.kind not in "iuf":
        dates = pd.to_datetime(_texts(column), format="ISO8601", errors="coerce", utc=True)
        instants = dates.dt.tz_localize(None).to_numpy("datetime64[us]")
        seconds = np.where(np.isnan(seconds), (instants - np.datetime64(0, "us")) / _SECOND, seconds)
    known = (seconds >= 0) & (seconds <= time.time())
    lost = int((~known & column.notna().to_numpy()).sum())
    skipped[gettext_noop("times that are unreadable or in the future (their rows were kept, undated)")] += (
        lost
    )
    return np.where(known, np.round(seconds * 1e6), UNDATED).astype(np.int64)
