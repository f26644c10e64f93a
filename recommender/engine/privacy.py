"""Keep one member's stars from being read back out of what the site tells another."""

from __future__ import annotations

import numpy as np

from recommender.engine.data import TrainingData
from recommender.engine.splits import without

FEWEST_RATERS = 5  # With fewer, whatever is worked out from a film's ratings gives one of them away.


def shareable(data: TrainingData) -> TrainingData:
    """Drop own members' ratings of films that have too few raters. Public data sets always count.

    A model fitted on the rest cannot leak what was dropped, whichever signals it has. The member's own
    picks lose nothing, since a request reads their ratings afresh.
    """
    ratings = data.ratings
    is_own = np.zeros(ratings.n_members, bool)
    is_own[data.own_members] = True
    is_rare = np.bincount(ratings.movie_indices, minlength=len(data.movies)) < FEWEST_RATERS
    private = is_own[ratings.member_indices] & is_rare[ratings.movie_indices]
    return without(data, private) if private.any() else data
