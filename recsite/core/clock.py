"""Comparing stored times with a clock that may have been wrong when they were written.

A machine that runs ahead and is then corrected leaves times in the future. Read plainly, each would beat
every later change, hold its lease and put off its job until the clock caught up. So a stored time that a
right clock could not have written counts as unknown: it wins nothing and delays nothing.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

SKEW = timedelta(seconds=30)  # How far the clocks of one site's hosts may differ.


def credible(stored: datetime | None) -> datetime | None:
    """Give the stored time of something that has happened, or None if it is in the future.

    Where the latest wins, compare with this. No skew is allowed: what is done now must always win.
    """
    return stored if stored and stored <= timezone.now() else None


def is_recent(stored: datetime | None, span: timedelta) -> bool:
    """Tell whether something happened within the last `span`."""
    return stored is not None and -SKEW <= timezone.now() - stored < span


def is_pending(deadline: datetime | None, longest: timedelta) -> bool:
    """Tell whether a deadline, which is never set more than `longest` ahead, is still to come."""
    return deadline is not None and is_recent(deadline - longest, longest)


def recent(field: str, span: timedelta, now: Any = None) -> Q:
    """`is_recent` as a filter. `now` may be the database's `Now()`."""
    now = timezone.now() if now is None else now
    return Q(**{f"{field}__gt": now - span, f"{field}__lte": now + SKEW})


def pending(field: str, longest: timedelta) -> Q:
    """`is_pending` as a filter."""
    return recent(field, longest, timezone.now() + longest)
