"""Why a member has the chance they have of liking a film."""

from __future__ import annotations

from dataclasses import dataclass

from catalog.models import Movie
from recommender.engine.explain import explanation as engine
from recommender.engine.explain.explanation import StepKind
from recommender.feature_names import NamedFeature, name_features
from recommender.serving.evidence import NamedEvidence, name_evidence
from recommender.serving.picks import Pick, picks_at, unjudged_pick
from recommender.serving.viewer import EVEN_PROBABILITY, Viewer, known_indices

MOST_EXAMPLES = 12  # Films named behind each count


@dataclass(frozen=True)
class NamedStep:
    """One use of Bayes' rule, which takes the chance from `before` to `after`."""

    kind: StepKind
    before: float
    after: float
    if_liked: float  # P(feature | like), as smoothed and used
    if_disliked: float
    evidence: NamedEvidence
    feature: NamedFeature | None = None

    @property
    def label(self) -> str:
        if self.feature:
            return self.feature.name
        return "Your starting point" if self.kind == StepKind.PRIOR else "Everything else"

    @property
    def text(self) -> str:
        if self.feature:
            return self.evidence.text
        if self.kind == StepKind.EVERYTHING_ELSE:
            return "the film’s other features, and other members’ ratings"
        if rated := self.evidence.likes + self.evidence.dislikes:
            return f"you liked {self.evidence.likes} of the {rated} film{'s' * (rated > 1)} you rated"
        return "with nothing known, it is as likely as not"


_NOTHING_KNOWN = NamedStep(
    StepKind.PRIOR, EVEN_PROBABILITY, EVEN_PROBABILITY, EVEN_PROBABILITY, EVEN_PROBABILITY, NamedEvidence()
)


@dataclass(frozen=True)
class Explanation:
    pick: Pick
    score: float  # What the ranking sorts by
    steps: list[NamedStep]  # The last ends at pick.like_probability.


def explain_movie(viewer: Viewer, movie: Movie) -> Explanation:
    if not viewer.live or not len(index := known_indices(viewer.model, [movie.pk])):
        return Explanation(unjudged_pick(movie), movie.popularity, [_NOTHING_KNOWN])
    score, [pick] = viewer.score(int(index[0])), picks_at(viewer, index, known=[movie])
    if viewer.is_withheld(index)[0]:
        return Explanation(pick, score, [_NOTHING_KNOWN])
    steps = engine.explain(viewer.member, int(index[0]))
    evidence = name_evidence(viewer.model, [step.evidence for step in steps], MOST_EXAMPLES)
    names = name_features(step.feature for step in steps if step.feature)
    named = [
        NamedStep(
            step.kind,
            step.before,
            step.after,
            step.if_liked,
            step.if_disliked,
            behind,
            names[step.feature] if step.feature else None,
        )
        for step, behind in zip(steps, evidence, strict=True)
    ]
    return Explanation(pick, score, named)
