"""Hide some ratings, so that a model fitted on the rest can be scored on them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.data import Ratings, TrainingData
from recommender.engine.ordering import canonical_order


@dataclass(frozen=True)
class Split:
    """Members keep their numbers. `known.histories(members)` gives what to score each member from."""

    train: TrainingData  # what a model may be fitted on
    known: Ratings  # the training ratings, and those that newcomers gave afterwards
    hidden: Ratings


def latest_split(data: TrainingData, share: float = 0.2) -> Split:
    """Hide the latest `share` of each member's ratings, rounded down."""
    ratings = data.ratings
    counts = np.bincount(ratings.member_indices, minlength=ratings.n_members)
    kept = counts - np.floor(counts * share + 1e-9)
    hidden = _positions(ratings) >= kept[ratings.member_indices]
    train = without(data, hidden)
    return Split(train, train.ratings, ratings.take(hidden))


def time_split(data: TrainingData, share: float = 0.2, told: int = 10) -> Split:
    """Hide the latest `share` of all dated ratings.

    A newcomer, who rated nothing before the cut, tells their first `told` ratings: those are known when
    they are scored, but the model is not fitted on them.
    """
    ratings = data.ratings
    dated = ratings.times[~np.isnan(ratings.times)]
    cut = np.quantile(dated, 1 - share) if len(dated) else np.inf
    later = ratings.times > cut
    settled = np.bincount(ratings.member_indices[~later], minlength=ratings.n_members) > 0
    hidden = later & (settled[ratings.member_indices] | (_positions(ratings) >= told))
    train = without(data, later)
    train = replace(train, tags=train.tags.take(~(train.tags.times > cut)))
    return Split(train, ratings.take(~hidden), ratings.take(hidden))


def without(data: TrainingData, hidden: np.ndarray) -> TrainingData:
    """Drop the masked ratings, and the tags that those members put on those films."""
    ratings, tags, n_movies = data.ratings, data.tags, len(data.movies)
    by_taggers = hidden & np.isin(ratings.member_indices, tags.member_indices)
    pairs = ratings.member_indices[by_taggers].astype(np.int64) * n_movies + ratings.movie_indices[by_taggers]
    tagged = tags.member_indices.astype(np.int64) * n_movies + tags.movie_indices
    return replace(data, ratings=ratings.take(~hidden), tags=tags.take(~np.isin(tagged, pairs)))


def _positions(ratings: Ratings) -> np.ndarray:
    """Give each rating's place among its member's ratings, counting from 0 for the oldest."""
    rows, numbers = canonical_order(ratings)
    owners = numbers[ratings.member_indices[rows]]
    counts = np.bincount(owners)
    positions = np.empty(len(rows), np.int32)
    positions[rows] = np.arange(len(rows)) - (np.cumsum(counts) - counts)[owners]
    return positions
