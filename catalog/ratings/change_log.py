"""Reading the log of a member's changes, and noting in it when they decided."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Change
from catalog.models.fields import to_microseconds
from recsite.accounts.models import User
from recsite.core.clock import credible
from recsite.core.database.bulk import update_rows

CURSORS_LAST = timedelta(days=90)  # At least
# The last row read and its time, which no row of a restored database will share. During a first reading,
# also the end of the log as that began.
CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})(?:-([0-9]{1,18}))?")
START = "0-0"


class CursorExpired(Exception):
    pass


class LogPage(NamedTuple):
    rows: list[Change]  # One for each mark, its latest
    cursor: str
    has_more: bool
    first_read_ends: int  # A removal up to this row is of something that the reader never had.


def read_log(user: User, *, cursor: str | None, limit: int) -> LogPage:
    if cursor:
        after, first_read_ends = _find_place(user, cursor)
    else:
        cursor, after, first_read_ends = START, 0, user.changes.aggregate(end=Max("id"))["end"] or 0
    found = list(user.changes.filter(~Exists(_later()), pk__gt=after).order_by("id")[: limit + 1])
    if rows := found[:limit]:
        cursor = f"{rows[-1].pk}-{to_microseconds(rows[-1].logged_at)}"
        cursor += f"-{first_read_ends}" if rows[-1].pk < first_read_ends else ""
    return LogPage(rows, cursor, len(found) > limit, first_read_ends)


def _find_place(user: User, cursor: str) -> tuple[int, int]:
    if not (parts := CURSOR.fullmatch(cursor)):
        raise ValidationError({"since": _("This isn’t a cursor. Start again without `since`.")})
    after, stamp, first_read_ends = map(int, parts.groups("0"))
    if (
        after
        and to_microseconds(user.changes.filter(pk=after).values_list("logged_at", flat=True).first())
        != stamp
    ):
        raise CursorExpired
    return after, first_read_ends


def _later() -> QuerySet[Change]:
    same = {name: OuterRef(name) for name in ("user", "kind", "subject")}
    return Change.objects.filter(pk__gt=OuterRef("pk"), **same)


def read_decisions(user: User, kind: str, subjects: Collection[str]) -> dict[str, datetime]:
    rows = user.changes.filter(kind=kind, subject__in=list(subjects)).order_by("decided_at")
    times = rows.values_list("subject", "decided_at")
    return {subject: at for subject, stored in times if (at := credible(stored))}


def record_decisions(user: User, kind: str, times: Mapping[str, datetime]) -> None:
    """Replace the time of writing, which is all that a trigger knows. Call it with the member locked."""
    if not times:
        return
    rows = dict(user.changes.filter(kind=kind, subject__in=list(times)).values_list("id", "subject"))
    update_rows(
        Change, ["decided_at"], ((pk, to_microseconds(times[subject])) for pk, subject in rows.items())
    )
    Change.objects.bulk_create(
        Change(user=user, kind=kind, subject=subject, decided_at=times[subject])
        for subject in sorted(times.keys() - rows.values())
    )


@contextmanager
def moving_marks(*, duplicate_id: int, kept_id: int) -> Iterator[None]:
    """Surround a merge, whose deletions no member decided on. What they did decide goes to the kept film."""
    end = Change.objects.aggregate(end=Max("id"))["end"] or 0
    yield
    Change.objects.filter(pk__gt=end, subject__in=[str(duplicate_id), str(kept_id)]).update(decided_at=None)
    Change.objects.bulk_create(
        Change(user_id=row.user_id, kind=row.kind, subject=str(kept_id), decided_at=row.decided_at)
        for row in Change.objects.filter(subject=str(duplicate_id), decided_at__isnull=False)
    )


def compact_log() -> None:
    """Delete rows that were overtaken long ago. The last word on each mark stays, a removal too."""
    old = _later().filter(logged_at__lt=timezone.now() - CURSORS_LAST)
    outdecided = Exists(old.filter(decided_at__gte=OuterRef("decided_at")))
    Change.objects.filter(Q(Exists(old), decided_at=None) | Q(outdecided)).delete()
