"""Keep a ranked list from being one franchise or spoiling a series, and measure how varied it is."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush

import numpy as np

from recommender.engine.content.model import ContentModel
from recommender.engine.content.series import PART, SERIES_PART

WINDOW = 10
MOST_OF_A_FRANCHISE = 3  # In each WINDOW places.


def vary(content: ContentModel, order: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    """Give the first `count` of `order`, best first, holding back a film only while it breaks a rule.

    `allowed` marks the films that the member may be offered, so not those they have seen. A sequel
    waits for its allowed earlier parts; one that `order` lacks joins it at the end. A franchise
    exceeds its share of a window only when nothing else is left. Asking for more never changes the
    start of the list.
    """
    movies = order.tolist()
    ready = list(range(len(movies)))  # A heap of places in `films`.
    known, shown = set(movies), dict[int, None]()
    waiting: dict[int, list[int]] = defaultdict(list)
    crowded: list[int] = []
    in_window: dict[int, int] = defaultdict(int)
    previous, franchises = content.previous_parts.data, content.franchises.data  # Quick to index.
    while len(shown) < count and (ready or crowded):
        forced = not ready
        place = heappop(crowded if forced else ready)
        movie = movies[place]
        earlier = _earlier_part(content, movie, allowed) if previous[movie] >= 0 else -1
        if earlier >= 0 and earlier not in shown:
            waiting[earlier].append(place)
            if earlier not in known:
                known.add(earlier)
                heappush(ready, len(movies))
                movies.append(earlier)
            continue
        franchise = franchises[movie]
        if in_window[franchise] >= MOST_OF_A_FRANCHISE and not forced:
            heappush(crowded, place)
            continue
        shown[movie] = None
        in_window[franchise] += 1
        released = waiting.pop(movie, [])
        if len(shown) % WINDOW == 0:
            released, crowded = released + crowded, []
            in_window.clear()
        for place in released:
            heappush(ready, place)
    return np.array(list(shown), np.int32)


def _earlier_part(content: ContentModel, movie: int, allowed: np.ndarray) -> int:
    earlier = int(content.previous_parts[movie])
    while earlier >= 0 and not allowed[earlier]:
        earlier = int(content.previous_parts[earlier])
    # An order guessed from the cast is wrong if most people watch this film without that one.
    if (
        earlier >= 0
        and not (content.title_keys[movie, PART] or content.title_keys[movie, SERIES_PART])
        and 2 * content.raters[earlier] < content.raters[movie]
    ):
        return -1
    return earlier


def diversity(content: ContentModel, movie_indices: np.ndarray) -> float:
    """Give the mean TF-IDF cosine distance between a list's films: 0 if all alike, NaN for under two."""
    if len(movie_indices) < 2:
        return float("nan")
    pairs = content.cosines(movie_indices)[np.triu_indices(len(movie_indices), k=1)]
    return float(np.clip(1 - pairs.mean(), 0, 1))
