"""Place films so that those which the same people choose, and rate alike, lie close together."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lu, qr, svd

from recommender.engine.data import Ratings

_SPARE_AXES, _POWER_ITERATIONS = 10, 3


def fit_embedding(ratings: Ratings, values: np.ndarray, n_movies: int, rank: int) -> np.ndarray:
    """Take a truncated SVD of one value a rating: (n_movies + 1, rank), or narrower on a small site.

    It is centred on the film of the average rating, in units of the root mean square. The last row stands
    for films added since.
    """
    members, movies = ratings.member_indices, ratings.movie_indices
    raters = np.bincount(movies, minlength=n_movies + 1)
    rank = min(rank, int(np.count_nonzero(raters)) // 10, ratings.n_members // 10)
    if not rank or not values.any():
        return np.zeros((n_movies + 1, 0), np.float32)
    # Without this damping the leading factors would describe only hits and heavy raters.
    damping = ((raters[movies] + 10) * (np.bincount(members)[members] + 10) ** 0.5) ** -0.5
    rows = np.cumsum(raters > 0)[movies] - 1
    matrix = sp.csr_matrix((damping * values, (rows, members)), dtype=np.float32)
    left, strengths = truncated_svd(matrix, rank)
    factors = np.zeros((n_movies + 1, len(strengths)), np.float32)
    factors[raters > 0] = left * strengths
    shares = (raters / len(ratings)).astype(np.float32)
    return (factors - shares @ factors) / np.sqrt(shares @ np.square(factors).mean(axis=1))


def truncated_svd(matrix: sp.csr_matrix, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Estimate the leading left singular vectors and their values (Halko, Martinsson and Tropp, 2011)."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], rank + _SPARE_AXES), np.float32)
    for _ in range(_POWER_ITERATIONS):
        # LU keeps the columns from collapsing onto the leading one, and is quicker than QR.
        basis = lu(matrix.T @ lu(matrix @ basis, permute_l=True)[0], permute_l=True)[0]
    basis = qr(matrix @ basis, mode="economic")[0]
    left, strengths, _ = svd((matrix.T @ basis).T, full_matrices=False)
    return basis @ left[:, :rank], strengths[:rank]
