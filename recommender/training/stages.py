"""The stages of one run: read, tune, evaluate, fit, save, check, and go live or hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models.fields import EPOCH
from recommender.arrays import KnownMovies, read_snapshot
from recommender.engine.evaluation.offline import Metrics, Slice, SplitName, compare
from recommender.engine.evaluation.tuning import tune
from recommender.engine.model import fit
from recommender.engine.settings import Algorithm, Settings
from recommender.models import Evaluation, ModelVersion, TrainingPlan, TrainingRun
from recommender.training.checks import check_scoring, find_collapse
from recommender.training.fan_out import LocalExecutor
from recommender.training.fingerprints import data_fingerprint, fingerprint
from recommender.training.jobs import Inputs
from recommender.training.registry import storage
from recommender.training.registry.versions import check_live_version, make_live
from recommender.training.runs.heartbeat import Monitor
from recommender.training.runs.queue import Kind, Status, finish_run

Hold, Stage = ModelVersion.Hold, TrainingRun.Stage


class Training:
    def __init__(self, monitor: Monitor, executor: type[LocalExecutor], provisional: bool = False) -> None:
        self.provisional = provisional
        self.monitor, self.run, self.make_executor = monitor, monitor.run, executor
        self.evaluation: Evaluation | None = None
        self.survivor: Evaluation | None = None
        self.tuning: dict[str, Any] = {}  # What the plan remembers, once the run has succeeded.

    def carry_out(self) -> None:
        try:
            self._read()
            self._train()
        except BaseException:
            if TrainingRun.objects.running().filter(pk=self.run.pk).exists():
                storage.delete_stray_files()
            raise

    def _read(self) -> None:
        self.monitor.begin(Stage.READ)
        storage.delete_stray_files()
        check_live_version()
        self.plan, self.live = TrainingPlan.objects.current(), ModelVersion.objects.readable().live()
        # A rollback then keeps the live settings, but not the ratings of those who have left.
        is_outdated = self.live is not None and self.live.removals < self.plan.removals
        self.is_refit = is_outdated and bool(self.plan.rolled_back_at) and self.run.kind == Kind.REFRESH
        self.removals = self.plan.removals
        self.earlier = storage.open_version(self.live) if self.live and self.run.kind != Kind.TRIAL else None
        self.snapshot = read_snapshot(self._known_movies())
        self.training_data, self.data = self.snapshot.training_data, data_fingerprint(self.snapshot)
        ratings = self.training_data.ratings
        TrainingRun.objects.filter(pk=self.run.pk).update(
            n_ratings=len(ratings), n_members=ratings.n_members, n_movies=len(self.training_data.movies)
        )
        self.run.refresh_from_db()
        self.executor = self.make_executor(Inputs(self.training_data), self.monitor)

    def _known_movies(self) -> KnownMovies | None:
        """Settings are evaluated on models that start from the films' own features, so those are read."""
        if self.run.kind != Kind.REFRESH:
            return None
        if self.live and self.earlier and self._current_settings() == Settings.from_dict(self.live.settings):
            return KnownMovies(self.earlier.movie_ids, self.live.catalogue_changed_at)
        return None

    def _train(self) -> None:
        if not len(self.training_data.movies):
            return self._finish(lambda: (Status.SKIPPED, _("There are no films yet.")))
        if self.run.kind == Kind.TRIAL:
            self.evaluation = self._evaluate(Settings.from_dict(self.plan.tuned | self.run.trial_overrides))
            return self._finish(lambda: (Status.EVALUATED, self._comparison()))
        collapse = find_collapse(self.run, self.live) if self.live else ""
        settings = self._tune() if self.run.kind == Kind.TUNE and not collapse else self._current_settings()
        is_news = self.live is not None and settings != Settings.from_dict(self.live.settings)
        if "tuned" in self.tuning or (is_news and not collapse and not self.plan.rolled_back_at):
            self.evaluation = self._evaluate(settings)
            self._evaluate_survivor()
        # A provisional model must not make the next refresh look like a repeat.
        digest = fingerprint(self.data, settings.to_dict(), *["provisional"] * self.provisional)
        if same := self._same_version(digest):
            return self._finish(lambda: self._keep(same))
        del self.executor  # With the models that it evaluated.
        version = self._make_version(settings, digest)
        self._finish(lambda: self._release(version, collapse))

    def _current_settings(self) -> Settings:
        wanted = Settings.from_dict(self.plan.tuned | self.plan.overrides)
        if self.live and (self.is_refit or wanted.to_dict() == self.plan.rejected):
            return Settings.from_dict(self.live.settings)
        return wanted

    def _tune(self) -> Settings:
        digest = fingerprint(self.data, self.plan.overrides)
        self.tuning = {
            "tuned_at": timezone.now(),
            "tuned_ratings": len(self.training_data.ratings),
            "tuned_fingerprint": digest,
        }
        if digest == self.plan.tuned_fingerprint:
            return self._current_settings()
        self.monitor.begin(Stage.TUNE)
        settings = tune(
            self.executor.inputs.for_tuning,
            self.plan.overrides,
            self.monitor.report,
            lambda trials: self.executor.map([{"trial": trial} for trial in trials]),
        )
        # An overridden value must not live on as a tuned one after the admin has cleared it.
        found = {name: value for name, value in settings.to_dict().items() if name not in self.plan.overrides}
        self.tuning |= {"tuned": self.plan.tuned | found, "rejected": {}}
        return settings

    def _evaluate(self, settings: Settings) -> Evaluation:
        """Score the settings on both splits and, if they are not the live ones, beside those."""
        self.monitor.begin(Stage.EVALUATE)
        jobs = [{"split": str(name), "settings": settings.to_dict()} for name in SplitName]
        if self.live and Settings.from_dict(self.live.settings) != settings:
            jobs.append({"settings": self.live.settings})
        latest, by_time, *rival = self.executor.map(jobs)
        scores = latest.pop("member_ndcg")
        del by_time["member_ndcg"]
        figures = {
            "splits": {SplitName.LATEST: latest, SplitName.TIME: by_time},
            "against_live": compare(scores, rival[0]) if rival else None,
        }
        return Evaluation(
            run=self.run, settings=settings.to_dict(), figures=figures, headline=_headline(latest)
        )

    def _evaluate_survivor(self) -> None:
        """Where tuning found nothing better, the dashboard still needs fresh figures for what stays live."""
        if self.live and self.run.kind == Kind.TUNE and (self._is_worse() or self.plan.rolled_back_at):
            settings = Settings.from_dict(self.live.settings)
            if self.evaluation and settings.to_dict() != self.evaluation.settings:
                self.survivor = self._evaluate(settings)
                self.survivor.version_number, self.survivor.went_live = self.live.pk, True

    def _is_worse(self) -> bool:
        comparison = self.evaluation and self.evaluation.figures["against_live"]
        return bool(comparison and comparison["worse"])

    def _comparison(self) -> str:
        comparison = self.evaluation and self.evaluation.figures["against_live"]
        if not comparison:
            return ""
        return _("nDCG@10 is %(new)s, against %(old)s for the live settings, on %(members)s members.") % {
            "new": f"{comparison['new']:.3f}",
            "old": f"{comparison['old']:.3f}",
            "members": f"{comparison['members']:,}",
        }

    def _same_version(self, digest: str) -> ModelVersion | None:
        """Find the version that this run would only make again, to the same end."""
        same = ModelVersion.objects.readable().filter(fingerprint=digest)
        held = same if self.plan.rolled_back_at and not self.is_refit else same.filter(hold=Hold.COLLAPSE)
        return same.live() or (self.live and held.first())

    def _make_version(self, settings: Settings, digest: str) -> ModelVersion:
        version = ModelVersion(
            run=self.run,
            settings=settings.to_dict(),
            fingerprint=digest,
            removals=self.removals,
            catalogue_changed_at=self.snapshot.catalogue_changed_at or EPOCH,
        )
        self.monitor.begin(Stage.FIT)
        model = fit(
            self.training_data,
            settings,
            self.monitor.report,
            self.earlier,
            same_movies=not self.snapshot.has_features,
            provisional=self.provisional,
        )
        self.monitor.begin(Stage.SAVE)
        storage.store_model(model, version)
        del model
        self.monitor.begin(Stage.CHECK)
        check_scoring(storage.open_version(version), self.training_data)
        return version

    def _finish(self, conclude: Callable[[], tuple[str, str]]) -> None:
        """Make all the results visible in one step, if the run is still wanted and still has the lease."""
        storage.delete_folder(storage.SHARED_INPUTS)
        with transaction.atomic():
            self.plan = TrainingPlan.objects.locked()
            self.monitor.beat()
            self.monitor.raise_if_stopped()
            if self.tuning:
                TrainingPlan.objects.update(**self.tuning)
            status, message = conclude()
            for evaluation in filter(None, [self.survivor, self.evaluation]):
                evaluation.save()
            finish_run(self.run, status, message)

    def _keep(self, version: ModelVersion) -> tuple[str, str]:
        ModelVersion.objects.filter(pk=version.pk).update(removals=self.removals)
        if self.evaluation:
            self._credit(version)
            return Status.EVALUATED, _(
                "%(version)s already has the best settings found, and the same data."
            ) % {"version": version}
        return Status.SKIPPED, _("Nothing has changed since %(version)s.") % {"version": str(version).lower()}

    def _release(self, version: ModelVersion, collapse: str) -> tuple[str, str]:
        version.hold, reason = self._objection(collapse)
        version.save()
        if version.hold == Hold.WORSE:
            TrainingPlan.objects.update(rejected=version.settings)
        elif not version.hold:
            make_live(version)
            if not self.is_refit:
                TrainingPlan.objects.update(rolled_back_at=None)
        self._credit(version)
        return Status.HELD if version.hold else Status.LIVE, reason

    def _objection(self, collapse: str) -> tuple[str, str]:
        if not ModelVersion.objects.readable().live():
            return "", ""  # Any working model is better than none.
        if collapse:
            return Hold.COLLAPSE, collapse
        if self.plan.rolled_back_at and not (self.is_refit and self.live == ModelVersion.objects.live()):
            return Hold.ROLLBACK, _("A rollback is in force.")
        if self._is_worse():
            return Hold.WORSE, _("Its settings are clearly worse than the live ones. %(comparison)s") % {
                "comparison": self._comparison()
            }
        return "", ""

    def _credit(self, version: ModelVersion) -> None:
        if self.evaluation:
            self.evaluation.version_number, self.evaluation.went_live = version.pk, version.is_live


def _headline(latest: Metrics) -> Metrics | None:
    """Pick out what the top of the dashboard and its trends show."""
    everyone = latest["slices"][Slice.EVERYONE]
    if not everyone["lift"]:
        return None
    headline = {"members": everyone["members_with_likes"], "lift": everyone["lift"]}
    for algorithm in (Algorithm.BLEND, Algorithm.POPULAR):
        lists, predictions = (everyone["models"][algorithm][part] for part in ("lists", "predictions"))
        headline[algorithm] = {name: lists[f"{name}@10"] for name in ("precision", "recall", "ndcg")}
        headline[algorithm]["rmse"] = predictions and predictions["rmse"]
    return headline
