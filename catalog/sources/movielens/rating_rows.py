"""Writing a data set's ratings, a few hundred raters at a time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from django.db import connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import STAR_VALUES, Rating
from catalog.models.fields import EPOCH, MICROSECOND
from catalog.ratings.statistics import adjust_spreads
from catalog.ratings.writing import RatingValue, apply_ratings
from catalog.sources.bulk_loading import bulk_pragmas
from catalog.sources.movielens.ratings import UNDATED, RatingArrays
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import ROWS_A_STATEMENT, TransactionPacer
from recsite.core.progress import ProgressLog, Report

ROWS_A_TRANSACTION, ROWS_A_WRITE = 100_000, 5000
_BINARY_TYPES = {
    "user_id": ">i8",
    "movie_id": ">i8",
    "stars": ">f8",
    "source": ">i2",
    "rough": "?",
    "rated_at": ">i8",
}
_BINARY_ROW = np.dtype(
    [("count", ">i2")]
    + [part for name, kind in _BINARY_TYPES.items() for part in ((f"{name} size", ">i4"), (name, kind))]
)
_BINARY_START, _BINARY_END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_INTO = f"catalog_rating ({', '.join(_BINARY_TYPES)})"


def store_ratings(
    ratings: RatingArrays,
    accounts: pd.DataFrame,
    movie_ids: np.ndarray,
    report: Report,
    progress: ProgressLog,
) -> None:
    """Add the new ratings, then their spreads, then replace those that the file has newer.

    `accounts` has the columns id, is_active and is_new, by rater; `movie_ids` goes by film position.
    """
    movies, movie_to_movie = np.unique(movie_ids, return_inverse=True)
    tally = np.zeros(len(movies) * len(STAR_VALUES), np.int64)
    differing, pacer, seen = [], TransactionPacer(), 0
    report.done[gettext_noop("ratings added")] = 0
    with bulk_pragmas():
        for part in _whole_raters(ratings):
            before, seen = seen, seen + len(part.raters)
            part = _latest_only(part._replace(movies=movie_to_movie[part.movies]))
            report.skipped[gettext_noop("ratings that repeat a rater and film")] += (
                seen - before - len(part.raters)
            )
            owners = accounts.loc[part.raters]
            rows = np.column_stack([owners["id"], movies[part.movies], part.halves, part.times])
            new, differs = _compare(rows, owners["id"][~owners["is_new"]].unique().tolist())
            added = rows[new]
            pacer.write_each(
                (added[at : at + ROWS_A_WRITE] for at in range(0, len(added), ROWS_A_WRITE)), _insert
            )
            counted = part.take(new & owners["is_active"].to_numpy())
            np.add.at(tally, counted.movies * len(STAR_VALUES) + counted.halves - 1, 1)
            differing.append(rows[differs])
            report.done[gettext_noop("ratings added")] += len(added)
            report.skipped[gettext_noop("ratings that were already here")] += int((~new).sum())
            if seen * 20 // len(ratings.raters) > before * 20 // len(ratings.raters):
                progress(
                    _("Ratings: %(seen)s of %(count)s")
                    % {"seen": f"{seen:,}", "count": f"{len(ratings.raters):,}"}
                )
    for cells in batches(np.flatnonzero(tally).tolist(), 10_000):
        positions, stars = np.divmod(cells, len(STAR_VALUES))
        with pacer.atomic():
            adjust_spreads(
                zip(
                    movies[positions].tolist(), ((stars + 1) / 2).tolist(), tally[cells].tolist(), strict=True
                )
            )
    if replaced := sum(_replace(rows, pacer) for rows in differing):
        report.done[gettext_noop("ratings replaced by newer ones")] += replaced
        report.skipped["ratings that were already here"] -= replaced


def _whole_raters(ratings: RatingArrays) -> Iterator[RatingArrays]:
    order = np.argsort(ratings.raters, kind="stable")
    cuts = np.searchsorted(ratings.raters, ratings.raters[order[::ROWS_A_TRANSACTION]], sorter=order)
    for start, end in pairwise([*np.unique(cuts), len(order)]):
        yield ratings.take(order[start:end])


def _latest_only(part: RatingArrays) -> RatingArrays:
    """Sort by rater and film, keeping one rating of each pair, whatever order the rows came in."""
    part = part.take(np.lexsort((part.halves, part.times, part.movies, part.raters)))
    return part.take(np.append((np.diff(part.raters) != 0) | (np.diff(part.movies) != 0), True))


def _compare(rows: np.ndarray, known_users: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Tell which rows (user, movie, halves, time) are new, and which are stored with other values."""
    stored = []
    with connection.cursor() as cursor:
        for batch in batches(known_users):
            cursor.execute(
                f"SELECT user_id, movie_id, CAST(stars * 2 AS INTEGER), COALESCE(rated_at, {UNDATED}) "
                f"FROM catalog_rating WHERE user_id IN ({', '.join(['%s'] * len(batch))})",
                batch,
            )
            stored += cursor.fetchall()
    if not stored:
        return np.ones(len(rows), bool), np.zeros(len(rows), bool)
    old = np.array(stored, np.int64)
    old_pairs, pairs = (pd.MultiIndex.from_arrays([table[:, 0], table[:, 1]]) for table in (old, rows))
    at = old_pairs.get_indexer(pairs)
    return at < 0, (at >= 0) & (old[at] != rows).any(axis=1) & (rows[:, 3] >= old[at, 3])


def _insert(rows: np.ndarray) -> None:
    source = Rating.Source.DATASET.value
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {_INTO} FROM STDIN (FORMAT binary)") as copy:
                copy.write(_as_binary(rows, source))
            return
        marks = f"(?, ?, ? / 2.0, {source}, 0, NULLIF(?, {UNDATED}))"
        for start in range(0, len(rows), ROWS_A_STATEMENT):
            batch = rows[start : start + ROWS_A_STATEMENT]
            # Straight to sqlite3: Django would rewrite the long statement's marks every time.
            connection.connection.execute(
                f"INSERT OR FAIL INTO {_INTO} VALUES {', '.join([marks] * len(batch))}",
                batch.ravel().tolist(),
            )


def _as_binary(rows: np.ndarray, source: int) -> bytes:
    """Lay rows out as PostgreSQL's binary COPY reads them, which spares printing and parsing each number."""
    users, movies, halves, times = rows.T
    table = np.zeros(len(rows), _BINARY_ROW)
    table["count"] = len(_BINARY_TYPES)
    for name, values in zip(_BINARY_TYPES, (users, movies, halves / 2, source, False, times), strict=True):
        table[f"{name} size"], table[name] = table[name].itemsize, values
    # A null has the size -1 and no value.
    undated, kept = times == UNDATED, np.ones((len(rows), table.itemsize), bool)
    table["rated_at size"][undated] = -1
    kept[undated, -table["rated_at"].itemsize :] = False
    return _BINARY_START + table.view(np.uint8)[kept.ravel()].tobytes() + _BINARY_END


def _replace(rows: np.ndarray, pacer: TransactionPacer) -> int:
    by_user, replaced = defaultdict(list), 0
    for user_id, movie_id, halves, time in rows.tolist():
        rated_at = None if time == UNDATED else EPOCH + time * MICROSECOND
        by_user[user_id].append((movie_id, RatingValue(halves / 2, rated_at, Rating.Source.DATASET)))
    for user_id, values in by_user.items():
        with pacer.atomic():
            replaced += len(apply_ratings(user=User(pk=user_id), ratings=values))
    return replaced
