"""Change a few cells of a sparse table in compressed form, for the cost of one copy and with no sorting."""

from __future__ import annotations

import numpy as np

Cells = tuple[np.ndarray, np.ndarray]  # rows and columns


def ranges(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List several rows' entries: for each, its row's position among those given, and the entry."""
    firsts = starts[rows]
    sizes = starts[rows + 1] - firsts
    positions = np.repeat(np.arange(len(sizes)), sizes)
    return positions, np.arange(len(positions)) + (firsts + sizes - sizes.cumsum())[positions]


def with_names(names: np.ndarray, more: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge sorted names. Also give where each old name went, and the gap that each new one filled."""
    names = names.astype(np.promote_types(names.dtype, more.dtype), copy=False)
    gaps = names.searchsorted(more)
    is_new = gaps == names.searchsorted(more, "right")
    gaps = gaps[is_new]
    moved = np.arange(len(names)) + np.bincount(gaps, minlength=len(names) + 1).cumsum()[:-1]
    return np.insert(names, gaps, more[is_new]), moved.astype(np.int32), gaps


class Splice:
    """Drop the `stale` cells and add the `fresh` ones, in a table whose rows are each in order of column."""

    def __init__(
        self, starts: np.ndarray, columns: np.ndarray, n_rows: int, stale: Cells, fresh: Cells
    ) -> None:
        starts = np.pad(starts, (0, n_rows + 1 - len(starts)), "edge")
        dropped, places = np.sort(_search(starts, columns, *stale)), _search(starts, columns, *fresh)
        inside = np.flatnonzero(places < starts[fresh[0] + 1])
        same = inside[columns[places[inside]] == fresh[1][inside]]
        self.replaces = np.full(len(places), -1)  # For each fresh cell, the entry that held it, or -1.
        self.replaces[same] = places[same]
        self._order = np.lexsort(fresh[::-1])
        self._targets = (places - dropped.searchsorted(places))[self._order] + np.arange(len(places))
        self._kept, self._copied = (
            np.ones(len(columns), bool),
            np.ones(len(columns) - len(dropped) + len(places), bool),
        )
        self._kept[dropped], self._copied[self._targets] = False, False
        growth = np.bincount(fresh[0], minlength=n_rows) - np.bincount(stale[0], minlength=n_rows)
        self.starts = starts + np.append(0, growth.cumsum())

    def __call__(self, old: np.ndarray, fresh: np.ndarray) -> np.ndarray:
        """Splice one array with a value for each entry."""
        values = np.empty(len(self._copied), old.dtype)
        values[self._copied] = old if self._kept.all() else old[self._kept]
        values[self._targets] = fresh[self._order]
        return values


def _search(starts: np.ndarray, columns: np.ndarray, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Give the entry at which each cell is, or would go, by bisecting all their rows at once."""
    low, high = starts[rows], starts[rows + 1]
    while len(open_ := np.flatnonzero(low < high)):
        middle = (low[open_] + high[open_]) // 2
        beyond = columns[middle] < wanted[open_]
        low[open_[beyond]], high[open_[~beyond]] = middle[beyond] + 1, middle[~beyond]
    return low
