"""An in-memory index of short names that forgives half-typed words, other spellings and typos."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalog.search.spellings import other_words, plain_word, whole_name
from catalog.search.titles import fold, natural_title, without_article

MAX_WORDS = 16
SMALL_WORDS = frozenset({"the", "a", "an", "and", "of"})
FILLERS = frozenset({"part", "episode", "vol", "movie", "film", "in", "to", *map(str, range(1, 10))})

# A match's score is how well known its owner is, times these. A whole title beats a longer one that
# is several times better known, but "lord of the rings" still finds the famous films before the cartoon.
WHOLE_NAME, SAME_START, RESPELLED, HALF_TYPED, MISSING_SMALL_WORD = 8.0, 1.5, 0.7, 0.5, 0.1
TYPO, MISSING_FILLER = 0.002, 0.0005


def query_words(query: str) -> list[str]:
    return fold(natural_title(query)).split()[:MAX_WORDS]


class NameIndex:
    def __init__(self, entries: Iterable[tuple[int, str, float]]) -> None:
        """Index (owner's id, name, how well known) entries. An owner may have several names."""
        owners, renown, names = [], [], []
        postings: dict[str, list[int]] = defaultdict(list)
        self.whole_names: list[str] = []
        self.unspaced: list[str] = []
        self.named: dict[str, list[int]] = defaultdict(list)
        for position, (owner, name, known) in enumerate(entries):
            folded = fold(name)
            owners.append(owner)
            renown.append(known)
            names.append(_run_together(folded))
            self.unspaced.append(folded.replace(" ", ""))
            self.whole_names.append(whole_name(folded))
            for spelling in {names[-1], self.whole_names[-1]}:
                self.named[spelling].append(position)
            for word in {*folded.split(), *other_words(folded)}:
                postings[word].append(position)
        self.owners, self.renown = np.array(owners, np.int64), np.array(renown, np.float64)
        self.by_name = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        self.names = sorted(names)
        self.words = sorted(postings)
        self.starts = np.cumsum([0, *(len(postings[word]) for word in self.words)])
        self.positions = np.fromiter(chain.from_iterable(postings[word] for word in self.words), np.int64)

    def fit(self, words: list[str], *, lenient: bool = False) -> np.ndarray:
        """Tell how well each entry fits; 0 is not at all. `lenient` forgives typos and takes longer."""
        if not words:
            return np.zeros(len(self.owners))
        fit = self.word_fit(words, 0, lenient=lenient)
        for at in range(1, len(words)):
            fit *= self.word_fit(words, at, lenient=lenient)
        folded = " ".join(words)
        typed, whole = _run_together(folded), whole_name(folded)
        if lenient:
            fit[self._misspelled(whole, np.flatnonzero((fit > 0) & (fit <= TYPO)))] *= WHOLE_NAME
        fit[self.by_name[slice(*_prefixed(self.names, typed))]] *= SAME_START
        fit[self.named.get(whole, [])] = WHOLE_NAME * RESPELLED
        fit[self.named.get(typed, [])] = WHOLE_NAME
        return fit

    def word_fit(self, words: list[str], at: int, *, lenient: bool = False) -> np.ndarray:
        """Do the same for one word of a query. Each way of matching overwrites the worse ones."""
        word, is_last = words[at], at == len(words) - 1
        fit = np.full(len(self.owners), _fit_without(word, words, lenient))
        for near in self._near_words(words, at) if lenient else ():
            fit[self._having(near, near + 1)] = TYPO
        for pair in (words[max(at - 1, 0) : at + 1], words[at : at + 2]):
            if len(pair) == 2:
                fit[self._with_word("".join(pair))] = HALF_TYPED  # "di caprio"
        begun = self._with_start(word)
        if not len(begun):
            fit[self._with_run(word)] = HALF_TYPED
        if is_last or not word.isdigit():
            fit[begun] = HALF_TYPED
        if len(words) > 1:  # "seven" alone doesn't mean every seventh part.
            fit[self._with_word(plain_word(word))] = RESPELLED
        fit[self._with_word(word)] = 1
        return fit

    def best_owners(self, fit: np.ndarray) -> np.ndarray:
        """List the owners of the entries that fit, the likeliest first."""
        found = np.flatnonzero(fit)
        found = found[np.argsort(-fit[found] * self.renown[found], kind="stable")]
        # However little known, a name typed in full comes second at worst, or "It" could never be found.
        whole = found[fit[found] >= WHOLE_NAME][:1]
        owners = self.owners[np.concatenate([found[:1], whole, found])]
        return owners[np.sort(np.unique(owners, return_index=True)[1])]

    def _having(self, first_word: int, end_word: int) -> np.ndarray:
        return self.positions[self.starts[first_word] : self.starts[end_word]]

    def _with_word(self, word: str) -> np.ndarray:
        at = bisect_left(self.words, word)
        return self._having(at, at + (self.words[at : at + 1] == [word]))

    def _with_start(self, start: str) -> np.ndarray:
        return self._having(*_prefixed(self.words, start))

    def _with_run(self, run: str) -> list[int]:
        """Find the entries with words that were typed without their spaces: "starwars"."""
        starts = np.concatenate([self._with_word(run[:cut]) for cut in range(min(len(run), 20))])
        return [position for position in starts.tolist() if run in self.unspaced[position]]

    def _near_words(self, words: list[str], at: int) -> list[int]:
        word = words[at]
        # Alone, a very short word is near too many others. In company, the rest tell which was meant.
        in_company = not word.isdigit() and max(map(len, words)) > 2
        near = _near(word, self.words, max(_edits_allowed(word), in_company))
        if at == len(words) - 1 and len(word) >= 5 and not word.isdigit():
            first, end = _prefixed(self.words, word[:2])
            beginnings = [other[: len(word)] for other in self.words[first:end]]
            near += [first + place for place in _near(word, beginnings, _edits_allowed(word))]
        return near

    def _misspelled(self, whole: str, positions: np.ndarray) -> np.ndarray:
        """Find the entries, among some, that are the whole of what was typed but for typos."""
        names = [self.whole_names[position] for position in positions.tolist()]
        return positions[_near(whole, names, _edits_allowed(whole))]


def _fit_without(word: str, words: list[str], lenient: bool) -> float:
    """Give the fit of a name that lacks the word. At least one telling word must always be found."""
    if word in SMALL_WORDS and not SMALL_WORDS.issuperset(words):
        return MISSING_SMALL_WORD
    if lenient and plain_word(word) in FILLERS and set(map(plain_word, words)) - FILLERS - SMALL_WORDS:
        return MISSING_FILLER  # "harry potter 3"
    return 0.0


def _run_together(folded: str) -> str:
    return without_article(folded).replace(" ", "")


def _near(text: str, others: list[str], edits: int) -> list[int]:
    found = (
        process.extract(text, others, scorer=OSA.distance, score_cutoff=edits, limit=None) if edits else []
    )
    return [at for _, _, at in found]


def _edits_allowed(word: str) -> int:
    return 0 if len(word) < 3 or word.isdigit() else 1 if len(word) < 7 else 2


def _prefixed(ordered: list[str], prefix: str) -> tuple[int, int]:
    return bisect_left(ordered, prefix), bisect_left(ordered, prefix + "\U0010ffff")
