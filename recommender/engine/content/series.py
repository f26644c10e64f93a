"""Find sequels and franchises: from the catalogue's series where it has them, and otherwise from titles.

A number in a title proves nothing (Apollo 13, Super 8, Henry V). A film is a sequel only if the
catalogue holds an earlier film that its title follows on from.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from hashlib import blake2b

import numpy as np
from scipy import sparse

from recommender.engine.data import Movies
from recsite.core.number_words import CARDINALS, FRENCH, NUMERALS, ORDINALS

# The columns of a title's key. Texts are kept as hashes, so a saved model needs no titles.
STEM, PART, MARKED, HEAD, TAIL, FIRST_WORD, SERIES, SERIES_PART = range(8)

_NUMBERS = NUMERALS | CARDINALS | ORDINALS | FRENCH
_MARKER = r"part|pt|episode|vol|volume|chapter"
_MARKED = re.compile(rf"(.+?)[ :]+(?:{_MARKER}) (\d{{1,2}}|{'|'.join(_NUMBERS)})\b")
_BARE = re.compile(r"(.+?) (\d{1,3}|[ivx]{1,4})(?: ?d| 3d| 1 2)?(?::|$)")
_ORDINAL = re.compile(r"(.+) the (second|third|fourth)$")
_SUBTITLE = re.compile(r":|(?<=\w) and the ")
_LAST_PART = 12
# A name with more numbers than any film series has is a way of numbering things: "Lecture 31".
_LONGEST_SERIES = 15
_SAME_CAST = 3


def title_keys(movies: Movies) -> np.ndarray:
    """Reduce films to what shows their series: int64 of shape (n, 8). SERIES is 0 where none is stated."""
    keys = [
        (*_title_key(title), *((_hash(series.casefold()), part) if series else (0, 0)))
        for title, series, part in zip(movies.titles, movies.series, movies.series_parts, strict=True)
    ]
    return np.array(keys, np.int64).reshape(len(movies), SERIES_PART + 1)


def _title_key(title: str) -> tuple[int, ...]:
    text = unicodedata.normalize("NFKD", re.sub(r"(?<=\w)(?=[²³])", " ", title)).casefold()
    text = re.sub(r"\(.*?\)|['’\u0300-\u036f]", "", text).replace("&", "and")
    text = re.sub(r" [-–—] ", ":", text)
    text = re.sub(r" ?: ?", ": ", re.sub(r"[^\w:]+", " ", text)).strip()
    text = re.sub(r"^(?:the|an?) ", "", text)
    marked = _MARKED.match(text)
    stem, part = text, 0
    if match := marked or _BARE.match(text) or _ORDINAL.match(text):
        part = int(match[2]) if match[2].isdecimal() else _NUMBERS.get(match[2], 0)
        stem = match[1] if part else text
    head = _SUBTITLE.split(stem)[0]
    if " " not in head and not stem.startswith(f"{head}:"):
        head = stem  # "Harry Potter and the …" names a hero; "Beauty and the Beast" does not.
    tail, first_word = stem.rpartition(":")[2], text.partition(" ")[0]
    return _hash(stem), part, marked is not None, _hash(head), _hash(tail), _hash(first_word)


def _hash(text: str) -> int:
    digest = blake2b(text.replace(":", "").replace(" ", "").encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def namesakes(keys: np.ndarray, movie_indices: np.ndarray) -> np.ndarray:
    """Mark the films whose titles or series have anything in common with those of these films."""
    parts = [STEM, HEAD, TAIL, FIRST_WORD, SERIES]
    own = np.unique(keys[movie_indices][:, parts])
    return np.any([np.isin(keys[:, part], own[own != 0]) for part in parts], axis=0)


def find_series(keys: np.ndarray, years: np.ndarray, people: sparse.csr_array) -> dict[str, np.ndarray]:
    """Give each film's previous part, or -1, and its franchise: the first film of it.

    `people` is the 0/1 matrix of film × director or leading actor.
    """

    def share_people(one: int, other: int) -> bool:
        rows = (people.indices[people.indptr[movie] : people.indptr[movie + 1]] for movie in (one, other))
        return np.intersect1d(*rows).size > 0

    previous = _previous_parts(keys, years, share_people)
    _follow_stated_series(keys, previous)
    franchises = _franchises(keys, previous, people)
    _follow_casts(keys, years, people, franchises, previous)
    return {"previous_parts": previous, "franchises": franchises}


def _follow_stated_series(keys: np.ndarray, previous: np.ndarray) -> None:
    """Make a film with a stated part follow the nearest earlier one, whatever its title suggests."""
    movies = np.flatnonzero(keys[:, SERIES_PART])
    movies = movies[np.lexsort((keys[movies, SERIES_PART], keys[movies, SERIES]))]
    earlier, later = movies[:-1], movies[1:]
    previous[movies] = -1
    follows = keys[earlier, SERIES] == keys[later, SERIES]
    previous[later[follows]] = earlier[follows]


def _previous_parts(
    keys: np.ndarray, years: np.ndarray, share_people: Callable[[int, int], bool]
) -> np.ndarray:
    numbered = np.flatnonzero((keys[:, PART] >= 2) & (keys[:, PART] <= _LAST_PART))
    named = defaultdict(set)
    for column in (STEM, HEAD):
        for movie in np.flatnonzero(np.isin(keys[:, column], keys[numbered][:, [STEM, TAIL]])).tolist():
            named[keys[movie, column]].add(movie)
    previous = np.full(len(keys), -1, np.int32)
    for movie in numbered.tolist():
        stem, part, marked = keys[movie, :HEAD]
        tail = keys[movie, TAIL]  # "Damien: Omen II" follows "The Omen".
        family = named[stem] | {other for other in named[tail] if keys[other, STEM] == tail}
        if len({keys[other, PART] for other in family}) > _LONGEST_SERIES:
            continue
        options = []
        for other in family:
            same_stem, other_part = keys[other, STEM] == stem, max(keys[other, PART], 1)
            if other_part >= part or years[other] > years[movie]:
                continue
            # "Star Trek: The Motion Picture" is a first part, but only on stronger evidence.
            plain = part - other_part <= 3 or marked if same_stem else part == 2
            related = share_people(movie, other)
            if plain or related:
                # Of a film and its remake, a sequel follows the one that it came after.
                year = np.nan_to_num(years[other])
                options.append((other_part, same_stem, related, year if same_stem else -year, other))
        if options:
            previous[movie] = max(options)[-1]
    return previous


def _follow_casts(
    keys: np.ndarray,
    years: np.ndarray,
    people: sparse.csr_array,
    franchises: np.ndarray,
    previous: np.ndarray,
) -> None:
    """Make an unnumbered film follow its franchise's latest earlier film with much the same people."""
    movies = np.flatnonzero(np.bincount(franchises)[franchises] > 1)
    # An undated part could close a loop of films that each follow another.
    movies = movies[~np.isin(franchises[movies], franchises[np.isnan(years)])]
    pairs = _people_in_common(people[movies], franchises[movies])
    later, earlier = movies[pairs.row], movies[pairs.col]
    follows = (pairs.data >= _SAME_CAST) & (years[earlier] < years[later])
    follows &= (keys[later, PART] == 0) & (keys[later, SERIES_PART] == 0)
    for pair in sorted(np.flatnonzero(follows), key=lambda pair: years[earlier[pair]]):
        previous[later[pair]] = earlier[pair]


def _people_in_common(people: sparse.csr_array, groups: np.ndarray) -> sparse.coo_array:
    """Count the people shared by each two films of one group."""
    credits = people.tocoo()
    numbers = np.unique(groups, return_inverse=True)[1]
    cells, cell = np.unique(numbers[credits.row] * people.shape[1] + credits.col, return_inverse=True)
    table = sparse.csr_array((credits.data, (credits.row, cell)), shape=(len(groups), len(cells)))
    return (table @ table.T).tocoo()


def _franchises(keys: np.ndarray, previous: np.ndarray, people: sparse.csr_array) -> np.ndarray:
    """Join series, titles with one heading, and titles with one first word and two people in common."""
    from scipy.sparse.csgraph import connected_components

    n = len(keys)
    movies, sequels = np.arange(n), np.flatnonzero(previous >= 0)
    # A bare number is no heading: Apollo 13 and Apollo 18 are strangers.
    headed = np.flatnonzero((keys[:, PART] == 0) | (keys[:, MARKED] == 1) | (keys[:, HEAD] != keys[:, STEM]))
    _, first, heading = np.unique(keys[headed, HEAD], return_index=True, return_inverse=True)
    shared = _people_in_common(people, keys[:, FIRST_WORD])
    # Numbered namesakes ("Lecture 31") share a first word too, and are left to the rule for sequels.
    close = (
        (shared.data >= 2) & (keys[shared.row, PART] <= _LAST_PART) & (keys[shared.col, PART] <= _LAST_PART)
    )
    stated = np.flatnonzero(keys[:, SERIES])
    _, opener, story = np.unique(keys[stated, SERIES], return_index=True, return_inverse=True)
    ones = np.concatenate([movies, sequels, headed, shared.row[close], stated])
    others = np.concatenate(
        [movies, previous[sequels], headed[first][heading], shared.col[close], stated[opener][story]]
    )
    links = sparse.csr_array((np.ones(len(ones), bool), (ones, others)), shape=(n, n))
    groups = connected_components(links, directed=False)[1] if n else previous
    return np.unique(groups, return_index=True)[1][groups].astype(np.int32)
