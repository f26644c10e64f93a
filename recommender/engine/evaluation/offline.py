"""Score settings: refit them with some ratings hidden, and see whether each model finds those again.

What each signal is worth is learned once, by a *pilot* model, from the ratings that no split hides. All else
is fitted on all of a split's other ratings. Only the members who are scored are a bounded sample.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from recommender.engine.data import YEAR, History, Prediction, Progress, TrainingData, no_progress
from recommender.engine.evaluation.intervals import (
    FEWEST_MEMBERS,
    coverage_estimate,
    mean_estimate,
    ratio_estimate,
)
from recommender.engine.evaluation.list_metrics import ListMetrics, list_metrics
from recommender.engine.evaluation.prediction_metrics import prediction_metrics
from recommender.engine.evaluation.tuning import MOST_RATINGS as TUNING_RATINGS
from recommender.engine.forks import map_in_forks
from recommender.engine.member import Member
from recommender.engine.model import Model, refit
from recommender.engine.ordering import canonical, fair_sample, scramble
from recommender.engine.privacy import shareable
from recommender.engine.ranking.variety import diversity
from recommender.engine.settings import Algorithm, Measure, Transform
from recommender.engine.splits import Split, latest_split, time_split, without

LIST_LENGTHS = (5, 10, 20)
TOP = 10
SCORED_MEMBERS = 1000
EXTRA_OWN_MEMBERS = 500  # A site's own members are usually too few to turn up in the sample.
NEIGHBOUR_MEMBERS, NEIGHBOUR_RATINGS = 100, 1_000_000
FEWEST_RATINGS = 50
NEW_MEMBER_RATINGS = 20
HEAVY_SHARE = 0.1  # of the members
RARE_SHARE = 0.2  # of the ratings
RECENT_YEARS = 3  # up to that of the latest rating
_NO_PICKS = np.empty(0, int)

Metrics = dict[str, Any]  # Plain JSON. None stands in for a figure that has too few ratings behind it.


class SplitName(StrEnum):
    LATEST = "latest"
    TIME = "time"


class Slice(StrEnum):
    EVERYONE = "everyone"
    OWN = "own"
    NEW = "new"
    HEAVY = "heavy"
    RARE = "rare"
    RECENT = "recent"
    UNRATED = "unrated"


@dataclass(frozen=True)
class Outcome:
    """What one model says to one member, beside what the member really did."""

    picks: np.ndarray
    hidden: History
    prediction: Prediction  # for the hidden films

    @cached_property
    def likes(self) -> np.ndarray:
        return self.hidden.movie_indices[self.hidden.liked]


@dataclass(frozen=True)
class HeldOut:
    """The members who are scored. It is all that scoring needs of a split, and its size is bounded."""

    histories: list[tuple[History, History]]  # known and hidden: a fair sample first, then extra own members
    is_own: np.ndarray
    totals: Metrics  # of the whole split

    @property
    def sample(self) -> list[tuple[History, History]]:
        return self.histories[:SCORED_MEMBERS]


def make_split(data: TrainingData, name: str) -> Split:
    return latest_split(data) if name == SplitName.LATEST else time_split(data)


def tuning_data(data: TrainingData) -> TrainingData:
    """Leave out what either split hides, so that settings are not chosen on the ratings that score them."""
    cut = np.nanmax(time_split(data).train.ratings.times, initial=-np.inf)
    earlier = latest_split(data).train
    earlier = without(earlier, earlier.ratings.times > cut)
    # Sampled here, once, so that no trial sorts all the ratings and the run holds no second copy of them.
    return fair_sample(replace(earlier, tags=earlier.tags.take(~(earlier.tags.times > cut))), TUNING_RATINGS)


def evaluate_split(
    data: TrainingData, is_own: np.ndarray, name: str, pilot: Model, progress: Progress = no_progress
) -> Metrics:
    """Give every model's metrics for every slice. `is_own` marks the site's own members, by index."""
    train, held_out = _set_aside(make_split(data, name), is_own)
    model = refit(pilot, train, portion(progress, 0, 0.1))
    raters = np.bincount(train.ratings.movie_indices, minlength=len(data.movies))
    n_members = int(np.count_nonzero(np.bincount(train.ratings.member_indices)))
    movie_slices = {
        Slice.RARE: rare_movies(raters),
        Slice.RECENT: data.movies.years > _year_of(data.ratings.times) - RECENT_YEARS,
        Slice.UNRATED: raters == 0,
    }
    by_slice = _ask_every_model(model, held_out, movie_slices, portion(progress, 0.1, 0.7))
    outcomes = by_slice[Slice.EVERYONE]
    evaluator = Evaluator(model, novelty(raters, n_members))
    slices = evaluator.slice_metrics(
        {slice_: _chosen(by_slice.get(slice_, outcomes), rows) for slice_, rows in _slices(held_out).items()}
    )
    metrics = held_out.totals | {
        "slices": slices,
        "member_ndcg": _ndcg(outcomes[Algorithm.BLEND][:SCORED_MEMBERS]),
    }
    if name == SplitName.LATEST and slices[Slice.EVERYONE]["lift"]:
        metrics["neighbours"] = _neighbour_metrics(evaluator, train, held_out, portion(progress, 0.7, 1))
    return metrics


def member_ndcg(data: TrainingData, pilot: Model, progress: Progress = no_progress) -> list[float]:
    """Score other settings on the very members and ratings behind the latest split's `member_ndcg`."""
    train, held_out = _set_aside(latest_split(data), np.zeros(data.ratings.n_members, bool))
    model = refit(pilot, train, progress)
    return _ndcg(map_in_forks(partial(_ask_one_model, model, Algorithm.BLEND), held_out.sample))


def compare(new: Sequence[float], old: Sequence[float]) -> Metrics | None:
    """Pair two sets of members' scores. The new one is `worse` only if the whole interval says so."""
    if len(new) < FEWEST_MEMBERS:
        return None
    change = mean_estimate(np.subtract(new, old))
    return {
        "members": len(new),
        "new": float(np.mean(new)),
        "old": float(np.mean(old)),
        "change": change,
        "worse": bool(change and change["high"] is not None and change["high"] < 0),
    }


def rare_movies(raters: np.ndarray) -> np.ndarray:
    """Mark the least-rated films that together have at most RARE_SHARE of the ratings."""
    ratings_up_to = np.cumsum(np.bincount(raters, raters))
    return ratings_up_to[raters] <= RARE_SHARE * raters.sum()


def novelty(raters: np.ndarray, n_members: int) -> np.ndarray:
    """Give each film's self-information: 1 bit if half the members rated it, 10 if one in 1,024 did."""
    return -np.log2((raters + 1) / (n_members + 1))


@dataclass(frozen=True)
class Evaluator:
    model: Model
    novelty: np.ndarray

    def slice_metrics(self, by_slice: dict[Slice, dict[Algorithm, list[Outcome]]]) -> Metrics:
        def measure(algorithm: Algorithm) -> Metrics:
            return {slice_: self.model_metrics(given[algorithm]) for slice_, given in by_slice.items()}

        by_model = dict(zip(map(str, Algorithm), map_in_forks(measure, list(Algorithm)), strict=True))
        return {
            str(slice_): {
                "members": len(blend := given[Algorithm.BLEND]),
                "members_with_likes": len(_with_likes(blend)),
                "hidden_ratings": sum(len(outcome.hidden) for outcome in blend),
                "lift": _lift(blend, given[Algorithm.POPULAR]),
                "models": {name: figures[slice_] for name, figures in by_model.items()},
            }
            for slice_, given in by_slice.items()
        }

    def model_metrics(self, outcomes: list[Outcome]) -> Metrics:
        return {"lists": self.ranking_metrics(outcomes), "predictions": _predictions(outcomes)}

    def ranking_metrics(self, outcomes: list[Outcome]) -> Metrics | None:
        """Average over the members who have a hidden like, whatever list they got."""
        outcomes = _with_likes(outcomes)
        if len(outcomes) < FEWEST_MEMBERS:
            return None
        metrics: Metrics = {
            f"{metric}@{k}": mean_estimate(values)
            for k in LIST_LENGTHS
            for metric, values in _metrics(outcomes, k)._asdict().items()
        }
        tops = [outcome.picks[:TOP] for outcome in outcomes]
        novelties = [self.novelty[top].mean() if len(top) else np.nan for top in tops]
        return metrics | {
            "coverage": coverage_estimate(tops, len(self.novelty)),
            "novelty": mean_estimate(np.array(novelties)),
            "diversity": mean_estimate(np.array([diversity(self.model.content, top) for top in tops])),
        }


def _set_aside(split: Split, is_own: np.ndarray) -> tuple[TrainingData, HeldOut]:
    """Keep only what is needed of a split, so that the rest is freed before the fit needs the memory."""
    everyone = np.unique(split.hidden.member_indices)
    everyone = everyone[np.argsort(scramble(everyone))]
    sample, rest = everyone[:SCORED_MEMBERS], everyone[SCORED_MEMBERS:]
    members = np.concatenate([sample, rest[is_own[rest]][:EXTRA_OWN_MEMBERS]])
    histories = list(zip(split.known.histories(members), split.hidden.histories(members), strict=True))
    totals = {
        "training_ratings": len(split.train.ratings),
        "hidden_ratings": len(split.hidden),
        "members_with_hidden_ratings": len(everyone),
    }
    return split.train, HeldOut(histories, is_own[members], totals)


def _slices(held_out: HeldOut) -> dict[Slice, np.ndarray]:
    known = np.array([len(history) for history, _ in held_out.histories], int)
    sampled = np.arange(len(known)) < SCORED_MEMBERS
    heavy = np.quantile(known[sampled], 1 - HEAVY_SHARE) if len(known) else 0
    return {
        Slice.EVERYONE: sampled,
        Slice.OWN: held_out.is_own,
        Slice.NEW: sampled & (known <= NEW_MEMBER_RATINGS),
        Slice.HEAVY: sampled & (known >= heavy) & (known > NEW_MEMBER_RATINGS),
        **dict.fromkeys((Slice.RARE, Slice.RECENT, Slice.UNRATED), sampled),
    }


def _chosen(outcomes: dict[Algorithm, list[Outcome]], members: np.ndarray) -> dict[Algorithm, list[Outcome]]:
    return {
        algorithm: [given[row] for row in np.flatnonzero(members) if len(given[row].hidden)]
        for algorithm, given in outcomes.items()
    }


def _ask_every_model(
    model: Model, held_out: HeldOut, movie_slices: dict[Slice, np.ndarray], progress: Progress
) -> dict[Slice, dict[Algorithm, list[Outcome]]]:
    """Give each member's outcomes on the whole catalogue, and on each masked part of it alone."""
    answers = map_in_forks(
        partial(_answers, model, movie_slices), held_out.histories, partial(progress, "Scoring members")
    )
    outcomes: dict[Slice, dict[Algorithm, list[Outcome]]] = {
        slice_: {algorithm: [] for algorithm in Algorithm} for slice_ in (Slice.EVERYONE, *movie_slices)
    }
    for (_, hidden), given in zip(held_out.histories, answers, strict=True):
        for slice_, by_algorithm in outcomes.items():
            rows = movie_slices[slice_][hidden.movie_indices] if slice_ in movie_slices else slice(None)
            part = hidden.take(rows)
            for algorithm, (picks, (stars, chances)) in given.items():
                prediction = Prediction(stars[rows], chances[rows])
                by_algorithm[algorithm].append(Outcome(picks.get(slice_, _NO_PICKS), part, prediction))
    return outcomes


def _answers(
    model: Model, movie_slices: dict[Slice, np.ndarray], histories: tuple[History, History]
) -> dict[Algorithm, tuple[dict[Slice, np.ndarray], Prediction]]:
    """Give each model's lists for one member, and what it predicts of their hidden films."""
    known, hidden = histories
    member, likes = Member(model, known), hidden.movie_indices[hidden.liked]
    released = _released(model, hidden)
    masks = {Slice.EVERYONE: released} | {name: released & mask for name, mask in movie_slices.items()}
    # No figure reads a list in which there is nothing to find.
    masks = {name: mask for name, mask in masks.items() if mask[likes].any()}
    return {
        algorithm: (
            {name: member.rank(mask, max(LIST_LENGTHS), algorithm) for name, mask in masks.items()},
            member.predict(hidden.movie_indices, algorithm),
        )
        for algorithm in Algorithm
    }


def _ask_one_model(model: Model, algorithm: Algorithm, histories: tuple[History, History]) -> Outcome:
    known, hidden = histories
    member = Member(model, known)
    picks = member.rank(_released(model, hidden), max(LIST_LENGTHS), algorithm)
    return Outcome(picks, hidden, member.predict(hidden.movie_indices, algorithm))


def _released(model: Model, hidden: History) -> np.ndarray:
    """A member of long ago could not have chosen the films that came out after they left."""
    released = ~(model.content.years > _year_of(hidden.times))
    released[hidden.movie_indices] = True
    return released


def _year_of(times: np.ndarray) -> float:
    """Give the year of the latest time, or NaN if none is known."""
    return float(1970 + np.floor(np.fmax.reduce(times, initial=np.nan) / YEAR))


def _neighbour_metrics(
    evaluator: Evaluator, train: TrainingData, held_out: HeldOut, progress: Progress
) -> list[Metrics]:
    """Score both neighbour models with each measure and transform. So many fits share a bounded sample."""
    train = canonical(shareable(fair_sample(train, NEIGHBOUR_RATINGS)))
    pairs = held_out.sample[:NEIGHBOUR_MEMBERS]

    def score(variant: tuple[Measure, Transform]) -> list[Metrics]:
        measure, transform = variant
        settings = replace(evaluator.model.settings, measure=measure, transform=transform)
        model = evaluator.model.with_neighbours(train, settings)
        about = {"measure": str(measure), "transform": str(transform), "members": len(pairs)}
        return [
            {"model": str(algorithm), **about}
            | evaluator.model_metrics([_ask_one_model(model, algorithm, pair) for pair in pairs])
            for algorithm in (Algorithm.MOVIE_NEIGHBOURS, Algorithm.MEMBER_NEIGHBOURS)
        ]

    variants, report = list(product(Measure, Transform)), partial(progress, "Comparing neighbour models")
    return [row for rows in map_in_forks(score, variants, report) for row in rows]


def _with_likes(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if len(outcome.likes)]


def _metrics(outcomes: list[Outcome], k: int) -> ListMetrics:
    return list_metrics([outcome.picks for outcome in outcomes], [outcome.likes for outcome in outcomes], k)


def _ndcg(outcomes: list[Outcome]) -> list[float]:
    return _metrics(_with_likes(outcomes), TOP).ndcg.tolist()


def _lift(outcomes: list[Outcome], baseline: list[Outcome]) -> Metrics | None:
    """Compare precision at TOP with the baseline's, member by member: as a ratio and as a difference."""
    ours, theirs = (_metrics(_with_likes(given), TOP).precision for given in (outcomes, baseline))
    if len(ours) < FEWEST_MEMBERS:
        return None
    return {"ratio": ratio_estimate(ours, theirs), "difference": mean_estimate(ours - theirs)}


def _predictions(outcomes: list[Outcome]) -> Metrics | None:
    sizes = [len(outcome.hidden) for outcome in outcomes]
    if sum(sizes) < FEWEST_RATINGS:
        return None
    columns = zip(*((outcome.hidden.stars, *outcome.prediction) for outcome in outcomes), strict=True)
    return prediction_metrics(np.repeat(np.arange(len(sizes)), sizes), *map(np.concatenate, columns))


def portion(progress: Progress, start: float, end: float) -> Progress:
    return lambda step, share: progress(step, start + (end - start) * share)
