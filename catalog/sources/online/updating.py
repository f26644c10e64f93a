"""Working through the stages that were asked for, one process at a time."""

import math
import time
import uuid
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from catalog.models import LookUp, OnlineUpdate
from catalog.movies.storing import settle_catalogue
from catalog.sources.online.asking import STAGES, change_stages
from catalog.sources.online.service import Failed, Refused
from catalog.sources.online.stages import Stages, Step
from recsite.core.clock import pending
from recsite.core.progress import Progress, Report, silent

FAILURES_IN_A_ROW = 3
LONGEST_GOOD_FOR = timedelta(days=180)
SPARE_SECONDS = 30  # For storing an answer.


class Busy(ValidationError):
    """Another process is doing the work."""


def update_online(*, progress: Progress) -> Report:
    """Do every stage here and now."""
    change_stages(add=STAGES)
    run = Run(progress=progress)
    run.work()
    if run.problems:
        raise ValidationError([*run.problems, "What was fetched is kept. Run it again to go on."])
    return run.report


class Run:
    def __init__(self, *, seconds: float = math.inf, progress: Progress = silent) -> None:
        self.deadline, self.progress = time.monotonic() + seconds, progress
        self.report, self.problems = Report(), dict[str, None]()
        self.report.done.update({"films added": 0, "films given new details": 0})
        self.stages = Stages(self.report, self._hold)
        self.holder = uuid.uuid4().hex
        self.mine = OnlineUpdate.objects.filter(holder=self.holder)
        self.tried: set[str] = set()
        self.steps_done = 0

    @property
    def out_of_time(self) -> bool:
        return bool(self.steps_done) and time.monotonic() > self.deadline

    def work(self) -> None:
        now = timezone.now()
        free = OnlineUpdate.objects.exclude(pending("held_until", OnlineUpdate.LONGEST_HOLD))
        if not free.update(holder=self.holder, held_until=now + timedelta(seconds=SPARE_SECONDS)):
            raise Busy("Another update is running. If it was killed, this one can start in two minutes.")
        status = "Interrupted."
        try:
            begun = set()
            while not self.out_of_time and (waiting := [s for s in change_stages() if s not in begun]):
                begun.add(waiting[0])
                self._work_on(waiting[0])
            status = "\n".join([*self.report.lines(), *self.problems])
        finally:
            self.mine.update(holder="", held_until=timezone.now(), status=status)

    def _work_on(self, stage: str) -> None:
        try:
            if self._do_steps(stage):
                change_stages(remove=[stage])
        except Refused as refusal:
            self.problems[str(refusal)] = None
        finally:
            settle_catalogue()

    def _do_steps(self, stage: str) -> bool:
        """Tell whether the stage is finished. It is planned again at the end, for what arrived meanwhile."""
        finished, failures = True, 0
        while steps := list(getattr(self.stages, stage)(self._asked())):
            for step in steps:
                if self.out_of_time or failures == FAILURES_IN_A_ROW or stage not in change_stages():
                    return False
                failures = 0 if self._do(step) else failures + 1
                finished = finished and not failures
        return finished

    def _asked(self) -> set[str]:
        return self.tried.union(
            LookUp.objects.filter(pending("due_at", LONGEST_GOOD_FOR)).values_list("key", flat=True)
        )

    def _do(self, step: Step) -> bool:
        self.progress(step.label)
        self.mine.update(status=step.label)
        self.tried.update(step.keys)
        try:
            good_for = step.run()
        except Failed as failure:
            self.problems[str(failure)] = None
            return False
        LookUp.objects.bulk_create(
            [LookUp(key=key, due_at=timezone.now() + good_for) for key in step.keys],
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["due_at"],
        )
        self.steps_done += 1
        return True

    def _hold(self, seconds: float) -> None:
        if not self.mine.update(held_until=timezone.now() + timedelta(seconds=seconds + SPARE_SECONDS)):
            raise Busy("Another process took over the update while this one was stalled.")
