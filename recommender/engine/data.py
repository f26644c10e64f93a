"""What the engine learns from, and the names by which it speaks of films.

A `movie_id` is a database key; a `movie_index` is a position in `Movies`. Times are seconds since
1970, and NaN where unknown. Tied or unknown times carry no order.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple

import numpy as np

LIKE_THRESHOLD = 3.5
LOWEST_STARS, HIGHEST_STARS = 0.5, 5.0
# Halfway between the best dislike and the worst like: what to expect when nothing is known.
NEUTRAL_STARS = LIKE_THRESHOLD - 0.25
DAY = 86_400.0
YEAR = 365.25 * DAY

# Told the stage of a long job and the share of that stage done. It may raise to stop the job.
Progress = Callable[[str, float], None]


# Signals by name. Each has one value a film, or a single value for them all.
Columns = dict[str, np.ndarray]


def no_progress(stage: str, share: float) -> None:
    """Stand in where nobody is watching."""


def shrunk_mean(
    sums: np.ndarray, counts: np.ndarray | int, imagined: float, expected: np.ndarray | float = 0
) -> np.ndarray:
    """Give means that few values cannot sway, by imagining some more at the expected value."""
    return (sums + imagined * expected) / (counts + imagined)


class FeatureKind(StrEnum):
    GENRE = "genre"
    ACTOR = "actor"
    DIRECTOR = "director"
    DECADE = "decade"
    LANGUAGE = "language"
    KEYWORD = "keyword"
    WORD = "word"
    YEAR = "year"
    RUNTIME = "runtime"


PEOPLE = (FeatureKind.ACTOR, FeatureKind.DIRECTOR)  # The kinds whose key is a person's id


class Feature(NamedTuple):
    """Something a film has, named so that it means the same in every model version.

    The key is a genre's name, a person's id, a decade's first year, a language's name, a keyword or a
    word. The measured kinds, year and runtime, have an empty key.
    """

    kind: FeatureKind
    key: str


@dataclass(frozen=True)
class Movies:
    """The catalogue: one entry a film in every field, in ascending order of id."""

    ids: np.ndarray  # int64
    titles: Sequence[str]
    years: np.ndarray  # float32, NaN where unknown
    runtimes: np.ndarray  # float32 minutes, NaN where unknown
    languages: Sequence[str]  # "" where unknown
    plots: Sequence[str]
    genres: Sequence[Sequence[str]]
    keywords: Sequence[Sequence[str]]  # Subjects and moods
    cast: Sequence[Sequence[int]]  # Person ids. Casts can be long, and are not in billing order.
    leads: Sequence[Sequence[int]]  # Those of the cast whose billing is known, in that order
    directors: Sequence[Sequence[int]]
    fame: np.ndarray  # float32 in [0, 1): how well known a film is, judged without ratings
    reputations: np.ndarray  # float32 mean stars to expect, judged without ratings; NaN where unknown
    series: Sequence[str]  # The story that a film is a part of, or ""
    series_parts: np.ndarray  # int32 from 1, or 0 where unknown

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Ratings:
    """Parallel arrays with one entry a rating, in any order. A member rates a film once."""

    member_indices: np.ndarray  # int32 below n_members
    movie_indices: np.ndarray  # int32
    stars: np.ndarray  # float32
    times: np.ndarray  # float64
    n_members: int

    def __len__(self) -> int:
        return len(self.stars)

    def take(self, rows: np.ndarray) -> Ratings:
        """Select by mask or positions. Members keep their numbers."""
        columns = self.member_indices, self.movie_indices, self.stars, self.times
        members, movies, stars, times = (column[rows] for column in columns)
        return Ratings(members, movies, stars, times, self.n_members)

    def histories(self, member_indices: np.ndarray) -> list[History]:
        """Give the history of each of these members, empty for one who has rated nothing."""
        rows = np.flatnonzero(np.isin(self.member_indices, member_indices))
        rows = rows[np.argsort(self.member_indices[rows], kind="stable")]
        owners = self.member_indices[rows]
        starts, ends = (np.searchsorted(owners, member_indices, side) for side in ("left", "right"))
        everyone = History(self.movie_indices, self.stars, self.times)
        return [everyone.take(rows[start:end]) for start, end in zip(starts, ends, strict=True)]


@dataclass(frozen=True)
class Tags:
    """Parallel arrays with one entry a tag. Who and when let a split hide a tag with its rating."""

    member_indices: np.ndarray  # int32, -1 for a tag that belongs to the catalogue
    movie_indices: np.ndarray  # int32
    times: np.ndarray  # float64
    texts: np.ndarray  # str objects

    def take(self, rows: np.ndarray) -> Tags:
        return Tags(self.member_indices[rows], self.movie_indices[rows], self.times[rows], self.texts[rows])


@dataclass(frozen=True)
class TrainingData:
    movies: Movies
    ratings: Ratings
    tags: Tags
    # The indices of the site's own members, whose ratings are private. The rest come from data sets.
    own_members: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))


@dataclass(frozen=True)
class History:
    """One member's ratings as they are now, in any order."""

    movie_indices: np.ndarray  # int32
    stars: np.ndarray  # float32
    times: np.ndarray  # float64

    def __len__(self) -> int:
        return len(self.stars)

    @property
    def liked(self) -> np.ndarray:
        return self.stars >= LIKE_THRESHOLD

    def take(self, rows: np.ndarray | slice) -> History:
        return History(self.movie_indices[rows], self.stars[rows], self.times[rows])


class FeedbackKind(IntEnum):
    RATED, SEEN, SAVED, NOT_INTERESTED = range(4)


@dataclass(frozen=True)
class Marks:
    """What one member has said of films without giving stars, in any order. A film has one mark at most."""

    movie_indices: np.ndarray  # int32
    kinds: np.ndarray  # FeedbackKind, other than RATED
    times: np.ndarray  # float64


NO_MARKS = Marks(np.zeros(0, np.int32), np.zeros(0, np.int8), np.zeros(0))


class Prediction(NamedTuple):
    stars: np.ndarray
    like_probability: np.ndarray
