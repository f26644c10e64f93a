"""Choose settings from the installation's own ratings, by hiding some and trying to find them again.

Only the two penalties are searched, since their best values move with the size and density of a site.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from recommender.engine.collaborative.item_scores import ItemScores
from recommender.engine.collaborative.item_weights import fit_item_weights
from recommender.engine.collaborative.timeline import Timeline
from recommender.engine.data import Progress, TrainingData, no_progress
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.forks import map_in_forks
from recommender.engine.ordering import canonical, fair_sample
from recommender.engine.settings import Settings
from recommender.engine.splits import latest_split

Trial = dict[str, Any]  # A setting and the candidates to try, as JSON, to send to any machine.
MapTrials = Callable[[list[Trial]], Iterable[list[float]]]

MOST_RATINGS = 1_000_000  # Larger sites are sampled.
_MOST_MEMBERS = 600
_LEAST_MEMBERS = 30  # With fewer members to try them on, the best settings would only be the luckiest.
_DEPTH = 50  # nDCG this deep orders settings as nDCG@10 does, with less noise.
# Standard errors by which a candidate must win. Of the four that are tried, luck takes any that far in one
# tuning in twenty (Bonferroni).
_MARGIN = 2.24

_OTHER_VALUES = {"ease_penalty": (50, 800), "sequence_penalty": (100, 1600)}
# Candidates are judged by both tables together, as the blend reads them. What suits one table alone often
# only repeats what the other says, and gains the blend nothing.
_ITEM_SCORES = dict.fromkeys(("ease_all", "ease_recent", "sequential_lately", "sequential_just"), 1.0)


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
    trials: list[Trial] = [
        {
            "setting": name,
            "candidates": [(best.to_dict() | {name: v}) for v in (getattr(best, name), *values)],
        }
        for name, values in _OTHER_VALUES.items()
        if name not in fixed
    ]
    progress("Tuning", 0)
    results = map_trials(trials) if map_trials else (run_trial(data, trial) for trial in trials)
    for done, (trial, scores) in enumerate(zip(trials, results, strict=True), 1):
        winner = trial["candidates"][int(np.argmax(scores))]
        best = replace(best, **{trial["setting"]: winner[trial["setting"]]})
        progress("Tuning", done / len(trials))
    return best


def run_trial(data: TrainingData, trial: Trial) -> list[float]:
    """Score each of a trial's candidates, less a margin for the noise in how it differs from the first.

    Higher is better. It depends on nothing but its arguments.
    """
    candidates = [Settings.from_dict(candidate) for candidate in trial["candidates"]]
    ndcg = np.array(_member_ndcg(data, candidates))
    return (ndcg.mean(axis=1) - _MARGIN * (ndcg - ndcg[0]).std(axis=1) / np.sqrt(ndcg.shape[1])).tolist()


def _member_ndcg(data: TrainingData, candidates: list[Settings]) -> list[np.ndarray]:
    """Give each member's nDCG on an inner split, when films are ranked by their item scores."""
    split = latest_split(fair_sample(data, MOST_RATINGS))
    members = np.unique(split.hidden.member_indices)[:_MOST_MEMBERS]
    histories = [(history, Timeline(history)) for history in split.known.histories(members)]
    likes = [hidden.movie_indices[hidden.liked] for hidden in split.hidden.histories(members)]
    ratings = canonical(split.train).ratings
    raters = np.bincount(ratings.movie_indices, minlength=len(data.movies))

    def score(settings: Settings) -> np.ndarray:
        item_weights, lists = fit_item_weights(ratings, raters, settings), []
        for history, timeline in histories:
            scores = ItemScores(item_weights, history, timeline).total(_ITEM_SCORES)
            best = item_weights.head[np.argsort(-scores)]
            lists.append(best[~np.isin(best, history.movie_indices, kind="table")][:_DEPTH])
        return list_metrics(lists, likes, _DEPTH).ndcg

    return map_in_forks(score, candidates)
