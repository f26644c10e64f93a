"""The blend as it applies to one member: scores, the films worth scoring, and what each rating adds."""

from __future__ import annotations

import numpy as np

from recommender.engine.ranking.blend import Blend
from recommender.engine.ranking.proportion import in_proportion
from recommender.engine.ranking.signals import Signals

_LANDMARKS = 48  # films of the head, evenly spaced from the most rated to the least


class Reranker:
    def __init__(self, blend: Blend, signals: Signals) -> None:
        self.blend, self.signals = blend, signals
        self._scores = np.full(len(signals.sources.content), np.nan, np.float32)  # Each is worked out once.
        # The network's inputs for the films scored so far, and each film's row there. Reasons need them too.
        self._inputs = np.zeros((0, len(blend.names)), np.float32)
        self._rows = np.full(len(self._scores), -1, np.int32)

    def orders(self, offers: list[np.ndarray], bonus: np.ndarray, count: int, batch: int) -> list[np.ndarray]:
        """Give at least `count` of each mask's films, if it has as many, best first by score plus bonus.

        The network reorders the films by retrieval score in batches.
        """
        retrieval = self.signals.retrieval_scores + bonus
        is_new, share = self.signals.sources.strata.is_new, self.signals.appetite.new_share
        # Half a batch to spare, for the films that variety rules hold back.
        depth = ((count + batch // 2) // batch + 1) * batch

        def retrieve(offered: np.ndarray) -> np.ndarray:
            kinds = (offered & is_new).nonzero()[0], (offered & ~is_new).nonzero()[0]
            best = np.concatenate([kind[largest(retrieval[kind], depth)] for kind in kinds])
            return in_proportion(best[np.lexsort((best, -retrieval[best]))], is_new, share)[:depth]

        def rerank(movies: np.ndarray) -> np.ndarray:
            keys = -(self._scores[movies] + bonus[movies]), np.arange(len(movies)) // batch
            return in_proportion(movies[np.lexsort(keys)], is_new, share)

        candidates = list(map(retrieve, offers))
        self._work_out(np.concatenate(candidates))
        return list(map(rerank, candidates))

    def scores(self, movie_indices: np.ndarray) -> np.ndarray:
        """Training fixes only the differences between one member's scores. Measuring them from the same
        landmark films for everyone makes a score comparable before and after a change of ratings."""
        head = self.signals.sources.item_weights.head
        landmarks = head[:: len(head) // _LANDMARKS + 1]
        self._work_out(np.concatenate([movie_indices, landmarks]))
        return self._scores[movie_indices] - self._scores[landmarks].sum() / max(len(landmarks), 1)

    def _work_out(self, movie_indices: np.ndarray) -> None:
        if len(missing := movie_indices[np.isnan(self._scores[movie_indices])]):
            inputs = self.blend.inputs(columns := self.signals.columns(missing))
            self._rows[missing] = len(self._inputs) + np.arange(len(missing))
            self._inputs = np.concatenate([self._inputs, inputs]) if len(self._inputs) else inputs
            learned = self.blend.scores(columns, inputs)
            self._scores[missing] = self.signals.retrieval_scores[missing] + learned

    def influence(self, movie_indices: np.ndarray) -> np.ndarray:
        """Estimate how far each film's score would fall without each rating."""
        rows = self._rows[movie_indices]
        inputs = (
            self._inputs[rows]
            if (rows >= 0).all()
            else self.blend.inputs(self.signals.columns(movie_indices))
        )
        return self.signals.influence(movie_indices, self.blend.gradients(inputs))


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Give the positions of the `count` largest values, in no order. Of equal values the first are taken."""
    if count >= len(values) or not count:
        return np.arange(min(count, len(values)))
    cut = np.partition(values, -count)[-count]
    found = np.flatnonzero(values >= cut)
    return found if len(found) == count else found[np.argsort(-values[found], kind="stable")[:count]]
