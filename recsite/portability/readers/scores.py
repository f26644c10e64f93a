"""Reading scores as people write them, and turning them into stars."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_NUMBER = r"(?:[0-9]{1,6}(?:[.,][0-9]{0,20})?|[.,][0-9]{1,20})(?:e[+-]?[0-9]{1,2})?"
_SCORE = re.compile(
    rf"(?P<value>{_NUMBER}) ?(?:(?:/|out of|of) ?(?P<top>5|10|20|100)|(?P<percent>%))?"
    r" ?(?P<stars>stars?|★|⭐)?(?:점)?"
)
_DRAWN_STARS = re.compile(r"(?P<whole>[★⭐*]{0,5})(?P<half>½|\.5)?☆{0,5}")


class Score(NamedTuple):
    value: float
    top: int | None  # Where the value itself says, as in "8/10".


def read_score(text: str) -> Score | None:
    """Read "4.5", "4,5", "4½", "★★★★½", "9/10" or "90%"."""
    return _read_score(text[:60])


@lru_cache(maxsize=1024)  # A file has few different scores.
def _read_score(text: str) -> Score | None:
    text = re.sub(r" ?½|(?<=[0-9]) 1/2", ".5", text.replace("\ufe0f", ""))
    text = unicodedata.normalize("NFKC", text).lower()
    if found := _SCORE.fullmatch(text):
        top = (
            int(found["top"]) if found["top"] else 100 if found["percent"] else 5 if found["stars"] else None
        )
        return Score(float(found["value"].replace(",", ".")), top)
    if (drawn := _DRAWN_STARS.fullmatch(text)) and (drawn["whole"] or drawn["half"]):
        return Score(len(drawn["whole"]) + (0.5 if drawn["half"] else 0), 5)
    return None


def to_stars(value: float, top: int, *, starts_at_zero: bool = False) -> float | None:
    """Round to the nearest half star, or give None if the score is off its scale.

    A scale of 100 always starts at 0. On others, 0 usually stands in for "not rated".
    """
    if not (0 if starts_at_zero or top == 100 else 0.5) <= value <= top:
        return None
    return max(1, math.floor(value * 10 / top + 0.5)) / 2


def tell_scale(scores: Iterable[Score]) -> int | None:
    """Tell the top of a typed sheet's scale, or None if the member has to say.

    Scores up to 5 are stars. A few higher ones among them are slips, unless all could be whole marks
    out of 10. Scores that mostly pass 20 fit no scale but 100.
    """
    scores = list(scores)
    bare = [score.value for score in scores if score.top is None and score.value <= 100]
    low, high = [value for value in bare if value <= 5], [value for value in bare if value > 5]
    if 2 * sum(value > 20 for value in bare) > len(bare):
        return 100
    if bare and any(score.top not in (None, 5) for score in scores):
        return None
    if not high:
        return 5
    rare = len(low) >= 3 * len(high)
    not_out_of_ten = min(high) > 10 or any(value % 1 for value in low)
    return 5 if rare and not_out_of_ten else None
