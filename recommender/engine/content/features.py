"""Turn the catalogue into a film × feature table, and features into its column numbers."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recommender.engine.content.stop_words import STOP_WORDS
from recommender.engine.data import Feature, FeatureKind, Movies, Tags

# Columns are sorted by kind, in this order. The first three kinds have few columns and many films.
KINDS = (
    FeatureKind.GENRE,
    FeatureKind.DECADE,
    FeatureKind.LANGUAGE,
    FeatureKind.DIRECTOR,
    FeatureKind.ACTOR,
    FeatureKind.KEYWORD,
    FeatureKind.WORD,
)
GENRE, DECADE, LANGUAGE, DIRECTOR, ACTOR, KEYWORD, WORD = range(len(KINDS))

# These bound what one long plot or much-tagged film adds to every request.
MAX_LEADS = 20
MAX_PLOT_WORDS = 40
MAX_TAG_WORDS = 30
MAX_WORD_COUNT = 2  # From a film's own text, and again from its tags.

_FORMATS = {"IMAX"}  # MovieLens lists it among the genres, but nobody has a taste for it.
_WORD = re.compile(r"\b[^\W\d_]{2,20}(?:-[^\W\d_]{1,10})?\b")


def column_name(feature: Feature) -> bytes:
    """Name a column by its kind's digit and its key, so that sorting names groups the kinds."""
    return f"{KINDS.index(feature.kind)}{feature.key}".encode()


def named_feature(name: bytes) -> Feature:
    return Feature(KINDS[int(name[:1])], name[1:].decode())


def find_column(names: np.ndarray, feature: Feature) -> int | None:
    if feature.kind not in KINDS:
        return None
    name = column_name(feature)
    column = bisect_left(names, name)
    return column if column < len(names) and names[column] == name else None


def english_stop_words() -> np.ndarray:
    """They are saved with the model, so that films added later are read as its own were."""
    return np.array(sorted(STOP_WORDS))


def split_words(text: str, stop_words: frozenset[str]) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if len(word) > 2 and word not in stop_words]


@dataclass(frozen=True)
class Entries:
    """The table as a list: film `rows[i]` has feature `names[columns[i]]`, perhaps more than once."""

    names: np.ndarray  # bytes, in any order
    rows: np.ndarray
    columns: np.ndarray
    own_counts: np.ndarray  # From the film's own record.
    tag_counts: np.ndarray
    places: np.ndarray  # A leading actor's place in the billing, from 1, where that is known. Otherwise 0.

    @property
    def counts(self) -> np.ndarray:
        return self.own_counts + self.tag_counts

    def __add__(self, other: Entries) -> Entries:
        return Entries(
            np.concatenate([self.names, other.names]),
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.columns, other.columns + len(self.names)]),
            np.concatenate([self.own_counts, other.own_counts]),
            np.concatenate([self.tag_counts, other.tag_counts]),
            np.concatenate([self.places, other.places]),
        )

    def tidied(self) -> Entries:
        """Sort the names and the entries, merge those that repeat and drop those that count nothing."""
        kept = self.counts > 0
        used = np.bincount(self.columns[kept], minlength=len(self.names)) > 0
        names = np.sort(self.names[used], kind="stable")  # `unique` would gain nothing from sorted runs.
        names = np.append(names[:1], names[1:][names[1:] != names[:-1]])
        renumbered, width = np.searchsorted(names, self.names), max(len(names), 1)
        cells = self.rows[kept].astype(np.int64) * width + renumbered[self.columns[kept]]
        order = np.argsort(cells, kind="stable")  # Quick, since the entries come in sorted runs.
        firsts = np.diff(cells[order], prepend=-1) > 0
        merged = np.cumsum(firsts) - 1
        counts, tag_counts = (
            np.minimum(np.bincount(merged, values[kept][order]), MAX_WORD_COUNT).astype(np.uint8)
            for values in (self.own_counts, self.tag_counts)
        )
        rows, columns = np.divmod(cells[order][firsts], width)
        places = self.places[kept][order][firsts]
        return Entries(names, rows.astype(np.int32), columns.astype(np.int32), counts, tag_counts, places)


def movie_entries(movies: Movies, rows: np.ndarray, stop_words: np.ndarray) -> Entries:
    """List what the films say of themselves. `rows` gives each film's movie index."""
    skipped = frozenset(stop_words.tolist())
    vocabulary: dict[str, int] = {}
    columns, lengths, lead_places = array("i"), [], {}
    for index in range(len(movies)):
        before = len(columns)
        columns.extend(
            [vocabulary.setdefault(name, len(vocabulary)) for name in _names(movies, index, skipped)]
        )
        lengths.append(len(columns) - before)
        lead_places.update({before + place: place + 1 for place in range(len(_leads(movies, index)))})
    names = np.array([name.encode() for name in vocabulary], dtype=bytes)
    ones, places = np.ones(len(columns), np.uint8), np.zeros(len(columns), np.uint8)
    places[list(lead_places)] = list(lead_places.values())
    rows = np.repeat(rows, lengths)
    return Entries(names, rows, np.array(columns, np.int32), ones, np.zeros_like(ones), places)


def _leads(movies: Movies, index: int) -> Sequence[int]:
    return movies.leads[index][:MAX_LEADS]


def _names(movies: Movies, index: int, stop_words: frozenset[str]) -> Iterator[str]:
    """Give the leading actors first. A title's words are left out: two films may share one for any reason."""
    yield from (f"{ACTOR}{key}" for key in dict.fromkeys([*_leads(movies, index), *movies.cast[index]]))
    for kind, keys in ((GENRE, movies.genres), (DIRECTOR, movies.directors), (KEYWORD, movies.keywords)):
        yield from {f"{kind}{key}" for key in keys[index] if key not in _FORMATS}
    if not np.isnan(year := movies.years[index]):
        yield f"{DECADE}{int(year) // 10 * 10}"
    if language := movies.languages[index]:
        yield f"{LANGUAGE}{language}"
    if plot := movies.plots[index]:
        for word, count in Counter(split_words(plot, stop_words)).most_common(MAX_PLOT_WORDS):
            yield from [f"{WORD}{word}"] * count


def tag_entries(tags: Tags, n_movies: int, stop_words: np.ndarray) -> Entries:
    """List the words that each film was tagged with most often."""
    texts: dict[str, int] = {}
    text_of_tag = np.array([texts.setdefault(text, len(texts)) for text in tags.texts], np.int32)
    skipped = frozenset(stop_words.tolist())
    words_of_text = [split_words(text, skipped) for text in texts]
    names = np.array([f"{WORD}{word}".encode() for words in words_of_text for word in words], dtype=bytes)
    names, columns = np.unique(names, return_inverse=True)
    starts = np.cumsum([0, *map(len, words_of_text)])
    spelled = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(texts), len(names)))
    tagged = sparse.csr_array(
        (np.ones(len(text_of_tag)), (tags.movie_indices, text_of_tag)), shape=(n_movies, len(texts))
    )
    table = (tagged @ spelled).tocoo()
    order = np.lexsort((table.col, -table.data, table.row))
    rows = table.row[order]
    kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < MAX_TAG_WORDS]
    # The tenth person to use a tag says less than the second.
    counts = np.minimum(1 + np.log2(table.data[kept]) // 2, MAX_WORD_COUNT).astype(np.uint8)
    zeros = np.zeros_like(counts)
    return Entries(names, table.row[kept], table.col[kept], zeros, counts, zeros)
