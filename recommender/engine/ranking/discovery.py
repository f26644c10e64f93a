"""What moves a film up or down a list apart from its score, so that picks are discoveries.

Each function gives log-odds, the scale of the blend's scores.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from recommender.engine.collaborative.cold_start import ColdStart

_DIAL = 1.2  # At the end of the dial, a film with e times fewer raters gains this much.
BEST_KNOWN_SHARE = 0.05  # of the catalogue, which the far end of "Hidden gems" leaves out
# Someone who has logged many films but not a classic has most likely seen it, or passed it over.
_CANON_LEAN, _LONG_HISTORY = 0.4, 400
_CANON_AUDIENCE = 3  # On the scale of `log_share`: liked by one member in sixteen.
FREE_SHOWINGS = 3  # days on which a pick may be ignored at no cost
_SINKING_A_DAY, _DEEPEST_SINKING = 0.3, 4.0


class Showings(NamedTuple):
    """The picks that a member has been shown, and on how many days."""

    movie_indices: np.ndarray
    days: np.ndarray


NO_SHOWINGS = Showings(np.zeros(0, np.int32), np.zeros(0))


def dial_bonus(familiarity: np.ndarray, obscurity: float) -> np.ndarray:
    return np.float32(-obscurity * _DIAL) * familiarity


def canon_bonus(cold_start: ColdStart, n_seen: int) -> np.ndarray | float:
    if n_seen <= _LONG_HISTORY:
        return 0
    canon = np.maximum(cold_start.audience - _CANON_AUDIENCE, 0) * (1 - cold_start.coldness)
    return np.float32(-_CANON_LEAN * np.log(n_seen / _LONG_HISTORY)) * canon


def sink_ignored(bonus: np.ndarray, showings: Showings) -> None:
    sinking = _SINKING_A_DAY * (showings.days - FREE_SHOWINGS)
    bonus[showings.movie_indices] -= sinking.clip(0, _DEEPEST_SINKING)


def too_well_known(
    places: np.ndarray, previous_parts: np.ndarray, offered: np.ndarray, obscurity: float
) -> np.ndarray:
    """Mark the films that are no gems at this setting of the dial. `places` count from the best known."""
    barred = places < BEST_KNOWN_SHARE * len(places) * obscurity**3
    # Nor is the sequel to a film that the member has yet to see, and now won't be offered.
    sequels = np.flatnonzero((previous_parts >= 0) & offered[previous_parts])
    while (newly := barred[previous_parts[sequels]] & ~barred[sequels]).any():
        barred[sequels[newly]] = True
    return barred
