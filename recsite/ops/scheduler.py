"""Celery beat's scheduler, which keeps no file: every task is safe to repeat, and is due at start-up."""

from datetime import UTC, datetime
from typing import Any

from celery import beat

from recsite.core.clock import credible

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Scheduler(beat.Scheduler):
    def setup_schedule(self) -> None:
        super().setup_schedule()
        self._make_all_due()

    def tick(self, *args: Any, **kwargs: Any) -> float:
        if not all(credible(entry.last_run_at) for entry in self.schedule.values()):
            self._make_all_due()
        return super().tick(*args, **kwargs)

    def _make_all_due(self) -> None:
        for entry in self.schedule.values():
            entry.last_run_at = LONG_AGO
        self.populate_heap()
