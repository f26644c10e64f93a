"""Working through the stages that were asked for, one process at a time."""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import LookUp, OnlineUpdate
from catalog.movies.storing import settle_catalogue
from catalog.signals import training_wanted
from catalog.sources.movielens.downloading import DownloadError
from catalog.sources.movielens.updating import update_ratings
from catalog.sources.online.asking import STAGES, UPDATING, changing_update, current_update, stop_update
from catalog.sources.online.service import Failed, Refused
from catalog.sources.online.stages import Stages, StageStep
from recsite.core.clock import pending
from recsite.core.memory import return_large_blocks
from recsite.core.progress import ProgressLog, Report, silent

logger = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 3
LONGEST_GOOD_FOR = timedelta(days=180)


class Busy(Exception):
    """Another process is doing the work."""


class StageStopped(Exception):
    """The stage is no longer asked for."""


def update_now(*, progress: ProgressLog) -> Report:
    """Do here and now what has been asked for."""
    run = UpdateRun(progress=progress)
    try:
        run.work(waiting=lambda: progress(_("Waiting for the update that is running")))
    except KeyboardInterrupt:
        stop_update()
        raise ValidationError(_("Stopped. What was fetched is kept. Run it again to go on.")) from None
    if run.problems:
        for line in run.report.lines():
            progress(line)
        raise ValidationError([*run.problems, _("What was fetched is kept. Run it again to go on.")])
    if current_update().stopped_stages:
        run.report.notes.append(_("The update is stopped. Run `recsite update` to go on."))
    return run.report


def _give_up() -> None:
    raise Busy


class UpdateRun:
    def __init__(
        self, *, seconds: float = math.inf, only: Sequence[str] = STAGES, progress: ProgressLog = silent
    ) -> None:
        self.deadline, self.only, self.progress = time.monotonic() + seconds, only, progress
        self.report = Report(Counter({"films added": 0, "films given new details": 0}))
        self.problems: dict[str, set[str]] = defaultdict(set)  # The stages that had each
        self.tried: set[str] = set()  # Keys of LookUp rows
        self.failed_stages: set[str] = set()
        self.stage, self.steps_done = "", 0

    @property
    def out_of_time(self) -> bool:
        return bool(self.steps_done) and time.monotonic() > self.deadline

    def stages_left(self) -> list[str]:
        """Those that failed wait for the hourly schedule."""
        return [stage for stage in current_update().stages if stage not in self.failed_stages]

    def work(self, waiting: Callable[[], object] = _give_up) -> None:
        with UPDATING.held(waiting=waiting):
            return_large_blocks()
            self.report.add(Report.from_json(current_update().report))
            self.stages = Stages(self.report, self._check)
            while not self.out_of_time and (left := [s for s in self.stages_left() if s in self.only]):
                self.stage, finished = left[0], False
                try:
                    finished = self._work_on_stage()
                finally:
                    self._record(finished)

    def _record(self, finished: bool) -> None:
        with changing_update() as update:
            if finished:
                update.stages = [stage for stage in update.stages if stage != self.stage]
                update.stopped_stages = [stage for stage in update.stopped_stages if stage != self.stage]
                update.finished_stages = sorted({*update.finished_stages, self.stage})
            update.running_stage = update.status = ""
            others = [[text, stage] for text, stage in update.problems if stage != self.stage]
            own = [[text, self.stage] for text, stages in self.problems.items() if self.stage in stages]
            update.report, update.problems = self.report.to_json(), others + own

    def _work_on_stage(self) -> bool:
        """Tell whether it is done."""
        try:
            if self.stage == "ratings":
                self._update_ratings()
            elif self.stage == "training":
                self._train()
            else:
                return self._do_steps()
            return True
        except StageStopped:
            pass
        except Refused as refusal:
            self._fail(str(refusal))
        except ValidationError as error:
            self._fail(" ".join(error.messages))
            if not isinstance(error, DownloadError):  # Trying again every hour would not help.
                with changing_update() as update:
                    update.stages = [stage for stage in update.stages if stage != self.stage]
        except Exception as error:  # Such as a full disk. The admin's page must not just go on waiting.
            logger.exception("The update failed at the stage “%s”.", self.stage)
            self._fail(f"{type(error).__name__}: {error}")
        return False

    def _fail(self, message: str) -> None:
        self.problems[message].add(self.stage)
        self.failed_stages.add(self.stage)

    def _update_ratings(self) -> None:
        update = current_update()
        report = update_ratings(
            most_ratings=update.most_ratings, source=update.release_path, progress=self._step
        )
        self.report.add(report)
        if report.done:
            self.steps_done += 1
            self._train()  # The other stages can take an hour, and the picks need not wait for them.

    def _train(self) -> None:
        self._step(_("Training"))
        training_wanted.send(None, progress=self._show)

    def _do_steps(self) -> bool:
        """The stage is planned again at its end, for what arrived meanwhile."""
        failures, done_before = 0, self.steps_done
        try:
            while steps := list(getattr(self.stages, self.stage)(self._asked())):
                for step in steps:
                    if self.out_of_time or failures == FAILURES_IN_A_ROW:
                        return False
                    failures = 0 if self._do(step) else failures + 1
        finally:
            if self.steps_done > done_before:
                settle_catalogue()
        return self.stage not in self.failed_stages

    def _asked(self) -> set[str]:
        return self.tried.union(
            LookUp.objects.filter(pending("due_at", LONGEST_GOOD_FOR)).values_list("key", flat=True)
        )

    def _do(self, step: StageStep) -> bool:
        self._step(step.label)
        self.tried.update(step.keys)
        try:
            good_for = step.run()
        except Failed as failure:
            self._fail(str(failure))
            return False
        LookUp.objects.bulk_create(
            [LookUp(key=key, due_at=timezone.now() + good_for) for key in step.keys],
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["due_at"],
        )
        self.steps_done += 1
        return True

    def _step(self, label: str) -> None:
        self._check()
        self._show(label)

    def _show(self, label: str) -> None:
        self.progress(label)
        OnlineUpdate.objects.update(running_stage=self.stage, status=label)

    def _check(self) -> None:
        if self.stage not in current_update().stages:
            raise StageStopped
