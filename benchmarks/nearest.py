"""Time the exact top 100 by cosine beside implicit and similaripy, each on all cores.

Run: python -m benchmarks.nearest
"""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy.sparse as sp
import similaripy
from implicit.nearest_neighbours import CosineRecommender

from recommender.engine.similarity import nearest

K = 100
ROUNDS = 5


def invented_stars(n_members: int, n_movies: int = 10_000) -> sp.csr_matrix:
    """Give a film × member matrix with long tails both ways, and about 140 ratings a member."""
    rng = np.random.default_rng(0)
    appetites = np.minimum(20 + rng.pareto(2.5, n_members) * 240, n_movies).astype(int)
    members = np.repeat(np.arange(n_members), appetites)
    appeal = rng.permutation(1 / (np.arange(n_movies) + 100.0) ** 1.5)
    movies = rng.choice(n_movies, len(members), p=appeal / appeal.sum())
    stars = sp.csr_matrix((np.ones(len(members), np.float32), (movies, members)), (n_movies, n_members))
    stars.data = rng.integers(1, 11, stars.nnz).astype(np.float32) / 2
    return stars


def race(rows: sp.csr_matrix) -> dict[str, float]:
    columns = rows.T.tocsr().astype(np.float64)
    # The peers count each row as its own neighbour.
    entrants: dict[str, Callable[[], object]] = {
        "implicit": lambda: CosineRecommender(K + 1).fit(columns, show_progress=False),
        "similaripy": lambda: similaripy.cosine(rows, k=K + 1, verbose=False),
        "Recsite": lambda: nearest(rows, K),
    }
    seconds = dict.fromkeys(entrants, np.inf)
    for _ in range(ROUNDS):
        for name, run in entrants.items():
            start = time.perf_counter()
            run()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    theirs = similaripy.cosine(rows, k=K + 1, verbose=False).tocsr()
    ones = np.ones(rows.shape[0])
    itself = rows.getnnz(axis=1) > 0  # Worth 1, as is the twin that a peer may list in its place.
    np.testing.assert_allclose(nearest(rows, K) @ ones, theirs @ ones - itself, atol=1e-2)
    ratio = min(seconds["implicit"], seconds["similaripy"]) / seconds["Recsite"]
    return {"million ratings": rows.nnz / 1e6, **seconds, "fastest peer / Recsite": ratio}


def main() -> None:
    warnings.simplefilter("ignore")  # implicit warns of its own conversions.
    small = invented_stars(7_000)
    wide = invented_stars(7_000, 87_000)
    cases = {
        "films": small,
        "members": small.T.tocsr(),
        "films, large": invented_stars(70_000),
        "films, sparse": wide[wide.getnnz(axis=1) > 0],
    }
    print(pd.DataFrame({name: race(rows) for name, rows in cases.items()}).T.round(2).to_string())


if __name__ == "__main__":
    main()
