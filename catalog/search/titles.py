"""Writing titles as they are said, and comparing them however they were typed."""

import re
import unicodedata
from typing import NamedTuple

from anyascii import anyascii

_ARTICLES = (
    "the|a|an|le|la|les|l'|un|une|el|los|las|il|lo|i|gli|der|die|das|ein|eine|den|det|de|het|o|os|as|en|una"
)
# Catalogues move the article behind the title, or behind its part before a colon.
_MOVED_ARTICLE = re.compile(
    rf"^(?P<rest>[^:]+|.+?), (?P<article>{_ARTICLES})(?P<subtitle>:.*)?$", re.IGNORECASE
)
_LEADING_ARTICLE = re.compile(r"^(?:the|a|an) (?=.)")
_LATIN = re.compile("[\u00a1-\u024f\u1e00-\u1eff\u2010-\u215f]")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(
    byte if chr(byte).isalnum() else ord(" ") for byte in range(256)
)  # The same, but quicker
# "(1994)", and the spans of series: "(2006–2007)", "(2007-)".
_YEAR = re.compile(r"\s*\((?P<year>1[89]\d\d|2[01]\d\d)(?:\s*[-–]\s*(?:\d{2,4})?)?\)+$")
_LAST_BRACKET = re.compile(r"(?<=\S) \((?P<inside>(?:[^()]|\([^()]*\))+)\)$")
# A title that stops at a colon, a comma or a conjunction goes on in its brackets: "Birdman: Or (The …)".
_UNFINISHED = re.compile(r"[:,;](?: (?:or|and),?)?$", re.IGNORECASE)
_ALSO_KNOWN_AS = re.compile(r"^(?:a\.k\.a\.?|aka\b\.?)\s*", re.IGNORECASE)
_VIDEO_MARK = re.compile(r" \((?:V|TV)\)$")


class ParsedTitle(NamedTuple):
    title: str
    year: int | None
    other_titles: list[str]


def parse_title(text: str) -> ParsedTitle:
    """Take apart a MovieLens title, such as "Postman, The (Postino, Il) (1994)"."""
    text, year = _VIDEO_MARK.sub("", " ".join(text.split())), None
    if (dated := _YEAR.search(text)) and dated.start():
        text, year = text[: dated.start()], int(dated["year"])
    others: list[str] = []
    while (bracket := _LAST_BRACKET.search(text)) and not _UNFINISHED.search(text[: bracket.start()]):
        text = text[: bracket.start()]
        if not _YEAR.fullmatch(bracket[0]):
            others.insert(0, natural_title(_ALSO_KNOWN_AS.sub("", bracket["inside"])))
    title = natural_title(text)
    return ParsedTitle(title, year, [other for other in dict.fromkeys(others) if other and other != title])


def natural_title(title: str) -> str:
    """Turn "Matrix, The" into "The Matrix"."""
    moved = _MOVED_ARTICLE.match(title.strip())
    if not moved:
        return title.strip()
    article = moved["article"]
    return f"{article}{'' if article.endswith(chr(39)) else ' '}{moved['rest']}{moved['subtitle'] or ''}"


def fold(text: str) -> str:
    """Give lower-case words without accents or punctuation. Other scripts keep their own letters."""
    if not text.isascii():
        text = _LATIN.sub(lambda letter: anyascii(letter[0]), unicodedata.normalize("NFKC", text))
    text = text.casefold().replace("'", "").replace("&", " and ")
    return " ".join(
        text.encode().translate(_ASCII_WORDS).decode().split() if text.isascii() else _WORD.findall(text)
    )


def title_key(title: str) -> str:
    """Give the same key for a title whatever its case, accents, punctuation and article position."""
    # A title made of signs alone, such as "$", would otherwise equal every other such title.
    return fold(natural_title(title)).replace(" ", "") or title.strip()


def without_article(folded: str) -> str:
    return _LEADING_ARTICLE.sub("", folded)


def library_key(title: str) -> str:
    """Sort as a library does: whatever the case, accents and leading article, and 9 before 10."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(12), without_article(fold(title)))
