"""Time requests to the real web server, each beside another in the same run.

python -m benchmarks.request_ratios DATA_FOLDER          recommendations beside films, and films beside me/
python -m benchmarks.request_ratios SMALL_FOLDER LARGE   every page and endpoint beside itself

Folders are those of stopped, trained SQLite installations. Requests take turns, so that a busy moment
slows both sides, and figures are medians. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.support.served_copy import ServedCopy, serve_copy

API = "/api/v1/"
WARM_UP = 5


class Ratio(NamedTuple):
    name: str
    seconds: list[float]
    beside: list[float]
    target: float

    @property
    def value(self) -> float:
        return median(self.seconds[WARM_UP:]) / median(self.beside[WARM_UP:])

    def __str__(self) -> str:
        own, other = (1000 * median(seconds[WARM_UP:]) for seconds in (self.seconds, self.beside))
        verdict = "" if self.value <= self.target else "  MISSED"
        return f"{self.name:<66} {own:7.1f} {other:7.1f} {self.value:6.2f} {self.target:6.1f}{verdict}"


def rate_next(site: ServedCopy, who: str, turn: int) -> tuple[str, float]:
    path = f"{API}ratings/{site.cast['unrated'][who][turn]}/"
    return path, site.time(who, path, "PUT", {"stars": 4.5})


def compare_requests(site: ServedCopy, turns: int) -> list[Ratio]:
    times = defaultdict(list)
    for who in ("typical", "heavy"):
        for path in ("movies/", "recommendations/"):
            page = json.loads(site.ask(who, f"{API}{path}?limit=20")[1])
            if len(page["results"]) != 20 or not page.get("personal", True):
                raise SystemExit(f"{path} did not give the 20 results that are to be timed.")
        for turn in range(turns):
            # Taken back afterwards, so that the history keeps its length.
            rating, _ = rate_next(site, who, turn)
            for path in ("recommendations/", "movies/?limit=20", "me/"):
                times[who, path].append(site.time(who, API + path))
            site.time(who, rating, "DELETE")
    movies = times["typical", "movies/?limit=20"]
    # A catalogue as large as MovieLens 32M's is allowed what a heavy rater is.
    target = 5 if site.cast["films"] >= 80_000 else 3
    return [
        Ratio("movies/ beside me/", movies, times["typical", "me/"], 2.5),
        Ratio(
            "recommendations/, 200 ratings, beside movies/",
            times["typical", "recommendations/"],
            movies,
            target,
        ),
        Ratio(
            "recommendations/, 2,000 ratings, beside movies/",
            times["heavy", "recommendations/"],
            times["heavy", "movies/?limit=20"],
            5,
        ),
    ]


def compare_sizes(small: ServedCopy, large: ServedCopy, turns: int) -> list[Ratio]:
    sites, ratios = (large, small), []
    for name in sorted(small.cast["addresses"].keys() & large.cast["addresses"].keys()):
        who = "admin" if name.startswith(("/admin/", f"{API}training/")) else "typical"
        statuses = [site.ask(who, site.cast["addresses"][name])[0] for site in sites]
        if max(statuses) >= 500:
            raise SystemExit(f"{name} answered {statuses}.")
        if statuses == [200, 200]:  # The rest take only writes, or redirect.
            times = [[site.time(who, site.cast["addresses"][name]) for site in sites] for _ in range(turns)]
            ratios.append(Ratio(name, [pair[0] for pair in times], [pair[1] for pair in times], 2))
    times = [[rate_next(site, "typical", turn)[1] for site in sites] for turn in range(turns)]
    ratios.append(Ratio(f"PUT {API}ratings/…/", [pair[0] for pair in times], [pair[1] for pair in times], 2))
    return sorted(ratios, key=lambda ratio: -ratio.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("larger", type=Path, nargs="?")
    parser.add_argument("--turns", type=int, help="Times to make each request: 200, or 15 with two folders.")
    options = parser.parse_args()
    with serve_copy(options.folder) as site:
        print(site)
        if options.larger:
            with serve_copy(options.larger) as large:
                print(large)
                ratios = compare_sizes(site, large, WARM_UP + (options.turns or 15))
        else:
            ratios = compare_requests(site, WARM_UP + (options.turns or 200))
    print(f"{'':<66} {'ms':>7} {'beside':>7} {'ratio':>6} {'target':>6}", *ratios, sep="\n")
    raise SystemExit(any(ratio.value > ratio.target for ratio in ratios))


if __name__ == "__main__":
    main()
