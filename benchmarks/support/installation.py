"""Give benchmarks the films and ratings of the installation that RECSITE_DATA_DIR names."""

from __future__ import annotations

import os

import django

from recommender.engine.data import TrainingData


def read_installation() -> TrainingData:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    from recommender.arrays import read_snapshot

    training_data = read_snapshot().training_data
    if not len(training_data.ratings):
        raise SystemExit("This installation has no ratings. Run import_movielens and enrich first.")
    return training_data
