"""Each process's search index, kept up with the catalogue without making a search wait for a rebuild.

The index is a list of segments. Films that change are read into a small new segment and struck from the
older ones, at a cost that follows the size of the change. A thread rebuilds the whole from time to time.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.utils import timezone

from catalog.models import Movie
from catalog.search.indexing.segments import Segment

logger = logging.getLogger(__name__)

MOST_SEGMENTS = 5
SMALL_SEGMENT = 25  # One of fewer films is read again with the next change, so that segments don't pile up.
LATEST_CHANGES = 16  # Several are watched, since a change that was stamped first may commit second.

_SELECT_STATE = f"""
    SELECT changed_at, (SELECT MAX(popularity) FROM catalog_movie) FROM catalog_movie
    WHERE owner_id IS NULL ORDER BY changed_at DESC LIMIT {LATEST_CHANGES}
"""
_SELECT_STAMPS = "SELECT id, changed_at FROM catalog_movie WHERE changed_at > %s AND owner_id IS NULL"


class CatalogueState(NamedTuple):
    stamps: tuple[int, ...]  # Of the latest changes, the latest first
    # Popularity moves without marking a film as changed: slowly by the day, or in a leap with an import.
    era: tuple[int, int]


class Index:
    """Segments end to end. Arrays over films or people have a place for each one of each segment."""

    def __init__(
        self, parts: Iterable[tuple[Segment, np.ndarray]], state: CatalogueState, era: tuple[int, int]
    ) -> None:
        """Each segment comes with a mask of the films for which it is current. `era` is the oldest one's."""
        self.parts, self.state, self.era = list(parts), state, era
        self.segments = [segment for segment, _ in self.parts]
        self.current = np.concatenate([mask for _, mask in self.parts])
        self.movie_ids = self.join(lambda segment: segment.movie_ids)
        self.years = self.join(lambda segment: segment.years)
        self.renown = self.join(lambda segment: segment.renown)
        self.person_ids = self.join(lambda segment: segment.person_ids)

    def join(self, part_of: Callable[[Segment], np.ndarray]) -> np.ndarray:
        parts = [part_of(segment) for segment in self.segments]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    @cached_property
    def people_renown(self) -> np.ndarray:
        """Zero where a segment has no current film of the person, as after they were renamed."""
        first, renown = self.segments[0], []
        for segment, current in self.parts:
            outdated = segment.credit_people[~current.take(segment.credit_movies)]
            lost = np.bincount(outdated, minlength=len(segment.person_ids))
            own = segment.people_renown.astype(np.float32)
            if segment is not first:
                earlier = np.isin(segment.person_ids, first.person_ids)
                own[earlier] += first.people_renown[
                    first.person_ids.searchsorted(segment.person_ids[earlier])
                ]
            renown.append(own * (segment.credit_counts > lost))
        return np.concatenate(renown)

    def postings(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """Give the places of the films that have a term of a description, and its weight in each."""
        places, weights, start = [], [], 0
        for segment, current in self.parts:
            movies, found = segment.descriptions.postings(term)
            places.append(start + movies[current[movies]])
            weights.append(found[current[movies]])
            start += len(current)
        return np.concatenate(places), np.concatenate(weights).astype(np.float32)

    def updated(self, state: CatalogueState) -> Index:
        known = self.movie_ids[self.current], self.join(lambda segment: segment.stamps)[self.current]
        is_later = len(self.state.stamps) == LATEST_CHANGES and state.stamps > self.state.stamps
        since = self.state.stamps[-1] if is_later else 0
        changed = _differing(_read_stamps(since), *known)
        gone = np.zeros(0, np.int64)
        if Movie.objects.quick_count() != len(known[0]) + np.count_nonzero(~np.isin(changed, known[0])):
            rows = _read_stamps(0)
            changed, gone = _differing(rows, *known), np.setdiff1d(known[0], rows[:, 0], assume_unique=True)
        parts, (last, last_current) = list(self.parts), self.parts[-1]
        if len(last.movie_ids) < SMALL_SEGMENT:
            changed = np.union1d(changed, last.movie_ids[last_current])
        outdated = np.union1d(changed, gone)
        parts = [(segment, current & ~np.isin(segment.movie_ids, outdated)) for segment, current in parts]
        parts = [(segment, current) for segment, current in parts if current.any()]
        return Index([*parts, _whole(Segment(changed.tolist()))], state, self.era if parts else state.era)


def _whole(segment: Segment) -> tuple[Segment, np.ndarray]:
    return segment, np.ones(len(segment.movie_ids), bool)


def _read_stamps(since: int) -> np.ndarray:
    with connection.cursor() as cursor:
        cursor.execute(_SELECT_STAMPS, [since])
        return np.array(cursor.fetchall(), np.int64).reshape(-1, 2)


def _differing(rows: np.ndarray, movie_ids: np.ndarray, stamps: np.ndarray) -> np.ndarray:
    """Give the ids of the (id, stamp) rows that are new, or stamped otherwise than what is known."""
    named = np.isin(movie_ids, rows[:, 0])
    known = dict(zip(movie_ids[named].tolist(), stamps[named].tolist(), strict=True))
    return np.array([pk for pk, stamp in rows.tolist() if known.get(pk) != stamp], np.int64)


def _read_state() -> CatalogueState:
    with connection.cursor() as cursor:
        cursor.execute(_SELECT_STATE)
        rows = cursor.fetchall()
    most_popular = int(rows[0][1]) if rows else 0
    return CatalogueState(
        tuple(row[0] for row in rows), (timezone.now().toordinal(), most_popular.bit_length())
    )


def _build() -> Index:
    state = _read_state()
    return Index([_whole(Segment())], state, state.era)


class _IndexHolder:
    def __init__(self) -> None:
        self.updating, self.rebuilding = threading.Lock(), threading.Lock()
        self.index: Index | None = None

    def current(self) -> Index:
        index = self.index
        if index is None or index.state != _read_state():
            with self.updating:
                if self.index is None:
                    self.index = _build()
                elif self.index.state != (state := _read_state()):
                    self.index = self.index.updated(state)
                index = self.index
        if index.era != index.state.era or len(index.segments) > MOST_SEGMENTS:
            if connection.in_atomic_block:  # Another thread would not see what this transaction has written.
                index = self.index = _build()
            elif self.rebuilding.acquire(blocking=False):
                threading.Thread(target=self._rebuild, name="search index", daemon=True).start()
        return index

    def _rebuild(self) -> None:
        try:
            index = _build()
            with self.updating:
                self.index = index
        except Exception:
            logger.exception("Rebuilding the search index failed")
        finally:
            connection.close()
            self.rebuilding.release()


_holder = _IndexHolder()


def current_index() -> Index:
    return _holder.current()
