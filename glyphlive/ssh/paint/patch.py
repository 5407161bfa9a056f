"""The bytes that turn one grid into another. Every cell that a viewer is sent passes through here.

A patch is built as a table with a row for each changed cell and a column for each thing that may have
to be said of it: move, attributes, colours, character. Entries are eight bytes, padded with zeros, and
squeezing the zeros out leaves the escape sequences. So no Python runs per cell.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from glyphlive.ssh.paint.glyphs import PLAIN_UTF8, SPACE, spell
from glyphlive.ssh.paint.sheet import Sheet
from glyphlive.terminal.grid import (
    BOLD,
    FAINT,
    FIRST_CLUSTER,
    INDEXED,
    INVERSE,
    ITALIC,
    RGB,
    STRIKE,
    UNDERLINE,
    Grid,
)

Column = NDArray[np.uint64]

LARGEST_GRID = 256  # rows, and columns
LARGEST_WINDOW = (1000, 500)

_any = np.count_nonzero  # on a small array, several times quicker than `any`
_RUN_BYTES = 80  # of memory, beyond its text
_ANCHOR, _SPELLED = b"\x01", b"\x02"  # stand-ins, replaced before anything is sent
_ATTRIBUTE_CODES = {BOLD: 1, FAINT: 2, ITALIC: 3, UNDERLINE: 4, INVERSE: 7, STRIKE: 9}  # blink is left out


class Patch:
    """Runs of cells, each with the row and column where it starts. It begins and ends with no style set.

    Within a run the cursor moves only by steps, so one patch serves every place that the grid is shown.
    """

    __slots__ = ("_pick_cols", "_pick_rows", "_pieces", "size_bytes")

    def __init__(self, rows: list[int], cols: list[int], runs: list[bytes]) -> None:
        self.size_bytes = sum(map(len, runs)) + _RUN_BYTES * len(runs)
        # Two empty runs at the end, since a getter of fewer than two items gives no tuple.
        self._pick_rows, self._pick_cols = itemgetter(*rows, -1, -1), itemgetter(*cols, -1, -1)
        self._pieces = [b""] * (3 * len(runs) + 6)
        self._pieces[2:-6:3] = runs

    def at(self, top: int, left: int) -> list[bytes]:
        """The pieces to join, good until the next call. `top` and `left` count from zero."""
        self._pieces[0::3] = self._pick_rows(_to_row(top))
        self._pieces[1::3] = self._pick_cols(_to_col(left))
        return self._pieces


@cache
def _to_row(top: int) -> list[bytes]:
    return [*_ROW_MOVES[top : top + LARGEST_GRID], b""]


@cache
def _to_col(left: int) -> list[bytes]:
    return [*_COL_MOVES[left : left + LARGEST_GRID], b""]


def blank_grid(cols: int, rows: int) -> Grid:
    shape = (rows, cols)
    return Grid(
        np.full(shape, SPACE, np.uint32), np.zeros(shape, np.uint32), np.zeros(shape, np.uint32),
        np.zeros(shape, np.uint8),
    )  # fmt: skip


def make_patches(before: Grid, after: Grid, sheet: Sheet) -> list[Patch]:
    """One for each of the sheet's pictures."""
    cells = _changed_cells(before, after)
    if not cells.size:
        return [NO_CHANGE] * len(sheet.sizes)
    rows, cols = np.divmod(cells, sheet.cols)
    tops = [top for top, _ in sheet.corners]
    firsts = [first for first in rows.searchsorted(tops).tolist() if first < cells.size]
    utf8 = PLAIN_UTF8[after.chars.take(cells)]
    disputed = utf8 == 0

    anchored = _differs_from_last(rows, [])
    anchored[0] = True
    if any_disputed := _any(disputed):
        anchored[1:] |= disputed[:-1]
        utf8[disputed] = _SPELLED[0]
    steps = cells.copy()
    steps[1:] -= cells[:-1]
    steps[anchored] = 0

    columns = [_MOVES.take(steps), *_styles(after, cells, firsts), utf8]
    table = np.empty((cells.size, len(columns)), "<u8")
    for index, column in enumerate(columns):
        table[:, index] = column
    text = table.tobytes().translate(None, b"\0")
    if any_disputed:
        text = _spell_out(text, after, rows[disputed].tolist(), cols[disputed].tolist())
    return list(_deal(rows[anchored].tolist(), cols[anchored].tolist(), text.split(_ANCHOR)[1:], sheet))


def _deal(rows: list[int], cols: list[int], runs: list[bytes], sheet: Sheet) -> Iterator[Patch]:
    for (top, left), (_, height) in zip(sheet.corners, sheet.sizes, strict=True):
        own = slice(bisect_left(rows, top), bisect_left(rows, top + height))
        if own_runs := runs[own]:
            own_runs[-1] += b"\x1b[m"
        yield Patch([row - top for row in rows[own]], [col - left for col in cols[own]], own_runs)


def _changed_cells(before: Grid, after: Grid) -> NDArray[np.intp]:
    changed: NDArray[np.bool_] = (
        (before.chars != after.chars) | (before.fg != after.fg) | (before.bg != after.bg)
    )
    changed |= before.attrs != after.attrs
    if before.clusters != after.clusters:
        changed |= after.chars >= FIRST_CLUSTER
    changed &= after.chars != 0  # painted with its left half
    return changed.ravel().nonzero()[0]


def _spell_out(text: bytes, grid: Grid, rows: list[int], cols: list[int]) -> bytes:
    chars, last_col = grid.chars.tolist(), grid.chars.shape[1] - 1
    *pieces, end = text.split(_SPELLED)
    return b"".join([
        piece + spell(grid.text(chars[row][col]), col < last_col and not chars[row][col + 1], col == last_col)
        for piece, row, col in zip(pieces, rows, cols, strict=True)
    ]) + end  # fmt: skip


def _styles(grid: Grid, cells: NDArray[np.intp], firsts: list[int]) -> list[Column]:
    """At each of `firsts` a patch begins, with no style set."""
    attrs = grid.attrs.take(cells)
    reset = _differs_from_last(attrs, firsts)
    any_reset = _any(reset)
    columns = _ATTRIBUTES.entries((attrs + 1) * reset) if any_reset else []
    for colours, inks in ((grid.fg.take(cells), _FOREGROUNDS), (grid.bg.take(cells), _BACKGROUNDS)):
        if not _any(colours):
            continue
        needed = _differs_from_last(colours, firsts)
        if any_reset:
            needed = np.where(reset, colours != 0, needed)
        columns += _colour_columns(colours, needed, inks)
    return columns


def _differs_from_last(values: NDArray[np.integer], firsts: list[int]) -> NDArray[np.bool_]:
    differs = np.empty(values.size, np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    for first in firsts:
        differs[first] = values[first]
    return differs


def _colour_columns(colours: NDArray[np.uint32], needed: NDArray[np.bool_], inks: "_Phrases") -> list[Column]:
    """A colour's top sixteen bits are 0 for the default, 256 for an indexed one, or 512 plus its red."""
    true, high = colours >= RGB, colours >> 16
    indexed = high | colours & 0xFF
    if not _any(true):
        return inks.entries((indexed + 1) * needed)
    columns = inks.entries((np.where(true, high, indexed) + 1) * needed)
    return [*columns, _green_and_blue().take(colours & 0xFFFF) * (true & needed)]


def _column(texts: Iterable[bytes]) -> Column:
    return np.array(list(texts), "S8").view("<u8")


class _Phrases:
    """Sequences of up to sixteen bytes, numbered from 1. Number 0 says nothing."""

    def __init__(self, sequences: list[str]) -> None:
        encoded = [b"", *(sequence.encode() for sequence in sequences)]
        self._halves = [_column(text[start : start + 8] for text in encoded) for start in (0, 8)]

    def entries(self, numbers: NDArray[np.integer]) -> list[Column]:
        return [half.take(numbers) for half in self._halves]


def _inks(base: int) -> _Phrases:
    """`base` is 30 for the foreground and 40 for the background."""
    return _Phrases([
        *[f"\x1b[{base + 9}m"] * (INDEXED >> 16),
        *(f"\x1b[{base + index}m" for index in range(8)),
        *(f"\x1b[{base + 60 + index}m" for index in range(8)),
        *(f"\x1b[{base + 8};5;{index}m" for index in range(16, 256)),
        *(f"\x1b[{base + 8};2;{red};" for red in range(256)),
    ])  # fmt: skip


@cache
def _green_and_blue() -> Column:
    greens = _column(b"%d;" % green for green in range(256))
    blues = _column(b"%dm" % blue for blue in range(256))
    return (greens[:, None] | (blues << np.uint64(32))).ravel()


_COL_MOVES = [b"%dH" % (col + 1) for col in range(LARGEST_WINDOW[0])]
_ROW_MOVES = [b"\x1b[%d;" % (row + 1) for row in range(LARGEST_WINDOW[1])]
NO_CHANGE = Patch([], [], [])
_MOVES = _column([_ANCHOR, b"", *(b"\x1b[%dC" % gap for gap in range(1, LARGEST_GRID))])
_FOREGROUNDS, _BACKGROUNDS = _inks(30), _inks(40)
_ATTRIBUTES = _Phrases([
    "\x1b[0" + "".join(f";{code}" for bit, code in _ATTRIBUTE_CODES.items() if attrs & bit) + "m"
    for attrs in range(128)
])  # fmt: skip
