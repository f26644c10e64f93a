"""The last step of each similarity measure, shared by array code and compiled loops."""

from typing import Any

from recommender.engine.settings import Measure

# Each measure is dot / (a * (|A| + |B|) - b * dot + c) on prepared rows. These are (a, b, c).
DENOMINATORS = {
    Measure.COSINE: (0.0, 0.0, 1.0),
    Measure.PEARSON: (0.0, 0.0, 1.0),
    Measure.JACCARD: (1.0, 1.0, 1e-20),
    Measure.DICE: (0.5, 0.0, 1e-20),
}


def from_dots(dots: Any, sizes: Any, a: float, b: float, c: float) -> Any:
    """Finish a measure, given |A| + |B|. Plain arithmetic, so it runs on arrays and in compiled loops."""
    return dots / (a * sizes - b * dots + c)
