"""The screen model: what a corner's output has drawn so far. docs/screen.md lists its exceptions."""

import numpy as np
from numpy.typing import NDArray

from glyphlive.limits import COLS, ROWS
from glyphlive.terminal import grid
from glyphlive.terminal.emulator import Emulator
from glyphlive.terminal.grid import Grid
from glyphlive.terminal.keyframe import repaint
from glyphlive.terminal.ration import ON_THE_LOOP_S, Ration
from glyphlive.terminal.snapshot import BG, DEFAULT_BG, DEFAULT_FG, FG, FLAGS, Flag, Mode, Snapshot

_LARGEST_WRITE_CHARS = 1 << 16  # a write makes several copies of its text
_ATTRS = {
    Flag.BOLD: grid.BOLD,
    Flag.FAINT: grid.FAINT,
    Flag.ITALIC: grid.ITALIC,
    Flag.UNDERLINE: grid.UNDERLINE,
    Flag.STRIKE: grid.STRIKE,
    Flag.BLINK: grid.BLINK,
    Flag.INVERSE: grid.INVERSE,
}
_EVERY_FLAGS = np.arange(1 << Flag.UNDERLINE.bit_length())
_ATTRS_OF_FLAGS = np.sum([(_EVERY_FLAGS & flag != 0) * attr for flag, attr in _ATTRS.items()], 0, np.uint8)


class Screen:
    """Feed it a batch at a time. `keyframe` and `grid` are cached until the next feed.

    Output that is made to be slow to draw is partly skipped, unless `ration` is None.
    """

    def __init__(self, cols: int = COLS, rows: int = ROWS, *, ration: float | None = ON_THE_LOOP_S) -> None:
        self._emulator = Emulator(cols, rows)
        self._ration = Ration(self._emulator.write, ration) if ration else None
        self._snapshot: Snapshot | None = None
        self._keyframe: str | None = None
        self._grid: Grid | None = None

    def feed(self, text: str) -> None:
        self._snapshot = self._keyframe = self._grid = None
        if self._ration:
            self._ration.write(text)
        else:
            for start in range(0, len(text), _LARGEST_WRITE_CHARS):
                self._emulator.write(text[start : start + _LARGEST_WRITE_CHARS])

    def feed_watching_bottom_row(self, text: str) -> bool:
        """Feeds, and tells whether the bottom row was moved, as scrolling moves it."""
        return self._emulator.moves_bottom_row(lambda: self.feed(text))

    def resize(self, cols: int, rows: int) -> None:
        self._snapshot = self._keyframe = self._grid = None
        self._emulator.resize(cols, rows)

    def keyframe(self) -> str:
        """What brings a freshly reset terminal to this state, a half-read escape sequence included."""
        if self._keyframe is None:
            self._keyframe = repaint(self.snapshot())
        return self._keyframe

    def grid(self) -> Grid:
        if self._grid is None:
            self._grid = _visible_cells(self.snapshot())
        return self._grid

    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            if self._ration:
                self._ration.catch_up()
            self._snapshot = self._emulator.snapshot()
        return self._snapshot


def _visible_cells(snapshot: Snapshot) -> Grid:
    shown = snapshot.shown
    chars, fg, bg, flags = shown.chars, shown.styles[FG], shown.styles[BG], shown.styles[FLAGS]
    invisible = flags & Flag.INVISIBLE.value != 0
    if invisible.any():
        chars = np.where(invisible, np.uint32(ord(" ")), chars)
    if snapshot.recoloured:
        fg = _recolour(fg, DEFAULT_FG, snapshot.recoloured)
        bg = _recolour(bg, DEFAULT_BG, snapshot.recoloured)
    cursor = (shown.cursor.row, shown.cursor.col) if Mode.CURSOR_VISIBLE in snapshot.modes else None
    return Grid(chars, fg, bg, _ATTRS_OF_FLAGS.take(flags), shown.clusters, cursor)


def _recolour(colours: NDArray[np.uint32], default: int, recoloured: dict[int, int]) -> NDArray[np.uint32]:
    """Turns the colours that the script has redefined into true colours."""
    table = np.zeros(DEFAULT_BG + 1, np.uint32)
    table[list(recoloured)] = [grid.RGB | rgb for rgb in recoloured.values()]
    redefined = table[np.where(colours == grid.DEFAULT, default, colours & 0xFF)]
    return np.where((colours < grid.RGB) & (redefined != 0), redefined, colours)
