"""The ways in which people and services write one title. Search, matching and linking all go by these."""

import re
from functools import lru_cache
from itertools import accumulate

from catalog.search.titles import fold, natural_title
from recsite.core.number_words import CARDINALS, NUMERALS, ORDINALS, TENS

REMEMBERED_TITLES = 8_192  # More than a year's, each of which is taken apart for several kinds of key

_PAIRS = (
    "doctor=dr mister=mr saint=st versus=vs volume=vol pt=part boulevard=blvd brothers=bros junior=jr "
    "colour=color colours=colors neighbour=neighbor neighbours=neighbors favourite=favorite grey=gray "
    "harbour=harbor honour=honor theatre=theater centre=center travelling=traveling"
)
_PLAIN = {
    **{word: str(number) for word, number in (CARDINALS | TENS | ORDINALS | NUMERALS).items()},
    **dict(pair.split("=") for pair in _PAIRS.split()),
}
_SCALES = {"hundred": 100, "thousand": 1000}
_UNTELLING = frozenset({"the", "a", "an", "and"})
_COUNTED = frozenset({"part", "episode", "vol", "chapter", "파트", "에피소드", "챕터"})
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")

_SUBTITLE = re.compile(r"\s*:\s+|\s*：|\s+[-–—]\s+|,? or(?:[,:] | (?=\())|, or |\.\.\. |\s+(?=\(.*\)$)")
_OWNER = re.compile(r"^(?:\S+ ){1,3}?\S+['’]s? (?=\S)")  # "William Shakespeare's Romeo + Juliet"
_HERO = re.compile(r"^(?:\S+ ){2,3}(?:and|&) (?=the )", re.IGNORECASE)  # "Indiana Jones and the Last Crusade"
_EDITION = re.compile(
    r"(?:(?:directors|final|extended|theatrical|special|ultimate|unrated|collectors) "
    r"(?:cut|edition|version)|remastered|unrated|uncut|3d|imax|movie|motion picture|(?:\d{4} )?film|"
    r"극장판|감독판|확장판|더빙|자막)$"
)


def plain_word(word: str) -> str:
    """Give the one spelling that all spellings of a folded word share."""
    return _PLAIN.get(word, word)


def other_words(folded: str) -> list[str]:
    """List the words by which a name is found too: plain spellings, and initials run together."""
    plain = [_PLAIN[word] for word in folded.split() if word in _PLAIN]
    return plain + [initials.replace(" ", "") for initials in _INITIALS.findall(folded)]


def plain_words(folded: str) -> list[str]:
    """Give the words that tell a title from others: "the godfather part ii" has "godfather" and "2"."""
    words = folded.split()
    plain: list[str] = []
    for at, written in enumerate(words):
        word, last = _PLAIN.get(written, written), plain[-1] if plain else ""
        if word in _UNTELLING and at + 1 < len(words):
            continue
        if word in _SCALES and last.isdecimal():
            plain[-1] = str(int(last) * _SCALES[word])
        elif word.isdecimal() and last in _COUNTED:
            plain[-1] = word
        elif word != written and word.isdecimal() and last.isdecimal() and last.endswith("0" * len(word)):
            plain[-1] = last[: -len(word)] + word  # "twenty eight"
        else:
            plain.append(word)
    return plain


def whole_name(folded: str) -> str:
    return "".join(plain_words(folded))


@lru_cache(REMEMBERED_TITLES)
def title_words(title: str) -> list[str]:
    return plain_words(fold(natural_title(title)))


def plain_key(title: str) -> str:
    """Give the same key for "The Godfather: Part II" and "Godfather 2"."""
    return "".join(title_words(title))


def core_keys(title: str) -> set[str]:
    """Give the title's keys with and without labels that change no film, such as an episode's number.

    "Ice Age 2: The Meltdown" shares one with "Ice Age: The Meltdown", and "Dune: Part One" with "Dune".
    """
    pieces = _pieces(title)
    keys = {plain_key(title)}
    if pieces and (edition := _EDITION.search(last := " ".join(pieces[-1]))):
        alone = len(pieces) > 1 and not edition.start()
        if alone or (edition.start() and (" " in edition[0] or edition[0] == "3d")):
            pieces = [*pieces[:-1], last[: edition.start()].split()]
            keys.add(_key(pieces))
    if (
        len(pieces) > 1
        and pieces[-1] == ["1"]
        and not _COUNTED.isdisjoint(map(plain_word, fold(title).split()))
    ):
        keys.add(_key(pieces[:-1]))
    if len(pieces) > 1 and pieces[-1] and not pieces[-1][0].isdecimal():
        unnumbered = [piece[:-1] if piece and _is_sequel(piece[-1]) else piece for piece in pieces[:-1]]
        if unnumbered[0]:
            keys.add(_key([*unnumbered, pieces[-1]]))
    return keys - {""}


def short_keys(title: str) -> set[str]:
    """Give the keys of what the film is called for short: "Star Wars", "The Empire Strikes Back"."""
    pieces = _pieces(title)
    keys = set(accumulate("".join(piece) for piece in pieces[:-1]))
    # A single word from the end, such as "Blue" or "Genesis", is too often another film's whole title.
    return keys | {"".join(words) for words in _endings(title, pieces) if len(words) > 1}


def part_keys(title: str) -> set[str]:
    """Give the keys of every part that could stand for the title."""
    return short_keys(title) | {"".join(words) for words in _endings(title, _pieces(title))}


@lru_cache(REMEMBERED_TITLES)
def _pieces(title: str) -> list[list[str]]:
    if not _SUBTITLE.search(title):
        return [words] if (words := title_words(title)) else []
    pieces = (plain_words(fold(piece)) for piece in _SUBTITLE.split(natural_title(title)))
    return [piece for piece in pieces if piece]


def _endings(title: str, pieces: list[list[str]]) -> list[list[str]]:
    endings = [[word for piece in pieces[at:] for word in piece] for at in range(1, len(pieces))]
    endings += [title_words(title[found.end() :]) for lead in (_OWNER, _HERO) if (found := lead.match(title))]
    return [
        words
        for words in endings
        if not all(map(str.isdecimal, words)) and not _EDITION.fullmatch(" ".join(words))
    ]


def _key(pieces: list[list[str]]) -> str:
    return "".join(word for piece in pieces for word in piece)


def _is_sequel(word: str) -> bool:
    return word.isdecimal() and len(word) < 3
