"""The open-source recommenders beside which Recsite is measured, each with a grid of settings to tune."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import scipy.sparse as sp
import surprise
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender

from recommender.engine.data import HIGHEST_STARS, LOWEST_STARS, Ratings

# From the 0/1 member × film matrix to learn from, and that of the members to serve, to their scores.
Ranker = Callable[[sp.csr_matrix, sp.csr_matrix], np.ndarray]


def most_popular(train: sp.csr_matrix, members: sp.csr_matrix) -> np.ndarray:
    return np.tile(train.getnnz(axis=0).astype(np.float32), (members.shape[0], 1))


def item_neighbours(kind: type, k: int, train: sp.csr_matrix, members: sp.csr_matrix) -> np.ndarray:
    peer = kind(K=k)
    peer.fit(train.astype(float), show_progress=False)
    return members.dot(peer.similarity).toarray()


def least_squares(
    size: int, penalty: float, alpha: float, train: sp.csr_matrix, members: sp.csr_matrix
) -> np.ndarray:
    peer = AlternatingLeastSquares(size, penalty, alpha, num_threads=1, random_state=0)
    peer.fit(train, show_progress=False)
    return np.inner(peer.recalculate_user(np.arange(members.shape[0]), members), peer.item_factors)


def full_ease(penalty: float, train: sp.csr_matrix, members: sp.csr_matrix) -> np.ndarray:
    """Exact EASE over every film, solved among members by Woodbury's identity: for sites with few."""
    solved = np.linalg.solve((train @ train.T).toarray() + penalty * np.eye(train.shape[0]), train.toarray())
    leverage = np.asarray(train.multiply(solved).sum(axis=0))
    return (members @ train.T) @ solved / (1 - leverage)


RANKERS: dict[str, list[Ranker]] = {
    "most popular": [most_popular],
    "implicit kNN": [
        partial(item_neighbours, *chosen)
        for chosen in product((CosineRecommender, BM25Recommender), (30, 300))
    ],
    "implicit ALS": [partial(least_squares, *chosen) for chosen in product((8, 32, 96), (5, 40), (1, 4))],
    "EASE": [partial(full_ease, penalty) for penalty in (30, 100, 300, 1000, 3000)],
}


def star_predictors() -> Iterator[surprise.AlgoBase]:
    for size, penalty in product((20, 100), (0.05, 0.1, 0.2)):
        yield surprise.SVD(size, n_epochs=40, lr_all=0.01, reg_all=penalty, random_state=0)
    yield surprise.BaselineOnly(verbose=False)


def predicted_stars(peer: surprise.AlgoBase, train: Ratings, asked: Ratings) -> np.ndarray:
    table = pd.DataFrame({"member": train.member_indices, "movie": train.movie_indices, "stars": train.stars})
    scale = surprise.Reader(rating_scale=(LOWEST_STARS, HIGHEST_STARS))
    peer.fit(surprise.Dataset.load_from_df(table, scale).build_full_trainset())
    pairs = zip(asked.member_indices.tolist(), asked.movie_indices.tolist(), strict=True)
    return np.array([peer.predict(*pair).est for pair in pairs])
