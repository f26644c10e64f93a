"""An in-memory index of short names that forgives half-typed words, other spellings and typos."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalog.search.hangul import initial_consonants, keystrokes
from catalog.search.indexing.packed import PackedText
from catalog.search.spellings import other_words, plain_word, whole_name
from catalog.search.titles import fold, natural_title, without_article

MAX_WORDS = 16
SMALL_WORDS = frozenset({"the", "a", "an", "and", "of"})
FILLERS = frozenset({"part", "episode", "vol", "movie", "film", "in", "to", *map(str, range(1, 10))})

# A match's score is how well known its owner is, times these. A whole title beats a longer one that
# is several times better known, but "lord of the rings" still finds the famous films before the cartoon.
WHOLE_NAME, SAME_START, RESPELLED, HALF_TYPED, MISSING_SMALL_WORD = 8.0, 1.5, 0.7, 0.5, 0.1
INSIDE_A_WORD, TYPO, MISSING_FILLER = 0.3, 0.002, 0.0005
# Chinese, Japanese, Thai and Korean, whose words need no spaces between them.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[ㅏ-ㅣ]|[ㄱ-ㅎ]{3}")


def query_words(query: str) -> list[str]:
    return fold(natural_title(query)).split()[:MAX_WORDS]


class NameIndex:
    def __init__(self, names: Sequence[str]) -> None:
        postings: dict[str, list[int]] = defaultdict(list)
        typed, wholes, initials = [], [], []
        for position, name in enumerate(names):
            folded = fold(name)
            keyed, consonants = keystrokes(folded), initial_consonants(folded)
            typed.append(_run_together(keyed))
            wholes.append(keystrokes(whole_name(folded)))
            initials.append(consonants.replace(" ", "") if consonants != folded else "")
            words = {*keyed.split(), *other_words(folded)}
            for word in words.union(consonants.split(), initials[-1:]) if initials[-1] else words:
                postings[word].append(position)
        self.size = len(names)
        self.typed, self.wholes, self.initials = PackedText(typed), PackedText(wholes), PackedText(initials)
        self.words = sorted(postings)
        self.letters = _letter_sets(self.words)
        self.starts = np.cumsum([0, *(len(postings[word]) for word in self.words)])
        self.positions = np.fromiter(chain.from_iterable(postings[word] for word in self.words), np.int32)

    def fit(self, words: list[str], *, lenient: bool = False) -> np.ndarray:
        """Tell how well each name fits; 0 is not at all. `lenient` forgives typos and takes longer."""
        fit = np.full(self.size, bool(words), np.float32)
        # The longest word rules out the most, so a sentence is seldom read to its end.
        for at in sorted(range(len(words)), key=lambda at: -len(words[at])):
            if fit.any():
                fit *= self.word_fit(words, at, lenient=lenient)
        if not words:
            return fit
        folded = " ".join(words)
        typed, whole = _run_together(keystrokes(folded)), keystrokes(whole_name(folded))
        if lenient:
            fit[self._misspelled(whole, np.flatnonzero((fit > 0) & (fit <= TYPO)))] *= WHOLE_NAME
        if fit.any():
            fit[self.typed.starting_with(typed)] *= SAME_START
        fit[self.wholes.equal_to(whole)] = WHOLE_NAME * RESPELLED
        fit[self.typed.equal_to(typed)] = WHOLE_NAME
        if not typed.isascii():
            fit[self.initials.equal_to(typed)] = WHOLE_NAME
        return fit

    def word_fit(self, words: list[str], at: int, *, lenient: bool = False) -> np.ndarray:
        """Do the same for one word of a query. Each way of matching overwrites the worse ones."""
        words = list(map(keystrokes, words))
        word, is_last = words[at], at == len(words) - 1
        fit = np.full(self.size, _fit_without(word, words, lenient), np.float32)
        for near in self._near_words(words, at) if lenient else ():
            fit[self._having(near, near + 1)] = TYPO
        if _UNSPACED_SCRIPT.search(word):
            fit[self.typed.containing(word)] = fit[self.initials.containing(word)] = INSIDE_A_WORD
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

    def _having(self, first_word: int, end_word: int) -> np.ndarray:
        return self.positions[self.starts[first_word] : self.starts[end_word]]

    def _with_word(self, word: str) -> np.ndarray:
        at = bisect_left(self.words, word)
        return self._having(at, at + (self.words[at : at + 1] == [word]))

    def _with_start(self, start: str) -> np.ndarray:
        return self._having(*_prefixed(self.words, start))

    def _with_run(self, run: str) -> np.ndarray:
        """Find the entries with words that were typed without their spaces: "starwars"."""
        starts = np.concatenate([self._with_word(run[:cut]) for cut in range(min(len(run), 20))])
        run = run.removeprefix("the") or run
        if len(starts) > 500:  # Then one pass over all names is quicker.
            return np.intersect1d(starts, self.typed.containing(run))
        return starts[np.array([run in self.typed[position] for position in starts.tolist()], bool)]

    def _near_words(self, words: list[str], at: int) -> list[int]:
        word = words[at]
        # Alone, a very short word is near too many others. In company, the rest tell which was meant.
        in_company = not word.isdigit() and max(map(len, words)) > 2
        edits, letters = max(_edits_allowed(word), in_company), _letter_sets([word])
        # An edit gains one letter at most, and loses one, which rules out nearly every word at little cost.
        gained, lost = np.bitwise_count(self.letters & ~letters), np.bitwise_count(letters & ~self.letters)
        likely = np.flatnonzero(np.maximum(gained, lost) <= edits).tolist()
        near = [likely[place] for place in _near(word, [self.words[other] for other in likely], edits)]
        if at == len(words) - 1 and len(word) >= 5 and not word.isdigit():
            first, end = _prefixed(self.words, word[:2])
            beginnings = [other[: len(word)] for other in self.words[first:end]]
            near += [first + place for place in _near(word, beginnings, _edits_allowed(word))]
        return near

    def _misspelled(self, whole: str, positions: np.ndarray) -> np.ndarray:
        """Find the entries, among some, that are the whole of what was typed but for typos."""
        names = [self.wholes[position] for position in positions.tolist()]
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


def _letter_sets(words: list[str]) -> np.ndarray:
    """Give each word a bit for each letter that it has. Letters that share a bit only rule out less."""
    codes = np.frombuffer("".join(f" {word}" for word in words).encode("utf-32-le", "replace"), np.uint32)
    bits = np.uint64(1) << (codes % 64).astype(np.uint64)
    return np.bitwise_or.reduceat(bits, np.flatnonzero(codes == ord(" ")))


def _near(text: str, others: list[str], edits: int) -> list[int]:
    found = (
        process.extract(text, others, scorer=OSA.distance, score_cutoff=edits, limit=None) if edits else []
    )
    return [at for _, _, at in found]


def _edits_allowed(word: str) -> int:
    return 0 if len(word) < 3 or word.isdigit() else 1 if len(word) < 7 else 2


def _prefixed(ordered: list[str], prefix: str) -> tuple[int, int]:
    return bisect_left(ordered, prefix), bisect_left(ordered, prefix + "\U0010ffff")
