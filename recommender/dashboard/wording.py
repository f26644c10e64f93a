"""The dashboard's names for things, and its verdicts in plain words."""

from __future__ import annotations

from typing import NamedTuple

from recommender.engine.evaluation.intervals import FEWEST_MEMBERS, Estimate
from recommender.engine.evaluation.offline import FEWEST_RATINGS, NEW_MEMBER_RATINGS, Slice, SplitName
from recommender.engine.settings import Algorithm
from recommender.models import Evaluation, TrainingRun

MODELS: dict[str, str] = {
    Algorithm.BLEND: "The blend",
    Algorithm.NAIVE_BAYES: "Naive Bayes",
    Algorithm.MOVIE_NEIGHBOURS: "Film neighbours",
    Algorithm.MEMBER_NEIGHBOURS: "Member neighbours",
    Algorithm.EASE: "EASE",
    Algorithm.POPULAR: "Most popular",
}
SPLITS: dict[str, str] = {SplitName.LATEST: "Each member’s latest", SplitName.TIME: "After one cut in time"}
SLICES: dict[str, str] = {
    Slice.EVERYONE: "Everyone",
    Slice.OWN: "This site’s own members",
    Slice.NEW: f"New members ({NEW_MEMBER_RATINGS} ratings or fewer)",
    Slice.HEAVY: "Heavy raters (the top tenth)",
    Slice.RARE: "Rarely rated films",
    Slice.RECENT: "Recent films",
    Slice.UNRATED: "Films that nobody had rated",
}
REASONS = {
    "pair": "A genre with an actor",
    "director": "A director",
    "actor": "An actor",
    "movies": "Films they liked",
    "neighbours": "Members who rate alike",
    "acclaimed": "Acclaimed",
    "popular": "Popular",
    "discovery": "Little known",
    "against": "A poor match",
}
TOO_FEW_FOR_LISTS = f"Too few ratings: this needs {FEWEST_MEMBERS} members with a hidden like."
TOO_FEW_FOR_PREDICTIONS = f"Too few ratings: this needs {FEWEST_RATINGS} hidden ratings."
TREND_POINTS = 26  # The chart and the verdict look back over half a year of weekly tunings.
_TONES = {1: "good", 0: "plain", -1: "bad"}


class Verdict(NamedTuple):
    tone: str  # good, bad or plain
    title: str
    detail: str


def quality_verdict(evaluation: Evaluation | None) -> Verdict:
    if evaluation is None and TrainingRun.objects.unfinished().filter(kind=TrainingRun.Kind.TUNE).exists():
        detail = "Precision and recall appear here when the tuning ends. The site works meanwhile."
        return Verdict("plain", "The picks are being measured", detail)
    if evaluation is None:
        detail = "Precision and recall come with the next tuning. “Tune and evaluate” starts one now."
        return Verdict("plain", "Not measured yet", detail)
    if not evaluation.headline:
        detail = (
            f"It takes {FEWEST_MEMBERS} members who have each rated ten or so films. Picks work meanwhile."
        )
        return Verdict("plain", "Too few ratings to judge the picks", detail)
    lift = evaluation.headline["lift"]
    if lift["ratio"]:
        found = (
            f"A member’s top ten holds {lift['ratio']['value']:.1f} times as many films "
            "that they go on to like as a list of the most popular films does."
        )
    else:
        found = "The ten most popular films held none that members went on to like."
    return {
        1: Verdict("good", "The picks are clearly better than “most popular”", found),
        0: Verdict("plain", "The picks are not clearly different from “most popular”", found),
        -1: Verdict("bad", "The picks are worse than “most popular”", found),
    }[_side(lift["difference"])]


def trend_verdict(evaluation: Evaluation, trend: list[Evaluation]) -> Verdict:
    """Give the first clear change: in the lead since the last measurement, from new settings, or over time.

    New settings that score like the old say nothing of what the data has done to both, and a slow
    slide never shows from one measurement to the next.
    """
    paired = _change_from_settings(evaluation)
    if paired and not evaluation.went_live:
        side, detail = paired
        return Verdict(_TONES[side], {1: "Better", 0: "No clear difference", -1: "Worse"}[side], detail)
    earlier = [other for other in trend if other.pk < evaluation.pk][1 - TREND_POINTS :]
    last, first = (_change_in_lead(evaluation, earlier[end]) if earlier else None for end in (-1, 0))
    changes = [change for change in (last, paired, first) if change]
    if not changes:
        return Verdict("plain", "No trend yet", "There is no earlier measurement to compare with.")
    side, detail = next((change for change in changes if change[0]), changes[0])
    return Verdict(
        _TONES[side], {1: "Getting better", 0: "Holding steady", -1: "Getting worse"}[side], detail
    )


def _change_from_settings(evaluation: Evaluation) -> tuple[int, str] | None:
    paired = evaluation.figures["against_live"]
    return paired and (
        _side(paired["change"]),
        "These settings score {new:.3f} and the ones that were live then {old:.3f}, "
        "on the same hidden ratings (nDCG@10: higher is better).".format(**paired),
    )


def _change_in_lead(evaluation: Evaluation, earlier: Evaluation) -> tuple[int, str] | None:
    """The two have different hidden ratings, so a change is clear only if the intervals don't overlap."""
    now, before = ((one.headline or {})["lift"]["ratio"] for one in (evaluation, earlier))
    if not all(ratio and ratio["low"] is not None for ratio in (now, before)):
        return None
    return (
        (now["low"] > before["high"]) - (now["high"] < before["low"]),
        f"The lead over “most popular” is {now['value']:.1f} times, "
        f"and was {before['value']:.1f} with version {earlier.version_number}.",
    )


def _side(change: Estimate) -> int:
    """Give 1 or -1 if the whole interval is above or below zero, else 0."""
    return ((change["low"] or 0) > 0) - ((change["high"] or 0) < 0)
