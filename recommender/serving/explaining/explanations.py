"""Why a member has the chance they have of liking a film."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext, gettext_lazy, ngettext

from catalog.models import MIN_RATERS, Movie
from recommender.engine.explain.explanation import Counted, StepKind, Tally, Update, explain
from recommender.feature_names import NamedFeature
from recommender.serving.evidence import NamedEvidence, name_evidence
from recommender.serving.picks import Pick, picks_at, unjudged_pick
from recommender.serving.viewer import EVEN_PROBABILITY, Viewer, known_indices

MOST_EXAMPLES = 12  # Films named behind each count
_SLIGHT = 0.1  # Log-odds: two and a half points at most
_LABELS = {
    StepKind.PRIOR: gettext_lazy("Your starting point"),
    StepKind.RECEPTION: gettext_lazy("How it is received"),
    StepKind.NEIGHBOURS: gettext_lazy("Members who rate like you"),
    StepKind.OWN_MOVIES: gettext_lazy("Your films most like it"),
    StepKind.EVERYTHING_ELSE: gettext_lazy("Everything else"),
}


@dataclass(frozen=True)
class NamedStep(Update):
    kind: StepKind
    evidence: NamedEvidence
    feature: NamedFeature | None = None
    counted: Counted | None = None
    tally: Tally | None = None

    @property
    def label(self) -> str:
        return self.feature.name if self.feature else str(_LABELS[self.kind])

    @property
    def text(self) -> str:
        """State the evidence."""
        people, value = self.tally or (0, 0)
        match self.kind:
            case StepKind.FEATURE:
                return self.evidence.text
            case StepKind.PRIOR if rated := self.evidence.likes + self.evidence.dislikes:
                return ngettext(
                    "you liked %(likes)d of the %(rated)d film you rated",
                    "you liked %(likes)d of the %(rated)d films you rated",
                    rated,
                ) % {"likes": self.evidence.likes, "rated": rated}
            case StepKind.PRIOR:
                return gettext("with nothing known, it is as likely as not")
            case StepKind.RECEPTION if people >= MIN_RATERS:
                return ngettext(
                    "%(people)s person gives it %(stars).1f", "%(people)s people give it %(stars).1f", people
                ) % {"people": f"{people:,}", "stars": value}
            case StepKind.RECEPTION:
                return gettext("few have rated it here, so its reputation and similar films speak for it")
            case StepKind.NEIGHBOURS:
                return gettext("%(likes)d of the %(people)d nearest to you who rated it liked it") % {
                    "likes": value,
                    "people": people,
                }
            case StepKind.OWN_MOVIES if self.log_odds >= 0:
                return gettext("films like this one have pleased you more than your others")
            case StepKind.OWN_MOVIES:
                return gettext("the films that pleased you most are not the ones most like this")
            case _:
                return gettext("all that is too small for a step of its own")

    @property
    def comment(self) -> str:
        """Say why the evidence moves the chance the way it does, where that isn't plain."""
        log_odds = self.log_odds
        match self.kind:
            case StepKind.PRIOR if not self.evidence.likes + self.evidence.dislikes:
                return ""
            case StepKind.PRIOR if abs(log_odds) < _SLIGHT:
                return gettext(
                    "Beside what others give the same films, you are about as easy to please as most."
                )
            case StepKind.PRIOR if log_odds > 0:
                return gettext("Going by your latest ratings above all, you are easier to please than most.")
            case StepKind.PRIOR:
                return gettext("Going by your latest ratings above all, you are harder to please than most.")
            case StepKind.RECEPTION:
                return gettext("On that alone, about %(count)d viewers in 100 would like it.") % {
                    "count": min(max(round(100 * self.if_liked), 1), 99)
                }
            case StepKind.NEIGHBOURS if log_odds > 0:
                return gettext("They think more of it than other people do.")
            case StepKind.NEIGHBOURS:
                return gettext("They think less of it than other people do.")
            case _:
                return ""


_NOTHING_KNOWN = NamedStep(
    EVEN_PROBABILITY, EVEN_PROBABILITY, EVEN_PROBABILITY, StepKind.PRIOR, NamedEvidence()
)


@dataclass(frozen=True)
class Explanation:
    pick: Pick
    steps: list[NamedStep]  # The last ends at pick.like_probability.
    find_score: Callable[[], float]

    @property
    def score(self) -> float:
        """What the ranking sorts by, which the page doesn't show."""
        return self.find_score()


def explain_movie(viewer: Viewer, movie: Movie) -> Explanation:
    if not viewer.live or not len(index := known_indices(viewer.model, [movie.pk])):
        return Explanation(unjudged_pick(movie), [_NOTHING_KNOWN], lambda: movie.popularity)
    [pick] = picks_at(viewer, index, known=[movie])
    steps = explain(viewer.member, int(index[0]), pick.reason.found)
    evidence = name_evidence(viewer.model, [step.evidence for step in steps], MOST_EXAMPLES)
    names = viewer.name_features(step.feature for step in steps if step.feature)
    named = []
    for step, behind in zip(steps, evidence, strict=True):
        fields = vars(step).copy()
        fields.update(evidence=behind, feature=names[step.feature] if step.feature else None)
        named.append(NamedStep(**fields))
    return Explanation(pick, named, lambda: viewer.score(int(index[0])))
