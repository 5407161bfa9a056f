"""Paints each picture once, and each change from one picture to the next once, whoever looks at it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from glyphlive.ssh.paint.depth import Depth, reduce
from glyphlive.ssh.paint.glyphs import SPACE
from glyphlive.ssh.paint.patch import NO_CHANGE, Patch, blank_grid, make_patches
from glyphlive.ssh.paint.sheet import Sheet, sheet_of
from glyphlive.ssh.paint.shrink import Sketch
from glyphlive.ssh.paint.text import Line, text_grid
from glyphlive.terminal.grid import Grid

GRID_CACHE_BYTES = 6 * 1024**2
PATCH_CACHE_BYTES = 24 * 1024**2  # holds a whole loop of two full-colour corners
_ENTRY_BYTES = 1024
_CELL_BYTES = 13


class Shot:
    """A corner's screen at one instant. Shots with equal names are the same screen.

    A live screen has no name to give, since it never comes round again.
    """

    def __init__(self, load: Callable[[], Grid], name: Hashable = None) -> None:
        self.name, self.recurs = name or object(), name is not None
        self._load = load

    @cached_property
    def grid(self) -> Grid:
        return self._load()

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch(self.grid)

    @cached_property
    def fullness(self) -> int:
        return fullness(self.grid)


class Framed(NamedTuple):
    """A shot scaled to a size, or with `pan` (row, column) the part of it that fits."""

    shot: Shot
    cols: int
    rows: int
    pan: tuple[int, int] | None = None
    company: Sheet | None = None  # the sizes, this among them, that the shot is about to be wanted in

    @property
    def name(self) -> Hashable:
        return self.shot.name, self.pan

    @property
    def whole(self) -> bool:
        return (self.rows, self.cols) == self.shot.grid.chars.shape

    def draw(self, sheet: Sheet) -> Grid:
        if self.whole:
            return self.shot.grid
        if self.pan is None:
            return self.shot.sketch.shrink(sheet)
        return _crop(self.shot.grid, *self.pan, self.cols, self.rows)


class Lettered(NamedTuple):
    lines: tuple[Line, ...]
    cols: int
    rows: int

    @property
    def name(self) -> Hashable:
        return self.lines

    def draw(self, sheet: Sheet) -> Grid:
        return text_grid(self.lines, sheet.cols, sheet.rows)


Picture = Framed | Lettered


class Easel:
    """Its memory is bounded, whatever sizes and pictures are asked for."""

    def __init__(self) -> None:
        self._grids: LRUCache[Hashable, Grid] = LRUCache(GRID_CACHE_BYTES, _grid_bytes)
        self._patches: LRUCache[Hashable, list[Patch]] = LRUCache(PATCH_CACHE_BYTES, _patches_bytes)
        self.begin_beat()

    def begin_beat(self) -> None:
        self._passing: dict[Hashable, list[Patch]] = {}  # of live screens
        self._motions: dict[Hashable, list[Patch]] = {}

    def motion(self, before: tuple[Framed, ...], after: tuple[Framed, ...], depth: Depth) -> list[Patch]:
        """A patch for each pane."""
        patches = self._motions.get(key := (before, after, depth))
        if patches is None:
            patches = self._motions[key] = [
                NO_CHANGE if old == new else self.patch(old, new, depth)
                for old, new in zip(before, after, strict=True)
            ]
        return patches

    def patch(self, before: Picture | None, after: Picture, depth: Depth) -> Patch:
        """The two are of one size. None is a cleared screen."""
        size = after.cols, after.rows
        scaled = isinstance(before, Framed) and before.pan is None
        sheet = (scaled and isinstance(after, Framed) and after.company) or sheet_of(size)
        key = before and before.name, after.name, sheet.sizes, depth
        passing = isinstance(after, Framed) and not after.shot.recurs
        kept = self._passing if passing else self._patches
        patches = kept.get(key)
        if patches is None:
            old = self._grid(before, sheet, depth) if before else blank_grid(*size)
            patches = kept[key] = make_patches(old, self._grid(after, sheet, depth), sheet)
        return patches[sheet.sizes.index(size)]

    def _grid(self, picture: Picture, sheet: Sheet, depth: Depth) -> Grid:
        if isinstance(picture, Framed) and picture.whole and depth == "true colour":
            return picture.shot.grid
        grid = self._grids.get(key := (picture.name, sheet.sizes, depth))
        if grid is None:
            grid = self._grids[key] = reduce(picture.draw(sheet), depth)
        return grid


def fullness(grid: Grid) -> int:
    """How many cells have something in them."""
    return int(np.count_nonzero(grid.chars ^ SPACE | grid.bg | grid.attrs))


def _crop(grid: Grid, top: int, left: int, cols: int, rows: int) -> Grid:
    window = slice(top, top + rows), slice(left, left + cols)
    chars = grid.chars[window].copy()
    # Half a wide character cannot be shown.
    chars[chars[:, 0] == 0, 0] = SPACE
    if left + cols < grid.chars.shape[1]:
        chars[grid.chars[window[0], left + cols] == 0, -1] = SPACE
    return Grid(
        chars, grid.fg[window].copy(), grid.bg[window].copy(), grid.attrs[window].copy(), grid.clusters
    )


def _grid_bytes(grid: Grid) -> int:
    return _ENTRY_BYTES + grid.chars.size * _CELL_BYTES


def _patches_bytes(patches: list[Patch]) -> int:
    return _ENTRY_BYTES + sum(patch.size_bytes for patch in patches)
