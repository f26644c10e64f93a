"""How good each member's list is, judged by the films they went on to like."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class ListMetrics(NamedTuple):
    """One value a member in each field."""

    precision: np.ndarray
    recall: np.ndarray
    ndcg: np.ndarray


def list_metrics(lists: Sequence[np.ndarray], likes: Sequence[np.ndarray], k: int) -> ListMetrics:
    """Score the first k films of each list against that member's hidden likes.

    The missing places of a short list count as misses. A member with no hidden like scores 0.
    """
    hits = np.zeros((len(lists), k))
    for row, (shown, liked) in enumerate(zip(lists, likes, strict=True)):
        hits[row, : len(shown)] = (shown[:k, None] == liked).any(axis=1)
    n_likes = np.array([max(len(liked), 1) for liked in likes], int)
    discounts = 1 / np.log2(np.arange(k) + 2)
    ideal = np.cumsum(discounts)[np.minimum(n_likes, k) - 1]
    return ListMetrics(hits.sum(1) / k, hits.sum(1) / n_likes, hits @ discounts / ideal)
