"""What one source says about one film, in the catalogue's own terms."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from string import capwords

from django.utils.text import slugify

from catalog.models import ADULT_AGE, FIRST_YEAR, LAST_YEAR

MAX_TITLE, MAX_NAME, MAX_LABEL, MAX_RUNTIME = 500, 200, 60, 32_767
MAX_PART = 999
POSTER_PATH = r"/[\w-]{1,80}\.(?:jpg|jpeg|png|webp)"
ENGLISH_SPEAKING = {"United States", "United Kingdom", "Australia", "Ireland", "New Zealand", "Canada"}

_GENRE_NAMES = {
    "childrens": "Children",
    "family": "Children",
    "science-fiction": "Sci-Fi",
    "scifi": "Sci-Fi",
    "imax": "",  # A format, which MovieLens lists among the genres.
    "no-genres-listed": "",
    "unknown": "",
    "": "",
}
_LANGUAGE_NAMES = {
    "American English": "English",
    "Australian English": "English",
    "British English": "English",
    "Brazilian Portuguese": "Portuguese",
    "Egyptian Arabic": "Arabic",
    "Modern Greek": "Greek",
    "Putonghua": "Mandarin",
    "Standard Chinese": "Mandarin",
    "Standard Taiwanese Mandarin": "Mandarin",
    "Yue Chinese": "Cantonese",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
# What follows a comma inside one name: "Ed Begley, Jr.", "Tyler, the Creator", "…, 12th Earl of Portland".
_NAME_ENDING = re.compile(r"(?:[JS]n?r\.?|I{2,3}|IV|Ph\.?D\.?|M\.D\.|\d+(?:st|nd|rd|th) .+|[Tt]he Creator)")


@dataclass(frozen=True)
class PersonIdentity:
    """What a source knows of a person beside their name."""

    wikidata_id: str = ""
    qualifier: str = ""
    korean_name: str = ""


@dataclass
class MovieRecord:
    """Values that the catalogue cannot hold are dropped, and text is tidied."""

    title: str
    year: int | None = None
    ids: dict[str, str] = field(default_factory=dict)  # By source, the most trusted first.
    other_titles: list[str] = field(default_factory=list)
    genres: list[str] = field(default_factory=list)
    directors: list[str] = field(default_factory=list)
    cast: list[str] = field(default_factory=list)
    runtime: int | None = None
    language: str = ""
    plot: str = ""
    fame: float = 0
    model_labelled: bool = False
    leads: list[str] = field(default_factory=list)  # Those of the cast whose billing is known, in order.
    identities: dict[str, PersonIdentity] = field(default_factory=dict)  # By name
    korean_title: str = ""
    keywords: list[str] = field(default_factory=list)
    minimum_age: int | None = None
    series: str = ""
    series_part: int | None = None
    reputation: float | None = None
    plot_url: str = ""  # The article to credit for the plot
    corrected: frozenset[str] = frozenset()  # Fields in which it replaces what any source gave before.
    doubted: frozenset[str] = frozenset()  # Fields in which it doesn't even replace what is model-labelled.

    def __post_init__(self) -> None:
        self.title = tidy(self.title)[:MAX_TITLE]
        self.year = self.year if self.year and FIRST_YEAR <= self.year <= LAST_YEAR else None
        self.ids = {source: value for source, value in self.ids.items() if value}
        self.korean_title, self.series = tidy(self.korean_title)[:MAX_TITLE], tidy(self.series)[:MAX_NAME]
        others = _distinct([*self.other_titles, self.korean_title], MAX_TITLE)
        self.other_titles = [title for title in others if title != self.title]
        self.keywords = _distinct([keyword.lower() for keyword in self.keywords], MAX_LABEL)
        self.minimum_age = None if self.minimum_age is None else min(max(self.minimum_age, 0), ADULT_AGE)
        self.series_part = (
            self.series_part if self.series and 0 < (self.series_part or 0) <= MAX_PART else None
        )
        self.genres = list(_genre_names(*self.genres))
        self.directors, self.leads = _distinct(self.directors, MAX_NAME), _distinct(self.leads, MAX_NAME)
        self.cast = _distinct([*self.leads, *self.cast], MAX_NAME)
        self.runtime = self.runtime if self.runtime and 0 < self.runtime <= MAX_RUNTIME else None
        language = tidy(self.language).removesuffix(" language")[:MAX_LABEL]
        self.language = _LANGUAGE_NAMES.get(language) or capwords(language)
        self.plot = self.plot.replace("\0", "").strip()


def tidy(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def split_names(text: str) -> list[str]:
    """Split a list of people at its bars or semicolons, or else at the commas between names."""
    if re.search("[|;]", text):
        return re.split("[|;]", text)
    names: list[str] = []
    for part in map(str.strip, text.split(",")):
        if names and _NAME_ENDING.fullmatch(part):
            names[-1] += f", {part}"
        elif part:
            names.append(part)
    return names


def main_language(languages: list[str], countries: list[str]) -> str:
    """Wikidata lists a film's languages in no order, and English is heard in many foreign films."""
    if "English" in languages and ENGLISH_SPEAKING & set(countries):
        return "English"
    return next((language for language in languages if language != "English"), "".join(languages[:1]))


@lru_cache(4096)
def _genre_names(*texts: str) -> list[str]:
    names = [name.title() if name.islower() else name for name in _distinct(list(texts), MAX_LABEL)]
    return _distinct([_GENRE_NAMES.get(slugify(name, allow_unicode=True), name) for name in names], MAX_LABEL)


def _distinct(texts: list[str], length: int) -> list[str]:
    return list(dict.fromkeys(text[:length] for text in map(tidy, texts) if text)) if texts else []
