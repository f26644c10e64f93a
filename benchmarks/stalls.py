"""Time light requests while something heavy happens, each beside its usual time.

python -m benchmarks.stalls DATA_FOLDER

The folder is that of a stopped, trained SQLite installation. A film is added, edited, or added by a member
for themselves, and the very next request is timed. Then /healthz and me/ are asked during two crowds.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.request_ratios import API, rate_next
from benchmarks.support.served_copy import ServedCopy, serve_copy

ROUNDS, SIGN_INS, GUESTS = 3, 30, 12
NEXT = {"picks": f"{API}recommendations/", "search": f"{API}movies/?search=star", "For you": "/for-you/"}
EDITS = {
    "adding": "film = Movie.objects.create(title='Star {number}', year=2020, plot='A heist in space.')",
    "editing": "film = Movie.objects.get(pk={movie}); film.plot += ' Then {number}.'; film.save()",
}
REFRESH = "from catalog.movies.refreshing import refresh_movies; refresh_movies([film.pk])"
CROWD = f"""
import json
from benchmarks.request_cast import add_member, join_night, sign_in, start_night
movies = list(Movie.objects.best_known_first()[:7000])
guests = [add_member(f"guest-{{number}}", 2000 + number, movies) for number in range({GUESTS})]
night = start_night(user=guests[0])
for guest in guests[1:]:
    join_night(user=guest, night=night)
User.objects.create_user("benchmark-signer", password="a long enough secret")
print(json.dumps([night.pk, [sign_in(guest) for guest in guests]]))
"""


def show(name: str, seconds: list[float], usual: list[float]) -> None:
    middle, longest, beside = (1000 * value for value in (median(seconds), max(seconds), median(usual)))
    print(f"{name:<52} {middle:8.1f} {longest:8.1f} {beside:8.1f} {middle / beside:6.1f}", flush=True)


def time_changes(copy: ServedCopy) -> None:
    def change(kind: str, number: int) -> None:
        if kind in EDITS:
            movie = copy.cast["unrated"]["typical"][500 + number]
            copy.site.python(f"{EDITS[kind].format(number=number, movie=movie)}; {REFRESH}")
        else:
            film = {"title": f"Home video {number}", "year": 2020, "anyway": True}
            copy.time("typical", f"{API}private-movies/", "POST", film)

    def after_a_rating(path: str, number: int, also: Callable[[], None] = lambda: None) -> float:
        rate_next(copy, "typical", number)
        also()
        return copy.time("typical", path)

    numbers = iter(range(400))
    for kind in (*EDITS, "a member's adding"):
        for name, path in NEXT.items():
            usual, times = [], []
            for _ in range(ROUNDS):
                usual += [after_a_rating(path, next(numbers)) for _ in range(3)]
                times.append(after_a_rating(path, number := next(numbers), partial(change, kind, number)))
                time.sleep(1)  # For what goes on in the background
            show(f"{name} after {kind} a film", times, usual)


def time_crowds(copy: ServedCopy) -> None:
    night, guests = json.loads(copy.site.python(CROWD))
    copy.cast["headers"] |= {f"guest {number}": headers for number, headers in enumerate(guests)}
    credentials = {"username": "benchmark-signer", "password": "a long enough secret"}
    crowds = {
        f"{SIGN_INS} sign-ins": [("typical", f"{API}auth/login/", "POST", credentials)] * SIGN_INS,
        f"{GUESTS} heavy raters' night": [(f"guest {n}", f"/nights/{night}/") for n in range(GUESTS)],
    }
    light = ["/healthz", f"{API}me/"]

    def ask_lightly() -> list[float]:
        time.sleep(0.02)
        return [ServedCopy(copy.site, copy.cast).time("typical", path) for path in light]

    usual = [ask_lightly() for _ in range(30)]
    for name, requests in crowds.items():
        with ThreadPoolExecutor(len(requests)) as pool:
            crowd = [pool.submit(ServedCopy(copy.site, copy.cast).time, *request) for request in requests]
            times = [ask_lightly()]
            while not all(one.done() for one in crowd):
                times.append(ask_lightly())
        for place, path in enumerate(light):
            show(f"{path} during {name}", [row[place] for row in times], [row[place] for row in usual])
        alone = ServedCopy(copy.site, copy.cast).time(*requests[0])
        show(f"Each of the {name}", [one.result() for one in crowd], [alone])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["changes", "crowds"])
    options = parser.parse_args()
    with serve_copy(options.folder) as copy:
        print(f"{copy!s:<52} {'median':>8} {'longest':>8} {'usual':>8} {'ratio':>6}  (ms)")
        if options.only != "crowds":
            time_changes(copy)
        if options.only != "changes":
            time_crowds(copy)


if __name__ == "__main__":
    main()
