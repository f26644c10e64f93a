"""The "For you" screen: top picks, shelves, and later pages that repeat neither."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.serving.picks import Pick
from recommender.serving.recommendations import NONE_SKIPPED, Options, note_shown, pick_source
from recommender.serving.shelves import NamedShelf, member_shelves, note_shelved
from recommender.serving.viewer import Viewer
from recommender.serving.watchlist import best_of_watchlist
from recsite.core.paging import SNAPSHOT_DEPTH, turn_page

FROM_WATCHLIST = 6


@dataclass(frozen=True)
class ForYouPage:
    picks: list[Pick]
    next_cursor: str | None
    watchlist: list[Pick]  # This and the shelves are on the first page only.
    shelves: list[NamedShelf]


class _Order:
    """The picks with the shelves' films moved up behind the top ones, so that page one ends after them."""

    def __init__(self, viewer: Viewer, options: Options, top: int) -> None:
        self.viewer, self.options, self.top = viewer, options, top
        self.source = pick_source(viewer, options)

    @cached_property
    def best(self) -> np.ndarray:
        return self.source.rank(NONE_SKIPPED, SNAPSHOT_DEPTH)

    @cached_property
    def shelves(self) -> list[NamedShelf]:
        return member_shelves(self.viewer, self.options, shown=self.best[: self.top].tolist())

    @cached_property
    def first_page(self) -> list[int]:
        shelved = (pick.movie.pk for shelf in self.shelves for pick in shelf.picks)
        return list(dict.fromkeys([*self.best[: self.top].tolist(), *shelved]))

    def rank(self, skipped_ids: np.ndarray, count: int) -> np.ndarray:
        if len(skipped_ids):
            return self.source.rank(skipped_ids, count)
        order = np.array(list(dict.fromkeys([*self.first_page, *self.best.tolist()])), np.int64)
        return np.append(order, self.source.rank(order, count - len(order))) if len(order) < count else order


def for_you_page(viewer: Viewer, options: Options, *, top: int, limit: int, cursor: str = "") -> ForYouPage:
    """Give `top` picks and the shelves or, for a cursor, `limit` more picks."""
    order = _Order(viewer, options, top)
    if viewer.live and not cursor and not options.filters:
        viewer.expect(viewer.saved_ids)
    ids, next_cursor = turn_page(
        owner=f"for-you-{viewer.user_id}",
        cursor=cursor,
        limit=limit if cursor else len(order.first_page),
        rank=order.rank,
        check=order.source.check,
    )
    note_shown(viewer, picks := order.source.picks(ids if cursor else ids[:top]))
    if cursor:
        return ForYouPage(picks, next_cursor, [], [])
    note_shelved(viewer, order.shelves)
    saved = best_of_watchlist(viewer, options.filters, limit=FROM_WATCHLIST)
    return ForYouPage(picks, next_cursor, saved, order.shelves)
