"""Bayes' rule one feature at a time, from a member's share of likes to the chance the site shows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.engine.content.billing import LEADING
from recommender.engine.content.features import WORD
from recommender.engine.content.naive_bayes import log, posterior
from recommender.engine.content.taste import DISLIKE, LIKE, Taste
from recommender.engine.data import Feature
from recommender.engine.explain.evidence import Evidence, gather_evidence
from recommender.engine.member import Member

MOST_FEATURES = 4
_NOTICEABLE = 0.02  # Log-odds. Less moves the chance by under half a point.


class StepKind(StrEnum):
    PRIOR = "prior"
    FEATURE = "feature"
    EVERYTHING_ELSE = "everything_else"


@dataclass(frozen=True)
class Step:
    """One use of Bayes' rule: after = before × if_liked / (before × if_liked + (1 − before) × if_disliked).

    The prior's step starts from 50%. Its likelihoods, like those of everything else, are the pair
    that sums to 1 and has the step's effect.
    """

    kind: StepKind
    before: float
    after: float
    if_liked: float  # P(feature | like), as smoothed and used.
    if_disliked: float
    evidence: Evidence
    feature: Feature | None = None


def explain(member: Member, movie_index: int) -> list[Step]:
    """Give the prior, the features that matter most, and a last step to the member's chance of liking."""
    steps = bayes_steps(member.taste, movie_index)
    like_probabilities = member.predict(np.array([movie_index], np.int32)).like_probability
    return [
        *steps,
        _bridge(StepKind.EVERYTHING_ELSE, member.taste, steps[-1].after, float(like_probabilities[0])),
    ]


def bayes_steps(taste: Taste, movie_index: int) -> list[Step]:
    """Give the prior, then the film's weightiest features from the broadest to the narrowest."""
    steps = [_bridge(StepKind.PRIOR, taste, 0.5, float(taste.prior[LIKE]))]
    for entry in _weightiest_entries(taste, movie_index):
        steps.append(_update(taste, entry, steps[-1].after))
    return steps


def _weightiest_entries(taste: Taste, movie_index: int) -> list[int]:
    content, entries = taste.content, taste.content.entries(movie_index)
    slots = taste.slots[content.columns[entries]]
    weights = np.abs(content.weights[entries] * taste.evidence[slots])
    met = taste.counts[LIKE, slots] + taste.counts[DISLIKE, slots] > 0
    shown = np.flatnonzero(met & (weights >= _NOTICEABLE) & (content.billing[entries] >= LEADING))
    best = shown[np.argsort(-weights[shown], kind="stable")[:MOST_FEATURES]]
    return (
        entries.start + best[np.argsort(content.kinds[content.columns[entries]][best], kind="stable")]
    ).tolist()


def _likelihoods(taste: Taste, entry: int) -> np.ndarray:
    """Give the two likelihoods whose ratio is this entry's whole part in `Taste.log_odds`.

    Counting a feature with weight w raises its likelihoods to the power w. Multiplying both by
    rate^(1 − w) leaves their ratio alone and keeps them near the shares that the member can count.
    """
    content = taste.content
    column = content.columns[entry]
    kind, slot = content.kinds[column], taste.slots[column]
    weight = float(content.weights[entry]) * taste.settings.trust[kind]
    likelihoods = taste.likelihoods[:, slot].astype(float).clip(0, 1)
    likelihoods = likelihoods**weight * float(taste.own_rates[slot]) ** (1 - weight)
    if kind == WORD:  # From a share of words to a share of films.
        likelihoods *= taste.per_movie[slot]
    return likelihoods / max(likelihoods.max(), 1)


def _update(taste: Taste, entry: int, before: float) -> Step:
    likelihoods, column = _likelihoods(taste, entry), taste.content.columns[entry]
    return Step(
        kind=StepKind.FEATURE,
        before=before,
        after=float(posterior(np.array([before, 1 - before]), log(likelihoods))[LIKE]),
        if_liked=float(likelihoods[LIKE]),
        if_disliked=float(likelihoods[DISLIKE]),
        evidence=gather_evidence(taste, column),
        feature=taste.content.feature(column),
    )


def _bridge(kind: StepKind, taste: Taste, before: float, after: float) -> Step:
    if_liked, if_disliked = posterior(np.array([after, 1 - after]), -log(np.array([before, 1 - before])))
    return Step(kind, before, after, float(if_liked), float(if_disliked), gather_evidence(taste))
