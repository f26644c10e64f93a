"""Stand-ins for the services. Wikidata's runs the site's SPARQL, on a graph laid out as its RDF is."""

import json
import time
from itertools import count
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from pyoxigraph import QueryResultsFormat, Store

from catalog.sources.online import service, stages
from catalog.sources.online.wikidata import PREFIXES
from tests.catalog.local_server import local_server

KINDS = {
    "Q11424": "film",
    "Q202866": "animated film",
    "Q17517379": "animated short film",
    "Q1261214": "television special",
    "Q5398426": "television series",
    "Q24856": "film series",
    "Q145806": "stand-up comedy",
}


class StandIn:
    """Each request first uses up one of `faults`: a reply, "hang", or None for no fault."""

    def __init__(self):
        self.requests, self.faults = [], []

    def __call__(self, request):
        request.at = time.monotonic()
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        return time.sleep(service.TIMEOUT_SECONDS * 1.5) if fault == "hang" else fault or self.answer(request)


def literal(text, tag="en"):
    return f"{json.dumps(text, ensure_ascii=False)}@{tag}"


class Wikidata(StandIn):
    def __init__(self):
        super().__init__()
        self.store, self.numbers = Store(), count(900_000_000)
        self.as_in_dumps = False  # There a count of sitelinks is on the page about an item.
        self.insert(*(f"wd:{kind} rdfs:label {literal(name)}" for kind, name in KINDS.items()))

    def insert(self, *facts):
        self.store.update(f"{PREFIXES} INSERT DATA {{ {' . '.join(facts)} }}")

    def thing(self, name, tag="en", more=""):
        item = f"wd:Q{next(self.numbers)}"
        self.insert(f"{item} rdfs:label {literal(name, tag)} ; {more}")
        return item

    def add(
        self, title, date, *, imdb=None, kind="Q11424", links=1, tag="en", article="", more="", **labelled
    ):
        """`labelled` gives lists of names or items by property, such as P57=["Greta Gerwig"]."""
        movie = self.thing(title, tag, f"rdfs:label 'Ein Film'@de ; {more}")
        address = f"<https://en.wikipedia.org/wiki/{quote(article.replace(' ', '_'), safe='()')}>"
        self.insert(
            f"{movie} wdt:P31 wd:{kind}",
            *([f"{movie} wdt:P345 '{imdb}'"] if imdb else []),
            *(
                [f"{address} schema:about {movie} ; schema:isPartOf <https://en.wikipedia.org/>"]
                * bool(article)
            ),
            *(
                f"{movie} wdt:{number} {name if name.startswith('wd:') else self.thing(name, tag)}"
                for number, names in labelled.items()
                for name in names
            ),
        )
        self.count_sitelinks(movie, links)
        if date:
            self.date(movie, f"{date}-01-01" if isinstance(date, int) else date)
        return movie

    def count_sitelinks(self, item, links):
        self.insert(f"{f'[schema:about {item}]' if self.as_in_dumps else item} wikibase:sitelinks {links}")

    def date(self, movie, date, rank="Normal"):
        """`date` is "2019", "2019-05" or "2019-05-21". What it leaves out arrives as the first."""
        time = f"'{(date + '-01-01')[:10]}T00:00:00Z'^^xsd:dateTime"
        value = f"[wikibase:timeValue {time} ; wikibase:timePrecision {9 + date.count('-')}]"
        self.insert(
            f"{movie} p:P577 [wikibase:rank wikibase:{rank}Rank ; ps:P577 {time} ; psv:P577 {value}]",
            *([f"{movie} wdt:P577 {time}"] if rank != "Deprecated" else []),
        )

    def put_in_series(self, movie, name, part, kind="Q24856"):
        series = self.thing(name, more=f"wdt:P31 wd:{kind}")
        statement = f"[wikibase:rank wikibase:NormalRank ; ps:P179 {series} ; pq:P1545 '{part}']"
        self.insert(f"{movie} wdt:P179 {series} ; p:P179 {statement}")

    def answer(self, request):
        result = self.store.query(parse_qs(request.body)["query"][0])
        return 200, {}, result.serialize(format=QueryResultsFormat.JSON)


class Wikipedia(StandIn):
    """TextExtracts, which gives up to twenty introductions or one whole text in an answer."""

    def __init__(self):
        super().__init__()
        self.articles, self.most = {}, 20

    def answer(self, request):
        asked = {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}
        assert (asked["prop"], asked["formatversion"], "explaintext" in asked) == ("extracts", "2", True)
        start, most = int(asked.get("excontinue", 0)), self.most if "exintro" in asked else 1
        pages = []
        for number, title in enumerate(asked["titles"].split("|")):
            text = self.articles.get(title)
            pages.append({"ns": 0, "title": title} | ({"pageid": number + 1} if text else {"missing": True}))
            if text and start <= number < start + most:
                pages[-1]["extract"] = text.partition("\n\n\n==")[0] if "exintro" in asked else text
        more = {"continue": {"excontinue": start + most, "continue": "||"}}
        ending = more if start + most < len(pages) else {"batchcomplete": True}
        return 200, {}, json.dumps(ending | {"query": {"pages": pages}}).encode()


class GroupLens(StandIn):
    """A file server that honours ranges."""

    def __init__(self):
        super().__init__()
        self.files, self.cut_at = {}, None

    def answer(self, request):
        if (content := self.files.get(request.path[1:])) is None:
            return 404, {}, b""
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        headers = {"ETag": f'"{hash(content)}"', "Content-Length": len(content) - start}
        return 206 if start else 200, headers, content[start : self.cut_at]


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
    monkeypatch.setattr(stages, "WIKIMEDIA_GAP_SECONDS", 0)
    monkeypatch.setattr(stages, "YEARS_OF_AN_EMPTY_CATALOGUE", 0)
    with local_server(stand_in := Wikidata()) as settings.WIKIDATA_URL:
        yield stand_in


@pytest.fixture
def wikipedia(settings):
    with local_server(stand_in := Wikipedia()) as settings.WIKIPEDIA_URL:
        yield stand_in


@pytest.fixture
def grouplens(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    with local_server(stand_in := GroupLens()) as settings.MOVIELENS_URL:
        yield stand_in


@pytest.fixture
def tmdb(settings):
    settings.TMDB_TOKEN = "the-token"
    with local_server(stand_in := Tmdb()) as settings.TMDB_URL:
        yield stand_in
