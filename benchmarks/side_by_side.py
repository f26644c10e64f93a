"""Time what people wait for, in this checkout and in another, such as the last release's.

    python -m benchmarks.side_by_side OTHER_CHECKOUT [--tune] [--data OTHER_FOLDER OWN_FOLDER]

Each checkout makes its own site with `demo`, from an empty folder and with no kernel compiled. Run `make
install` in the other one first. Requests and refreshes take turns, so that a busy moment slows both sides,
and figures are medians. Memory is read from /proc, so it needs Linux.
"""

from __future__ import annotations

import argparse
import asyncio
import compileall
import json
import math
import re
import shutil
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import requests

from benchmarks.request_ratios import API, WARM_UP, rate_next
from benchmarks.support.served_copy import ServedCopy, serve_copy
from tests.processes import ROOT, Process, Site, free_port

REQUESTS = {
    "For you": "/for-you/",
    "Taste": "/taste/",
    "A film": "/films/…/",
    "Why?": "/films/…/why/",
    "Browse": "/browse/",
    f"{API}recommendations/": f"{API}recommendations/",
    f"{API}movies/": f"{API}movies/",
    f"{API}me/": f"{API}me/",
}
CONNECTIONS, LOAD_SECONDS, ROUNDS = 32, 2, 3
WATCH_SECONDS = 15  # of the tuning that follows a first start


class Side:
    """One checkout, its site, and what has been measured of it."""

    def __init__(self, checkout: Path, folder: Path) -> None:
        self.checkout = checkout.resolve()
        self.site = Site(
            folder, checkout=self.checkout, DATABASE_URL="", NUMBA_CACHE_DIR=str(folder / "kernels")
        )
        self.figures: dict[str, list[float]] = defaultdict(list)

    def note(self, name: str, value: float) -> None:
        self.figures[name].append(value)

    def sql(self, statement: str) -> list[tuple]:
        with closing(sqlite3.connect(self.site.data / "recsite.sqlite3", timeout=30)) as database, database:
            return database.execute(statement).fetchall()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.note(name, time.perf_counter() - start)


def start_afresh(side: Side, whole_tuning: bool) -> None:
    for package in ("catalog", "recommender", "recsite"):  # As an installer does.
        compileall.compile_dir(side.checkout / package, quiet=2)
    url = f"http://127.0.0.1:{(port := free_port())}"
    start = time.perf_counter()
    with side.timing("First start, to personal picks (s)"):
        with side.timing("First start, to any page (s)"):
            demo = side.site.start("demo", "--port", port)
            demo.wait_until(lambda: requests.get(url, timeout=900).status_code, 900)
        shown = demo.wait_until(
            lambda: re.search(r"Sample member: +(\S+) +password: (\S+)", demo.output), 900
        )
        demo.wait_until(lambda: requests.get(f"{url}/healthz", timeout=900).ok, 900)
        credentials = {"username": shown[1], "password": shown[2]}
        token = requests.post(f"{url}{API}auth/login/", json=credentials, timeout=60).json()["token"]
        member = {"Authorization": f"Bearer {token}"}
        if not requests.get(f"{url}{API}recommendations/", headers=member, timeout=60).json()["personal"]:
            raise SystemExit(f"The first picks of {side.checkout} were not personal.")

    def watch(kind: str, seconds: float) -> Iterator[float]:
        """Use the site and weigh it, while a run of this kind is queued or going."""
        enough = time.monotonic() + seconds
        unfinished = f"SELECT 1 FROM recommender_trainingrun WHERE finished_at IS NULL AND kind = '{kind}'"
        while side.sql(unfinished) and time.monotonic() < enough:
            for path in ("recommendations/", "shelves/", "movies/?search=star"):
                requests.get(url + API + path, headers=member, timeout=60).raise_for_status()
            yield megabytes(demo)
            time.sleep(0.5)

    sizes = list(watch("refresh", math.inf))  # It replaces a provisional model, which must not be timed.
    side.note("First start, to a learned blend (s)", time.perf_counter() - start)
    sizes += watch("tune", math.inf if whole_tuning else WATCH_SECONDS)
    part = "all" if whole_tuning else f"{WATCH_SECONDS} s"
    side.note(f"Peak Pss, with {part} of a tuning (MB)", max([*sizes, megabytes(demo)]))
    demo.terminate()
    demo.wait()


def megabytes(process: Process) -> float:
    """Add up the proportional set sizes of a process and all that descend from it."""
    pids, total = [process.pid], 0
    for pid in pids:
        pids += process.children(parent=pid)
        with suppress(OSError):  # It has just ended.
            total += sum(
                map(int, re.findall(r"\nPss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()))
            )
    return total / 1024


def retrain(side: Side, kind: str) -> None:
    side.sql("UPDATE catalog_rating SET rated_at = rated_at + 1 WHERE id % 1000 = 0")  # Or it is skipped.
    with side.timing(f"retrain {kind} (s)"):
        side.site.run("retrain", kind, timeout=3600)


def recommend_to_all(side: Side) -> None:
    with side.timing("recommend --all --csv (s)"):
        side.site.run("recommend", "--all", "--csv", timeout=3600)


def time_requests(served: dict[Side, ServedCopy], turns: int) -> None:
    """Each request follows a new rating, which is then taken back so that the history keeps its length."""
    for turn in range(WARM_UP + turns):
        for number, (name, route) in enumerate(REQUESTS.items()):
            for side, copy in served.items():
                film = copy.cast["unrated"]["typical"][-1 - turn]
                rating, rating_seconds = rate_next(copy, "typical", (turn * len(REQUESTS) + number) % 500)
                seconds = copy.time("typical", route.replace("…", str(film)))
                copy.time("typical", rating, "DELETE")
                if turn >= WARM_UP:
                    side.note(f"{name} (ms)", 1000 * seconds)
                    side.note("Rating a film (ms)", 1000 * rating_seconds)


async def requests_a_second(copy: ServedCopy, path: str) -> float:
    """A bare client, as it shares the cores with the server."""
    host, port = copy.connection.host, copy.connection.port
    headers = copy.cast["headers"]["typical"] | {"Host": host, "Accept-Encoding": "gzip"}
    request = "\r\n".join([f"GET {path} HTTP/1.1", *map(": ".join, headers.items()), "", ""]).encode()
    start = time.perf_counter()

    async def keep_asking() -> int:
        reader, writer = await asyncio.open_connection(host, port)
        answered = 0
        while time.perf_counter() < start + LOAD_SECONDS:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", head, re.IGNORECASE)
            if not length or not head.startswith(b"HTTP/1.1 200"):
                raise SystemExit(f"{path} answered {head!r}")
            await reader.readexactly(int(length[1]))
            answered += 1
        writer.close()
        return answered

    counts = await asyncio.gather(*(keep_asking() for _ in range(CONNECTIONS)))
    return sum(counts) / (time.perf_counter() - start)


def compare_serving(sides: list[Side], turns: int) -> None:
    with ExitStack() as running:
        served = {}
        for side in sides:
            kernels = side.site.environment["NUMBA_CACHE_DIR"]
            served[side] = copy = running.enter_context(
                serve_copy(side.site.data, side.checkout, NUMBA_CACHE_DIR=kernels)
            )
            print(f"{side.checkout}: {copy}", flush=True)
        for copy in served.values():
            if not json.loads(copy.ask("typical", f"{API}recommendations/")[1])["personal"]:
                raise SystemExit("The picks to be timed are not personal.")
        time_requests(served, turns)
        for path in ["recommendations/", "me/"] * ROUNDS:
            for side, copy in served.items():
                rate = asyncio.run(requests_a_second(copy, API + path))
                side.note(f"{path}, {CONNECTIONS} connections (a second)", rate)


def print_table(other: Side, own: Side) -> None:
    print(f"{'':<50} {'other':>8} {'this':>8} {'gain':>6}")
    for name in filter(other.figures.get, own.figures):
        theirs, ours = median(other.figures[name]), median(own.figures[name])
        gain = ours / theirs if name.endswith("(a second)") else theirs / ours
        print(f"{name:<50} {theirs:8.1f} {ours:8.1f} {gain:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("--tune", action="store_true", help="Also time a tuning, and watch all of one.")
    parser.add_argument("--data", type=Path, nargs=2, help="Copy these stopped sites, with no first start.")
    parser.add_argument("--turns", type=int, default=30, help="Times to make each request (%(default)s).")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, ExitStack() as running:
        sides = [Side(options.other, Path(scratch, "other")), Side(ROOT, Path(scratch, "own"))]
        running.callback(print_table, *sides)  # A failure late in the run keeps what was measured.
        for side, folder in zip(sides, options.data or [None, None], strict=True):
            running.enter_context(side.site)
            if folder:
                shutil.copytree(folder, side.site.data)
                side.site.run("migrate")
                side.site.run("retrain", "--refresh", timeout=900)
            else:
                start_afresh(side, options.tune)
        compare_serving(sides, options.turns)
        for kind in ["--refresh"] * ROUNDS + ["--tune"] * options.tune:
            for side in sides:
                retrain(side, kind)
        for side in sides * (1 if options.data else ROUNDS):  # A site that is given may be a large one.
            recommend_to_all(side)


if __name__ == "__main__":
    main()
