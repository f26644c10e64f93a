"""Ranking films by how well they fit a description."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from catalog.search.indexing.description_index import name_word, pairs_of, query_terms
from catalog.search.indexing.index import Index
from catalog.search.titles import fold

LikeProbabilities = Callable[[list[int]], Mapping[int, float]]  # A member's, by movie id

MAX_WORDS, LONGEST_NAME = 40, 4
PAIR = 0.3  # What two words count for again where they are side by side in a keyword
RENOWN = 0.15  # The exponent of popularity
TASTE_IN_A_SUBJECT, TASTE_IN_A_STORY = 1.0, 0.25  # Whoever recalls a story means one film, liked or not.
LEAST_FIT = 0.3  # Beside the best film's
FILMS_IN_A_SUBJECT = 3
SHORTEST_TYPO = 5
MOST_TASTED = 300


class DescriptionSearch:
    def __init__(self, index: Index, query: str) -> None:
        self.index = index
        self.words = self._with_names(fold(query).split()[:MAX_WORDS])
        self.terms = query_terms(self.words)
        self.postings = {term: index.postings(term) for term in self.terms}
        self.complete = np.zeros(0, np.int32)  # The places of the films that have every term
        if self.postings:
            self.complete, *rest = sorted((places for places, _ in self.postings.values()), key=len)
            for places in rest:
                self.complete = self.complete[np.isin(self.complete, places, kind="table")]

    @property
    def is_subject(self) -> bool:
        """Tell whether it names a kind of film, as "christmas" does though an actor has that name too."""
        return len(self.complete) >= FILMS_IN_A_SUBJECT

    def rank(self, *, partly: bool, taste: LikeProbabilities | None) -> np.ndarray:
        """List the places of the films that fit, the best first. `partly` lets a film lack some words."""
        if not len(self.complete) and not partly:
            return self.complete
        fit = self.fit()
        places = self.complete
        if partly and fit.any():
            places = np.union1d(places, np.flatnonzero(fit >= LEAST_FIT * fit.max()))
        scores = fit[places] * self.index.renown[places] ** RENOWN
        order = np.argsort(-scores, kind="stable")
        if taste and len(places) > 1:
            best = order[:MOST_TASTED]
            movie_ids = self.index.movie_ids[places[best]].tolist()
            chances = taste(movie_ids)
            liking = np.array([0.5 + chances.get(pk, 0.5) for pk in movie_ids])
            weight = TASTE_IN_A_SUBJECT if self.is_subject else TASTE_IN_A_STORY
            order[:MOST_TASTED] = best[np.argsort(-scores[best] * liking**weight, kind="stable")]
        return places[order]

    def fit(self) -> np.ndarray:
        """Give each film's BM25."""
        size = len(self.index.movie_ids)
        scores = np.zeros(size, np.float32)
        pairs = {pair: self.index.postings(pair) for pair in pairs_of(self.terms)}
        postings = {term: self._corrected(term) for term in self.postings}
        if 2 * sum(not len(places) for places, _ in postings.values()) >= len(self.words):
            return scores  # It is a misspelled name, or nonsense.
        for term, (places, weights) in (postings | pairs).items():
            idf = np.log(1 + (size - len(places) + 0.5) / (len(places) + 0.5))
            scores[places] += (PAIR if term in pairs else 1) * idf * weights
        return scores

    def _corrected(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """For a word that no film has, give the postings of the commonest that is a typo away."""
        if len(self.postings[term][0]) or len(term) < SHORTEST_TYPO:
            return self.postings[term]
        near = [other for segment in self.index.segments for other in segment.descriptions.near_terms(term)]
        return max(
            map(self.index.postings, near), key=lambda found: len(found[0]), default=self.postings[term]
        )

    def _with_names(self, words: list[str]) -> list[str]:
        """Run together the words that are a director's or a lead's name."""
        for start in range(len(words) - 1):
            for end in range(start + 2, min(start + LONGEST_NAME, len(words)) + 1):
                if len(self.index.postings(name := name_word(words[start:end]))[0]):
                    return [*words[:start], name, *self._with_names(words[end:])]
        return words
