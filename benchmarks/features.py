"""Time search by description, sync, voting and workbook imports, small and large, through each interface.

python -m benchmarks.features DATA_FOLDER

The folder is that of a stopped, trained SQLite installation. An import is timed until its report is ready.
"""

from __future__ import annotations

import argparse
import io
import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from openpyxl import Workbook

from benchmarks.request_ratios import API
from benchmarks.support.served_copy import Form, ServedCopy, serve_copy
from tests.processes import wait_for

DESCRIPTIONS = {
    "short": ["time+loop+comedy", "heist+thriller", "haunted+house", "space+western", "courtroom+drama"],
    "long": [
        f"a+{who}+returns+to+a+small+town+and+falls+in+love+while+hunting+a+killer+during+the+war"
        for who in ("detective", "soldier", "teacher", "widow", "doctor")
    ],
}
NEWCOMER = """
from benchmarks.request_cast import json, sign_in
print(json.dumps(sign_in(User.objects.create_user({name!r}))))
"""
FILMS = """
import json
print(json.dumps(list(Movie.objects.best_known_first().values_list("id", "title", "year")[:10000])))
"""


def show(name: str, seconds: Iterable[float]) -> None:
    print(f"{name:<56} {1000 * median(seconds):9.1f} ms", flush=True)


def newcomer(copy: ServedCopy, name: str) -> str:
    copy.cast["headers"][name] = json.loads(copy.site.python(NEWCOMER.format(name=name)))
    return name


def time_search(copy: ServedCopy) -> None:
    for size, queries in DESCRIPTIONS.items():
        for path in ("/browse/?q=", "/suggest/?q=", f"{API}movies/?search="):
            show(f"A {size} description: {path}", (copy.time("typical", path + query) for query in queries))


def time_sync(copy: ServedCopy, films: list[list]) -> None:
    who, now, path = newcomer(copy, "syncing"), datetime.now(UTC).isoformat(), f"{API}changes/"
    rows = iter({"kind": "rating", "movie_id": pk, "value": 4, "changed_at": now} for pk, *_ in films)
    for size in (1, 1000):
        batches = [{"changes": [next(rows) for _ in range(size)]} for _ in range(3)]
        show(f"Sending {size:,} changes", (copy.time(who, path, "POST", batch) for batch in batches))
    for who in ("typical", "heavy"):
        following, seconds = f"{path}?limit=100", 0.0
        while following:
            _, content, taken = copy.ask(who, following.removeprefix(copy.site.url))
            page, seconds = json.loads(content), seconds + taken
            following = page["next"]
        show(f"Reading all of the {who} member's changes", [seconds])
        show("Finding no change since", (copy.time(who, f"{path}?since={page['cursor']}") for _ in range(5)))


def time_voting(copy: ServedCopy) -> None:
    page, night = (copy.cast["addresses"][f"{root}/…/"] for root in ("/nights", f"{API}movie-nights"))
    films = iter(copy.cast["unrated"]["typical"])
    for size in ("first", "last"):  # A guest has ten votes.
        votes = [Form(movie=next(films), vote="for") for _ in range(2)]
        show(f"The {size} votes: page", (copy.time("typical", f"{page}vote/", "POST", one) for one in votes))
        paths = [f"{night}votes/{next(films)}/" for _ in range(3)]
        show(f"The {size} votes: API", (copy.time("typical", path, "PUT", {"vote": "for"}) for path in paths))
        for name, path in {"page": f"{page}ballot/", "API": f"{night}ballot/", "whole night": page}.items():
            show(f"Then the ballot: {name}", (copy.time("typical", path) for _ in range(5)))


def time_workbooks(copy: ServedCopy, films: list[list]) -> None:
    copy.site.start_part("worker")
    time.sleep(5)  # For it to start
    for size in (100, len(films)):
        book, content = Workbook(), io.BytesIO()
        for row in [
            ("Title", "Year", "Rating"),
            *((*film[1:], 0.5 + film[0] % 10 / 2) for film in films[:size]),
        ]:
            book.active.append(row)
        book.save(content)
        for name, path in {"page": "/import/", "API": f"{API}imports/"}.items():
            who, start = newcomer(copy, f"{name}-{size}"), time.perf_counter()
            copy.time(who, path, "POST", Form(file=("ratings.xlsx", content.getvalue())))
            wait_for(lambda who=who: b'"status":"done"' in copy.ask(who, f"{API}imports/")[1], 120)
            show(f"A workbook of {size:,} rows: {name}", [time.perf_counter() - start])
        (file := copy.site.folder / "ratings.xlsx").write_bytes(content.getvalue())
        who, start = newcomer(copy, f"command-{size}"), time.perf_counter()
        copy.site.run("import_ratings", who, file)
        show(f"A workbook of {size:,} rows: command", [time.perf_counter() - start])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    with serve_copy(parser.parse_args().folder) as copy:
        print(copy)
        films = json.loads(copy.site.python(FILMS))
        time_search(copy)
        time_sync(copy, films)
        time_voting(copy)
        time_workbooks(copy, films)


if __name__ == "__main__":
    main()
