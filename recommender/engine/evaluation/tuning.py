"""Choose settings from the installation's own ratings, by hiding some and trying to find them again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from recommender.engine.collaborative.item_weights import fit_item_weights
from recommender.engine.collaborative.neighbours import MemberNeighbours, MovieNeighbours, fit_neighbours
from recommender.engine.collaborative.rating_stats import fit_rating_stats
from recommender.engine.content.model import fit_content
from recommender.engine.data import History, Progress, TrainingData, no_progress
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.ordering import canonical, fair_sample
from recommender.engine.ranking.blend import fit_blend
from recommender.engine.ranking.examples import make_examples
from recommender.engine.ranking.reranker import Reranker, largest
from recommender.engine.ranking.signals import Signals, fit_sources
from recommender.engine.settings import Measure, Settings, Transform
from recommender.engine.splits import latest_split

Trial = dict[str, Any]  # A part of the model and settings to try on it, as JSON, to send to any machine.
MapTrials = Callable[[list[Trial]], Iterable[list[float]]]

MOST_RATINGS = 1_000_000  # Larger sites are sampled.
_MOST_MEMBERS = 600
_LEAST_MEMBERS = 30  # With fewer members to try them on, the best settings would only be the luckiest.
_DEPTH = 50  # nDCG this deep orders settings as nDCG@10 does, with less noise.
# Standard errors by which a candidate must win. Of the 23 that are tried, luck takes any that far in one
# tuning in twenty (Bonferroni). Narrow wins are also suspect because trials see only part of the ratings.
_DOUBT = 2.85

# Each search varies some settings of one part. A round starts from the winners of the round before.
_ROUNDS: list[list[tuple[str, dict[str, Iterable[Any]]]]] = [
    [
        ("item_weights", {"ease_penalty": (50, 800)}),
        ("item_weights", {"sequence_penalty": (100, 1600)}),
        ("neighbours", {"measure": Measure, "transform": Transform}),
    ],
    [
        ("blend", {"weight_decay": (0.4, 3)}),
        ("neighbours", {"shrinkage": (0, 50)}),
        ("neighbours", {"movie_neighbours": (30, 300)}),
        ("neighbours", {"member_neighbours": (20, 150)}),
    ],
]


def tune(
    data: TrainingData,
    fixed: Mapping[str, Any],
    progress: Progress = no_progress,
    map_trials: MapTrials | None = None,
) -> Settings:
    """Search the settings that aren't `fixed`. `map_trials` gives `run_trial`'s results, in order."""
    best = Settings.from_dict(fixed)
    if np.count_nonzero(np.bincount(data.ratings.member_indices) >= 5) < _LEAST_MEMBERS:
        return best
    for number, searches in enumerate(_ROUNDS):
        progress("Tuning", number / len(_ROUNDS))
        planned = [(part, changes) for part, grid in searches if (changes := _changes(grid, best, fixed))]
        trials = [
            {"part": part, "candidates": [replace(best, **change).to_dict() for change in ({}, *changes)]}
            for part, changes in planned
        ]
        results = map_trials(trials) if map_trials else (run_trial(data, trial) for trial in trials)
        for done, ((_, changes), (standing, *scores)) in enumerate(zip(planned, results, strict=True), 1):
            if max(scores) > standing:
                best = replace(best, **changes[int(np.argmax(scores))])
            progress("Tuning", (number + done / len(trials)) / len(_ROUNDS))
    return best


def run_trial(data: TrainingData, trial: Trial) -> list[float]:
    """Score each of a trial's candidates, less the doubt about how it differs from the first.

    Higher is better. It depends on nothing but its arguments.
    """
    candidates = [Settings.from_dict(candidate) for candidate in trial["candidates"]]
    parts = {"item_weights": _try_item_weights, "neighbours": _try_neighbours, "blend": _try_blend}
    marks = np.array(list(parts[trial["part"]](_Validation(data), candidates)))
    return (marks.mean(axis=1) - _DOUBT * (marks - marks[0]).std(axis=1) / np.sqrt(marks.shape[1])).tolist()


def _changes(
    grid: dict[str, Iterable[Any]], start: Settings, fixed: Mapping[str, Any]
) -> list[dict[str, Any]]:
    free = {name: values for name, values in grid.items() if name not in fixed}
    changes = (dict(zip(free, values, strict=True)) for values in product(*free.values()))
    return [change for change in changes if replace(start, **change) != start]


class _Validation:
    """The inner split, and the members whose hidden likes judge a ranking."""

    def __init__(self, data: TrainingData) -> None:
        split = latest_split(fair_sample(data, MOST_RATINGS))
        members = np.unique(split.hidden.member_indices)[:_MOST_MEMBERS]
        self.train, self.histories = canonical(split.train), split.known.histories(members)
        self.likes = [hidden.movie_indices[hidden.liked] for hidden in split.hidden.histories(members)]

    def of_lists(self, lists: Iterable[np.ndarray]) -> np.ndarray:
        return list_metrics(list(lists), self.likes, _DEPTH).ndcg

    def of_scores(self, scores: Iterable[np.ndarray]) -> np.ndarray:
        """Takes a score for every film, for each judge in turn."""
        return self.of_lists(map(_best_unrated, scores, self.histories))


def _best_unrated(scores: np.ndarray, history: History) -> np.ndarray:
    scores = scores.copy()
    scores[history.movie_indices] = -np.inf
    best = largest(scores, _DEPTH)
    return best[np.argsort(-scores[best], kind="stable")]


def _try_item_weights(validation: _Validation, candidates: list[Settings]) -> Iterator[np.ndarray]:
    sources = fit_sources(validation.train, fit_content(validation.train), candidates[0])
    for number, settings in enumerate(candidates):
        if number:
            item_weights = fit_item_weights(validation.train.ratings, sources.stats.raters[:-1], settings)
            sources = replace(sources, item_weights=item_weights)
        yield validation.of_scores(
            Signals(sources, history).retrieval_scores for history in validation.histories
        )


def _try_neighbours(validation: _Validation, candidates: list[Settings]) -> Iterator[np.ndarray]:
    ratings, movies = validation.train.ratings, validation.train.movies
    popular = fit_rating_stats(ratings, len(movies)).popular(movies.fame)
    for settings in candidates:
        neighbours = fit_neighbours(ratings, len(movies), settings)
        scorers = MovieNeighbours(neighbours, popular), MemberNeighbours(neighbours, popular, settings)
        yield np.mean([validation.of_scores(map(one.score, validation.histories)) for one in scorers], axis=0)


def _try_blend(validation: _Validation, candidates: list[Settings]) -> Iterator[np.ndarray]:
    content = fit_content(validation.train)
    sources = fit_sources(validation.train, content, candidates[0])
    examples = make_examples(validation.train, content, candidates[0], no_progress)
    movies, no_bonus = np.arange(len(content)), np.zeros(len(content), np.float32)
    for settings in candidates:
        blend = fit_blend(examples, replace(settings, blend_networks=1), len(validation.train.ratings))
        yield validation.of_lists(
            Reranker(blend, Signals(sources, history)).order(
                np.delete(movies, history.movie_indices), no_bonus, _DEPTH
            )
            for history in validation.histories
        )
