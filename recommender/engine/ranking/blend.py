"""Learn what each signal is worth to the ranking.

The network learns only a correction to the retrieval rule, so with few examples, or none, the rule remains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from recommender.engine.data import LIKE_THRESHOLD, Columns
from recommender.engine.ranking.examples import Example
from recommender.engine.ranking.network import Batch, Network, trained
from recommender.engine.ranking.signals import stack
from recommender.engine.settings import Settings

_AVERSION_BY_VOTES, _AVERSION_BY_CONTENT = 0.15, 3.0
_WIDTHS = (64, 32)
_PASSES = 5
_LISTS_A_STEP = 16
_LEARNING_RATE = 8e-3
_JITTER = 0.1  # Noise on the inputs keeps a network from recognising single films by their exact figures.
_SCALE_EXAMPLES = 400
_JITTER_OFFSETS = 10_000
_SHALLOW_RANKS, _DEPTH_DISCOUNT = 100, 0.8  # What happens far down a list matters little to its first page.
_GAIN_A_STAR = 0.4  # A five-star hit is worth more than a bare like.
_DISLIKE_MARGIN = 1.0  # To offer a film that the member goes on to dislike is worse than one they pass over.
_AMPLE_RATINGS = 100_000  # The weight decay setting is for a site this large. A smaller one needs more.
_LEVELS = 16  # to a standard deviation. Inputs wait for training as bytes, whose steps the noise hides.
_LEAST_SPREAD = 0.05  # A signal that hardly varied in training is not blown up.


@dataclass(frozen=True, eq=False)
class Scale:
    """Standardises signals, first holding them to the range in which the network was trained."""

    lows: np.ndarray
    highs: np.ndarray
    means: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray) -> Scale:
        means, spreads = sample.mean(axis=0), sample.std(axis=0) + _LEAST_SPREAD
        reach = spreads * np.float32(127 / _LEVELS)
        lows, highs = (
            np.maximum(sample.min(axis=0), means - reach),
            np.minimum(sample.max(axis=0), means + reach),
        )
        return cls(lows, highs, means, 1 / spreads)

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        scaled = np.maximum(signals, self.lows)
        np.minimum(scaled, self.highs, out=scaled)
        scaled -= self.means
        scaled *= self.factors
        return scaled


@dataclass(frozen=True, eq=False)
class Blend:
    names: list[str]  # of the signals that it reads: none, if there was too little to learn from
    scale: Scale
    network: Network

    def scores(self, columns: Columns, inputs: np.ndarray) -> np.ndarray:
        """Give what to add to retrieval scores for the log-odds that each film is the member's next like."""
        # People do go on to watch films like those they disliked, and the network learns that. But a member
        # who says "not this" expects less of it, so that much is not left to the data.
        against = np.maximum(-columns["ease_recent"], 0) + np.maximum(-columns["sequential_votes"], 0)
        unlike = np.maximum(columns["content_close_to_dislikes"] - columns["content_close_to_likes"], 0)
        return self.network(inputs) - _AVERSION_BY_VOTES * against - _AVERSION_BY_CONTENT * unlike

    def gradients(self, inputs: np.ndarray) -> Columns:
        """Give the gradient of the learned part of each film's score with respect to each signal."""
        gradients = self.network.gradients(inputs) * self.scale.factors
        unread = np.zeros(len(gradients), np.float32)
        return defaultdict(lambda: unread, zip(self.names, gradients.T, strict=True))

    def inputs(self, columns: Columns) -> np.ndarray:
        return self.scale(stack(columns, self.names))


class _List(NamedTuple):
    levels: np.ndarray  # the inputs times _LEVELS, as int8
    gains: np.ndarray
    offsets: np.ndarray


def fit_blend(examples: Sequence[Example], settings: Settings, n_ratings: int) -> Blend:
    """`n_ratings` counts the ratings from which the examples were drawn."""
    rng = np.random.default_rng(0)
    if not examples:
        return Blend([], Scale.of(np.zeros((1, 0), np.float32)), Network.silent(0, (1, 1), rng))
    sample = examples[:: max(len(examples) // _SCALE_EXAMPLES, 1)]
    scale = Scale.of(np.concatenate([example.signals for example in sample], dtype=np.float32))
    lists = [_as_list(example, scale) for example in examples]
    weight_decay = settings.weight_decay * max(_AMPLE_RATINGS / n_ratings, 1) ** 0.5
    with ThreadPoolExecutor(2) as pool:
        networks = pool.map(partial(_fit_network, lists, weight_decay), rng.spawn(settings.blend_networks))
        return Blend(list(examples[0].names), scale, Network.mean(list(networks)))


def _as_list(example: Example, scale: Scale) -> _List:
    """Give inputs, gains and fixed offsets for a softmax over the catalogue, estimated from the sample."""
    weights = (1 + example.retrieval_ranks / _SHALLOW_RANKS) ** -_DEPTH_DISCOUNT / example.sampling_rates
    # nDCG@10 asks for ten hits however many likes there are, so a member with many counts for more.
    ideal = (1 / np.log2(np.arange(min(example.n_likes, 10)) + 2)).sum()
    liked = example.stars >= LIKE_THRESHOLD
    gains = liked * (1 + _GAIN_A_STAR * (example.stars - 4)) * weights / np.sqrt(example.n_likes * ideal)
    offsets = example.retrieval_scores + np.log(weights) + _DISLIKE_MARGIN * ((example.stars > 0) & ~liked)
    levels = np.rint(_LEVELS * scale(example.signals)).astype(np.int8)
    return _List(levels, gains.astype(np.float32), offsets.astype(np.float32))


def _fit_network(lists: Sequence[_List], weight_decay: float, rng: np.random.Generator) -> Network:
    orders = [rng.permutation(len(lists)) for _ in range(_PASSES)]
    steps = [
        order[start : start + _LISTS_A_STEP]
        for order in orders
        for start in range(0, len(lists), _LISTS_A_STEP)
    ]
    longest, width = _LISTS_A_STEP * max(len(one.gains) for one in lists), lists[0].levels.shape[1]
    # Drawn once, since fresh noise would take longer than a step.
    noise = _JITTER * rng.standard_normal((longest + _JITTER_OFFSETS, width), np.float32)

    def batches() -> Iterator[Batch]:
        for step in steps:
            chosen = [lists[number] for number in step]
            levels, gains, offsets = (np.concatenate(parts) for parts in zip(*chosen, strict=True))
            inputs = levels * np.float32(1 / _LEVELS)
            inputs += noise[rng.integers(_JITTER_OFFSETS) :][: len(inputs)]
            sizes = np.array([len(one.gains) for one in chosen])
            yield inputs, partial(softmax_gradient, gains, offsets, sizes)

    return trained(Network.silent(width, _WIDTHS, rng), batches(), len(steps), _LEARNING_RATE, weight_decay)


def softmax_gradient(
    gains: np.ndarray, offsets: np.ndarray, sizes: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """The gradient of -Σ gain · log softmax(output + offset), with a softmax for each list."""
    scores, starts = outputs + offsets, np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds * np.repeat(np.add.reduceat(gains, starts) / np.add.reduceat(odds, starts), sizes) - gains
