"""Learn what each signal is worth: one network ranks films, and another predicts stars and chance.

Both learn only a correction to a fixed rule, so with few examples, or none, the rule is what remains.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from recommender.engine.collaborative.scorers import ODDS_PER_STAR
from recommender.engine.data import HIGHEST_STARS, LIKE_THRESHOLD, LOWEST_STARS, NEUTRAL_STARS, Prediction
from recommender.engine.ranking.examples import Example
from recommender.engine.ranking.network import Batch, Network, trained
from recommender.engine.ranking.signals import SIGNAL_NAMES
from recommender.engine.settings import Settings

_STARS = SIGNAL_NAMES.index("stars")
_VOTES = [SIGNAL_NAMES.index(name) for name in ("ease_recent", "sequential_votes")]
_NEAR_LIKES, _NEAR_DISLIKES = (
    SIGNAL_NAMES.index(f"content_close_to_{kind}") for kind in ("likes", "dislikes")
)
_AVERSION_BY_VOTES, _AVERSION_BY_CONTENT = 0.15, 3.0
_WIDTHS = (64, 32)
_PASSES = 6
_LISTS_A_STEP = 16
_RATINGS_A_STEP = 256
_RANKER_RATE, _PREDICTOR_RATE = 8e-3, 3e-3
# Jitter on the inputs keeps a network from recognising single films by their exact figures.
_RANKER_JITTER, _PREDICTOR_JITTER = 0.1, 0.2
# The weight_decay setting is for a site of this many ratings or more. A smaller one needs more of it.
_AMPLE_RATINGS = 100_000

_List = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Scale:
    """Standardises signals, first holding them to the range in which the networks were trained."""

    lows: np.ndarray
    highs: np.ndarray
    means: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray) -> Scale:
        return cls(
            sample.min(axis=0), sample.max(axis=0), sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.05)
        )

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        scaled = np.maximum(signals, self.lows)
        np.minimum(scaled, self.highs, out=scaled)
        scaled -= self.means
        scaled *= self.factors
        return scaled


@dataclass(frozen=True, eq=False)
class Blend:
    scale: Scale
    ranker: Network
    predictor: Network

    def scores(self, signals: np.ndarray, retrieval_scores: np.ndarray) -> np.ndarray:
        """Give the log of the odds that each film is the member's next like, less a constant."""
        # People do go on to watch films like those they disliked, and the network learns that. But a member
        # who says "not this" expects less of it, so that much is not left to the data.
        against = np.maximum(-signals[:, _VOTES], 0).sum(axis=1)
        unlike = np.maximum(signals[:, _NEAR_DISLIKES] - signals[:, _NEAR_LIKES], 0)
        aversion = _AVERSION_BY_VOTES * against + _AVERSION_BY_CONTENT * unlike
        return retrieval_scores + self.ranker(self.scale(signals))[:, 0] - aversion

    def gradients(self, signals: np.ndarray) -> np.ndarray:
        """Give the gradient of the learned part of each film's score with respect to its signals."""
        return self.ranker.gradients(self.scale(signals)) * self.scale.factors

    def predict(self, signals: np.ndarray) -> Prediction:
        stars, like_probability = _corrected(signals[:, _STARS], self.predictor(self.scale(signals)))
        return Prediction(stars.clip(LOWEST_STARS, HIGHEST_STARS), like_probability.clip(0.01, 0.99))


def fit_blend(examples: Sequence[Example], settings: Settings, n_ratings: int) -> Blend:
    """`n_ratings` counts the ratings from which the examples were drawn."""
    rng, width = np.random.default_rng(0), len(SIGNAL_NAMES)
    if all(example.far_ahead for example in examples):
        silent = (Network.silent(width, (1, 1), n_outputs, rng) for n_outputs in (1, 2))
        return Blend(Scale.of(np.zeros((1, width), np.float32)), *silent)
    sample = examples[:: max(len(examples) // 800, 1)]
    scale = Scale.of(np.concatenate([example.signals for example in sample], dtype=np.float32))
    lists = [_as_list(example, scale) for example in examples if example.stars.max() >= LIKE_THRESHOLD]
    weight_decay = settings.weight_decay * max(_AMPLE_RATINGS / n_ratings, 1) ** 0.5
    # Ratings given years later are far less predictable, and would make today's chances too timid.
    soon = [example for example in examples if not example.far_ahead]
    signals = np.concatenate([example.signals[example.stars > 0] for example in soon], dtype=np.float32)
    stars = np.concatenate([example.stars[example.stars > 0] for example in soon])
    fit_ranker = partial(_fit_ranker, lists, weight_decay)
    fit_predictor = partial(_fit_predictor, scale(signals), signals[:, _STARS], stars, weight_decay)
    with ThreadPoolExecutor(2) as pool:
        rankers = pool.map(fit_ranker, rng.spawn(settings.blend_networks))
        predictors = pool.map(fit_predictor, rng.spawn(settings.blend_networks))
        return Blend(scale, Network.mean(list(rankers)), Network.mean(list(predictors)))


def _as_list(example: Example, scale: Scale) -> _List:
    """Give inputs, gains and fixed offsets for a softmax over the catalogue, estimated from the sample."""
    # What happens far down the list matters little to the first page.
    weights = (1 + example.retrieval_ranks / 100) ** -0.8 / example.sampling_rates
    # nDCG@10 asks for ten hits however many likes there are, so a member with many counts for more.
    ideal = (1 / np.log2(np.arange(min(example.n_likes, 10)) + 2)).sum()
    liked = example.stars >= LIKE_THRESHOLD
    gains = liked * (1 + 0.4 * (example.stars - 4)) * weights / np.sqrt(example.n_likes * ideal)
    # To offer a film that the member goes on to dislike is worse than to offer one that they pass over.
    offsets = example.retrieval_scores + np.log(weights) + 1.0 * ((example.stars > 0) & ~liked)
    return scale(example.signals), gains.astype(np.float32), offsets.astype(np.float32)


def _fit_ranker(lists: Sequence[_List], weight_decay: float, rng: np.random.Generator) -> Network:
    steps = _steps(len(lists), _LISTS_A_STEP, rng)
    longest = _LISTS_A_STEP * max((len(gains) for _, gains, _ in lists), default=0)
    jitter = _jitter(_RANKER_JITTER, longest, rng)

    def batches() -> Iterator[Batch]:
        for step in steps:
            chosen = [lists[number] for number in step]
            inputs, gains, offsets = (np.concatenate(parts) for parts in zip(*chosen, strict=True))
            sizes = np.array([len(parts[1]) for parts in chosen])
            yield jitter(inputs), partial(_softmax_gradient, gains, offsets, sizes)

    return trained(
        Network.silent(len(SIGNAL_NAMES), _WIDTHS, 1, rng), batches(), len(steps), _RANKER_RATE, weight_decay
    )


def _softmax_gradient(
    gains: np.ndarray, offsets: np.ndarray, sizes: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """The gradient of -Σ gain · log softmax(score), with a softmax for each list."""
    scores, starts = outputs[:, 0] + offsets, np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    expected = odds * np.repeat(np.add.reduceat(gains, starts) / np.add.reduceat(odds, starts), sizes)
    return (expected - gains)[:, None]


def _fit_predictor(
    inputs: np.ndarray, guesses: np.ndarray, stars: np.ndarray, weight_decay: float, rng: np.random.Generator
) -> Network:
    """Minimise the squared error of the stars plus the log loss of the chance."""
    steps = _steps(len(stars), _RATINGS_A_STEP, rng)
    jitter = _jitter(_PREDICTOR_JITTER, _RATINGS_A_STEP, rng)

    def gradient(rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        guess, like_probability = _corrected(guesses[rows], outputs)
        return np.column_stack([guess - stars[rows], like_probability - (stars[rows] >= LIKE_THRESHOLD)])

    batches = ((jitter(inputs[rows]), partial(gradient, rows)) for rows in steps)
    return trained(
        Network.silent(len(SIGNAL_NAMES), _WIDTHS, 2, rng), batches, len(steps), _PREDICTOR_RATE, weight_decay
    )


def _jitter(size: float, most_rows: int, rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    """Give a function that adds noise in place. Drawing fresh noise would take longer than a step."""
    noise = size * rng.standard_normal((most_rows + 10_000, len(SIGNAL_NAMES)), np.float32)
    return lambda inputs: np.add(inputs, noise[rng.integers(10_000) :][: len(inputs)], out=inputs)


def _corrected(stars: np.ndarray, outputs: np.ndarray) -> Prediction:
    return Prediction(stars + outputs[:, 0], expit(ODDS_PER_STAR * (stars - NEUTRAL_STARS) + outputs[:, 1]))


def _steps(n_items: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    orders = [rng.permutation(n_items) for _ in range(_PASSES)]
    return [order[start : start + size] for order in orders for start in range(0, n_items, size)]
