"""Scales a screen down so that it still looks like itself.

Averaging suits a field of colour but wipes out a thin line, so a screen is split in two. The field
(backgrounds and block elements) is averaged into half blocks. The marks (all other characters) are never
averaged: where they crowd, the heaviest stays as it is, and where they are sparse they become braille dots,
eight to a cell, which keep the course of a line.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glyphlive.ssh.paint import glyphs
from glyphlive.ssh.paint.glyphs import BRAILLE, LOWER_HALF, SPACE, UPPER_HALF
from glyphlive.ssh.paint.patch import blank_grid
from glyphlive.terminal.grid import BOLD, DEFAULT, FAINT, INVERSE, RGB, Grid
from glyphlive.terminal.palette import Pixels, pack, to_rgb

Colours = NDArray[np.uint32]
Indices = NDArray[np.intp]

DOTS_BELOW_SCALE = 0.55  # above this, enough characters survive for a drawing to read as it is
CROWDED = 0.7

# Row and column of each bit of a braille pattern.
_DOT_ROWS = np.array([0, 1, 2, 0, 1, 2, 3, 3])
_DOT_COLS = np.array([0, 0, 0, 1, 1, 1, 0, 1])
_DOT_BITS = np.array([[0, 3], [1, 4], [2, 5], [6, 7]])


class Sketch:
    """A screen split into field and marks, once for every size that it is shrunk to."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._field = _field(grid)
        dots = glyphs.DOTS[grid.chars].ravel()
        marks = dots.nonzero()[0]
        self._marks = marks[np.bitwise_count(dots[marks]).argsort(kind="stable")]  # heaviest last
        mark, bit = np.divmod(np.unpackbits(dots[marks], bitorder="little").view(np.bool_).nonzero()[0], 8)
        self._dots = marks[mark] * 8 + bit
        chars = grid.chars.ravel()
        self._pictorial = glyphs.PICTORIAL[chars].view(np.bool_)
        self._braille = chars >> 8 == BRAILLE >> 8
        self._wide = self._marks[chars.take(self._marks + 1, mode="wrap") == 0]

    def shrink(self, cols: int, rows: int) -> Grid:
        """`cols` must be even."""
        if self._field is None:
            small = blank_grid(cols, rows)
        else:
            pixels = np.asarray(self._field.resize((cols, rows * 2), Image.Resampling.BOX))
            small = _half_blocks(_colours(pixels))
        if self._marks.size:
            self._draw_marks(small)
        return Grid(small.chars, small.fg, small.bg, small.attrs, self._grid.clusters)

    def _draw_marks(self, small: Grid) -> None:
        cell_of, dot_of, room = _projection(self._grid.chars.shape, small.chars.shape)
        targets = cell_of.take(self._marks)
        heaviest = np.full(small.chars.size, -1)
        heaviest[targets] = self._marks
        canvas = np.zeros(small.chars.size * 8, np.bool_)
        canvas[dot_of.take(self._dots)] = True
        patterns = np.packbits(canvas, bitorder="little")

        cells = (heaviest >= 0).nonzero()[0]
        marks, patterns = heaviest.take(cells), patterns.take(cells)
        dotted = self._braille.take(marks)
        if small.chars.shape[1] < self._grid.chars.shape[1] * DOTS_BELOW_SCALE:
            sparse = np.bincount(targets).take(cells) < room.take(cells)
            dotted |= sparse & ~self._pictorial.take(marks)
        self._put(
            small, cells, marks, np.where(dotted, patterns + np.uint32(BRAILLE), self._grid.chars.take(marks))
        )
        if self._wide.size:
            left = cell_of.take(self._wide) & ~1  # even columns only, so that no two overlap
            self._put(small, left, self._wide, self._grid.chars.take(self._wide))
            self._put(small, left + 1, self._wide, np.zeros(left.size, np.uint32))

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


def _field(grid: Grid) -> Image.Image | None:
    """Two pixels a cell, with premultiplied alpha, clear where the terminal's own background shows."""
    covers = glyphs.UPPER_COVER[grid.chars], glyphs.LOWER_COVER[grid.chars]
    papered = (grid.bg != DEFAULT) | (grid.attrs & INVERSE != 0)
    if not (papered.any() or covers[0].any() or covers[1].any()):
        return None
    ink, paper = (_opaque(pixels) for pixels in to_rgb(grid))
    paper *= papered
    halves = np.stack([_blend(ink, paper, cover) for cover in covers], axis=1)
    rows, cols = grid.chars.shape
    return Image.frombytes("RGBa", (cols, rows * 2), halves.astype("<u4").tobytes())


def _opaque(pixels: Pixels) -> Colours:
    return pack(pixels) | np.uint32(0xFF000000)


def _blend(ink: Colours, paper: Colours, eighths: NDArray[np.uint16]) -> Colours:
    """Mixes two channels at a time, each with a spare byte to carry into."""
    lanes = np.uint32(0x00FF00FF)
    low = ((ink & lanes) * eighths + (paper & lanes) * (8 - eighths)) >> 3 & lanes
    high = ((ink >> 8 & lanes) * eighths + (paper >> 8 & lanes) * (8 - eighths)) >> 3 & lanes
    return np.asarray(low | high << 8, np.uint32)


# A pixel that a thin stroke only partly covers is shown brighter than its average, or the stroke would fade.
_LIFT = np.minimum(np.arange(256) / np.sqrt(np.arange(256).clip(1)[:, None] / 255), 255).astype(np.uint8)


def _colours(pixels: NDArray[np.uint8]) -> Colours:
    alpha = pixels[..., 3]
    if alpha.min() < 255:
        pixels = _LIFT.take(alpha[..., None].astype(np.intp) * 256 + pixels)
    colours: Colours = (pixels.view("<u4")[..., 0] & 0xFFFFFF | np.uint32(RGB)) * (alpha > 0)
    return colours


@cache
def _projection(
    source: tuple[int, int], target: tuple[int, int]
) -> tuple[Indices, Indices, NDArray[np.floating]]:
    """Where each source cell lands, where each of its dots does, and how many marks crowd a cell."""
    (source_rows, source_cols), (rows, cols) = source, target
    row, col = np.divmod(np.arange(source_rows * source_cols), source_cols)
    cell_row = ((row + 0.5) * rows / source_rows).astype(np.intp)[:, None]
    cell_col = ((col + 0.5) * cols / source_cols).astype(np.intp)[:, None]
    # A dot stays in its character's cell, which is where its colour goes.
    dot_row = ((row[:, None] * 4 + _DOT_ROWS + 0.5) * rows / source_rows).astype(np.intp) - cell_row * 4
    dot_col = ((col[:, None] * 2 + _DOT_COLS + 0.5) * cols / source_cols).astype(np.intp) - cell_col * 2
    cells = cell_row * cols + cell_col
    dots = cells * 8 + _DOT_BITS[dot_row.clip(0, 3), dot_col.clip(0, 1)]
    return cells.ravel(), dots.ravel(), np.bincount(cells.ravel()) * CROWDED
