"""How alike a written title is to the titles of some films."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalog.search.hangul import keystrokes
from catalog.search.spellings import core_keys, part_keys, plain_key, short_keys, title_words
from catalog.search.titles import parse_title, title_key

# An article that was moved without the usual comma and space: "Matrix,The", "Matrix (The)", "matrix the".
_LAST_WORD = re.compile(r"(?:, ?| \(| (?=the$))(\w{1,4})(['’]?)\)?$", re.IGNORECASE)
_SERIES = re.compile(r"\b(?:tv|series|miniseries|season)\b|시즌", re.IGNORECASE)
_SMALL_WORDS = frozenset({"of", "in", "to", "on", "for", "part", "le", "la", "les", "l", "el", "il", "der"})


class Likeness(IntEnum):
    """From the closest to the loosest."""

    EXACT = 0  # But for case, accents, punctuation and the article's position
    RESPELLED = 1  # "Rocky 2", "Godfather", "Ice Age: The Meltdown"
    SHORTENED = 2  # "Star Wars" for "Star Wars: Episode IV - A New Hope"
    SIMILAR = 3  # A typo, a subtitle more, or some of the words


class TitleLookup:
    """Films by their titles. Each table is made when it is first needed: most titles are found exactly."""

    def __init__(self, titles: Iterable[tuple[int, str]]) -> None:
        self.titles = list(titles)

    def find(self, title: str, likeness: Likeness) -> set[int]:
        if not self.titles:
            return set()
        match likeness:
            case Likeness.EXACT:
                return self._exactly(title)
            case Likeness.RESPELLED:
                # "Nine" and "9" are two films of 2009.
                return _any(self._core, {key for key in core_keys(title) if not key.isdecimal()})
            case Likeness.SHORTENED:
                return _any(self._short, [plain_key(title)])
            case Likeness.SIMILAR:
                return self._sharing_a_part(title) | self._misspelled(title) | self._sharing_words(title)

    def _exactly(self, title: str) -> set[int]:
        found = _any(self._exact, [title_key(title)])
        if last := _LAST_WORD.search(title):
            moved = f"{title[: last.start()]}, {last[1]}{last[2] and chr(39)}"
            found |= _any(self._exact, [title_key(moved)])
        # A catalogue may keep "Birdman or (The Unexpected Virtue of Ignorance)" as two titles.
        if title.endswith(")") and (parsed := parse_title(title)).other_titles:
            parts = (parsed.title, *parsed.other_titles)
            found |= set.intersection(*(_any(self._exact, [title_key(part)]) for part in parts))
        return found

    def _sharing_a_part(self, title: str) -> set[int]:
        parts = set() if _SERIES.search(title) else part_keys(title)
        return _any(self._core, core_keys(title) | parts) | _any(self._parts, core_keys(title))

    def _misspelled(self, title: str) -> set[int]:
        found = set()
        for key in _typed_keys(title):
            edits = sum(len(key) >= length for length in (5, 11, 20))
            near = process.extract(key, self._spellings, scorer=OSA.distance, score_cutoff=edits, limit=None)
            found |= _any(self._typed, [other for other, _, _ in near])
        return found

    def _sharing_words(self, title: str) -> set[int]:
        """Find titles with all of the words, where those are two or more: "Harry Potter 3"."""
        words = set(_telling_words(title))
        if len(words) < 2 and len(title_words(title)) < 2:
            return set()
        positions = [self._by_word.get(word, set()) for word in words]
        found = set.intersection(*positions) if positions else set()
        if len(words) == 1:  # "Alien 2" and "Rocky 1" name a series, with which the title must begin.
            found = {at for at in found if title_words(self.titles[at][1])[0] in words}
        return {self.titles[at][0] for at in found}

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return self._table(lambda title: [title_key(title)])

    @cached_property
    def _core(self) -> dict[str, list[int]]:
        return self._table(core_keys)

    @cached_property
    def _short(self) -> dict[str, list[int]]:
        return self._table(short_keys)

    @cached_property
    def _parts(self) -> dict[str, list[int]]:
        return self._table(part_keys)

    @cached_property
    def _typed(self) -> dict[str, list[int]]:
        return self._table(_typed_keys)

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self._typed)

    @cached_property
    def _by_word(self) -> dict[str, set[int]]:
        positions = defaultdict(set)
        for at, (_, title) in enumerate(self.titles):
            for word in _telling_words(title):
                positions[word].add(at)
        return positions

    def _table(self, keys_of: Callable[[str], Iterable[str]]) -> dict[str, list[int]]:
        table = defaultdict(list)
        for owner, title in self.titles:
            for key in filter(None, keys_of(title)):
                table[key].append(owner)
        return table


def _any(table: dict[str, list[int]], keys: Iterable[str]) -> set[int]:
    return {owner for key in keys for owner in table.get(key, ())}


def _typed_keys(title: str) -> set[str]:
    return {keystrokes(plain_key(title)), keystrokes(title_key(title))}


def _telling_words(title: str) -> list[str]:
    words = title_words(title)
    return [word for word in words if word not in _SMALL_WORDS and not (word.isdecimal() and len(word) < 3)]
