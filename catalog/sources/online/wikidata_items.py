"""What is read of a film on Wikidata, and what it means in the catalogue's terms."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.utils import timezone

from catalog.models import ADULT_AGE, OutsideId
from catalog.movies.records import MovieRecord, PersonIdentity, main_language, tidy
from catalog.search.matching import read_imdb_id
from catalog.search.titles import fold

HANGUL = re.compile("[가-힣]")
ID_PROPERTIES = {OutsideId.IMDB: "wdt:P345", OutsideId.TMDB: "wdt:P4947"}
MONTH_PRECISION, DAY_PRECISION = 10, 11
MOST_PARTS = 40

# A name that is the same everywhere may be stored once, as language "mul", with no English one.
_ENGLISH = 'FILTER(LANG(?value) IN ("en", "mul"))'
_ENGLISH_OR_KOREAN = 'FILTER(LANG(?value) IN ("en", "mul", "ko"))'
_IN_FORCE = "?statement wikibase:rank ?rank . FILTER(?rank != wikibase:DeprecatedRank)"
# The count is on the item in Blazegraph's copy, and on the page about it in the dumps that QLever loads.
SITELINKS, SITELINKS_IN_DUMPS = "wikibase:sitelinks", "^schema:about/wikibase:sitelinks"
# Each pattern binds ?value, and ?thing where the value is said of something other than the film. None has
# alternatives, since an engine may work out a nested union for every item that there is.
FACTS = [
    ("title", f"?film rdfs:label ?value . {_ENGLISH_OR_KOREAN}"),
    ("alias", f"?film skos:altLabel ?value . {_ENGLISH_OR_KOREAN}"),
    ("original", "?film wdt:P1476 ?value ."),
    (
        "date",
        "?film p:P577 ?statement . ?statement psv:P577 ?date . "
        f"?date wikibase:timeValue ?value ; wikibase:timePrecision ?thing . {_IN_FORCE}",
    ),
    ("seconds", "?film p:P2047/psn:P2047/wikibase:quantityAmount ?value ."),
    ("mpa", "?film wdt:P1657 ?value ."),
    ("part", f"?film p:P179 ?statement . ?statement ps:P179 ?thing ; pq:P1545 ?value . {_IN_FORCE}"),
    ("series kind", f"?film wdt:P179 ?thing . ?thing wdt:P31/rdfs:label ?value . {_ENGLISH}"),
    *(("sitelinks", f"?film {path} ?value .") for path in (SITELINKS, SITELINKS_IN_DUMPS)),
    *(("renown", f"?film wdt:{role} ?thing . ?thing {SITELINKS} ?value .") for role in ("P161", "P725")),
    *((source, f"?film {path} ?value .") for source, path in ID_PROPERTIES.items()),
    *(
        (name, f"?film wdt:{number} ?thing . ?thing rdfs:label ?value . {languages}")
        for name, number, languages in [
            ("kind", "P31", _ENGLISH),
            ("genre", "P136", _ENGLISH),
            ("language", "P364", _ENGLISH),
            ("country", "P495", _ENGLISH),
            ("series", "P179", _ENGLISH),
            ("kmrb", "P3818", _ENGLISH),
            ("director", "P57", _ENGLISH_OR_KOREAN),
            ("cast", "P161", _ENGLISH_OR_KOREAN),
            ("voice", "P725", _ENGLISH_OR_KOREAN),
        ]
    ),
]
# G, PG, PG-13, R and NC-17, then the former M, GP, M/PG and X. PG names no age.
_MPA_AGES = {
    **{"Q18665330": 0, "Q18665334": 8, "Q18665339": 13, "Q18665344": 17, "Q18665349": ADULT_AGE},
    **{"Q29841070": 8, "Q29841078": 8, "Q50321114": 8, "Q47274658": ADULT_AGE},
}
# "Part of the series" is also used for studios' lists, shared universes and critics' polls.
_STORY_KIND = re.compile(r"film series|logy$")
_NOT_A_STORY = re.compile(r"\b(?:list of|studios?|pixar|dreamworks|disney|universe$|phase)\b", re.IGNORECASE)
_SERIES_WORDS = re.compile(r"\s+\(?(?:(?:film )?(?:series|franchise|trilogy)|in film)\)?$", re.IGNORECASE)
_KOREAN_DISAMBIGUATION = re.compile(r" \([^()]*영화\)$")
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
# Wikidata is edited as a film nears release, so it may take back what it or its offline copy said before.
_CORRECTED = frozenset(
    {"year", "korean_title", "runtime", "language", "minimum_age", "genres", "directors", "cast"}
)
# Another name or numbering for some of a series' films would split it in two.
_DOUBTED = frozenset({"series", "series_part"})


class Fact(NamedTuple):
    name: str  # As in FACTS
    thing: str
    value: str
    language: str


class Finding(NamedTuple):
    record: MovieRecord
    is_announced: bool  # It is not out yet, or may not be.


class _Facts:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.by_name = defaultdict(list)
        for fact in sorted(facts, key=lambda fact: (fact.language != "en", fact.value)):
            self.by_name[fact.name].append(fact)

    def values(self, name: str, *languages: str) -> list[str]:
        return [fact.value for fact in self.by_name[name] if not languages or fact.language in languages]

    def by_thing(self, name: str, *languages: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for fact in self.by_name[name]:
            if fact.language in (languages or ("", "en", "mul")):
                found.setdefault(fact.thing, fact.value)
        return found

    def names(self, name: str) -> list[str]:
        return list(self.by_thing(name).values())


def read_item(item: str, found: Iterable[Fact]) -> Finding:
    # A value that Wikidata marks as unknown arrives as an address, so each is checked for its form.
    facts = _Facts(found)
    titles = [*facts.values("title", "en", "mul"), *facts.values("original"), *facts.values("alias")]
    korean_title = _KOREAN_DISAMBIGUATION.sub("", "".join(facts.values("title", "ko")[:1]))
    words = fold(" ".join(facts.names("genre") + facts.names("kind")))
    dates = [day for fact in facts.by_name["date"] if (day := _last_possible_day(fact))]
    seconds = [float(value) for value in facts.values("seconds") if re.fullmatch(r"\+?[\d.]+", value)]
    imdb_ids = [read_imdb_id(value) for value in facts.values(OutsideId.IMDB) if value.startswith("tt")]
    sitelinks = max(map(int, facts.values("sitelinks")), default=0)
    is_animated = bool(re.search(_GENRE_WORDS["Animation"], words))
    roles = ["voice", "cast"] if is_animated else ["cast", "voice"]
    directors, cast = _people(facts, "director"), _people(facts, roles[0]) or _people(facts, roles[1])
    series, series_part = _series(facts)
    in_english = {"title"} if facts.values("title", "en") else set()
    record = MovieRecord(
        title=titles[0] if titles else korean_title,
        year=min(dates)[0] if dates else None,
        ids={
            OutsideId.WIKIDATA: item,
            OutsideId.IMDB: next(filter(None, imdb_ids), ""),
            OutsideId.TMDB: next(
                filter(re.compile("[0-9]{1,10}").fullmatch, facts.values(OutsideId.TMDB)), ""
            ),
        },
        other_titles=titles[1:],
        korean_title=korean_title,
        genres=[name for name, pattern in _GENRE_WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)],
        directors=list(directors),
        cast=list(cast),
        identities=cast | directors,
        runtime=round(min(seconds, default=0) / 60),
        language=main_language(facts.names("language"), facts.names("country")),
        minimum_age=_minimum_age(facts),
        series=series,
        series_part=series_part,
        fame=round(sitelinks / (sitelinks + 30), 6),
        corrected=_CORRECTED | in_english,
        doubted=_DOUBTED | ({"title"} - in_english),
    )
    today = timezone.now().timetuple()[:3]
    is_project = any("project" in kind for kind in facts.names("kind"))
    return Finding(record, is_announced=min(dates) > today if dates else is_project)


def _last_possible_day(fact: Fact) -> tuple[int, int, int] | None:
    """A film dated only by year or month arrives as its first day, but is surely out only by its last."""
    if not (found := re.match(r"([12]\d{3})-(\d\d)-(\d\d)", fact.value)):
        return None
    year, month, day = map(int, found.groups())
    if (precision := int(fact.thing)) >= DAY_PRECISION:
        return year, month, day
    if precision == MONTH_PRECISION and 1 <= month <= 12:
        return year, month, calendar.monthrange(year, month)[1]
    return (year, 12, 31) if precision == MONTH_PRECISION - 1 else None  # A decade is no date.


def _people(facts: _Facts, role: str) -> dict[str, PersonIdentity]:
    """Give them by name, the best known first: a query's answer has no billing order."""
    korean, renown = facts.by_thing(role, "ko"), facts.by_thing("renown")
    people = sorted(facts.by_thing(role).items(), key=lambda person: -int(renown.get(person[0], 0)))
    return {
        tidy(name): PersonIdentity(_last(thing), "", tidy(korean.get(thing, ""))[:200])
        for thing, name in people
    }


def _minimum_age(facts: _Facts) -> int | None:
    """Take the higher where the American and the Korean board differ, or where a film has several cuts."""
    ages = [_MPA_AGES[item] for value in facts.values("mpa") if (item := _last(value)) in _MPA_AGES]
    for name in map(str.lower, facts.names("kmrb")):
        if age := re.search(r"\b1[2589]\b", name):
            ages.append(int(age[0]))
        elif re.search(r"restricted|limited|adult|youth|teenager", name):
            ages.append(ADULT_AGE)
        elif re.search(r"\ball\b", name):
            ages.append(0)
    return max(ages, default=None)


def _series(facts: _Facts) -> tuple[str, int | None]:
    """Of several series, the one in which the film comes earliest is the narrowest."""
    stories = {fact.thing for fact in facts.by_name["series kind"] if _STORY_KIND.search(fact.value)}
    parts = facts.by_thing("part")
    options = [
        (int(part), _SERIES_WORDS.sub("", name))
        for thing, name in facts.by_thing("series").items()
        if thing in stories and not _NOT_A_STORY.search(name)
        if (part := parts.get(thing, "")).isdecimal() and 0 < int(part) <= MOST_PARTS
    ]
    return min(options)[::-1] if options else ("", None)


def _last(address: str) -> str:
    return address.rpartition("/")[2]
