"""Plays a recording forwards. A cast and a shader's footage look the same from outside."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Protocol

import numpy as np

from glyphlive.duel.records import Kind
from glyphlive.limits import COLS, ROWS
from glyphlive.picture.raster import Canvas, Raster
from glyphlive.picture.view import View, view_of_grid, view_of_pixels
from glyphlive.shader.footage import Footage, decode_footage
from glyphlive.terminal.cast import Cast, Size, decode_cast, encode_cast
from glyphlive.terminal.frames import frames
from glyphlive.terminal.palette import pack
from glyphlive.terminal.ration import IN_A_WORKER_S
from glyphlive.terminal.screen import Screen

LONGEST_SIDE_PX = 2000
_SIX_BITS_A_CHANNEL = np.uint32(0xFCFCFC)  # the rest is compression noise, and five times the colours to sort


class Reel(Protocol):
    duration_s: float
    next_s: float  # when the next frame is due; infinite at the end

    def advance(self, t: float) -> None:
        """Plays every frame due by second `t`."""

    def view(self) -> View: ...

    def draw(self) -> Canvas:
        """The same size every time, and valid until the next call."""


def open_reel(kind: Kind, recording: bytes | None, cell_px: int) -> Reel:
    """A duel's corner is drawn 100 × 60 times `cell_px`. One with no recording is an empty pane."""
    if recording is None or kind == "terminal":
        return CastReel(decode_cast(recording or encode_cast([], 0)), cell_px)
    return FootageReel(decode_footage(recording), cell_px)


class CastReel:
    def __init__(self, cast: Cast, cell_px: int, *, users_own: bool = False) -> None:
        """A user's own cast is drawn with its cursor, and in full however long that takes."""
        self._with_cursor = users_own
        cols, rows = cast.largest
        self._screen = Screen(cast.cols, cast.rows, ration=None if users_own else IN_A_WORKER_S)
        self._raster = Raster(cols, rows, min(cell_px, LONGEST_SIDE_PX // max(cols, 2 * rows)), cast.theme)
        self._theme = cast.theme
        self._steps = _steps(cast)
        self.next_s, self._next = next(self._steps)
        self.duration_s = cast.duration_s

    def advance(self, t: float) -> None:
        while self.next_s <= t:
            if isinstance(self._next, Size):
                self._screen.resize(*self._next)
            else:
                self._screen.feed(self._next)
            self.next_s, self._next = next(self._steps)

    def view(self) -> View:
        return view_of_grid(self._screen.grid(), self._theme)

    def draw(self) -> Canvas:
        grid = self._screen.grid()
        return self._raster.draw(grid, grid.cursor if self._with_cursor else None)


def _steps(cast: Cast) -> Iterator[tuple[float, str | Size]]:
    """Frames and resizes, then one step that is never due."""
    for is_output, changes in groupby(cast.changes(), lambda change: isinstance(change[1], str)):
        yield from (frames if is_output else iter)(changes)  # type: ignore[arg-type]  # output is text
    yield math.inf, ""


class FootageReel:
    def __init__(self, footage: Footage, cell_px: int) -> None:
        self._footage = footage
        self._size = COLS * cell_px, ROWS * 2 * cell_px
        self._index = 0
        self.next_s = footage.times[0]
        self.duration_s = footage.times[-1]

    def advance(self, t: float) -> None:
        self._index = self._footage.index_at(t)
        self.next_s = next((due for due in self._footage.times if due > t), math.inf)

    def view(self) -> View:
        return view_of_pixels(self._footage.rgb(self._index, (COLS, ROWS)))

    def draw(self) -> Canvas:
        return pack(self._footage.rgb(self._index, self._size)) & _SIX_BITS_A_CHANNEL
