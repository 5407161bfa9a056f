"""The bytes that turn one grid into another. Every cell that a viewer is sent passes through here.

A patch is built as a table with a row for each changed cell and a column for each thing that may have
to be said of it: move, attributes, colours, character. Entries are eight bytes, padded with zeros, and
squeezing the zeros out leaves the escape sequences. So no Python runs per cell.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from glyphlive.ssh.paint.glyphs import PLAIN_UTF8, SPACE, spell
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

WIDEST_GRID = 256

_ANCHOR, _SPELLED = b"\x01", b"\x02"  # stand-ins, replaced before anything is sent
_ATTRIBUTE_CODES = {BOLD: 1, FAINT: 2, ITALIC: 3, UNDERLINE: 4, INVERSE: 7, STRIKE: 9}  # blink is left out


@dataclass(frozen=True, slots=True)
class Patch:
    """Runs of cells, each with the row and column where it starts. It begins and ends with no style set.

    Within a run the cursor moves only by steps, so one patch serves every place that the grid is shown.
    """

    starts: list[tuple[int, int]]
    runs: list[bytes]

    def at(self, top: int, left: int) -> bytes:
        """`top` and `left` count from zero."""
        pieces = self.runs * 2
        pieces[::2] = [b"\x1b[%d;%dH" % (top + row + 1, left + col + 1) for row, col in self.starts]
        pieces[1::2] = self.runs
        return b"".join(pieces)


def blank_grid(cols: int, rows: int) -> Grid:
    shape = (rows, cols)
    return Grid(
        np.full(shape, SPACE, np.uint32), np.zeros(shape, np.uint32), np.zeros(shape, np.uint32),
        np.zeros(shape, np.uint8),
    )  # fmt: skip


def make_patch(before: Grid, after: Grid) -> Patch:
    cells = _changed_cells(before, after)
    if not cells.size:
        return Patch([], [])
    rows, cols = np.divmod(cells, after.chars.shape[1])
    utf8 = PLAIN_UTF8[after.chars.take(cells)]
    disputed = utf8 == 0

    anchored = np.ones(cells.size, np.bool_)
    anchored[1:] = (rows[1:] != rows[:-1]) | disputed[:-1]
    steps = np.ones_like(cells)
    steps[1:] = cells[1:] - cells[:-1]
    steps[anchored] = 0
    utf8[disputed] = _SPELLED[0]

    columns = [_MOVES.take(steps), *_styles(after, cells), utf8.astype(np.uint64)]
    text = np.array(columns, "<u8").T.tobytes().translate(None, b"\0") + b"\x1b[m"
    if disputed.any():
        text = _spell_out(text, after, rows[disputed].tolist(), cols[disputed].tolist())
    starts = list(zip(rows[anchored].tolist(), cols[anchored].tolist(), strict=True))
    return Patch(starts, text.split(_ANCHOR)[1:])


def _changed_cells(before: Grid, after: Grid) -> NDArray[np.intp]:
    changed = (before.chars != after.chars) | (before.fg != after.fg) | (before.bg != after.bg)
    changed |= before.attrs != after.attrs
    if before.clusters != after.clusters:
        changed |= after.chars >= FIRST_CLUSTER
    changed &= after.chars != 0  # painted with its left half
    return np.flatnonzero(changed)


def _spell_out(text: bytes, grid: Grid, rows: list[int], cols: list[int]) -> bytes:
    chars, last_col = grid.chars.tolist(), grid.chars.shape[1] - 1
    *pieces, end = text.split(_SPELLED)
    return b"".join([
        piece + spell(grid.text(chars[row][col]), col < last_col and not chars[row][col + 1], col == last_col)
        for piece, row, col in zip(pieces, rows, cols, strict=True)
    ]) + end  # fmt: skip


def _styles(grid: Grid, cells: NDArray[np.intp]) -> list[Column]:
    attrs = grid.attrs.take(cells)
    reset = _differs_from_last(attrs)
    columns = _ATTRIBUTES.entries((attrs + 1) * reset) if reset.any() else []
    for colours, inks in ((grid.fg.take(cells), _FOREGROUNDS), (grid.bg.take(cells), _BACKGROUNDS)):
        needed = _differs_from_last(colours)
        if columns:
            needed = np.where(reset, colours != 0, needed)
        if needed.any():
            columns += _colour_columns(colours, needed, inks)
    return columns


def _differs_from_last(values: NDArray[np.uint8] | NDArray[np.uint32]) -> NDArray[np.bool_]:
    differs = np.empty(values.size, np.bool_)
    differs[0] = values[0] != 0
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def _colour_columns(colours: NDArray[np.uint32], needed: NDArray[np.bool_], inks: "_Phrases") -> list[Column]:
    """A colour's top sixteen bits are 0 for the default, 256 for an indexed one, or 512 plus its red."""
    true = colours >= RGB
    columns = inks.entries((np.where(true, colours >> 16, (colours >> 16) | (colours & 0xFF)) + 1) * needed)
    true &= needed
    if true.any():
        columns.append(_green_and_blue().take(colours & 0xFFFF) * true)
    return columns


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


_MOVES = _column([_ANCHOR, b"", *(b"\x1b[%dC" % gap for gap in range(1, WIDEST_GRID))])
_FOREGROUNDS, _BACKGROUNDS = _inks(30), _inks(40)
_ATTRIBUTES = _Phrases([
    "\x1b[0" + "".join(f";{code}" for bit, code in _ATTRIBUTE_CODES.items() if attrs & bit) + "m"
    for attrs in range(128)
])  # fmt: skip
