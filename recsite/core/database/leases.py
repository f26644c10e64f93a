"""Work that one process holds at a time: training runs, their parts, and imports.

The holder keeps writing `heartbeat_at` on the work's row. Once that has been silent for the length of the
lease, another process may take over. The database's clock judges, since the hosts' clocks may differ.
"""

from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from recsite.core.clock import recent


def lapsed(lease: timedelta) -> Q:
    """Select the rows that nobody holds."""
    return ~recent("heartbeat_at", lease, Now())


def hold(rows: QuerySet[Any], **fields: Any) -> bool:
    """Take or renew a lease, and tell whether that succeeded.

    `rows` selects the row only while it is free, or still the caller's. Of two takers, one then loses.
    """
    return bool(rows.update(heartbeat_at=Now(), **fields))
