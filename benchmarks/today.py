"""Score the live model, as it stands, for people of today who bring a history from elsewhere.

    python -m benchmarks.today RELEASE [--joined-from 2018]

RELEASE is a MovieLens zip or folder that ends later than the installation's ratings. Each of its raters who
joined lately brings the earlier four fifths of their ratings, dated by the day as exports are, and a hit is
a like among the rest. The peers learn from the release's other raters, whom the site never sees.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks.support.installation import read_installation
from recommender.engine.collaborative.neighbours import star_matrix
from recommender.engine.data import DAY, LIKE_THRESHOLD, YEAR, History, Ratings
from recommender.engine.evaluation.intervals import ratio_estimate
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.member import Member
from recommender.engine.model import Model
from recommender.engine.ordering import chronological

TOP = 20
FEWEST_RATINGS = 30


def read_release(path: Path, model: Model) -> tuple[Ratings, np.ndarray]:
    """Give the ratings and each film's year. Films that the catalogue lacks follow the model's own."""
    from catalog.search.matching import MovieQuery, match_movies
    from catalog.sources.movielens.locating import open_files
    from catalog.sources.movielens.reading import read_contents

    with open_files(str(path), lambda step: None) as files:
        contents = read_contents(files)
    records = list(contents.movies.values())
    matches = match_movies([MovieQuery([r.title, *r.other_titles], r.year, r.ids) for r in records])
    indices = model.indices_of([match.movie_id or 0 for match in matches])
    indices[pd.Series(indices).duplicated()] = -1
    missing = np.flatnonzero(indices < 0)
    indices[missing] = len(model.movie_ids) + np.arange(len(missing))
    years = np.append(model.content.years, np.array([records[row].year for row in missing], np.float32))
    raters, movies, halves, microseconds = contents.ratings
    numbers, members = np.unique(raters, return_inverse=True)
    stars = halves.astype(np.float32) / 2
    return Ratings(members.astype(np.int32), indices[movies], stars, microseconds / 1e6, len(numbers)), years


def split_history(history: History) -> tuple[History, History]:
    history, cut = history.take(chronological(history)), len(history) - len(history) // 5
    return history.take(slice(cut)), history.take(slice(cut, None))


def peer_scores(
    others: Ratings, told: list[History], size: int, since: float
) -> Iterator[tuple[str, np.ndarray]]:
    """Give (n_people, size) scores for what is popular lately, and for EASE at several settings."""
    lately = others.times >= since
    counts = np.bincount(others.movie_indices[lately & (others.stars >= LIKE_THRESHOLD)], minlength=size)
    yield "popular lately", np.tile(counts, (len(told), 1))
    likes = sp.lil_matrix((len(told), size))
    for row, history in enumerate(told):  # The peers are told the true order, and favour the latest likes.
        liked = history.movie_indices[history.liked]
        likes[row, liked] = 0.3 + 0.98 ** np.arange(len(liked))[::-1]
    for span, weights in (("all years", np.ones(len(others))), ("recent years first", 0.3 + 0.7 * lately)):
        rated = star_matrix(replace(others, stars=weights), size)
        for penalty in (100, 500):
            # Exact EASE, solved among raters by Woodbury's identity.
            gram = (rated @ rated.T).toarray() + penalty * np.eye(rated.shape[0])
            solved = np.linalg.solve(gram, rated.toarray())
            leverage = np.asarray(rated.multiply(solved).sum(axis=0))
            yield f"EASE {penalty}, {span}", (likes @ rated.T) @ solved / (1 - leverage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("--joined-from", type=int, default=2018, metavar="YEAR")
    options = parser.parse_args()
    site_ends = 1970 + np.nanquantile(read_installation().ratings.times, 0.99) // YEAR
    from recommender.serving.live import live_model

    if not (model := live_model()):
        raise SystemExit("This installation has no model. Run prepare_sample first.")
    (ratings, years), n_movies = read_release(options.release, model), len(model.movie_ids)
    since, histories = (options.joined_from - 1970) * YEAR, ratings.histories(np.arange(ratings.n_members))
    is_new = np.array([len(one) >= FEWEST_RATINGS and one.times.min() >= since for one in histories])
    people = [split_history(histories[member]) for member in np.flatnonzero(is_new)]
    people = [(told, later) for told, later in people if later.liked.any()]
    likes = [later.movie_indices[later.liked] for _, later in people]
    allowed = np.array([~(years > 1970 + later.times.max() // YEAR) for _, later in people])
    lists: dict[str, list[np.ndarray]] = {"Recsite": []}
    for row, (told, _) in zip(allowed, people, strict=True):
        row[told.movie_indices] = False
        brought = replace(told, times=told.times // DAY * DAY).take(told.movie_indices < n_movies)
        lists["Recsite"].append(Member(model, brought).rank(row[:n_movies], TOP))
    others = ratings.take(~is_new[ratings.member_indices])
    for name, scores in peer_scores(others, [told for told, _ in people], len(years), since):
        lists[name] = list(np.argsort(np.where(allowed, -scores, np.inf), axis=1)[:, :TOP])

    def recent_share(movies: list[np.ndarray]) -> float:
        return float(np.mean([(years[own] > site_ends).mean() for own in movies]))

    ndcg = {name: list_metrics(shown, likes, TOP).ndcg for name, shown in lists.items()}
    table = {name: {f"nDCG@{TOP}": ndcg[name].mean(), "recent": recent_share(lists[name])} for name in lists}
    print(
        f"{len(people)} people, {recent_share(likes):.0%} of whose later likes are from after {site_ends:.0f}"
    )
    print(pd.DataFrame(table).T.round(3).to_string())
    best = max(ndcg.keys() - {"Recsite"}, key=lambda name: ndcg[name].mean())
    if ratio := ratio_estimate(ndcg["Recsite"], ndcg[best]):
        interval = " (95%: {low:.2f} to {high:.2f})".format(**ratio) if ratio["low"] is not None else ""
        print(f"Recsite / {best}: {ratio['value']:.2f}{interval}")
    found = np.mean([(told.movie_indices < n_movies).mean() for told, _ in people])
    print(f"Ratings that land on a catalogue film: {found:.1%}")


if __name__ == "__main__":
    main()
