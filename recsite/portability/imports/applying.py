"""Writing matched rows into a member's ratings and lists, and taking them back.

Everything here runs in a transaction that holds `lock_member`.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import HiddenMovie, Import, ImportRow, Movie, WatchlistEntry, current_ids
from catalog.ratings.writing import (
    RatingChange,
    RatingValue,
    apply_ratings,
    lock_ratings,
    pack_rating,
    revert_ratings,
    unpack_rating,
)
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import create_rows, update_rows

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome
Stacks = dict[int, list[Any]]  # Each film's recorded changes, the latest last.

ROWS_A_TRANSACTION = 1_000  # SQLite has one writer, and members' ratings wait for it.
HIDING_REASONS: dict[str, str] = {
    Mark.WATCHED: HiddenMovie.Reason.SEEN,
    Mark.SEEN: HiddenMovie.Reason.SEEN,
    Mark.NOT_INTERESTED: HiddenMovie.Reason.NOT_INTERESTED,
}
_RESULT_FIELDS = ["outcome", "note", "movie", "year_off", "year_assumed", "candidates", "reviewed", "change"]
_PLAIN_COLUMNS = (
    *("part", "line", "title", "original_title", "year", "unsure_type"),
    *("mark", "stars", "rough", "source", "outcome", "note", "movie_id", "year_off", "year_assumed"),
)


def follow_merges(rows: list[ImportRow]) -> None:
    """Point rows at the films as they are now: one may have been merged or deleted since it was matched."""
    current = current_ids(Movie.all_objects.all(), (row.movie_id for row in rows if row.movie_id))
    for row in rows:
        if row.movie_id and row.movie_id not in current:
            row.outcome = row.outcome or Outcome.MISSING
        row.movie_id = current.get(row.movie_id or 0)


def apply_rows(user: User, rows: Iterable[ImportRow]) -> None:
    """Apply the rows that have a film and no outcome yet, and give them one. The caller saves them."""
    by_mark = defaultdict(list)
    for row in rows:
        if row.movie_id and not row.outcome:
            by_mark[row.mark].append(row)
    _rate(user, by_mark[Mark.RATING])
    _add_to_watchlist(user, by_mark[Mark.WATCHLIST])
    _hide(user, [row for mark in HIDING_REASONS for row in by_mark[mark]])
    for row in by_mark[Mark.NOTHING]:
        row.outcome = Outcome.NO_RATING


def store_rows(job: Import, rows: Iterable[ImportRow]) -> None:
    plain, instant = attrgetter(*_PLAIN_COLUMNS), ImportRow._meta.get_field("marked_at")
    values = (
        (
            *plain(row),
            json.dumps(row.ids),
            json.dumps(row.candidates),
            row.details and json.dumps(row.details),
            row.change and json.dumps(row.change),
            instant.get_db_prep_value(row.marked_at, connection, prepared=True),
        )
        for row in rows
    )
    columns = [*_PLAIN_COLUMNS, "ids", "candidates", "details", "change", "marked_at"]
    create_rows(ImportRow, columns, values, job=job)


def save_results(rows: list[ImportRow]) -> None:
    ImportRow.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=_RESULT_FIELDS
    )


def _movie_id(row: ImportRow) -> int:
    assert row.movie_id
    return row.movie_id


def _rate(user: User, rows: Sequence[ImportRow]) -> None:
    stored, now = dict(lock_ratings(user, map(_movie_id, rows))), timezone.now()
    winners: dict[int, tuple[ImportRow, RatingValue]] = {}
    for row in rows:
        assert row.stars
        movie_id, value = _movie_id(row), RatingValue(row.stars, row.marked_at, row.source, row.rough)
        old = stored.get(movie_id)
        same = old is not None and (old.stars, old.rough) == (value.stars, value.rough)
        row.outcome = Outcome.UNCHANGED if same else Outcome.KEPT
        wins = value.beats(old) if movie_id in winners else value.supersedes(old)
        # A time ahead of the clock is stored as now, which would differ at each repeat.
        if wins and not (same and value.rated_at and value.rated_at > now):
            winners[movie_id], stored[movie_id] = (row, value), value
    for change in apply_ratings(user=user, ratings=[(pk, value) for pk, (_, value) in winners.items()]):
        row = winners[change.movie_id][0]
        row.outcome = Outcome.RATED
        row.record_change(before=pack_rating(change.before), after=pack_rating(change.after))


def _add_to_watchlist(user: User, rows: Sequence[ImportRow]) -> None:
    listed = set(user.watchlist.values_list("movie_id", flat=True)) if rows else set()
    entries = []
    for row in rows:
        row.outcome = Outcome.UNCHANGED if row.movie_id in listed else Outcome.WATCHLIST
        if row.outcome == Outcome.WATCHLIST:
            listed.add(_movie_id(row))
            row.record_change()
            entries.append(WatchlistEntry(user=user, movie_id=_movie_id(row), added_at=row.written_at))
    WatchlistEntry.objects.bulk_create(entries, ignore_conflicts=True)


def _hide(user: User, rows: Sequence[ImportRow]) -> None:
    hidden = dict(user.hidden_movies.values_list("movie_id", "reason")) if rows else {}
    rated = lock_ratings(user, map(_movie_id, rows))
    entries = []
    for row in rows:
        movie_id, reason = _movie_id(row), HIDING_REASONS[row.mark]
        if movie_id in hidden:
            row.outcome = Outcome.UNCHANGED if hidden[movie_id] == reason else Outcome.KEPT
        elif row.mark == Mark.WATCHED and movie_id in rated:
            row.outcome = Outcome.UNCHANGED
        else:
            hidden[movie_id] = reason
            row.outcome = Outcome.SEEN if row.mark == Mark.WATCHED else Outcome.RESTORED
            row.record_change()
            entries.append(HiddenMovie(user=user, movie_id=movie_id, reason=reason, hidden_at=row.written_at))
    HiddenMovie.objects.bulk_create(entries, ignore_conflicts=True)


def revert_rows(job: Import, rows: Iterable[ImportRow]) -> None:
    """Take back what these rows wrote, but not what has changed since or a later import also holds."""
    user, rows = job.user, [row for row in rows if row.change and row.movie_id]
    unrated = _revert_ratings(job, [row for row in rows if row.mark == Mark.RATING])
    unlisted = _delete_written(
        user.watchlist.all(), "added_at", [row for row in rows if row.mark == Mark.WATCHLIST]
    )
    unhidden = _delete_written(
        user.hidden_movies.all(), "hidden_at", [row for row in rows if row.mark in HIDING_REASONS]
    )
    reverted: dict[str, set[int]] = {Mark.RATING: unrated, Mark.WATCHLIST: unlisted}
    reverted |= dict.fromkeys(HIDING_REASONS, unhidden) | {Mark.WATCHED: unrated | unhidden}
    if unrated or unlisted or unhidden:
        _apply_later_rows(job, reverted)


def _apply_later_rows(job: Import, reverted: dict[str, set[int]]) -> None:
    """A later import wrote nothing where this one's mark was in its way. `reverted` has films by mark."""
    later = ImportRow.objects.filter(job__user=job.user, job_id__gt=job.pk).order_by("id")
    idle = later.filter(outcome__in=[Outcome.UNCHANGED, Outcome.KEPT]).values_list("id", "mark", "movie_id")
    freed = [pk for pk, mark, movie_id in idle if movie_id in reverted.get(mark, ())]
    for batch in batches(freed):
        # An import at a time, so that each records what it replaces.
        for _, group in groupby(later.filter(pk__in=batch), attrgetter("job_id")):
            rows = list(group)
            for row in rows:
                row.outcome = ""
            apply_rows(job.user, rows)
            save_results(rows)


def _revert_ratings(job: Import, rows: list[ImportRow]) -> set[int]:
    # A review can rate a film that another row already rated, so each film's changes form a stack.
    stacks: Stacks = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.changed_at):
        stacks[_movie_id(row)].append(row.change)
    _pass_on_replaced(job, stacks)
    reverted = set()
    while stacks := {movie_id: stack for movie_id, stack in stacks.items() if stack}:
        tops = {movie_id: stack.pop() for movie_id, stack in stacks.items()}
        changes = [
            RatingChange(pk, unpack_rating(top["before"]), unpack_rating(top["after"]))
            for pk, top in tops.items()
        ]
        reverted |= {change.movie_id for change in revert_ratings(user=job.user, changes=changes)}
    return reverted


def _pass_on_replaced(job: Import, stacks: Stacks) -> None:
    """Where another import replaced this one's rating, undoing that one must not bring it back."""
    others = ImportRow.objects.filter(job__user=job.user, outcome=Outcome.RATED).exclude(job=job)
    passed_on = {}
    for pk, movie_id, other in others.values_list("id", "movie_id", "change"):
        for change in reversed(stacks.get(movie_id, [])):
            if other and other["before"] == change["after"]:
                other["before"] = change["before"]
                passed_on[pk] = json.dumps(other)
    update_rows(ImportRow, ["change"], passed_on.items())


def _delete_written(entries: QuerySet[Any], time_field: str, rows: list[ImportRow]) -> set[int]:
    written = {(row.movie_id, row.written_at) for row in rows}
    found = entries.values_list("pk", "movie_id", time_field) if rows else []
    unchanged = {pk: movie_id for pk, movie_id, moment in found if (movie_id, moment) in written}
    for batch in batches(unchanged):
        entries.filter(pk__in=batch).delete()
    return set(unchanged.values())
