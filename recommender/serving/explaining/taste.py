"""What the site has learned about a member."""

from __future__ import annotations

from dataclasses import dataclass

from recommender.engine.explain.learned import learned_taste
from recommender.feature_names import NamedFeature
from recommender.serving.evidence import NamedEvidence, name_evidence
from recommender.serving.viewer import Viewer

MOST_EXAMPLES = 6  # Films named behind each count


@dataclass(frozen=True)
class NamedLeaning:
    feature: NamedFeature
    strength: float  # Above 0 for the feature, below 0 against it
    evidence: NamedEvidence


@dataclass(frozen=True)
class MemberTaste:
    favoured: list[NamedLeaning]  # Strongest first
    disfavoured: list[NamedLeaning]


def member_taste(viewer: Viewer, *, count: int = 12) -> MemberTaste:
    if not viewer.live or not len(viewer.ratings.stars):
        return MemberTaste([], [])
    learned = viewer.recall(("taste", count), lambda: learned_taste(viewer.member.taste, count))
    both = learned.favoured + learned.disfavoured
    evidence = name_evidence(viewer.model, [one.evidence for one in both], MOST_EXAMPLES)
    names = viewer.name_features(one.feature for one in both)
    leanings = [
        NamedLeaning(names[one.feature], one.strength, behind)
        for one, behind in zip(both, evidence, strict=True)
    ]
    return MemberTaste(leanings[: len(learned.favoured)], leanings[len(learned.favoured) :])
