"""The other ways in which people write the words of a title: "Rocky 2", "Doctor Strangelove", "ET"."""

import re

from catalog.search.titles import NUMBERS, without_article

_PAIRS = (
    "first=1st second=2nd third=3rd fourth=4th fifth=5th sixth=6th seventh=7th eighth=8th ninth=9th "
    "tenth=10th thirteenth=13th thirty=30 forty=40 fifty=50 doctor=dr mister=mr saint=st versus=vs volume=vol"
)
_PLAIN = NUMBERS | dict(pair.split("=") for pair in _PAIRS.split())
_INITIALS = re.compile(r"\b\w(?: \w\b)+")
_BEFORE_A_NUMBER = re.compile(r" (?:part|episode|vol|chapter)(?= \d)")


def plain_word(word: str) -> str:
    """Give the one spelling that all spellings of a folded word share."""
    return _PLAIN.get(word, word)


def other_words(folded: str) -> list[str]:
    """List the words by which a name is found too: plain spellings, and initials run together."""
    plain = [_PLAIN[word] for word in folded.split() if word in _PLAIN]
    return plain + [initials.replace(" ", "") for initials in _INITIALS.findall(folded)]


def whole_name(folded: str) -> str:
    """Give the same key for "the godfather part ii" and "godfather 2"."""
    plain = " ".join(map(plain_word, without_article(folded).split()))
    return _BEFORE_A_NUMBER.sub("", plain).replace(" ", "")
