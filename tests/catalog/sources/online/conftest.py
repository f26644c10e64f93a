"""Stand-ins for Wikidata, which runs the site's real SPARQL on a small graph, and for TMDB."""

import json
import time
from itertools import count
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, Store

from catalog.sources.online import service, stages
from catalog.sources.online.wikidata import _PREFIXES
from tests.catalog.local_server import local_server


class StandIn:
    """Each request first uses up one of `faults`: a reply, "hang", or None for no fault."""

    def __init__(self):
        self.requests, self.faults = [], []

    def __call__(self, request):
        request.at = time.monotonic()
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        return time.sleep(service.TIMEOUT_SECONDS * 1.5) if fault == "hang" else fault or self.answer(request)


class Wikidata(StandIn):
    def __init__(self):
        super().__init__()
        self.store, self.numbers = Store(), count(900_000_000)

    def add(self, title, year, *, imdb=None, kind="Q11424", links=1, tag="en", more="", **labelled):
        """`labelled` gives lists of names by property, such as P57=["Greta Gerwig"]."""
        movie = f"wd:Q{next(self.numbers)}"
        facts = [
            f"{movie} wdt:P31 wd:{kind} ; rdfs:label {json.dumps(title)}@{tag}, 'Ein Film'@de",
            f"{movie} wikibase:sitelinks {links} ; wdt:P577 '{year}-01-01T00:00:00Z'^^xsd:dateTime",
            *([f"{movie} wdt:P345 '{imdb}'"] if imdb else []),
            *([f"{movie} {more}"] if more else []),
        ]
        for number, names in labelled.items():
            for name in names:
                thing = f"wd:Q{next(self.numbers)}"
                facts.append(f"{movie} wdt:{number} {thing} . {thing} rdfs:label {json.dumps(name)}@{tag}")
        self.store.update(f"{_PREFIXES} INSERT DATA {{ {' . '.join(facts)} }}")

    def answer(self, request):
        result = self.store.query(parse_qs(request.body)["query"][0])
        return 200, {}, result.serialize(format=QueryResultsFormat.JSON)


class Tmdb(StandIn):
    def __init__(self):
        super().__init__()
        self.movies = {}  # By IMDb or TMDB id.

    def answer(self, request):
        if request.headers["Authorization"] != "Bearer the-token":
            return 401, {}, b'{"status_code": 7}'
        address, _, query = request.path.partition("?")
        movie = self.movies.get(address.rpartition("/")[2])
        if address.startswith("/find/") and query == "external_source=imdb_id":
            return 200, {}, json.dumps({"movie_results": [movie] if movie else [], "tv_results": []}).encode()
        return (200, {}, json.dumps(movie).encode()) if movie else (404, {}, b'{"status_code": 34}')


@pytest.fixture(autouse=True)
def wikidata(db, settings, monkeypatch):
    monkeypatch.setattr(service, "BACKOFF_SECONDS", 0)
    monkeypatch.setattr(stages, "WIKIDATA_GAP_SECONDS", 0)
    monkeypatch.setattr(stages, "YEARS_OF_AN_EMPTY_CATALOGUE", 0)
    with local_server(stand_in := Wikidata()) as settings.WIKIDATA_URL:
        yield stand_in


@pytest.fixture
def tmdb(settings):
    settings.TMDB_TOKEN = "the-token"
    with local_server(stand_in := Tmdb()) as settings.TMDB_URL:
        yield stand_in
