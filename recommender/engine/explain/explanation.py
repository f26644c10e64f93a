"""The terms of a member's chance of liking a film, told as Bayes' rule one piece of evidence at a time.

To add a term to the log-odds is to multiply the odds by a likelihood ratio, as Bayes' rule does.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from recommender.engine.content.features import WORD
from recommender.engine.content.taste import Taste
from recommender.engine.data import Feature
from recommender.engine.explain.evidence import Evidence, closest_ratings, gather_evidence
from recommender.engine.explain.reasons import Reason
from recommender.engine.member import Member
from recommender.engine.prediction.predictor import Term

MOST_STEPS = 6  # Between the prior and the remainder
_NOTICEABLE = 0.03  # Log-odds. Less moves the chance by under a point.


class StepKind(StrEnum):
    PRIOR = "prior"  # How generous the member is
    RECEPTION = "reception"
    NEIGHBOURS = "neighbours"
    FEATURE = "feature"
    OWN_MOVIES = "own_movies"
    EVERYTHING_ELSE = "everything_else"


class Counted(NamedTuple):
    """What a feature's bare counts say. Caution brings the two shares toward their middle."""

    if_liked: float
    if_disliked: float
    gap_kept: float  # From 0, where the counts are ignored, to 1, where they are taken as they are.


class Tally(NamedTuple):
    """The people behind a step: a film's raters and their mean stars, or neighbours and their likes."""

    people: int
    value: float


@dataclass(frozen=True)
class Update:
    """Bayes' rule: after = before × if_liked / (before × if_liked + (1 − before) × if_disliked)."""

    before: float
    if_liked: float  # P(evidence | like)
    if_disliked: float

    @property
    def after(self) -> float:
        liked = self.before * self.if_liked
        return liked / (liked + (1 - self.before) * self.if_disliked)

    @property
    def log_odds(self) -> float:
        return math.log(self.if_liked / self.if_disliked)


@dataclass(frozen=True)
class Step(Update):
    """Where it has no counts, its likelihoods are the pair that sums to 1 and has its effect."""

    kind: StepKind
    evidence: Evidence
    feature: Feature | None = None
    counted: Counted | None = None
    tally: Tally | None = None


def explain(member: Member, movie_index: int, reason: Reason) -> list[Step]:
    """Give the prior, the largest terms and all that the reason names, and then the remainder."""
    predictor, movies = member.predictor, np.array([movie_index], np.int32)
    terms = {term: float(values[0]) for term, values in predictor.terms(movies).items()}
    totals, votes = gather_evidence(member.taste), predictor.votes(movies)
    raters, stars = int(member.model.content.raters[movie_index]), member.model.content.star_sums[movie_index]
    received, voted = (
        Tally(raters, float(stars) / max(raters, 1)),
        Tally(int(votes.voters[0]), int(votes.likes[0])),
    )
    middle = [_bare_step(StepKind.RECEPTION, terms[Term.RECEPTION], totals, received)]
    if voted.people and (abs(terms[Term.NEIGHBOURS]) >= _NOTICEABLE or reason.against == Term.NEIGHBOURS):
        middle.append(_bare_step(StepKind.NEIGHBOURS, terms[Term.NEIGHBOURS], totals, voted))
    features, taken = _feature_steps(member, movie_index, reason, MOST_STEPS - len(middle) - 1)
    middle += features
    own = terms[Term.OWN_MOVIES] - taken
    if totals.likes + totals.dislikes and (abs(own) >= _NOTICEABLE or reason.movie_indices or reason.against):
        middle.append(_bare_step(StepKind.OWN_MOVIES, own, closest_ratings(predictor, movie_index)))
    steps = [_bare_step(StepKind.PRIOR, terms[Term.GENEROSITY], totals)]
    for step in middle:
        steps.append(replace(step, before=steps[-1].after))
    before, chance = steps[-1].after, predictor.predict(movies).like_probability[0]
    remainder = _bare_step(StepKind.EVERYTHING_ELSE, logit(chance) - logit(before), totals)
    return [*steps, replace(remainder, before=before)]


def feature_step(taste: Taste, column: int, log_odds: float) -> Step:
    """Show a feature's term as its bare counts, with as much of the gap between them as gives that term."""
    content, evidence = taste.content, gather_evidence(taste, column)
    step = replace(_bare_step(StepKind.FEATURE, log_odds, evidence), feature=content.feature(column))
    # Films in general stand in for the likes, or dislikes, of a member who has none.
    usual = (
        len(content.movies_with(column)) / len(content)
        if content.kinds[column] == WORD
        else content.rates[column]
    )
    if_liked = evidence.likes_with / evidence.likes if evidence.likes else float(usual)
    if_disliked = evidence.dislikes_with / evidence.dislikes if evidence.dislikes else float(usual)
    middle, half_gap = (if_liked + if_disliked) / 2, (if_liked - if_disliked) / 2
    kept = middle * float(np.tanh(log_odds / 2)) / half_gap if half_gap else 0
    # The model counts words, and only films of known decade and language. Counts of all films may differ.
    if not 0 < kept < 1.001:
        return step
    counted = Counted(if_liked, if_disliked, min(kept, 1))
    moved = counted.gap_kept * half_gap * (1 - 1e-12)  # Neither likelihood is ever quite 0.
    return replace(step, if_liked=middle + moved, if_disliked=middle - moved, counted=counted)


def _feature_steps(member: Member, movie_index: int, reason: Reason, count: int) -> tuple[list[Step], float]:
    """Give the named and the largest features, broadest first, and what they take of the own films term."""
    content, terms = member.model.content, member.predictor.feature_terms(movie_index)
    columns, log_odds = content.columns[terms.entries], terms.log_odds
    named = set(content.columns_of(frozenset(reason.features)).tolist())
    sizes = np.where([column in named for column in columns.tolist()], np.inf, np.abs(log_odds))
    steps = {}
    for place in np.argsort(-sizes, kind="stable")[:count].tolist():
        if sizes[place] >= _NOTICEABLE:
            step = feature_step(member.taste, columns[place], float(log_odds[place]))
            if step.counted or columns[place] in named:
                steps[place] = step
    return [steps[place] for place in sorted(steps)], float(terms.by_likeness[list(steps)].sum())


def _bare_step(kind: StepKind, log_odds: float, evidence: Evidence, tally: Tally | None = None) -> Step:
    return Step(0.5, float(expit(log_odds)), float(expit(-log_odds)), kind, evidence, tally=tally)
