"""Measure what the variety rules cost in accuracy, on each member's hidden latest ratings.

Run: python -m benchmarks.variety
"""

from __future__ import annotations

import numpy as np

from benchmarks.support.installation import read_installation
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Settings
from recommender.engine.splits import latest_split

TOP = 10
DEPTH = 500  # Deep enough to hold the films that the rules held back.


def main() -> None:
    split = latest_split(read_installation())
    model = fit(split.train, Settings())
    members = np.unique(split.hidden.member_indices)
    likes = [history.movie_indices[history.liked] for history in split.hidden.histories(members)]
    orders: dict[str, list[np.ndarray]] = {"By score alone": [], "With the rules": []}
    for member in (Member(model, history) for history in split.known.histories(members)):
        movies = member.rank(None, DEPTH)
        orders["By score alone"].append(movies[np.argsort(-member.score(movies))[:TOP]])
        orders["With the rules"].append(movies[:TOP])
    for name, lists in orders.items():
        largest = max(np.bincount(model.content.franchises[movies]).max(initial=0) for movies in lists)
        ndcg = list_metrics(lists, likes, TOP).ndcg.mean()
        print(f"{name}: nDCG@10 {ndcg:.4f}; most of one franchise in a top ten: {largest}")


if __name__ == "__main__":
    main()
