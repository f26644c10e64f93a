"""The dashboard's names for things, and its verdicts in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recommender.engine.evaluation.intervals import FEWEST_MEMBERS, Estimate
from recommender.engine.evaluation.offline import FEWEST_RATINGS, NEW_MEMBER_RATINGS, Slice, SplitName
from recommender.engine.settings import Algorithm, Measure, Transform
from recommender.models import Evaluation, TrainingRun
from recsite.core.languages.text import lazy_format

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

MODELS: dict[str, StrOrPromise] = {
    Algorithm.BLEND: gettext_lazy("The blend"),
    Algorithm.NAIVE_BAYES: gettext_lazy("Naive Bayes"),
    Algorithm.MOVIE_NEIGHBOURS: gettext_lazy("Film neighbours"),
    Algorithm.MEMBER_NEIGHBOURS: gettext_lazy("Member neighbours"),
    Algorithm.EASE: "EASE",
    Algorithm.POPULAR: gettext_lazy("Most popular"),
}
CHOICES: dict[str, StrOrPromise] = {
    Measure.COSINE: gettext_lazy("Cosine"),
    Measure.PEARSON: gettext_lazy("Pearson"),
    Measure.JACCARD: gettext_lazy("Jaccard"),
    Measure.DICE: gettext_lazy("Dice"),
    Transform.RAW: gettext_lazy("Raw"),
    Transform.ROUNDED: gettext_lazy("Rounded"),
    Transform.CENTRED: gettext_lazy("Centred"),
}
SPLITS: dict[str, StrOrPromise] = {
    SplitName.LATEST: gettext_lazy("Each member’s latest"),
    SplitName.TIME: gettext_lazy("After one cut in time"),
}
SLICES: dict[str, StrOrPromise] = {
    Slice.EVERYONE: gettext_lazy("Everyone"),
    Slice.OWN: gettext_lazy("This site’s own members"),
    Slice.NEW: lazy_format(
        gettext_lazy("New members (%(new_member_ratings)s ratings or fewer)"),
        {"new_member_ratings": NEW_MEMBER_RATINGS},
    ),
    Slice.HEAVY: gettext_lazy("Heavy raters (the top tenth)"),
    Slice.RARE: gettext_lazy("Rarely rated films"),
    Slice.RECENT: gettext_lazy("Recent films"),
    Slice.UNRATED: gettext_lazy("Films that nobody had rated"),
}
REASONS = {
    "pair": gettext_lazy("A genre with an actor"),
    "director": gettext_lazy("A director"),
    "actor": gettext_lazy("An actor"),
    "movies": gettext_lazy("Films they liked"),
    "neighbours": gettext_lazy("Members who rate alike"),
    "acclaimed": gettext_lazy("Acclaimed"),
    "popular": gettext_lazy("Popular"),
    "discovery": gettext_lazy("Little known"),
    "against": gettext_lazy("A poor match"),
    "shelf": gettext_lazy("A shelf"),
}
OUTCOME_NAMES = {
    "liked": gettext_lazy("Liked"),
    "saved": gettext_lazy("Saved"),
    "dismissed": gettext_lazy("Dismissed"),
}
TOO_FEW_FOR_LISTS = lazy_format(
    gettext_lazy("Too few ratings: this needs %(fewest_members)s members with a hidden like."),
    {"fewest_members": FEWEST_MEMBERS},
)
TOO_FEW_FOR_PREDICTIONS = lazy_format(
    gettext_lazy("Too few ratings: this needs %(fewest_ratings)s hidden ratings."),
    {"fewest_ratings": FEWEST_RATINGS},
)
TREND_POINTS = 26  # The chart and the verdict look back over half a year of weekly tunings.
_TONES = {1: "good", 0: "plain", -1: "bad"}


class Verdict(NamedTuple):
    tone: str  # good, bad or plain
    title: str
    detail: str


def quality_verdict(evaluation: Evaluation | None) -> Verdict:
    if evaluation is None and TrainingRun.objects.unfinished().filter(kind=TrainingRun.Kind.TUNE).exists():
        detail = _("Precision and recall appear here when the tuning ends. The site works meanwhile.")
        return Verdict("plain", _("The picks are being measured"), detail)
    if evaluation is None:
        detail = _("Precision and recall come with the next tuning. “Tune and evaluate” starts one now.")
        return Verdict("plain", _("Not measured yet"), detail)
    if not evaluation.headline:
        detail = _(
            "It takes %(fewest_members)s members who have each rated ten or so films. Picks work meanwhile."
        ) % {"fewest_members": FEWEST_MEMBERS}
        return Verdict("plain", _("Too few ratings to judge the picks"), detail)
    lift = evaluation.headline["lift"]
    if lift["ratio"]:
        found = _(
            "A member’s top ten holds %(lead)s times as many films that they go on to like "
            "as a list of the most popular films does."
        ) % {"lead": f"{lift['ratio']['value']:.1f}"}
    else:
        found = _("The ten most popular films held none that members went on to like.")
    return {
        1: Verdict("good", _("The picks are clearly better than “most popular”"), found),
        0: Verdict("plain", _("The picks are not clearly different from “most popular”"), found),
        -1: Verdict("bad", _("The picks are worse than “most popular”"), found),
    }[_side(lift["difference"])]


def trend_verdict(evaluation: Evaluation, trend: list[Evaluation]) -> Verdict:
    """Give the first clear change: in the lead since the last measurement, from new settings, or over time.

    New settings that score like the old say nothing of what the data has done to both, and a slow
    slide never shows from one measurement to the next.
    """
    paired = _change_from_settings(evaluation)
    if paired and not evaluation.went_live:
        side, detail = paired
        return Verdict(
            _TONES[side], {1: _("Better"), 0: _("No clear difference"), -1: _("Worse")}[side], detail
        )
    earlier = [other for other in trend if other.pk < evaluation.pk][1 - TREND_POINTS :]
    last, first = (_change_in_lead(evaluation, earlier[end]) if earlier else None for end in (-1, 0))
    changes = [change for change in (last, paired, first) if change]
    if not changes:
        return Verdict("plain", _("No trend yet"), _("There is no earlier measurement to compare with."))
    side, detail = next((change for change in changes if change[0]), changes[0])
    return Verdict(
        _TONES[side], {1: _("Getting better"), 0: _("Holding steady"), -1: _("Getting worse")}[side], detail
    )


def _change_from_settings(evaluation: Evaluation) -> tuple[int, str] | None:
    paired = evaluation.figures["against_live"]
    return paired and (
        _side(paired["change"]),
        _(
            "These settings score {new:.3f} and the ones that were live then {old:.3f}, on the "
            "same hidden ratings (nDCG@10: higher is better)."
        ).format(**paired),
    )


def _change_in_lead(evaluation: Evaluation, earlier: Evaluation) -> tuple[int, str] | None:
    """The two have different hidden ratings, so a change is clear only if the intervals don't overlap."""
    now, before = ((one.headline or {})["lift"]["ratio"] for one in (evaluation, earlier))
    if not all(ratio and ratio["low"] is not None for ratio in (now, before)):
        return None
    return (
        (now["low"] > before["high"]) - (now["high"] < before["low"]),
        _(
            "The lead over “most popular” is %(lead)s times, and was %(earlier_lead)s with version "
            "%(version_number)s."
        )
        % {
            "lead": f"{now['value']:.1f}",
            "earlier_lead": f"{before['value']:.1f}",
            "version_number": earlier.version_number,
        },
    )


def _side(change: Estimate) -> int:
    """Give 1 or -1 if the whole interval is above or below zero, else 0."""
    return ((change["low"] or 0) > 0) - ((change["high"] or 0) < 0)
