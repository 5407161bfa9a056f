"""Scales a screen down so that it still looks like itself.

Averaging suits a field of colour but wipes out a thin line, so a screen is split in two. The field
(backgrounds and block elements) is averaged into half blocks. The marks (all other characters) are never
averaged: where they crowd, the heaviest stays as it is, and where they are sparse they become braille dots,
eight to a cell, which keep the course of a line.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glyphlive.ssh.paint import glyphs
from glyphlive.ssh.paint.glyphs import BRAILLE, LOWER_HALF, SPACE, UPPER_HALF
from glyphlive.ssh.paint.patch import blank_grid
from glyphlive.ssh.paint.sheet import Sheet
from glyphlive.terminal.grid import BOLD, DEFAULT, FAINT, INVERSE, RGB, Grid
from glyphlive.terminal.palette import Pixels, pack, to_rgb

Colours = NDArray[np.uint32]
Indices = NDArray[np.intp]

DOTS_BELOW_SCALE = 0.55  # above this, enough characters survive for a drawing to read as it is
CROWDED = 0.7

# Row and column of each bit of a braille pattern.
_DOT_ROWS = np.array([0, 1, 2, 0, 1, 2, 3, 3])[:, None]
_DOT_COLS = np.array([0, 0, 0, 1, 1, 1, 0, 1])[:, None]
_DOT_BITS = np.array([[0, 3], [1, 4], [2, 5], [6, 7]])


class Sketch:
    """A screen split into field and marks, once for every size that it is shrunk to."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        chars = grid.chars.ravel()
        inked = (chars != SPACE).nonzero()[0]
        covers, dots, pictorial = glyphs.looks(chars.take(inked))
        self._field = _field(grid, inked, covers)
        order = np.bitwise_count(dots).argsort(kind="stable")[dots.size - np.count_nonzero(dots) :]
        self._marks, self._pictorial = inked.take(order), pictorial.take(order) != 0  # heaviest last
        self._chars = chars.take(self._marks)
        self._wide = self._marks[chars.take(self._marks + 1, mode="wrap") == 0]
        bits = (
            np.unpackbits(dots.take(order) * ~self._pictorial, bitorder="little").view(np.bool_).nonzero()[0]
        )
        self._dots = self._marks.take(bits >> 3) * 8 + (bits & 7)

    def shrink(self, sheet: Sheet) -> Grid:
        """Each of the sheet's widths must be even."""
        if self._field is None:
            small = blank_grid(sheet.cols, sheet.rows)
        else:
            pixels = Image.new("RGBa", (sheet.cols, sheet.rows * 2))
            for (top, left), (cols, rows) in zip(sheet.corners, sheet.sizes, strict=True):
                pixels.paste(self._field.resize((cols, rows * 2), Image.Resampling.BOX), (left, top * 2))
            small = _half_blocks(_colours(pixels))
        if self._marks.size:
            self._draw_marks(small, _projection(self._grid.chars.shape, sheet))
        return Grid(small.chars, small.fg, small.bg, small.attrs, self._grid.clusters)

    def _draw_marks(self, small: Grid, projection: "_Projection") -> None:
        targets = projection.cells.take(self._marks, axis=0)
        heaviest = np.full(small.chars.size, -1)
        heaviest[targets] = np.arange(len(targets))[:, None]
        cells = (heaviest >= 0).nonzero()[0]
        chosen = heaviest.take(cells)
        chars = self._chars.take(chosen)
        if self._dots.size:
            canvas = np.zeros(small.chars.size * 8, np.bool_)
            canvas[projection.dots.take(self._dots, axis=0)] = True
            patterns = np.packbits(canvas, bitorder="little").take(cells) + np.uint32(BRAILLE)
            sparse = np.bincount(targets.ravel()).take(cells) < projection.crowd.take(cells)
            dotted = (chars >> 8 == BRAILLE >> 8) | (sparse & ~self._pictorial.take(chosen))
            chars = np.where(dotted, patterns, chars)
        self._put(small, cells, self._marks.take(chosen), chars)
        if self._wide.size:
            left = projection.cells.take(self._wide, axis=0) & ~1  # even columns, so that no two overlap
            wide = self._wide[:, None]
            self._put(small, left, wide, self._grid.chars.take(wide))
            self._put(small, left + 1, wide, np.zeros(1, np.uint32))

    def _put(self, small: Grid, cells: Indices, marks: Indices, chars: NDArray[np.uint32]) -> None:
        small.chars.ravel()[cells] = chars
        small.fg.ravel()[cells] = self._grid.fg.take(marks)
        small.bg.ravel()[cells] = self._grid.bg.take(marks)
        small.attrs.ravel()[cells] = self._grid.attrs.take(marks) & (BOLD | FAINT | INVERSE)


def pixels_as_grid(pixels: Pixels) -> Grid:
    """Two rows of pixels to a row of cells."""
    return _half_blocks(pack(pixels) | np.uint32(RGB))


def _half_blocks(colours: Colours) -> Grid:
    upper, lower = colours[::2], colours[1::2]
    flat, hanging = upper == lower, upper == DEFAULT
    chars = np.where(flat, SPACE, np.where(hanging, np.uint32(LOWER_HALF), np.uint32(UPPER_HALF)))
    fg = np.where(hanging, lower, upper) * ~flat
    return Grid(chars, fg, lower * ~hanging, np.zeros(chars.shape, np.uint8))


def _field(grid: Grid, inked: Indices, inked_covers: NDArray[np.uint8]) -> Image.Image | None:
    """Two pixels a cell, with premultiplied alpha, clear where the terminal's own background shows."""
    papered = (grid.bg != DEFAULT) | (grid.attrs & INVERSE != 0)
    if not (papered.any() or inked_covers.any()):
        return None
    covers = np.zeros(papered.size, np.uint8)
    covers[inked] = inked_covers
    cells = (papered.ravel() | (covers != 0)).nonzero()[0]
    field = Grid(grid.chars.take(cells), grid.fg.take(cells), grid.bg.take(cells), grid.attrs.take(cells))
    ink, paper = (_opaque(pixels) for pixels in to_rgb(field))
    paper *= papered.take(cells)
    rows, cols = grid.chars.shape
    pixels = np.zeros(rows * 2 * cols, "<u4")
    upper, covers = cells + cells // cols * cols, covers.take(cells)
    if covers.any():
        pixels[upper], pixels[upper + cols] = _blend(ink, paper, np.array([covers >> 4, covers & 15]))
    else:
        pixels[upper] = pixels[upper + cols] = paper
    return Image.frombytes("RGBa", (cols, rows * 2), pixels.tobytes())


def _opaque(pixels: Pixels) -> Colours:
    return pack(pixels) | np.uint32(0xFF000000)


def _blend(ink: Colours, paper: Colours, eighths: NDArray[np.uint8]) -> Colours:
    """Mixes two channels at a time, each with a spare byte to carry into."""
    lanes = np.uint32(0x00FF00FF)
    low = ((ink & lanes) * eighths + (paper & lanes) * (8 - eighths)) >> 3 & lanes
    high = ((ink >> 8 & lanes) * eighths + (paper >> 8 & lanes) * (8 - eighths)) >> 3 & lanes
    return np.asarray(low | high << 8, np.uint32)


# A pixel that a thin stroke only partly covers is shown brighter than its average, or the stroke would fade.
_LIFT = np.minimum(np.arange(256) / np.sqrt(np.arange(256).clip(1)[:, None] / 255), 255).astype(np.uint8)


def _colours(image: Image.Image) -> Colours:
    pixels = np.frombuffer(bytearray(image.tobytes()), "<u4")
    alpha = pixels >> 24
    partial = (alpha - 1 < 254).nonzero()[0]
    if partial.size:
        channels = pixels.take(partial).view(np.uint8).reshape(-1, 4)
        pixels[partial] = _LIFT.take(alpha.take(partial)[:, None] * 256 + channels).view("<u4").ravel()
    colours: Colours = (pixels & 0xFFFFFF | np.uint32(RGB)) * (alpha != 0)
    return colours.reshape(image.height, image.width)


class _Projection(NamedTuple):
    cells: Indices  # where each source cell lands, in each of a sheet's pictures
    dots: Indices  # the same for each of its eight dots
    crowd: NDArray[np.floating]  # for each cell of the sheet: with fewer marks than this, they become dots


@lru_cache(maxsize=16)
def _projection(source: tuple[int, int], sheet: Sheet) -> _Projection:
    source_rows, source_cols = source
    row, col = np.divmod(np.arange(source_rows * source_cols)[:, None, None], source_cols)
    (cols, rows), (top, left) = np.array(sheet.sizes).T, np.array(sheet.corners).T
    cell_row = ((row + 0.5) * rows / source_rows).astype(np.intp)
    cell_col = ((col + 0.5) * cols / source_cols).astype(np.intp)
    # A dot stays in its character's cell, which is where its colour goes.
    dot_row = ((row * 4 + _DOT_ROWS + 0.5) * rows / source_rows).astype(np.intp) - cell_row * 4
    dot_col = ((col * 2 + _DOT_COLS + 0.5) * cols / source_cols).astype(np.intp) - cell_col * 2
    cells = (top + cell_row) * sheet.cols + left + cell_col
    dots = cells * 8 + _DOT_BITS[dot_row.clip(0, 3), dot_col.clip(0, 1)]
    small_enough = cells[..., cols < source_cols * DOTS_BELOW_SCALE]
    crowd = np.bincount(small_enough.ravel(), minlength=sheet.rows * sheet.cols) * CROWDED
    return _Projection(cells.reshape(-1, len(cols)), dots.reshape(-1, len(cols)), crowd)
