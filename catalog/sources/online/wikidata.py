"""Finding films on Wikidata and reading their details, in queries small enough for its 60 seconds."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.utils import timezone

from catalog.models import OutsideId
from catalog.movies.records import MovieRecord, main_language, tidy
from catalog.search.matching import MovieQuery, read_imdb_id
from catalog.search.titles import fold, natural_title
from catalog.sources.online.service import Failed, Service
from recsite.core.batches import batches

MOVIES_A_QUERY = 40
NOTABLE_SITELINKS, NOTABLE_A_YEAR = 10, 500  # A sitelink is an article in some language's Wikipedia.
_PREFIXES = """
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX psn: <http://www.wikidata.org/prop/statement/value-normalized/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
# Film; feature, animated, animated feature, anime, short, TV, documentary, silent, 3D and sequel film.
_KINDS = (
    "wd:Q11424 wd:Q24869 wd:Q202866 wd:Q29168811 wd:Q20650540 wd:Q24862 wd:Q506240 wd:Q93204 "
    "wd:Q226730 wd:Q229390 wd:Q17123180"
)
_IS_A_MOVIE = f"?film wdt:P31 ?kind . FILTER(?kind IN ({_KINDS.replace(' ', ', ')}))"
# A name that is the same everywhere may be stored once, as language "mul", with no English one.
_IN_ENGLISH = 'FILTER(LANG(?value) IN ("en", "mul"))'
_ID_PROPERTIES = {OutsideId.IMDB: "wdt:P345", OutsideId.TMDB: "wdt:P4947"}
_FACTS = {
    "title": f"rdfs:label ?value . {_IN_ENGLISH}",
    "alias": f"skos:altLabel ?value . {_IN_ENGLISH}",
    "original": "wdt:P1476 ?value",
    "date": "wdt:P577 ?value",
    "seconds": "p:P2047/psn:P2047/wikibase:quantityAmount ?value",
    "sitelinks": "wikibase:sitelinks ?value",
    **{source: f"{path} ?value" for source, path in _ID_PROPERTIES.items()},
    **{
        fact: f"wdt:{number} ?thing . ?thing rdfs:label ?value . {_IN_ENGLISH}"
        for fact, number in {
            "kind": "P31",
            "genre": "P136",
            "director": "P57",
            "cast": "P161",
            "voice": "P725",
            "language": "P364",
            "country": "P495",
        }.items()
    },
}
# Wikidata has thousands of genres, such as "romantic comedy". These words map them to the site's.
_GENRE_WORDS = {
    "Action": "action|superhero|martial arts",
    "Adventure": "adventure",
    "Animation": "animated|animation|anime",
    "Biography": "biographical",
    "Children": "childrens|family",
    "Comedy": "comedy|parody|satirical",
    "Crime": "crime|heist|gangster",
    "Documentary": "documentary",
    "Drama": "drama|melodrama",
    "Fantasy": "fantasy",
    "Film-Noir": "noir",
    "History": "historical",
    "Horror": "horror|slasher|zombie",
    "Musical": "musical",
    "Mystery": "mystery",
    "Romance": "romance|romantic",
    "Sci-Fi": "science fiction",
    "Sport": "sports?",
    "Thriller": "thriller",
    "War": "war",
    "Western": "western",
}


def find_notable(service: Service, year: int) -> list[str]:
    """Give the items of the year's best-known films that are out by now."""
    last_day = min(f"{year}-12-31", timezone.now().date().isoformat())
    query = f"""
        SELECT DISTINCT ?film ?links WHERE {{
          VALUES ?kind {{ {_KINDS} }}
          ?film wdt:P31 ?kind ; wdt:P577 ?date ; wikibase:sitelinks ?links .
          FILTER(?date >= "{year}-01-01T00:00:00Z"^^xsd:dateTime)
          FILTER(?date <= "{last_day}T00:00:00Z"^^xsd:dateTime)
          FILTER(?links >= {NOTABLE_SITELINKS})
        }} ORDER BY DESC(?links) ?film LIMIT {NOTABLE_A_YEAR}"""
    return [_item(row) for row in _select(service, query)]


def find_movies(service: Service, queries: Sequence[MovieQuery]) -> list[MovieRecord]:
    """Give the films with these ids, and all namesakes of about the right year, so that none is guessed."""
    ids = {pair for query in queries for pair in query.ids.items()}
    named = [query for query in queries if not query.ids.keys() & {OutsideId.IMDB, OutsideId.WIKIDATA}]
    titles = {spelling for query in named for title in query.titles for spelling in _spellings(title)}
    patterns = [
        f"VALUES ?id {{ {' '.join(sorted(values))} }} ?film {path} ?id"
        for source, path in _ID_PROPERTIES.items()
        if (values := [_literal(value) for kind, value in ids if kind == source])
    ]
    if titles:
        names = " ".join(f"{_literal(title)}@{tag}" for title in sorted(titles) for tag in ("en", "mul"))
        patterns += [
            f"VALUES ?name {{ {names} }} ?film {path} ?name" for path in ("rdfs:label", "skos:altLabel")
        ]
    items = {value for source, value in ids if source == OutsideId.WIKIDATA}
    if patterns:
        union = " UNION ".join(f"{{ {pattern} . {_IS_A_MOVIE} }}" for pattern in patterns)
        items |= {_item(row) for row in _select(service, f"SELECT DISTINCT ?film WHERE {{ {union} }}")}
    return [
        record
        for record in read_records(service, items)
        if ids & record.ids.items() or any(_is_namesake(record, query) for query in named)
    ]


def read_records(service: Service, items: Iterable[str]) -> list[MovieRecord]:
    records = []
    for batch in batches(sorted(item for item in set(items) if re.fullmatch(r"Q\d+", item)), MOVIES_A_QUERY):
        movies = f"VALUES ?film {{ {' '.join(f'wd:{item}' for item in batch)} }}"
        union = " UNION ".join(
            f'{{ {movies} ?film {pattern} . BIND("{fact}" AS ?fact) }}' for fact, pattern in _FACTS.items()
        )
        rows = _select(
            service, f"SELECT ?film ?fact ?thing ?value (LANG(?value) AS ?tag) WHERE {{ {union} }}"
        )
        facts: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        for row in sorted(rows, key=lambda row: (row.get("tag") != "en", row["value"])):
            facts[_item(row)][row["fact"]].setdefault(row.get("thing", row["value"]), row["value"])
        records += [_record(item, {k: [*v.values()] for k, v in facts[item].items()}) for item in batch]
    return [record for record in records if record.title]


def _select(service: Service, query: str) -> list[dict[str, str]]:
    headers = {"Accept": "application/sparql-results+json"}
    answer = service.ask("POST", data={"query": _PREFIXES + query}, headers=headers)
    if not answer or "results" not in answer:
        raise Failed("Wikidata’s answer was not a query’s result.")
    return [{name: cell["value"] for name, cell in row.items()} for row in answer["results"]["bindings"]]


def _item(row: dict[str, str]) -> str:
    return row["film"].rpartition("/")[2]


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


def _is_namesake(record: MovieRecord, query: MovieQuery) -> bool:
    near = query.year is None or (record.year is not None and abs(record.year - query.year) <= 1)
    titles = {fold(natural_title(title)) for title in query.titles}
    return near and any(fold(title) in titles for title in [record.title, *record.other_titles])


def _record(item: str, found: dict[str, list[str]]) -> MovieRecord:
    facts = defaultdict(list, found)
    titles = [*facts["title"], *facts["original"], *facts["alias"]]
    words = fold(" ".join(facts["genre"] + facts["kind"]))
    # A value that Wikidata marks as unknown arrives as an address, so each is checked for its form.
    years = [int(date[:4]) for date in facts["date"] if re.match(r"\d{4}-", date)]
    seconds = [float(value) for value in facts["seconds"] if re.fullmatch(r"\+?[\d.]+", value)]
    imdb_ids = [read_imdb_id(value) for value in facts[OutsideId.IMDB] if value.startswith("tt")]
    sitelinks = int(facts["sitelinks"][0]) if facts["sitelinks"] else 0
    return MovieRecord(
        title=titles[0] if titles else "",
        year=min(years, default=None),
        ids={
            OutsideId.WIKIDATA: item,
            OutsideId.IMDB: next(filter(None, imdb_ids), ""),
            OutsideId.TMDB: next((value for value in facts[OutsideId.TMDB] if value.isdecimal()), ""),
        },
        other_titles=titles[1:],
        genres=[name for name, pattern in _GENRE_WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)],
        directors=facts["director"],
        cast=facts["cast"] or facts["voice"],
        runtime=round(min(seconds, default=0) / 60),
        language=main_language(facts["language"], facts["country"]),
        fame=round(sitelinks / (sitelinks + 30), 6),
    )
