"""The pieces of tuning and evaluation. Each is plain JSON, and depends on nothing but the run's inputs."""

from __future__ import annotations

import json
import tempfile
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage

from recommender.engine.data import Movies, Progress, Ratings, Tags, TrainingData
from recommender.engine.evaluation import offline
from recommender.engine.evaluation.tuning import run_trial
from recommender.engine.model import Model, fit
from recommender.engine.settings import Settings

Job = dict[str, Any]
_TABLES = {"movies": Movies, "ratings": Ratings, "tags": Tags}


@dataclass(frozen=True)
class Inputs:
    training_data: TrainingData
    _pilots: dict[Settings, Model] = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_own(self) -> np.ndarray:
        """For each member index: one of the site's own, not an imported rater."""
        return np.isin(np.arange(self.training_data.ratings.n_members), self.training_data.own_members)

    @cached_property
    def for_tuning(self) -> TrainingData:
        return offline.tuning_data(self.training_data)

    def pilot(self, settings: Settings, progress: Progress) -> Model:
        """Both splits start from the same one, so the latest is kept."""
        if settings not in self._pilots:
            self._pilots.clear()
            self._pilots[settings] = fit(self.for_tuning, settings, progress)
        return self._pilots[settings]


def run_job(inputs: Inputs, job: Job, progress: Progress) -> Any:
    if "trial" in job:
        return run_trial(inputs.for_tuning, job["trial"])
    pilot = inputs.pilot(Settings.from_dict(job["settings"]), offline.portion(progress, 0, 0.4))
    progress = offline.portion(progress, 0.4, 1)
    if "split" in job:
        return offline.evaluate_split(inputs.training_data, inputs.is_own, job["split"], pilot, progress)
    return offline.member_ndcg(inputs.training_data, pilot, progress)


def share_inputs(inputs: Inputs, name: str) -> None:
    """Store the inputs, without pickle, so that other workers score the very same ratings."""
    arrays: dict[str, Any] = {"own_members": inputs.training_data.own_members}
    others = {}
    for table in _TABLES:
        for column, value in vars(getattr(inputs.training_data, table)).items():
            if isinstance(value, np.ndarray) and value.dtype != object:
                arrays[f"{table}.{column}"] = value
            else:
                others[f"{table}.{column}"] = value
    arrays["others"] = np.frombuffer(
        json.dumps(others, default=lambda value: value.tolist()).encode(), np.uint8
    )
    with tempfile.TemporaryFile() as file:
        np.savez(file, **arrays)
        default_storage.save(name, File(file))


def fetch_inputs(name: str) -> Inputs:
    with default_storage.open(name) as file, np.load(file, allow_pickle=False) as arrays:
        values = dict(arrays)
    values |= json.loads(values["others"].tobytes())
    values["tags.texts"] = np.array(values["tags.texts"], object)

    def read(table: str, kind: Any) -> Any:
        return kind(*(values[f"{table}.{column.name}"] for column in fields(kind)))

    tables = {table: read(table, kind) for table, kind in _TABLES.items()}
    return Inputs(TrainingData(**tables, own_members=values["own_members"]))
