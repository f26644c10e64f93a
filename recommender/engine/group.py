"""One list for several members."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from recommender.engine.member import Member
from recommender.engine.ranking.variety import vary

LEAST_LIKE_PROBABILITY = 0.5  # Below this, a member is likelier to dislike a film than to like it.
_CANDIDATES = 200  # From each member's own list
_RANK_DAMPING = 10  # Keeps one member's very first pick from outweighing all the others' views.


def rank_for_group(members: Sequence[Member], allowed: np.ndarray, count: int) -> np.ndarray:
    """Order the allowed films that nobody is likely to dislike.

    A film's merit is its mean log rank in the members' own orders, which says who would choose it,
    plus the log chance of the member least likely to enjoy it ("least misery").
    """
    movies = np.unique(np.concatenate([member.rank(allowed, count + _CANDIDATES) for member in members]))
    if not len(movies):
        return movies
    least = np.min([member.predict(movies).like_probability for member in members], axis=0)
    movies, least = movies[least >= LEAST_LIKE_PROBABILITY], least[least >= LEAST_LIKE_PROBABILITY]
    if not len(movies):
        return movies
    ranks = np.array([np.argsort(np.argsort(-member.score(movies), kind="stable")) for member in members])
    merits = 2 * np.log(least) - np.log(ranks + _RANK_DAMPING).mean(axis=0)
    acceptable = np.zeros_like(allowed)
    acceptable[movies] = True
    return vary(members[0].model.content, movies[np.argsort(-merits, kind="stable")], acceptable, count)
