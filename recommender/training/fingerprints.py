"""Digests that tell whether a run would only repeat an earlier one."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from recommender.arrays import Snapshot
from recommender.engine.model_files import FORMAT_VERSION
from recommender.engine.ordering import scramble

_CHUNK = 1_000_000


def data_fingerprint(snapshot: Snapshot) -> str:
    """Digest what was read. It doesn't depend on the order in which the database gave the rows."""
    movies, ratings, tags = (
        snapshot.training_data.movies,
        snapshot.training_data.ratings,
        snapshot.training_data.tags,
    )
    total = 0
    for start in range(0, len(ratings), _CHUNK):
        rows = slice(start, start + _CHUNK)
        mixed = scramble(ratings.member_indices[rows])
        for column in (ratings.movie_indices[rows], ratings.stars[rows], ratings.times[rows]):
            mixed = scramble(mixed ^ column.astype(np.float64).view(np.uint64))
        total = (total + int(mixed.sum())) % 2**64
    tagged = sorted(zip(tags.movie_indices.tolist(), tags.texts.tolist(), strict=True))
    return fingerprint(total, tagged, movies.ids.tolist(), str(snapshot.catalogue_changed_at))


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps([FORMAT_VERSION, *parts], sort_keys=True).encode()).hexdigest()
