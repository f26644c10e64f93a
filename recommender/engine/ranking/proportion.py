"""Keep the share of new films in a list near their share of the member's own choices.

A film is *new* if it came out too lately for the site's members to have rated it much. A ranking by score
alone is all of whichever kind is slightly ahead, and less is known of new films, so they would seldom be.
Steck (2018) calls the remedy calibrated recommendation.
"""

from __future__ import annotations

import numpy as np

# Bounds on a list's share, as multiples of the member's. What is to come is newer than what is past.
_LEAST, _MOST = 1.1, 1.4
_ROOM = 0.1  # Whatever their history, a new film that scores well enough may have one place in ten.


def in_proportion(order: np.ndarray, is_new: np.ndarray, share: float) -> np.ndarray:
    """Move new films up or down `order` as little as each start of it needs. Each kind keeps its order."""
    new = is_new[order]
    numbers = np.arange(np.count_nonzero(new))
    if len(numbers) in (0, len(order)):
        return order
    least, most = (min(max(bound, 1e-9), 1) for bound in (_LEAST * share, _MOST * share + _ROOM))
    places = np.flatnonzero(new).clip(numbers / most, (numbers + 0.6) / least).astype(np.int64)
    moved, result = np.zeros(len(order), bool), np.empty_like(order)
    moved[np.minimum(np.maximum(places - numbers, 0), len(order) - len(numbers)) + numbers] = True
    result[moved], result[~moved] = order[new], order[~new]
    return result
