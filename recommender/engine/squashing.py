"""Bring signals of very different sizes onto one scale."""

from __future__ import annotations

import numpy as np


def squash(values: np.ndarray) -> np.ndarray:
    """Give arcsinh, a log that also takes 0 and negative numbers.

    NumPy's own is several times slower on processors without AVX-512.
    """
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)
