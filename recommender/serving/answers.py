"""What the engine has lately worked out for members, kept in this process.

Answers are filed under everything that they depend on, which each request reads afresh. So a new rating,
mark, correction, film or model finds none, and nothing has to be invalidated.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from recommender.engine.model import Model

MOST_MEMBERS, MOST_ANSWERS = 64, 1000


def answers_for(model: Model | None, inputs: Hashable) -> dict[Hashable, Any]:
    holder = _holders(model)(inputs)
    if len(holder[0]) > MOST_ANSWERS:
        holder[0] = {}  # Not cleared, as another request may be reading it.
    return holder[0]


def digest(*arrays: np.ndarray) -> bytes:
    return blake2b(b"".join(array.tobytes() for array in arrays), digest_size=16).digest()


@lru_cache(maxsize=1)
def _holders(model: Model | None) -> Callable[[Hashable], list[dict[Hashable, Any]]]:
    return lru_cache(MOST_MEMBERS)(lambda inputs: [dict[Hashable, Any]()])
