"""Make the blend's training examples: moments in members' histories, and what they rated next.

A signal looks better than it is on ratings that it was fitted on. So examples come from *folds*, each of
which hides some ratings and fits every source of signals afresh without them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from recommender.engine.content.model import ContentModel
from recommender.engine.data import DAY, LIKE_THRESHOLD, YEAR, History, Progress, Ratings, TrainingData
from recommender.engine.forks import map_in_forks
from recommender.engine.ordering import first_members, member_bounds
from recommender.engine.ranking.signals import Signals, Sources, fit_sources, stack
from recommender.engine.settings import Settings
from recommender.engine.splits import without

MOST_RATINGS = 1_500_000  # Larger sites are sampled.
_FOLDS_OF_MEMBERS = 4
# With less than this, examples say more about a few people than about the signals.
_LEAST_MEMBERS, _LEAST_RATINGS = 10, 1000
_BY_TIME_SHARE = 0.33  # of the examples, at most
_CUTS_IN_TIME = (0.45, 0.65, 0.82)  # as shares of all ratings. A large site has members enough for one.
_UNDATED_SHARE, _BY_THE_DAY_SHARE, _STARLESS_SHARE = 0.05, 0.35, 0.04  # of the histories
_NEWCOMER_RATINGS = 18  # Before this many, a member is scored on all that they will rate.
_KEENNESS_POWER = 0.6  # A member's share of the moments grows as this power of the length of their history.
_MOST_RATED_NEXT = 100  # films kept of those rated next, beyond any that are sampled anyway
_ALWAYS_KEPT = 40  # best films by the retrieval score; the rest are sampled ever more thinly


class Moment(NamedTuple):
    """Rows of canonical ratings: start:cut are a member's history, and cut:end what they rated next."""

    start: int
    cut: int
    end: int


class PackedSignals(NamedTuple):
    """Signals as bytes, each over its own range. Examples take most of the memory of training."""

    levels: np.ndarray  # (n_movies, n_signals)
    lows: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, signals: np.ndarray) -> PackedSignals:
        lows = signals.min(axis=0)
        steps = (signals.max(axis=0) - lows) / 255 + np.float32(1e-12)
        return cls(np.rint((signals - lows) / steps).astype(np.uint8, order="C"), lows, steps)


class Example(NamedTuple):
    """A sample of the films that a member had not rated. Each array has one entry a film."""

    names: tuple[str, ...]  # of the signals
    packed: PackedSignals
    retrieval_scores: np.ndarray
    retrieval_ranks: np.ndarray
    sampling_rates: np.ndarray  # of having been sampled
    stars: np.ndarray  # given next, or 0
    n_likes: int  # among all the films rated next

    @property
    def signals(self) -> np.ndarray:
        return self.packed.levels * self.packed.steps + self.packed.lows


def make_examples(
    data: TrainingData, content: ContentModel, settings: Settings, progress: Progress
) -> list[Example]:
    """`data` is in canonical order."""
    if data.ratings.n_members < _LEAST_MEMBERS or len(data.ratings) < _LEAST_RATINGS:
        return []
    rng = np.random.default_rng(0)
    ratings = first_members(data.ratings, MOST_RATINGS)
    data = replace(data, ratings=ratings)
    by_time = list(_folds_by_time(ratings, int(_BY_TIME_SHARE * settings.blend_examples), rng))
    wanted = settings.blend_examples - sum(len(moments) for _, moments in by_time)
    folds = [fold for fold in (*by_time, *_folds_by_member(ratings, wanted, rng)) if fold[1]]

    def examples_of(fold: int) -> list[Example]:
        (hidden, moments), rng = folds[fold], np.random.default_rng([1, fold])
        train = without(data, hidden)
        sources = fit_sources(train, content.refit(train), settings)
        return [example for moment in moments if (example := _example(sources, ratings, moment, rng))]

    by_fold = map_in_forks(examples_of, range(len(folds)), partial(progress, "Learning from hidden ratings"))
    return list(chain.from_iterable(by_fold))


def _folds_by_member(
    ratings: Ratings, wanted: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[Moment]]]:
    """Hide the later ratings of some members, and all the ratings of a few, as if they had just joined."""
    bounds, keenness = member_bounds(ratings).tolist(), _keenness(ratings)
    for fold in range(_FOLDS_OF_MEMBERS):
        hidden, moments = np.zeros(len(ratings), bool), list[Moment]()
        members_left = ratings.n_members * (1 - fold / _FOLDS_OF_MEMBERS)
        n_moments = min(max(round(wanted / members_left), 2), 8)
        for member in range(fold, ratings.n_members, _FOLDS_OF_MEMBERS):
            start, end = bounds[member : member + 2]
            if len(moments) >= wanted:
                break
            size, unseen = end - start, rng.random() < 0.25
            first = max(int(size * (0.3 if unseen else rng.uniform(0.45, 0.7))), 1)
            hidden[start if unseen else start + first : end] = True
            count = max(round(n_moments * keenness[member]), 1)
            cuts = np.unique(np.linspace(first, max(first, 0.88 * size), count).astype(int))
            moments += (_soon(start, start + cut, end) for cut in cuts.tolist() if cut < size)
            moments += (Moment(start, start + cut, end) for cut in (4, 10) if unseen and cut < size)
        wanted -= len(moments)
        yield hidden, moments


def _folds_by_time(
    ratings: Ratings, wanted: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[Moment]]]:
    """Hide everything after a date, and so every rating of the later films and of the later members."""
    dated, bounds = ratings.times[~np.isnan(ratings.times)], member_bounds(ratings).tolist()
    shares = _CUTS_IN_TIME if ratings.n_members < wanted else _CUTS_IN_TIME[1:2]
    for date in np.quantile(dated, shares) if len(dated) else ():
        hidden, moments = ratings.times > date, list[Moment]()
        n_known = np.bincount(ratings.member_indices[~hidden], minlength=ratings.n_members).tolist()
        for start, end, known, keenness in zip(bounds, bounds[1:], n_known, _keenness(ratings), strict=False):
            if len(moments) >= wanted / len(shares):
                break
            if start + known == end:
                continue
            if not known:
                cuts = start + rng.integers([1, 8], [8, _NEWCOMER_RATINGS])
                moments += (Moment(start, cut, end) for cut in cuts.tolist() if cut < end)
            first, count = start + max(known, _NEWCOMER_RATINGS), max(round(2 * keenness), 1)
            spread = 0.1 + 0.8 * (np.arange(count) + rng.random(count)) / count
            cuts = np.unique(first + (end - first) * spread // 1).astype(int)
            moments += (_soon(start, cut, end) for cut in cuts.tolist() if first <= cut < end)
        yield hidden, moments


def _keenness(ratings: Ratings) -> list[float]:
    """Give each member's share of the moments: 1 on average. Keen raters are few, but they come back."""
    shares = np.diff(member_bounds(ratings)) ** _KEENNESS_POWER
    return (shares / shares.mean()).tolist()


def _soon(start: int, cut: int, end: int) -> Moment:
    """Look ahead in proportion to the history: a keen rater gets through more of a list."""
    return Moment(start, cut, min(end, cut + max((cut - start) // 4, 2)))


def _example(sources: Sources, ratings: Ratings, moment: Moment, rng: np.random.Generator) -> Example | None:
    everyone = History(ratings.movie_indices, ratings.stars, ratings.times)
    history, ahead = (
        everyone.take(slice(moment.start, moment.cut)),
        everyone.take(slice(moment.cut, moment.end)),
    )
    if not ahead.liked.any():
        return None
    signals = Signals(sources, _as_people_bring_it(history, rng))
    # Films that were not out yet would teach the blend that nobody wants new films.
    available = ~(sources.content.years > 1970 + np.floor(ahead.times.max() / YEAR))
    available[ahead.movie_indices], available[history.movie_indices] = True, False
    movies = np.flatnonzero(available)
    movies = movies[np.argsort(-signals.retrieval_scores[movies])]
    stars = np.zeros(len(available), np.float32)
    stars[ahead.movie_indices] = ahead.stars
    stars = stars[movies]
    sampling_rates = _sampling_rates(len(available))[: len(movies)]
    sampling_rates = np.where(
        stars > 0, np.maximum(sampling_rates, min(1, _MOST_RATED_NEXT / len(ahead))), sampling_rates
    )
    places = np.flatnonzero(rng.random(len(movies), np.float32) < sampling_rates)
    columns = signals.columns(movies[places])
    return Example(
        tuple(columns),
        PackedSignals.of(stack(columns, tuple(columns))),
        signals.retrieval_scores[movies[places]],
        places,
        sampling_rates[places],
        stars[places],
        int(ahead.liked.sum()),
    )


def _as_people_bring_it(history: History, rng: np.random.Generator) -> History:
    """Blur some histories as exports and households do: dated by the day, undated, or without stars."""
    if (draw := rng.random()) < _UNDATED_SHARE:
        history = replace(history, times=np.full(len(history), np.nan))
    elif draw < _UNDATED_SHARE + _BY_THE_DAY_SHARE:
        history = replace(history, times=history.times // DAY * DAY)
    if rng.random() < _STARLESS_SHARE:
        history = replace(history, stars=np.full_like(history.stars, LIKE_THRESHOLD))
    return history


@cache
def _sampling_rates(n_movies: int) -> np.ndarray:
    return np.minimum(1, (_ALWAYS_KEPT / np.arange(1, n_movies + 1, dtype=np.float32)) ** 1.3)
