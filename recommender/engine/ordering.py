"""Put ratings in an order that depends on what they say, not on how they were stored."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from recommender.engine.data import History, Ratings, TrainingData


def scramble(keys: np.ndarray) -> np.ndarray:
    """Map integers to uint64 values that look random, one to one (SplitMix64's finaliser)."""
    mixed = keys.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def member_bounds(ratings: Ratings) -> np.ndarray:
    """For ratings grouped by member, member m's are rows bounds[m] to bounds[m + 1]."""
    counts = np.bincount(ratings.member_indices, minlength=ratings.n_members)
    return np.concatenate([[0], np.cumsum(counts)])


def chronological(history: History, salt: int = 0) -> np.ndarray:
    """Give positions from oldest to newest, undated first. Ties fall in an order that means nothing."""
    times = np.where(np.isnan(history.times), -np.inf, history.times)
    return np.lexsort((scramble(history.movie_indices.astype(np.int64) + (salt << 32)), times))


def canonical_order(ratings: Ratings) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows grouped by member and then by time, and a new number for each member (-1 if none).

    Members are ordered by a digest of the films they rated. The first n are therefore a fair sample, and
    a member's number says nothing of who they are.
    """
    grouped = np.argsort(ratings.member_indices, kind="stable")
    bounds = member_bounds(ratings)
    everyone = History(ratings.movie_indices, ratings.stars, ratings.times)
    digests = {}
    for member in np.flatnonzero(np.diff(bounds)).tolist():
        rows = grouped[bounds[member] : bounds[member + 1]]
        history = everyone.take(rows)
        digest = int(scramble(history.movie_indices).sum())
        order = chronological(history, salt=digest >> 40)
        rows[:] = rows[order]
        # Members who rated the same films are told apart by their stars and times.
        digests[member] = (digest, history.stars[order].tobytes(), history.times[order].tobytes())
    members = sorted(digests, key=digests.__getitem__)
    numbers = np.full(ratings.n_members, -1, np.int32)
    numbers[members] = np.arange(len(members))
    return np.concatenate([grouped[:0], *(grouped[bounds[m] : bounds[m + 1]] for m in members)]), numbers


def canonical(data: TrainingData) -> TrainingData:
    """Give the same data in canonical order, with members renumbered. The fitting functions expect it."""
    rows, numbers = canonical_order(data.ratings)
    old, tags = data.ratings.take(rows), data.tags
    ratings = Ratings(
        numbers[old.member_indices], old.movie_indices, old.stars, old.times, int((numbers >= 0).sum())
    )
    taggers, own = np.append(numbers, np.int32(-1))[tags.member_indices], numbers[data.own_members]
    return TrainingData(data.movies, ratings, replace(tags, member_indices=taggers), own[own >= 0])


def first_members(ratings: Ratings, most_ratings: int) -> Ratings:
    """Sample canonical ratings: keep whole members until they hold about this many ratings."""
    if len(ratings) <= most_ratings:
        return ratings
    n_members = int(ratings.member_indices[most_ratings - 1]) + 1
    kept = slice(int(np.searchsorted(ratings.member_indices, n_members)))
    columns = ratings.member_indices, ratings.movie_indices, ratings.stars, ratings.times
    members, movies, stars, times = (column[kept] for column in columns)
    return Ratings(members, movies, stars, times, n_members)


def fair_sample(data: TrainingData, most_ratings: int) -> TrainingData:
    """Keep whole members, in canonical order, and everyone's tags."""
    data = canonical(data)
    ratings = first_members(data.ratings, most_ratings)
    # A copy, since a slice would keep all the ratings in memory. Taggers left out keep their numbers.
    ratings = replace(ratings.take(np.arange(len(ratings))), n_members=data.ratings.n_members)
    return replace(data, ratings=ratings)
