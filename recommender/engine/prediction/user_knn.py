"""What the members who rate like this one made of a film, beyond the rest (Resnick and others, 1994).

Similarity is the cosine of residuals over the films that both have rated, so it measures agreeing *against*
the crowd: two people who both liked a film that everyone likes have little in common.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from recommender.engine.data import LIKE_THRESHOLD, Ratings
from recommender.engine.privacy import FEWEST_RATERS

NEAREST = 20  # of a film's raters
_FEWEST_SHARED = 3  # films, for two members to be compared
_SHRINKAGE = 25  # A similarity that rests on this many shared films is halved.
_DAMPING = 0.5  # Similarity imagined for a neighbour with nothing to add.


class Votes(NamedTuple):
    """One value a film. All are 0 where too few neighbours have rated it to hide any one of them."""

    lifts: np.ndarray  # Stars
    voters: np.ndarray
    likes: np.ndarray


@dataclass(frozen=True, eq=False)
class UserKnn:
    """Film i's ratings are rows starts[i]:starts[i + 1]. Members have no identities, and ratings no times."""

    n_members: int
    starts: np.ndarray
    members: np.ndarray
    residuals: np.ndarray
    liked: np.ndarray

    def similarities(self, movie_indices: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Compare one member's ratings with every stored member's: (n_members,), from 0 to 1."""
        ratings = np.array(movie_indices, np.int32), np.array(residuals, np.float32)
        return _similarities(self.starts, self.members, self.residuals, self.n_members, *ratings)

    def votes(self, similarities: np.ndarray, movie_indices: np.ndarray) -> Votes:
        stored = self.starts, self.members, self.residuals, self.liked
        return Votes(*_votes(*stored, similarities, np.array(movie_indices, np.int32)))


def fit_user_knn(ratings: Ratings, residuals: np.ndarray, n_movies: int) -> UserKnn:
    order = np.argsort(ratings.movie_indices, kind="stable")
    arrays = (
        np.append(0, np.bincount(ratings.movie_indices, minlength=n_movies).cumsum()),
        ratings.member_indices[order].astype(np.uint32),
        residuals[order].astype(np.float32),
        ratings.stars[order] >= LIKE_THRESHOLD,
    )
    for array in arrays:
        array.flags.writeable = False  # As when memory-mapped, so that Numba compiles each kernel once.
    return UserKnn(ratings.n_members, *arrays)


@njit(cache=True, nogil=True)
def _similarities(
    starts: np.ndarray,
    members: np.ndarray,
    residuals: np.ndarray,
    n_members: int,
    movies: np.ndarray,
    own: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((n_members, 4), np.float32)
    for position, movie in enumerate(movies):
        if movie + 1 < len(starts):
            mine = own[position]
            for row in range(np.uint32(starts[movie]), np.uint32(starts[movie + 1])):
                member, theirs = members[row], residuals[row]
                sums[member, 0] += mine * theirs
                sums[member, 1] += mine * mine
                sums[member, 2] += theirs * theirs
                sums[member, 3] += 1
    found = np.zeros(n_members, np.float32)
    for other in range(n_members):
        dot, shared = sums[other, 0], sums[other, 3]
        if dot > 0 and shared >= _FEWEST_SHARED:
            cosine = dot / (np.sqrt(sums[other, 1] * sums[other, 2]) + 1e-6)
            found[other] = cosine * shared / (shared + _SHRINKAGE)
    return found


@njit(cache=True, nogil=True)
def _votes(
    starts: np.ndarray,
    members: np.ndarray,
    residuals: np.ndarray,
    liked: np.ndarray,
    similarities: np.ndarray,
    movies: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lifts, voters = np.zeros(len(movies), np.float32), np.zeros(len(movies), np.int32)
    likes, rows = np.zeros(len(movies), np.int32), np.zeros(NEAREST + 1, np.int64)
    weights = np.zeros(NEAREST + 1, np.float32)  # Nearest first. The last place takes whoever drops out.
    for position, movie in enumerate(movies):
        if movie + 1 >= len(starts):
            continue
        count = 0
        for row in range(starts[movie], starts[movie + 1]):
            weight = similarities[members[row]]
            if weight > (weights[NEAREST - 1] if count == NEAREST else 0):
                place = count
                while place and weights[place - 1] < weight:
                    weights[place], rows[place] = weights[place - 1], rows[place - 1]
                    place -= 1
                weights[place], rows[place] = weight, row
                count = min(count + 1, NEAREST)
        if count >= FEWEST_RATERS:
            total, lift = _DAMPING, 0.0
            for place in range(count):
                total += weights[place]
                lift += weights[place] * residuals[rows[place]]
                likes[position] += liked[rows[place]]
            lifts[position], voters[position] = lift / total, count
    return lifts, voters, likes
