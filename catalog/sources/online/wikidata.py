"""Finding films on Wikidata, in queries small enough for its 60 seconds.

Its query service is moving from Blazegraph to QLever, so the queries are standard SPARQL 1.1 that declares
its prefixes and uses no label service and no hints.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from django.utils import timezone

from catalog.models import OutsideId
from catalog.movies.records import tidy
from catalog.search.matching import MovieQuery
from catalog.search.titles import fold, natural_title
from catalog.sources.online.service import Failed, Service
from catalog.sources.online.wikidata_items import (
    FACTS,
    HANGUL,
    ID_PROPERTIES,
    SITELINKS,
    SITELINKS_IN_DUMPS,
    Fact,
    Finding,
    read_item,
)
from recsite.core.batches import batches

MOVIES_A_QUERY = 50
NOTABLE_SITELINKS, NOTABLE_A_YEAR = 5, 1000  # A sitelink is an article in some language's Wikipedia.
PREFIXES = """
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
PREFIX psn: <http://www.wikidata.org/prop/statement/value-normalized/>
PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX schema: <http://schema.org/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
# Film; feature, animated, animated feature, anime, short, TV, documentary, silent, 3D and sequel film;
# animated short, TV special, and animated TV film.
_USUAL_KINDS = (
    "wd:Q11424 wd:Q24869 wd:Q202866 wd:Q29168811 wd:Q20650540 wd:Q24862 wd:Q506240 wd:Q93204 "
    "wd:Q226730 wd:Q229390 wd:Q17123180 wd:Q17517379 wd:Q1261214 wd:Q98807719"
)
# There are hundreds more, so an item that was asked for is judged by the names of its kinds.
_MOVIE_KIND = re.compile(r"\b(?:film|movie|special|short|documentary|film project|video animation)$")
_OTHER_KIND = re.compile(r"series|season|episode|serial|game|program|show|podcast|franchise|human")

Row = dict[str, dict[str, str]]  # Cells by variable, each with its "value" and any "xml:lang"


def find_notable(service: Service, year: int) -> list[str]:
    """Give the items of the year's best-known films. A date of which only the year is known is 1 January."""
    last_day = min(f"{year}-12-31", timezone.now().date().isoformat())

    def select(sitelinks: str) -> list[Row]:
        query = f"""
            SELECT DISTINCT ?film ?links WHERE {{
              VALUES ?kind {{ {_USUAL_KINDS} }}
              ?film wdt:P31 ?kind ; wdt:P577 ?date ; {sitelinks} ?links .
              FILTER(?date >= "{year}-01-01T00:00:00Z"^^xsd:dateTime)
              FILTER(?date <= "{last_day}T00:00:00Z"^^xsd:dateTime)
              FILTER(?links >= {NOTABLE_SITELINKS})
            }} ORDER BY DESC(?links) ?film LIMIT {NOTABLE_A_YEAR}"""
        return _select(service, query)

    rows = select(SITELINKS)
    if not rows and _select(service, f"SELECT ?links WHERE {{ wd:Q11424 {SITELINKS_IN_DUMPS} ?links }}"):
        rows = select(SITELINKS_IN_DUMPS)
    return [_item(row) for row in rows]


def find_movies(service: Service, queries: Sequence[MovieQuery]) -> list[Finding]:
    """Give the films with these ids, and all namesakes of about the right year, so that none is guessed."""
    ids = {pair for query in queries for pair in query.ids.items()}
    items = {value for source, value in ids if source == OutsideId.WIKIDATA}
    unplaced = [query for query in queries if OutsideId.WIKIDATA not in query.ids]
    named = [query for query in unplaced if OutsideId.IMDB not in query.ids]
    by_id = [
        f"VALUES ?id {{ {' '.join(sorted(values))} }} ?film {path} ?id"
        for source, path in ID_PROPERTIES.items()
        if (values := {_literal(query.ids[source]) for query in unplaced if source in query.ids})
    ]
    for item, kinds in _find_kinds(service, by_id).items():
        if any(map(_MOVIE_KIND.search, kinds)) or not any(map(_OTHER_KIND.search, kinds)):
            items.add(item)
    names = " ".join(
        f"{_literal(title)}@{tag}"
        for title in sorted({each for query in named for title in query.titles for each in _spellings(title)})
        for tag in (["ko"] if HANGUL.search(title) else ["en", "mul"])
    )
    by_name = [f"VALUES ?name {{ {names} }} ?film {path} ?name" for path in ("rdfs:label", "skos:altLabel")]
    for item, kinds in _find_kinds(service, by_name if names else []).items():
        if any(map(_MOVIE_KIND.search, kinds)):
            items.add(item)
    return [
        finding
        for finding in read_items(service, items)
        if ids & finding.record.ids.items() or any(_is_namesake(finding, query) for query in named)
    ]


def read_items(service: Service, items: Iterable[str]) -> list[Finding]:
    findings = []
    for batch in batches(_well_formed(items), MOVIES_A_QUERY):
        union = " UNION ".join(
            f'{{ {_these(batch)} {pattern} BIND("{name}" AS ?fact) }}' for name, pattern in FACTS
        )
        facts = defaultdict(list)
        for row in _select(service, f"SELECT ?film ?fact ?thing ?value WHERE {{ {union} }}"):
            value, thing = row["value"], row.get("thing", {}).get("value", "")
            facts[_item(row)].append(
                Fact(row["fact"]["value"], thing, value["value"], value.get("xml:lang", ""))
            )
        findings += [read_item(item, facts[item]) for item in batch]
    return [finding for finding in findings if finding.record.title]


def find_articles(service: Service, items: Iterable[str]) -> dict[str, str]:
    """Give the titles of the items' articles in the English Wikipedia."""
    pattern = "?article schema:about ?film ; schema:isPartOf <https://en.wikipedia.org/>"
    rows = _select(service, f"SELECT ?film ?article WHERE {{ {_these(_well_formed(items))} {pattern} }}")
    return {
        _item(row): unquote(row["article"]["value"].partition("/wiki/")[2]).replace("_", " ") for row in rows
    }


def _find_kinds(service: Service, patterns: list[str]) -> dict[str, list[str]]:
    kinds = defaultdict(list)
    kind = '?film wdt:P31/rdfs:label ?kind . FILTER(LANG(?kind) = "en")'
    union = " UNION ".join(f"{{ {pattern} . {kind} }}" for pattern in patterns)
    for row in _select(service, f"SELECT DISTINCT ?film ?kind WHERE {{ {union} }}") if patterns else ():
        kinds[_item(row)].append(row["kind"]["value"])
    return kinds


def _select(service: Service, query: str) -> list[Row]:
    headers = {"Accept": "application/sparql-results+json"}
    answer = service.ask("POST", data={"query": PREFIXES + query}, headers=headers)
    if not answer or "results" not in answer:
        raise Failed("Wikidata’s answer was not a query’s result. Has its query service moved?")
    return answer["results"]["bindings"]


def _well_formed(items: Iterable[str]) -> list[str]:
    return sorted(item for item in set(items) if re.fullmatch(r"Q\d+", item))


def _these(items: list[str]) -> str:
    return f"VALUES ?film {{ {' '.join(f'wd:{item}' for item in items)} }}"


def _item(row: Row) -> str:
    return row["film"]["value"].rpartition("/")[2]


def _literal(text: str) -> str:
    # SPARQL expands "\\u0022" before it reads strings, so no backslash of a member's may reach it.
    printable = "".join(letter if letter.isprintable() else " " for letter in text.replace("\\", " "))
    return json.dumps(tidy(printable), ensure_ascii=False)


def _spellings(title: str) -> set[str]:
    """Wikidata compares titles exactly, so one typed in a single case is also tried as titles are written."""
    title = natural_title(title)
    if not (title.islower() or title.isupper()):
        return {title}
    capitals = " ".join(word.capitalize() for word in title.split())
    return {title, re.sub(r"(?<=\w )(?:A|An|And|At|For|In|Of|On|The|To)\b", lambda w: w[0].lower(), capitals)}


def _is_namesake(finding: Finding, query: MovieQuery) -> bool:
    record = finding.record
    near = query.year is None or (record.year is not None and abs(record.year - query.year) <= 1)
    titles = {fold(natural_title(title)) for title in query.titles}
    return near and any(fold(title) in titles for title in [record.title, *record.other_titles])
