"""One list for several members."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from recommender.engine.variety import vary

if TYPE_CHECKING:
    from recommender.engine.member import Member

LEAST_CHANCE = 0.5  # Below this, a member is likelier to dislike a film than to like it.
_CANDIDATES = 200  # From each member's own list
_RANK_DAMPING = 10  # Keeps one member's very first pick from outweighing all the others' views.


def rank_for_group(members: Sequence[Member], allowed: np.ndarray, count: int) -> np.ndarray:
    """Order the allowed films that nobody is likely to dislike.

    A film's merit is its mean log rank in the members' own orders, which says who would choose it,
    plus the log chance of the member least likely to enjoy it ("least misery").
    """
    films = np.unique(np.concatenate([member.rank(allowed, count + _CANDIDATES) for member in members]))
    if not len(films):
        return films
    least = np.min([member.predict(films).chance for member in members], axis=0)
    films, least = films[least >= LEAST_CHANCE], least[least >= LEAST_CHANCE]
    if not len(films):
        return films
    ranks = np.array([np.argsort(np.argsort(-member.score(films), kind="stable")) for member in members])
    merits = 2 * np.log(least) - np.log(ranks + _RANK_DAMPING).mean(axis=0)
    acceptable = np.zeros_like(allowed)
    acceptable[films] = True
    return vary(members[0].model.content, films[np.argsort(-merits, kind="stable")], acceptable, count)
