"""Time and memory of `recsite update` at a large release's size, while the site answers a member.

    python -m benchmarks.update DATA_FOLDER RELEASE

DATA_FOLDER is a stopped SQLite installation, which is copied. RELEASE is a zip, or a folder of invented
movies.csv and ratings.csv, which is given invented ids and tags and zipped beside itself. Local stand-ins
serve it, and invent credits and a plot for every film that they are asked about. The pause between requests
is left out, and the requests are counted instead. It reads /proc, so it needs Linux.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import threading
import time
import zipfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import requests

from tests.catalog.local_server import local_server
from tests.processes import Process, Site

TAGS, TAGGERS, TAG_TEXTS = 2_000_000, 16_000, 140_000  # As in ml-32m
FIRST_ID, PEOPLE, CAST = 50_000_000, 200_000, 15
PAGES = ["/api/v1/recommendations/", "/api/v1/movies/?search=matrix", "/api/v1/movies/1/"]
UPDATE = """
from django.core.management import call_command
from catalog.sources.online import stages
stages.WIKIMEDIA_GAP_SECONDS = 0
call_command("update", "--contact", "benchmark@example.org")
"""


def word(number: int) -> str:
    return "".join("bdfgklmnprstv"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(number))


def zip_release(folder: Path) -> Path:
    if (path := folder.with_suffix(".zip")).exists():
        return path
    rng, ids = np.random.default_rng(0), pd.read_csv(folder / "movies.csv")["movieId"].to_numpy()
    texts = np.array([f"{word(n)} {word(n % 997)}" for n in range(TAG_TEXTS)], object)
    tables = {
        "links.csv": {"movieId": ids, "imdbId": FIRST_ID + ids, "tmdbId": FIRST_ID + ids},
        "tags.csv": {
            "userId": 1 + (TAGGERS * rng.random(TAGS) ** 4).astype(int),
            "movieId": ids[(len(ids) * rng.random(TAGS) ** 4).astype(int)],
            "tag": texts[(TAG_TEXTS * rng.random(TAGS) ** 6).astype(int)],
            "timestamp": rng.integers(1.2e9, 1.6e9, TAGS),
        },
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("movies.csv", "ratings.csv"):
            archive.write(folder / name, f"ml-32m/{name}")
        for name, columns in tables.items():
            archive.writestr(f"ml-32m/{name}", pd.DataFrame(columns).to_csv(index=False))
    return path


class Services:
    def __init__(self, release: Path) -> None:
        self.release, self.requests = release.read_bytes(), Counter[str]()

    def __call__(self, request) -> tuple[int, dict[str, str], bytes]:
        service = request.path.split("/")[1].partition("?")[0]
        self.requests[service] += 1
        if service == "grouplens":
            return (200, {}, self.release) if request.path.endswith("/ml-32m.zip") else (404, {}, b"")
        if service == "wikipedia":
            titles = parse_qs(urlsplit(request.path).query)["titles"][0].split("|")
            answer = {"query": {"pages": [{"title": title, "extract": self.plot(title)} for title in titles]}}
        else:
            answer = {"results": {"bindings": list(self.rows(parse_qs(request.body)["query"][0]))}}
        return 200, {}, json.dumps(answer).encode()

    def plot(self, title: str) -> str:
        numbers = 30_000 * np.random.default_rng(int(title[1:])).random(35) ** 3
        return f"It follows {' '.join(word(int(number)) for number in numbers)}."

    def rows(self, query: str):
        def row(item: int, **cells: object) -> dict[str, dict[str, str]]:
            return {name: {"value": str(value)} for name, value in {"film": f"/Q{item}", **cells}.items()}

        invented = {int(number) for number in re.findall(r'(?:wd:Q|"tt)(5\d{7})\b', query)}
        for item in sorted(invented):
            if "?article" in query:
                yield row(item, article=f"/wiki/A{item}")
            elif "?fact" not in query:
                yield row(item, kind="film")
            else:
                yield row(item, fact="imdb", value=f"tt{item}")
                title = {"value": f"Film {item - FIRST_ID}", "xml:lang": "en"}
                yield row(item, fact="title") | {"value": title}
                people = (PEOPLE * np.random.default_rng(item).random(CAST + 1) ** 2).astype(int).tolist()
                for role, person in zip(["director", *["cast"] * CAST], people, strict=True):
                    yield row(item, fact=role, thing=f"/Q{person + 1}", value=f"{word(person).title()} Lee")


def memory(process: Process) -> float:
    """Give the gigabytes of a process and its descendants, with shared pages counted once."""
    total, waiting, children = 0, [process.pid], defaultdict(list)
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children[int(stat.read_text().rpartition(")")[2].split()[1])].append(int(stat.parent.name))
    while waiting:
        pid = waiting.pop()
        with suppress(OSError, TypeError):
            total += int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        waiting += children[pid]
    return total / 2**20


def keep_asking(url: str, headers: dict[str, str], done: threading.Event, answers: dict[str, list]) -> None:
    stars = 3
    while not done.wait(2):
        stars = 7 - stars
        asks = [*(("GET", page, None) for page in PAGES), ("PUT", "/api/v1/ratings/1/", {"stars": stars})]
        for method, path, body in asks:
            start = time.monotonic()
            try:
                is_ok = requests.request(method, url + path, json=body, headers=headers, timeout=600).ok
            except requests.RequestException:
                is_ok = False
            answers[f"{method} {path}"].append((is_ok, time.monotonic() - start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("release", type=Path)
    options = parser.parse_args()
    services = Services(zip_release(options.release) if options.release.is_dir() else options.release)
    with TemporaryDirectory() as folder, local_server(services) as url:
        names = {"MOVIELENS": "grouplens", "WIKIDATA": "wikidata", "WIKIPEDIA": "wikipedia"}
        urls = {f"RECSITE_{name}_URL": f"{url}/{path}" for name, path in names.items()}
        with Site(folder, DATABASE_URL="", **urls) as site:
            shutil.copytree(options.data_folder, site.data)
            cast = json.loads(site.python("from benchmarks.request_cast import print_cast; print_cast()"))
            measure(site, site.serve("--only", "web"), cast["headers"]["typical"])
            size = sum(file.stat().st_size for file in site.data.rglob("*") if file.is_file())
    print(f"Data folder: {size / 2**30:.1f} GB. Requests to the services: {dict(services.requests)}")


def measure(site: Site, server: Process, headers: dict[str, str]) -> None:
    done, answers = threading.Event(), defaultdict(list)
    member = threading.Thread(target=keep_asking, args=[site.url, headers, done, answers])
    member.start()
    start, step, peaks = time.monotonic(), "", np.zeros(3)
    update = site.start("shell", "--verbosity=0", "--command", UPDATE)
    while not (ended := os.wait4(update.pid, os.WNOHANG))[0]:
        own, web = memory(update), memory(server)
        peaks = np.maximum(peaks, [own, web, own + web])
        if step != (step := re.split(r":|\d", update.output.strip().rpartition("\n")[2])[0]):
            print(f"{time.monotonic() - start:6.0f} s  {own:.2f} + {web:.2f} GB  {step[:70]}", flush=True)
        time.sleep(0.5)
    seconds, (_, status, usage) = time.monotonic() - start, ended
    done.set()
    member.join()
    print(*update.output.splitlines()[-16:], sep="\n")
    print(f"Exit status {status} after {seconds:.0f} s, with {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    print(f"The update's peak: {usage.ru_maxrss / 2**20:.2f} GB resident")
    print("Sampled peaks: update {:.2f}, web server {:.2f}, together {:.2f} GB".format(*peaks))
    for request, results in answers.items():
        oks, times = np.array(results).T
        median, high, longest = np.percentile(times, [50, 95, 100])
        print(f"{request}: {oks.sum():.0f} of {len(oks)} answered", end="; ")
        print(f"median {median:.2f} s, 95% {high:.2f} s, longest {longest:.1f} s")


if __name__ == "__main__":
    main()
