"""An index of what films are about, for BM25F (Robertson and Zaragoza, 2009)."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse
from Stemmer import Stemmer

from catalog.search.indexing.packed import PackedText
from catalog.search.titles import fold

K1, B = 1.2, 0.5
USUAL_PLOT_WORDS, LONGEST_PLOT = 20, 1_500  # The latter in characters: a synopsis opens with its premise.
TITLE, PLOT, LABEL, TAG, KIND = 0.7, 1.0, 1.2, 0.5, 10.0  # What a word counts for in each field

_STOP_WORDS = (
    "a about after all along also an and another any are around as at be because become becomes been before "
    "being but by can cant could did do does doesnt dont during each every film films for from get gets go "
    "goes going got had has have he her hers him himself herself his how i if in into is isnt it its just "
    "like me movie movies my no not of off on one only onto or other our out over own she so some someone "
    "something than that the their them then there these they this those through to too up very was we were "
    "what when where which while who whom whose why will with without would you your"
)
STOP_WORDS = frozenset(_STOP_WORDS.split())
# What people type, as summaries would put it, and the forms that a stemmer doesn't join.
_SYNONYMS = {
    word: words.split()[0]
    for words in (
        "man men guy guys dude",
        "woman women lady ladies",
        "child children kid kids",
        "father dad dads",
        "mother mom mum moms mums",
        "wife wives",
        "teenager teen teens teenage",
        "police cop cops policeman policewoman",
        "rich wealthy",
        "comedy funny comic",
        "horror scary",
        "tearjerker sad",
        "romance romantic",
        "animation animated cartoon",
        "murder murderer",
        "steal stole stolen",
        "thief thieves",
        "korea korean",
        "japan japanese",
        "china chinese",
        "france french",
        "germany german",
        "italy italian",
        "spain spanish",
        "sweden swedish",
        "denmark danish",
        "india indian",
        "ireland irish",
        "britain british",
        "russia russian",
        "mexico mexican",
        "jew jewish",
    )
    for word in words.split()[1:]
}
_ABBREVIATIONS = {
    "ai": "artificial intelligence",
    "romcom": "romance comedy",
    "scifi": "sci fi",
    "feelgood": "feel good",
    "tv": "television",
    "ww1": "world war",
    "wwi": "world war",
    "ww2": "world war ii",
    "wwii": "world war ii",
}


class Description(NamedTuple):
    title: str
    plot: str
    labels: list[str]  # Keywords, genres, language and decade
    tags: list[str]
    people: list[str]  # Directors and leads, who are found by their full names alone
    kinds: list[str]  # Such as "korean thriller", which a thriller that is only set in Korea is not


def telling_words(text: str) -> list[str]:
    return [word for word in fold(text).split() if word not in STOP_WORDS]


def terms_of(words: Iterable[str]) -> list[str]:
    """Give the term for each word, or for each pair of words with a space between."""
    stem = Stemmer("english", 0).stemWord  # A stemmer may not be shared between threads.
    return [" ".join(stem(_SYNONYMS.get(part, part)) for part in word.split()) for word in words]


def query_terms(words: list[str]) -> list[str]:
    spelled_out = " ".join(_ABBREVIATIONS.get(word, word) for word in words).split()
    return terms_of(word for word in spelled_out if word not in STOP_WORDS)


def name_word(words: list[str]) -> str:
    """Make one word of a person's name, so that "black comedy" has nothing to do with Jack Black."""
    return f"@{''.join(words)}@"


def pairs_of(words: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


class DescriptionIndex:
    """For each term, the films that have it and its weight in each: tf / (tf + K1), before the idf."""

    def __init__(self, descriptions: Iterable[Description]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        words, lengths, weights = array("i"), array("i"), array("f")

        @cache
        def number_phrase(phrase: str) -> list[int]:
            parts = telling_words(phrase)
            return [numbers[word] for word in (*parts, *pairs_of(parts))]

        @cache
        def number_name(name: str) -> int:
            return numbers[name_word(fold(name).split())]

        @cache
        def number_kind(kind: str) -> int:
            return numbers[" ".join(telling_words(kind)[:2])]

        for film in descriptions:
            plot = telling_words(film.plot[:LONGEST_PLOT])
            for weight, field in (
                (TITLE, [numbers[word] for word in telling_words(film.title)]),
                (PLOT / (1 - B + B * len(plot) / USUAL_PLOT_WORDS), [numbers[word] for word in plot]),
                (LABEL, [number for label in film.labels for number in number_phrase(label)]),
                (TAG, [number for tag in film.tags for number in number_phrase(tag)]),
                (LABEL, [number_name(name) for name in film.people]),
                (KIND, [number_kind(kind) for kind in film.kinds]),
            ):
                words.extend(field)
                lengths.append(len(field))
                weights.append(weight)

        terms: dict[str, int] = defaultdict(count().__next__)
        term_of_word = np.array([terms[term] for term in terms_of(numbers)], np.int32)
        fields = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        frequencies = sparse.csr_array(
            (
                np.asarray(weights)[fields],
                (term_of_word[np.asarray(words)], fields // len(Description._fields)),
            ),
            shape=(len(terms), len(lengths) // len(Description._fields)),
        )
        self.terms = PackedText(list(terms))
        self.starts, self.movies = frequencies.indptr, frequencies.indices
        self.weights = (frequencies.data / (frequencies.data + K1)).astype(np.float16)

    def near_terms(self, term: str) -> list[str]:
        """List the terms that are a typo away. The first two letters are seldom the wrong ones."""
        terms = [self.terms[row] for row in self.terms.starting_with(term[:2]).tolist()]
        near = process.extract(term, terms, scorer=OSA.distance, score_cutoff=1, limit=None)
        return [other for other, _, _ in near]

    def postings(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        rows = self.terms.equal_to(term)
        found = slice(self.starts[rows[0]], self.starts[rows[0] + 1]) if len(rows) else slice(0)
        return self.movies[found], self.weights[found]
