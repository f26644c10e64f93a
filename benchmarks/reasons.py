"""Test the reasons of each member's top ten against the real ranking, by deleting the ratings they cite.

It also measures how much of "Why?" is left to its last step, for those picks and for other well-known films.

Run: python -m benchmarks.reasons
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.support.installation import read_installation
from recommender.engine.data import History
from recommender.engine.explain.explanation import explain
from recommender.engine.explain.reasons import Reason, find_reasons
from recommender.engine.member import Member
from recommender.engine.model import Model
from recommender.engine.ordering import chronological

TOP = 10
LEAST_LIKES = 5
WELL_KNOWN = 3000  # films


def remainder_share(member: Member, movie_index: int, reason: Reason) -> float:
    """Give the last step's share of all movement in log-odds after the prior."""
    sizes = [abs(step.log_odds) for step in explain(member, movie_index, reason)[1:]]
    return sizes[-1] / max(sum(sizes), 1e-9)


def check_reasons(model: Model, history: History, rng: np.random.Generator) -> Iterator[dict[str, object]]:
    """Give a row for each pick. The rival to a reason is as many other likes, drawn at random."""
    member = Member(model, history)
    picks = member.rank(None, TOP)
    reasons = find_reasons(member, picks)
    well_known = np.setdiff1d(model.by_popularity[: len(history) + WELL_KNOWN], history.movie_indices)
    repeats = Counter((reason.features, reason.movie_indices) for reason in reasons)

    def score_without(deleted: np.ndarray, pick: np.ndarray) -> float:
        return float(Member(model, history.take(~np.isin(history.movie_indices, deleted))).score(pick)[0])

    for pick, reason in zip(picks[:, None], reasons, strict=True):
        row: dict[str, object] = {"kind": reason.kind, "personal": reason.personal}
        row["remainder"] = remainder_share(member, int(pick[0]), reason)
        other = rng.choice(well_known, 1)
        row["other_remainder"] = remainder_share(member, int(other[0]), find_reasons(member, other)[0])
        if reason.personal:
            cited = np.array(reason.movie_indices)
            others = np.setdiff1d(history.movie_indices[history.liked], cited)
            lowered = score_without(cited, pick)
            row["repeats"] = repeats[reason.features, reason.movie_indices]
            row["lowers"] = float(lowered < member.score(pick)[0])
            if len(others) >= len(cited):
                row["beats"] = float(
                    lowered < score_without(rng.choice(others, len(cited), replace=False), pick)
                )
        yield row


def report(title: str, model: Model, histories: list[History]) -> None:
    rng = np.random.default_rng(0)
    histories = [history for history in histories if history.liked.sum() >= LEAST_LIKES]
    rows = pd.DataFrame(
        row | {"member": number}
        for number, history in enumerate(histories)
        for row in check_reasons(model, history, rng)
    )
    members = rows.groupby("member")
    print(f"\n{title}: {len(histories)} members with {LEAST_LIKES} or more likes")
    print(f"  Reasons that cite the member's films: {rows.personal.mean():.1%}")
    print(f"  Members with eight or more in ten: {(members.personal.sum() >= 8).mean():.1%}")
    print(f"  Deleting the cited likes lowers the score: {rows.lowers.mean():.1%}")
    print(f"  By more than deleting as many others: {rows.beats.mean():.1%}")
    print(f"  Uses of a list's most repeated reason: {members.repeats.max().mean():.1f}")
    for name, shares in (("picks", rows.remainder), ("well-known films", rows.other_remainder)):
        print(f"  Remainder's share for {name}: median {shares.median():.1%}, 95th percentile", end=" ")
        print(f"{shares.quantile(0.95):.1%}, largest {shares.max():.1%}")
    kinds = rows.groupby("kind").agg(
        picks=("kind", "size"), lowers=("lowers", "mean"), beats=("beats", "mean")
    )
    print(kinds.round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=1000, help="check a random sample of this many")
    options = parser.parse_args()
    training_data = read_installation()
    from recommender.serving.live import live_model  # Django is set up only now.

    model = live_model()
    if model is None or not np.array_equal(model.movie_ids, training_data.movies.ids):
        raise SystemExit("The live model must have the catalogue's films. Run `retrain --refresh` first.")
    members = np.random.default_rng(0).permutation(training_data.ratings.n_members)[: options.members]
    histories = training_data.ratings.histories(members)
    report("All their ratings", model, histories)
    report(
        "Their first ten ratings", model, [history.take(chronological(history)[:10]) for history in histories]
    )


if __name__ == "__main__":
    main()
