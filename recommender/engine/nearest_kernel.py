"""The compiled loops behind `nearest`.

Similarity is symmetric, so each pair is computed once. Rows are taken a tile at a time. First each sums its
similarities to the rows before it into a dense vector and shortlists the best k. Then those earlier
rows look through the tile for anything that beats the last on their own shortlists.

Where most pairs share nothing, moving the tile through memory costs more than the products that it saves.
Each row then sums its similarities to all the others, in one vector that stays in the cache.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, register_jitable

from recommender.engine.measures import from_dots
from recommender.engine.threads import every_core

TILE_CELLS = 4_000_000
_LOOK_AHEAD = 6  # entries
_BLOCK = 64  # sums
_FOLDS = 16  # A long vector is searched through the maxima of groups of this many sums.
SPARSE_BELOW = 3.0  # products for each pair of rows
_STRIP = 128  # shortlists looked at together, few enough to stay in the cache

_from_dots = njit(inline="always", error_model="numpy")(from_dots)
_compiled = njit(cache=True, nogil=True, error_model="numpy")
_part = register_jitable(error_model="numpy")  # With no entry from Python, it compiles sooner.


class _Matrix(NamedTuple):
    """The entries by row and by column. Unsigned indices spare numba a test for negative ones."""

    row_starts: np.ndarray
    row_values: np.ndarray
    spans: np.ndarray  # (nnz, 2): for each entry, the cells of its column to multiply it by
    cell_rows: np.ndarray
    cell_values: np.ndarray


class _Shortlists(NamedTuple):
    """Each row's best so far, in order of row. A list has room for 2k, and is cut to k when it is full."""

    others: np.ndarray
    values: np.ndarray
    lengths: np.ndarray
    bars: np.ndarray  # the k-th best at the last cut, which a newcomer must beat


def top_similarities(
    rows: sp.csr_matrix, sizes: np.ndarray, k: int, denominator: tuple[float, float, float], shrinkage: float
) -> sp.csr_matrix:
    n = rows.shape[0]
    if not k or not rows.nnz:
        return sp.csr_matrix((n, n), dtype=np.float32)
    starts, values = rows.indptr.astype(np.int64), np.require(rows.data, requirements=["C", "W"])
    columns = np.require(rows.indices, np.int32, ["C", "W"])
    counts = np.bincount(columns, minlength=rows.shape[1])
    is_sparse = counts @ counts < SPARSE_BELOW * n * n
    matrix = _Matrix(starts, values, *_transpose(starts, columns, values, counts.cumsum(), is_sparse))
    constants = np.array([*denominator, shrinkage], np.float32)
    others, values = (_row_by_row if is_sparse else _tile_by_tile)(matrix, sizes, constants, k)
    found = sp.csr_matrix((values.ravel(), others.ravel(), np.arange(n + 1) * k), (n, n))
    found.eliminate_zeros()
    return found


def _row_by_row(
    matrix: _Matrix, sizes: np.ndarray, constants: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    others, values = np.empty((len(sizes), k), np.int32), np.empty((len(sizes), k), np.float32)
    with every_core() as share:
        share(partial(_look_around, matrix, sizes, constants, others, values))
    return others, values


def _tile_by_tile(
    matrix: _Matrix, sizes: np.ndarray, constants: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    n = len(sizes)
    lists = _Shortlists(
        np.zeros((n, 2 * k), np.int32),
        np.zeros((n, 2 * k), np.float32),
        np.zeros(n, np.int64),
        np.zeros(n, np.float32),
    )
    tile = np.empty((min(TILE_CELLS // n + 1, n), n), np.float32)
    with every_core() as share:
        for first in range(0, n, len(tile)):
            share(partial(_look_back, matrix, sizes, constants, tile[: n - first], first, lists))
            share(partial(_look_forward, tile[: n - first], first, lists))
    return lists.others[:, :k], lists.values[:, :k]


@_compiled
def _transpose(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, ends: np.ndarray, whole_columns: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An entry's span is its whole column, or else the cells there of earlier rows."""
    bounds = np.empty((len(ends), 2), np.uint32)  # each column's first cell, and its next free one
    for column in range(len(ends)):
        bounds[column, 0] = bounds[column, 1] = ends[column - 1] if column else 0
    spans = np.empty((len(values), 2), np.uint32)
    cell_rows, cell_values = np.empty(len(values), np.uint32), np.empty(len(values), np.float32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            cell = bounds[column, 1]
            spans[entry, 0], spans[entry, 1] = bounds[column, 0], ends[column] if whole_columns else cell
            cell_rows[cell], cell_values[cell] = row, values[entry]
            bounds[column, 1] += 1
    return spans, cell_rows, cell_values


@_compiled
def _look_around(
    matrix: _Matrix,
    sizes: np.ndarray,
    constants: np.ndarray,
    best_others: np.ndarray,
    best_values: np.ndarray,
    part: int,
    n_parts: int,
) -> None:
    n, k = best_values.shape
    width = n // _FOLDS + 1
    sums, maxima = np.empty(width * _FOLDS, np.float32), np.empty(width, np.float32)
    overlaps, scratch = np.empty(n, np.float32), np.empty(len(sums), np.float32)
    others, values = np.empty(len(sums), np.int32), np.empty(len(sums), np.float32)
    groups = np.empty(width, np.uint32)
    for row in range(part, n, n_parts):
        _similarities(matrix, sizes, constants, row, sums[:n], overlaps)
        sums[n:] = sums[row] = -np.inf
        _group_maxima(sums, maxima)
        floor = np.float32(_floor(maxima, k, scratch))
        if floor > 0:
            length = _gather_groups(sums, maxima, floor, groups, others, values)
        else:
            length = _gather(sums, k, floor, others, values)
        _cut(others, values, length, k, scratch)
        for place in range(k):
            best_others[row, place], best_values[row, place] = others[place], values[place]


@_part
def _gather_groups(
    sums: np.ndarray,
    maxima: np.ndarray,
    floor: np.float32,
    groups: np.ndarray,
    others: np.ndarray,
    values: np.ndarray,
) -> int:
    """List the sums that reach the floor, looking only in the groups whose maxima do."""
    count = length = np.uint64(0)
    for group in range(len(maxima)):
        groups[count] = group
        count += np.uint64(maxima[group] >= floor)
    for start in range(0, len(sums), len(maxima)):
        for place in range(count):
            other = np.uint64(start) + groups[place]
            others[length], values[length] = other, sums[other]
            length += np.uint64(sums[other] >= floor)
    return int(np.int64(length))


@_compiled
def _look_back(
    matrix: _Matrix,
    sizes: np.ndarray,
    constants: np.ndarray,
    tile: np.ndarray,
    first: int,
    lists: _Shortlists,
    part: int,
    n_parts: int,
) -> None:
    n = tile.shape[1]
    overlaps, scratch = np.empty(n, np.float32), np.empty(n, np.float32)
    others, values = np.empty(n, np.int32), np.empty(n, np.float32)
    for row in range(first + part, first + len(tile), n_parts):
        sums = tile[row - first][:row]
        _similarities(matrix, sizes, constants, row, sums, overlaps)
        k = lists.values.shape[1] // 2
        length = _gather(sums, k, np.float32(_floor(sums, k, scratch)), others, values)
        lists.lengths[row], lists.bars[row] = min(length, k), _cut(others, values, length, k, scratch)
        for place in range(min(length, k)):
            lists.others[row, place], lists.values[row, place] = others[place], values[place]


@_part
def _gather(sums: np.ndarray, k: int, floor: np.float32, others: np.ndarray, values: np.ndarray) -> int:
    """List the sums that reach the floor, and give their number."""
    length = ties = 0
    for start in range(0, len(sums), _BLOCK):
        block, reaching = sums[start : start + _BLOCK], False
        for place in range(len(block)):  # The compiler makes this test of a whole block a few instructions.
            reaching |= block[place] >= floor
        for place in range(len(block) if reaching else 0):
            if block[place] >= floor:
                others[length], values[length] = start + place, block[place]
                length += 1
                ties += block[place] == floor
                if ties == k:  # In a sparse row nearly everything ties at 0, and only the first k can win.
                    floor, ties = np.nextafter(floor, np.float32(np.inf)), 0
    return length


@_compiled
def _look_forward(tile: np.ndarray, first: int, lists: _Shortlists, part: int, n_parts: int) -> None:
    others, values, lengths, bars = lists
    end, room, scratch = first + len(tile), values.shape[1], np.empty(values.shape[1], np.float32)
    winners = np.empty(_STRIP + 1, np.uint32)
    for start in range(part * _STRIP, end, n_parts * _STRIP):
        to_beat = bars[start : start + _STRIP]
        for row in range(max(first, start + 1), end):
            sums, count = tile[row - first][start : min(start + _STRIP, row)], np.uint64(0)
            winning = False
            for place in range(len(sums)):
                winning |= sums[place] > to_beat[place]
            for place in range(len(sums) if winning else 0):
                winners[count] = place
                count += np.uint64(sums[place] > to_beat[place])
            for winner in range(count):
                owner = start + winners[winner]
                others[owner, lengths[owner]], values[owner, lengths[owner]] = row, sums[winners[winner]]
                lengths[owner] += 1
                if lengths[owner] == room:
                    lengths[owner], bars[owner] = (
                        room // 2,
                        _cut(others[owner], values[owner], room, room // 2, scratch),
                    )
        if end == len(bars):
            for owner in range(start, start + len(to_beat)):
                _cut(others[owner], values[owner], lengths[owner], room // 2, scratch)


def _prefetch_hint(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading array[index]. It is only a hint, so any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind),
            [address, flag(0), flag(3), flag(1)],
        )

    return types.void(array, types.int64), generate


_prefetch: Any = intrinsic(_prefetch_hint)


@_part
def _similarities(
    matrix: _Matrix,
    sizes: np.ndarray,
    constants: np.ndarray,
    row: int,
    sums: np.ndarray,
    overlaps: np.ndarray,
) -> None:
    """Fill `sums` with a row's similarities to the first rows. `overlaps` is room to work in."""
    starts, row_values, spans, others, values = matrix
    a, b, c, shrinkage = constants[0], constants[1], constants[2], constants[3]
    sums[:] = 0
    overlaps[: len(sums) if shrinkage else 0] = 0
    for entry in range(starts[row], starts[row + 1]):
        # Each entry jumps to another column, and without this most of the time goes in waiting for it.
        coming = min(entry + _LOOK_AHEAD, len(spans) - 1)
        for cell in range(np.int64(spans[coming, 0]), min(spans[coming, 1], spans[coming, 0] + 96), 16):
            _prefetch(others, cell)
            _prefetch(values, cell)
        value, start, end = row_values[entry], np.uint64(spans[entry, 0]), np.uint64(spans[entry, 1])
        for cell in range(start, end):
            sums[others[cell]] += value * values[cell]
        if shrinkage:
            for cell in range(start, end):
                overlaps[others[cell]] += np.float32(1)
    if a:
        for other in range(len(sums)):
            sums[other] = _from_dots(sums[other], sizes[row] + sizes[other], a, b, c)
    if shrinkage:
        for other in range(len(sums)):
            sums[other] *= overlaps[other] / (overlaps[other] + shrinkage)


@_part
def _floor(sums: np.ndarray, k: int, scratch: np.ndarray) -> float:
    """Give a value that at least k sums reach, and few more: the k-th largest of 4k groups' maxima."""
    if len(sums) <= 4 * k:
        return -np.inf
    _group_maxima(sums, scratch[: 4 * k])
    return _kth_largest(scratch[: 4 * k], k)


@_part
def _group_maxima(sums: np.ndarray, maxima: np.ndarray) -> None:
    """Group g holds the sums at g, g + len(maxima) and so on, so that whole vectors are compared at once."""
    maxima[:] = -np.inf
    for start in range(0, len(sums), len(maxima)):
        block = sums[start : start + len(maxima)]
        for group in range(len(block)):
            # Without the 0 the compiler writes only what has changed, by a masked store that is far slower.
            maxima[group] = max(maxima[group], block[group]) + np.float32(0)


@_part
def _cut(others: np.ndarray, values: np.ndarray, length: int, k: int, scratch: np.ndarray) -> float:
    """Move the k largest of a list to its front, keeping their order, and give the least of them."""
    if length <= k:
        return -np.inf
    for place in range(length):
        scratch[place] = values[place]
    bar, ties, kept = _kth_largest(scratch[:length], k), k, np.uint64(0)
    for place in range(length):
        ties -= values[place] > bar
    for place in range(length):
        value = values[place]
        others[kept], values[kept] = others[place], value
        kept += np.uint64((value > bar) | ((value == bar) & (ties > 0)))
        ties -= value == bar
    return bar


@_part
def _kth_largest(values: np.ndarray, k: int) -> float:
    """Quickselect in place. Its passes have no branch to mispredict, and drop ties with the pivot."""
    count = len(values)
    while True:
        pivot, above, equal = values[count // 2], 0, 0
        for i in range(count):
            above += values[i] > pivot
            equal += values[i] == pivot
        if above < k <= above + equal:
            return pivot
        sign = np.float32(1 if k <= above else -1)
        if k > above:
            k -= above + equal
        size = np.uint64(0)
        for i in range(count):
            value = values[i]
            values[size] = value
            size += np.uint64(sign * value > sign * pivot)
        count = len(values[:size])
