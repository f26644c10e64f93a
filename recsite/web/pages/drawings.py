"""The geometry of the pages' SVG drawings."""

from dataclasses import dataclass

from catalog.models import STAR_VALUES
from recommender.engine.explain.explanation import StepKind
from recommender.serving.explanations import NamedStep

SIDE = 200  # Of a unit square
LOWEST_READABLE, STRETCHED = 0.2, 0.8  # Shares of the side
BAR_STEP, BAR_HEIGHT = 22, 56


@dataclass(frozen=True)
class Square:
    """A step of Bayes' rule. The left shaded area, as a share of both, is the chance after it."""

    step: NamedStep
    chance: float  # The left column's share of the width
    left_height: float
    right_height: float
    zoom: float  # How many times the heights are stretched

    @property
    def left_width(self) -> float:
        return round(SIDE * self.chance, 2)

    @property
    def right_width(self) -> float:
        return round(SIDE - self.left_width, 2)

    @property
    def left_top(self) -> float:
        return round(SIDE - self.left_height, 2)

    @property
    def right_top(self) -> float:
        return round(SIDE - self.right_height, 2)

    @property
    def result_width(self) -> float:
        return round(SIDE * self.step.after, 2)


def unit_square(step: NamedStep) -> Square:
    if step.kind == StepKind.PRIOR:  # Nothing is ruled out yet, so all of it is shaded.
        return Square(step, step.after, SIDE, SIDE, zoom=1)
    # An actor is in few films. Stretching both heights alike leaves the ratio of the areas alone.
    tallest = max(step.if_liked, step.if_disliked)
    zoom = STRETCHED / tallest if 0 < tallest < LOWEST_READABLE else 1
    left, right = (round(SIDE * zoom * share, 2) for share in (step.if_liked, step.if_disliked))
    return Square(step, step.before, left, right, zoom)


@dataclass(frozen=True)
class Bar:
    stars: float
    count: int
    x: int
    y: int
    height: int


def spread_bars(spread: list[int]) -> list[Bar]:
    heights = [max(1, round(BAR_HEIGHT * count / max(spread))) for count in spread]
    return [
        Bar(STAR_VALUES[index], spread[index], index * BAR_STEP, BAR_HEIGHT - height, height)
        for index, height in enumerate(heights)
    ]
