"""The live model, as this process holds it: loaded once, and replaced when another version goes live."""

from __future__ import annotations

import logging
import os
import threading
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from catalog.models.fields import EPOCH, MICROSECOND
from recommender.arrays import read_movie_features
from recommender.engine.model import Model
from recommender.engine.model_files import UnreadableModel
from recommender.models import ModelVersion
from recommender.training.registry.storage import copy_folder, open_version
from recsite.core.database.plain_reads import fetch_rows
from recsite.core.queueing import queue_task

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30  # How soon a live version that would not load is tried again.
PATIENCE_SECONDS = 0.2  # Enough for another thread to take in a few edited films
INSPECT_SECONDS = 1  # How often the mapped files are looked at, since writing to them changes the model.
# Plain SQL, as this runs in most requests and the ORM would take ten times as long as the database.
_WHAT_IS_LIVE = """
    SELECT (SELECT "key" FROM recommender_modelversion WHERE is_live),
           (SELECT MAX(changed_at) FROM catalog_movie)
"""


class Origin(NamedTuple):
    """A model as it was trained, before any later changes to films."""

    trained: Model
    catalogue_changed_at: datetime


@dataclass(frozen=True)
class _Loaded:
    version: ModelVersion
    trained: Model
    files: object  # How its files looked when they were loaded.
    model: Model  # The same, with the films added or edited since.
    catalogue_changed_at: int

    def is_intact(self) -> bool:
        return _describe(copy_folder(self.version.key)) == self.files


class _Holder:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.loaded: _Loaded | None = None
        self.wanted_key: str | None = None
        self.retry_at = self.inspect_at = 0.0

    def get(self, key: str, changed_at: int) -> Model | None:
        loaded, now = self.loaded, time.monotonic()
        if loaded and now >= self.inspect_at:
            self.inspect_at = now + INSPECT_SECONDS
            if not loaded.is_intact():
                loaded = self.loaded = self.wanted_key = None
        if loaded and not self._needs_loading(key) and changed_at <= loaded.catalogue_changed_at:
            return loaded.model
        # One thread does the work. If that is slow, the others carry on with what there is.
        if not self.lock.acquire(timeout=PATIENCE_SECONDS if loaded else -1):
            return loaded.model if loaded else None
        try:
            return self._update(key, changed_at)
        finally:
            self.lock.release()

    def _needs_loading(self, key: str) -> bool:
        return key != self.wanted_key or time.monotonic() >= self.retry_at

    def _update(self, key: str, changed_at: int) -> Model | None:
        loaded = self.loaded
        if self._needs_loading(key):
            loaded = _load_best(key, loaded)
            self.loaded, self.wanted_key = loaded, key
            settled = loaded and loaded.version.key == key
            self.retry_at = float("inf") if settled else time.monotonic() + RETRY_SECONDS
        if loaded and changed_at > loaded.catalogue_changed_at:
            news = read_movie_features(changed_after=loaded.version.catalogue_changed_at)
            model = loaded.trained.with_movies(news)
            self.loaded = loaded = replace(loaded, model=model, catalogue_changed_at=changed_at)
        return loaded.model if loaded else None


_holder = _Holder()


def live_model() -> Model | None:
    """Give the model to serve from, or None if there is no usable one. It costs one small query.

    The same object comes back until the live version or the catalogue changes.
    """
    key, changed_at = what_is_live()
    return _holder.get(key, changed_at or 0) if key else None


def what_is_live() -> tuple[str | None, int | None]:
    """Give the live version's key, and when a film last changed."""
    return fetch_rows(_WHAT_IS_LIVE)[0]


def origin_of(model: Model) -> Origin | None:
    """None if the model has just been replaced."""
    loaded = _holder.loaded
    return (
        Origin(loaded.trained, loaded.version.catalogue_changed_at)
        if loaded and loaded.model is model
        else None
    )


def _load_best(key: str, held: _Loaded | None) -> _Loaded | None:
    """Load the live version or, failing that, the last good one."""
    versions = ModelVersion.objects
    for candidates in (versions.filter(key=key), versions.fallbacks()):
        for version in candidates:
            if held and held.version.key == version.key:
                return held
            if loaded := _load(version):
                return loaded
    return held if held and versions.filter(key=held.version.key).exists() else None


def _load(version: ModelVersion) -> _Loaded | None:
    try:
        model = open_version(version)
    except Exception as error:  # Each kind of storage has its own errors, and none may break a page.
        logger.error("%s was not loaded: %s", version, error)
        if version.is_live and isinstance(error, UnreadableModel):
            queue_task("recommender.tasks.check_live_model")
        return None
    changed_at = (version.catalogue_changed_at - EPOCH) // MICROSECOND
    return _Loaded(version, model, _describe(copy_folder(version.key)), model, changed_at)


def _describe(folder: Path) -> object:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: (entry.stat().st_size, entry.stat().st_mtime_ns) for entry in entries}
    except FileNotFoundError:
        return None
