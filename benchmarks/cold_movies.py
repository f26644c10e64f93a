"""Hide every rating and tag of a fifth of the films, and see whether they reach the members who like them.

Run: python -m benchmarks.cold_movies
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from benchmarks.support.installation import read_installation
from recommender.engine.data import History, Movies, TrainingData
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Algorithm, Settings

HIDDEN_SHARE = 0.2
TOP = 10
LEAST_FANS = 5

Score = Callable[[History], np.ndarray]


def tfidf_cosine(movies: Movies, cold: np.ndarray, *, normalise: bool) -> Score:
    """The usual baseline: cosine to the sum of a member's likes, over credits, genres, decade and text.

    Normalising favours films of which little is known, so the plain dot product is tried too.
    """
    documents = [
        [
            *(f"genre {genre}" for genre in movies.genres[index]),
            *(f"actor {person}" for person in movies.cast[index]),
            *(f"director {person}" for person in movies.directors[index]),
            f"decade {movies.years[index] // 10}",
            *f"{movies.titles[index]} {movies.plots[index]}".casefold().split(),
        ]
        for index in range(len(movies))
    ]
    vectors = TfidfVectorizer(analyzer=list, min_df=2, norm="l2" if normalise else None).fit_transform(
        documents
    )
    hidden = vectors[cold]
    return lambda history: hidden @ np.asarray(vectors[history.movie_indices[history.liked]].sum(axis=0))[0]


def measure(scores: np.ndarray, liked: np.ndarray) -> dict[str, float]:
    """Score member × hidden film scores by each member's best ten, and by whom each film is offered to."""
    order = np.argsort(-scores, axis=1, kind="stable")
    metrics = list_metrics(list(order[:, :TOP]), [np.flatnonzero(row) for row in liked], TOP)
    places = order.argsort(axis=1)
    movies = np.flatnonzero((liked.sum(axis=0) >= LEAST_FANS) & ~liked.all(axis=0))
    return {
        "nDCG@10": metrics.ndcg.mean(),
        "±95%": 1.96 * metrics.ndcg.std() / np.sqrt(len(scores)),
        "precision@10": metrics.precision.mean(),
        "fans first (AUC)": float(
            np.mean([roc_auc_score(liked[:, movie], -places[:, movie]) for movie in movies])
        ),
    }


def main() -> None:
    training_data = read_installation()
    movies, ratings, tags = training_data.movies, training_data.ratings, training_data.tags
    hidden = np.random.default_rng(0).random(len(movies)) < HIDDEN_SHARE
    cold = np.flatnonzero(hidden).astype(np.int32)
    train = TrainingData(
        movies, ratings.take(~hidden[ratings.movie_indices]), tags.take(~hidden[tags.movie_indices])
    )
    model = fit(train, Settings())
    histories, liked = [], []
    for whole in ratings.histories(np.arange(ratings.n_members)):
        known, likes = (
            whole.take(~hidden[whole.movie_indices]),
            np.isin(cold, whole.movie_indices[whole.liked]),
        )
        if known.liked.any() and likes.any():
            histories.append(known)
            liked.append(likes)
    scorers: dict[str, Score] = {
        "blend": lambda history: Member(model, history).score(cold),
        "naive Bayes": lambda history: Member(model, history).score(cold, Algorithm.NAIVE_BAYES),
        "TF-IDF cosine": tfidf_cosine(movies, cold, normalise=True),
        "TF-IDF dot product": tfidf_cosine(movies, cold, normalise=False),
    }
    rows = {
        name: measure(np.array([*map(score, histories)]), np.array(liked)) for name, score in scorers.items()
    }
    print(f"{len(cold):,} hidden films, {len(histories):,} members")
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
