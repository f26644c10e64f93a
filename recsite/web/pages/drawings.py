"""The geometry of the pages' SVG drawings."""

from dataclasses import dataclass
from typing import NamedTuple

from catalog.models import STAR_VALUES
from recommender.engine.explain.explanation import Update

SIDE = 100  # Of a unit square, so that its lengths are per cent.
LOWEST_READABLE, STRETCHED = 0.2, 0.8  # Shares of the side
BAR_STEP, BAR_HEIGHT = 22, 56


@dataclass(frozen=True)
class Square:
    """A use of Bayes' rule. The left shaded area, as a share of both, is the chance after it."""

    update: Update
    zoom: float = 1  # How many times the heights are stretched

    @property
    def lengths(self) -> dict[str, str]:
        left, right = (SIDE * self.zoom * share for share in (self.update.if_liked, self.update.if_disliked))
        middle = SIDE * self.update.before
        lengths = {"middle": middle, "rest": SIDE - middle, "left": left, "right": right}
        lengths |= {"left_top": SIDE - left, "right_top": SIDE - right}
        return {name: f"{length:.2f}" for name, length in lengths.items()}


def unit_squares(*updates: Update) -> list[Square]:
    """Draw some updates to one scale."""
    # An actor is in few films. Stretching both heights alike leaves the ratio of the areas alone.
    tallest = max(max(update.if_liked, update.if_disliked) for update in updates)
    zoom = round(STRETCHED / tallest) if tallest < LOWEST_READABLE else 1
    return [Square(update, zoom) for update in updates]


def chance_bar(update: Update) -> dict[str, str]:
    """Give the part of the chance that a step keeps, and the part that it adds or takes away, in per cent."""
    kept, moved = min(update.before, update.after), abs(update.after - update.before)
    return {"kept": f"{kept:.2%}", "moved": f"{moved:.2%}"}


class Bar(NamedTuple):
    stars: float
    label: str  # The stars, written out
    ratings: str
    x: int
    y: int
    height: int


def spread_bars(spread: list[int]) -> list[Bar]:
    heights = [max(1, round(BAR_HEIGHT * count / max(spread))) for count in spread]
    return [
        Bar(stars, f"{stars:g}", f"{count:,}", index * BAR_STEP, BAR_HEIGHT - height, height)
        for index, (stars, count, height) in enumerate(zip(STAR_VALUES, spread, heights, strict=False))
    ]
