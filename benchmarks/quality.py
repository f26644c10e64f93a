"""Score the engine beside tuned peers on the same hidden ratings. Nothing is tuned on those ratings.

Run: python -m benchmarks.quality [--thin N] [--ablation]
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from benchmarks.support import peers
from benchmarks.support.installation import read_installation
from recommender.engine.collaborative.neighbours import star_matrix
from recommender.engine.data import LIKE_THRESHOLD, YEAR, Prediction, Ratings, TrainingData, no_progress
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.evaluation.tuning import tune
from recommender.engine.member import Member
from recommender.engine.model import Model, fit
from recommender.engine.ordering import canonical
from recommender.engine.ranking.blend import fit_blend
from recommender.engine.ranking.examples import PackedSignals, make_examples
from recommender.engine.ranking.variety import diversity
from recommender.engine.settings import Algorithm
from recommender.engine.splits import Split, latest_split, time_split, without

TOP = 10
SIGNAL_GROUPS = {
    "EASE": ("ease_",),
    "sequential weights": ("sequential_",),
    "session kNN": ("session_",),
    "popularity and audience": ("movie_", "popularity_"),
    "appetite": ("appetite_",),
    "usual choices": ("gap_", "choice_"),
    "content": ("content_",),
    "pace and generosity": ("pace_", "liked_", "generosity_"),
}


class Exam:
    """A split, with the members who have a hidden like and the films that each may be offered."""

    def __init__(self, split: Split) -> None:
        self.split, self.n_movies = split, len(split.train.movies)
        self.members = np.unique(split.hidden.member_indices[split.hidden.stars >= LIKE_THRESHOLD])
        self.histories, hidden = split.known.histories(self.members), split.hidden.histories(self.members)
        self.likes = [later.movie_indices[later.liked] for later in hidden]
        # Offering only films that were out by then keeps a system from gaining by guessing the date.
        last_years = np.array([[1970 + later.times.max() / YEAR] for later in hidden])
        self.allowed = ~(split.train.movies.years > last_years)
        for allowed, history in zip(self.allowed, self.histories, strict=True):
            allowed[history.movie_indices] = False

    def ndcg(self, lists: list[np.ndarray]) -> np.ndarray:
        return list_metrics(lists, self.likes, TOP).ndcg

    def own_lists(self, model: Model, algorithm: Algorithm = Algorithm.BLEND) -> list[np.ndarray]:
        members = zip(self.histories, self.allowed, strict=True)
        return [Member(model, history).rank(allowed, TOP, algorithm) for history, allowed in members]

    def peer_lists(self, ranker: peers.Ranker, least_stars: float) -> list[np.ndarray]:
        def chosen(ratings: Ratings) -> sp.csr_matrix:
            return star_matrix(ratings.take(ratings.stars >= least_stars), self.n_movies).sign()

        scores = ranker(chosen(self.split.train.ratings), chosen(self.split.known)[self.members])
        return list(np.argsort(np.where(self.allowed, -scores, np.inf), axis=1)[:, :TOP])


def newcomers_split(training_data: TrainingData) -> Split:
    """Train on the earliest 60% of ratings, and judge only by those who join later and tell ten."""
    split = time_split(training_data, share=0.4)
    new = ~np.isin(split.hidden.member_indices, split.train.ratings.member_indices)
    return replace(split, hidden=split.hidden.take(new))


def thinned(split: Split, mean_ratings: int) -> Split:
    """Keep a few of each member's training ratings at random, fewer than the mean for most.

    All hidden ratings stay: one or two a member would leave the comparison to luck.
    """
    rng, members = np.random.default_rng(1), split.train.ratings.member_indices
    shares = rng.geometric(1 / mean_ratings, members.max() + 1)[members] / np.bincount(members)[members]
    dropped = np.flatnonzero(rng.random(len(members)) >= shares)
    known = np.ones(len(split.known), bool)
    known[np.flatnonzero(np.isin(split.known.member_indices, members))[dropped]] = False
    train = without(split.train, np.isin(np.arange(len(members)), dropped))
    return Split(train, split.known.take(known), split.hidden)


def report_lists(exam: Exam, inner: Exam, model: Model) -> None:
    lists = {f"Recsite {algorithm}": exam.own_lists(model, algorithm) for algorithm in Algorithm}
    for name, rankers in peers.RANKERS.items():
        grid = product(rankers, (0, LIKE_THRESHOLD))
        lists[name] = exam.peer_lists(
            *max(grid, key=lambda tried: inner.ndcg(inner.peer_lists(*tried)).mean())
        )
    surprisals = -np.log2((model.content.raters + 1) / (model.sources.stats.n_members + 1))
    table = {
        name: {
            "nDCG@10": exam.ndcg(shown).mean(),
            "diversity": np.mean([diversity(model.content, movies) for movies in shown]),
            "novelty, bits": surprisals[np.concatenate(shown)].mean(),
            "coverage": len(np.unique(np.concatenate(shown))) / exam.n_movies,
        }
        for name, shown in lists.items()
    }
    print(pd.DataFrame(table).T.round(4).to_string())
    best = max(peers.RANKERS, key=lambda name: table[name]["nDCG@10"])
    ours, theirs = exam.ndcg(lists["Recsite blend"]), exam.ndcg(lists[best])
    counts = np.random.default_rng(0).poisson(size=(2000, len(ours)))  # a bootstrap over members
    low, high = np.quantile((counts @ ours) / (counts @ theirs), [0.025, 0.975])
    print(f"blend / {best}: {ours.mean() / theirs.mean():.2f} (95%: {low:.2f} to {high:.2f})")


def own_errors(split: Split, model: Model) -> dict[str, float]:
    members = np.unique(split.hidden.member_indices)
    asked, known = split.hidden.histories(members), split.known.histories(members)
    answers = [
        Member(model, told).predict(rated.movie_indices) for told, rated in zip(known, asked, strict=True)
    ]
    return errors(
        Prediction(*np.concatenate(answers, axis=1)), np.concatenate([rated.stars for rated in asked])
    )


def peer_errors(split: Split) -> dict[str, float]:
    """Pick Surprise's best on an inner split, and fit there the curve from its stars to a chance."""
    inner = latest_split(split.train)
    tried = [
        (peers.predicted_stars(peer, inner.known, inner.hidden), peer) for peer in peers.star_predictors()
    ]
    stars, best = min(tried, key=lambda pair: np.square(pair[0] - inner.hidden.stars).mean())
    curve = LogisticRegression().fit(stars.reshape(-1, 1), inner.hidden.stars >= LIKE_THRESHOLD)
    stars = peers.predicted_stars(best, split.known, split.hidden)
    return errors(Prediction(stars, curve.predict_proba(stars.reshape(-1, 1)).T[1]), split.hidden.stars)


def errors(guess: Prediction, stars: np.ndarray) -> dict[str, float]:
    gaps = guess.like_probability - (stars >= LIKE_THRESHOLD)
    by_tenths = np.bincount((10 * guess.like_probability).astype(int), gaps)
    return {
        "RMSE": np.sqrt(np.square(guess.stars - stars).mean()),
        "Brier": np.square(gaps).mean(),
        "calibration": np.abs(by_tenths).sum() / len(stars),
    }


def ablations(train: TrainingData, model: Model) -> Iterable[tuple[str, Model]]:
    """Refit the network with a group of signals held at 0. The fixed rule that it corrects stays."""
    yield "all signals", model
    examples = make_examples(canonical(train), model.content, model.settings, no_progress)
    for group, prefixes in SIGNAL_GROUPS.items():
        kept = np.array([not name.startswith(prefixes) for name in examples[0].names])
        blinded = [example._replace(packed=PackedSignals.of(example.signals * kept)) for example in examples]
        yield f"without {group}", replace(model, blend=fit_blend(blinded, model.settings, len(train.ratings)))
    yield "fixed rule alone", replace(model, blend=fit_blend([], model.settings, 0))


def run(
    training_data: TrainingData, cut: Callable[[TrainingData], Split], thin: int | None, *, ablation: bool
) -> None:
    split = thinned(cut(training_data), thin) if thin else cut(training_data)
    exam, model = Exam(split), fit(split.train, tune(split.train, {}))
    print(f"\n{cut.__name__}: {len(split.train.ratings):,} ratings, {len(exam.members):,} members judged")
    print(model.settings.to_dict())
    report_lists(exam, Exam(cut(split.train)), model)
    if cut is latest_split:
        print(pd.DataFrame({"Recsite": own_errors(split, model), "Surprise": peer_errors(split)}).T.round(4))
    if ablation:
        table = {
            name: {"nDCG@10": exam.ndcg(exam.own_lists(changed)).mean()}
            for name, changed in ablations(split.train, model)
        }
        print(pd.DataFrame(table).T.round(4).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thin", type=int, metavar="N", help="train on about N ratings a member")
    parser.add_argument("--ablation", action="store_true", help="also refit without each group of signals")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # implicit warns of its own conversions.
    training_data = read_installation()
    for cut in (latest_split, newcomers_split):
        run(training_data, cut, options.thin, ablation=options.ablation)


if __name__ == "__main__":
    main()
