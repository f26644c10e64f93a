"""Measure what a film marked as seen is worth, by stripping the stars from members' ratings.

Run: python -m benchmarks.watching
"""

from __future__ import annotations

import numpy as np

from benchmarks.support.installation import read_installation
from recommender.engine import member as members
from recommender.engine.data import FeedbackKind, History, Marks
from recommender.engine.evaluation.list_metrics import list_metrics
from recommender.engine.member import Member
from recommender.engine.model import fit
from recommender.engine.settings import Algorithm, Settings
from recommender.engine.splits import latest_split

TOP = 10


def main() -> None:
    split = latest_split(read_installation())
    model, everyone = fit(split.train, Settings()), np.unique(split.hidden.member_indices)
    known = split.known.histories(everyone)
    likes = [later.movie_indices[later.liked] for later in split.hidden.histories(everyone)]

    def ndcg(stripped_share: float, *, as_seen: bool, algorithm: Algorithm = Algorithm.BLEND) -> float:
        rng = np.random.default_rng(0)

        def picks(history: History) -> np.ndarray:
            stripped = rng.random(len(history)) < stripped_share
            seen, allowed = history.take(stripped & as_seen), np.ones(len(model.movie_ids), bool)
            allowed[history.movie_indices] = False
            marks = Marks(seen.movie_indices, np.full(len(seen), FeedbackKind.SEEN, np.int8), seen.times)
            return Member(model, history.take(~stripped), marks=marks).rank(allowed, TOP, algorithm)

        return float(list_metrics([picks(history) for history in known], likes, TOP).ndcg.mean())

    print(f"nDCG@{TOP} with all stars: {ndcg(0, as_seen=False):.3f}")
    for share in (1, 0.5):
        print(f"{share:.0%} of stars stripped, and those films ignored: {ndcg(share, as_seen=False):.3f}")
        for stars, worth in ((3, 1), (3.5, 0.3), (3.5, 0.6), (3.5, 1), (4, 1)):
            members.STARS_OF_FEEDBACK[FeedbackKind.SEEN], members.WORTH_OF_FEEDBACK[FeedbackKind.SEEN] = (
                stars,
                worth,
            )
            print(
                f"  counted as {worth} of a rating of {stars} stars: {ndcg(share, as_seen=True):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
