"""Draws grids as pixels, redrawing only the cells that changed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glyphlive.picture.fonts import letter
from glyphlive.picture.shapes import Coverage, shape
from glyphlive.terminal.grid import BOLD, FIRST_CLUSTER, ITALIC, STRIKE, UNDERLINE, Grid
from glyphlive.terminal.palette import Pixels, Theme, pack, to_rgb

Canvas = NDArray[np.uint32]
"""Height × width, each 0xRRGGBB."""

SHADES = 16  # of one tile
INK_STEPS = 4  # few enough to leave most of a GIF's palette for the colours themselves
MOST_TILES = 20_000
_DRAWN_ATTRS = BOLD | ITALIC | UNDERLINE | STRIKE
_WHOLE, _LEFT, _RIGHT = range(3)
_SLANT = 0.2


class Tile(NamedTuple):
    """One cell of a glyph, in no particular colours."""

    shades: NDArray[np.uint8]  # height × width: a row of `mixes`
    mixes: NDArray[np.float32]  # SHADES × 5: the share of ink and of paper, and red, green and blue to add


_TEXT_MIXES = np.zeros((SHADES, 5), np.float32)
_TEXT_MIXES[: INK_STEPS + 1, :2] = np.linspace((0, 1), (1, 0), INK_STEPS + 1)


class Raster:
    """A canvas of cols × rows cells, each `cell_px` wide and twice as high."""

    def __init__(self, cols: int, rows: int, cell_px: int, theme: Theme) -> None:
        self._width, self._height = cell_px, 2 * cell_px
        self._theme = theme
        self._canvas = np.full((rows * self._height, cols * self._width), theme.bg, np.uint32)
        self._cells = self._canvas.reshape(rows, self._height, cols, self._width).swapaxes(1, 2)
        self._drawn = np.zeros((3, 0, 0), np.uint32)
        self._tiles: dict[tuple[str, int, int], Tile] = {}

    def draw(self, grid: Grid, cursor: tuple[int, int] | None = None) -> Canvas:
        """The canvas is reused by the next call."""
        ink, paper = to_rgb(grid, self._theme)
        if cursor:
            ink[cursor], paper[cursor] = paper[cursor].copy(), ink[cursor].copy()
        glyphs = _glyphs(grid)
        wanted = np.array([glyphs, pack(ink), pack(paper)])
        if wanted.shape != self._drawn.shape:
            self._canvas[:] = self._theme.bg
            self._drawn = ~wanted
        # A cluster's number may mean another cluster in the next grid.
        stale = np.nonzero((wanted != self._drawn).any(axis=0) | (glyphs >> 10 >= FIRST_CLUSTER))
        self._drawn = wanted
        if len(stale[0]):
            self._cells[stale] = self._paint(grid, glyphs[stale], ink[stale], paper[stale])
        return self._canvas

    def _paint(self, grid: Grid, glyphs: NDArray[np.uint32], ink: Pixels, paper: Pixels) -> Canvas:
        if len(self._tiles) > MOST_TILES:
            self._tiles.clear()
        distinct, which = np.unique(glyphs, return_inverse=True)
        tiles = [
            self._tile(grid.text(glyph >> 10), glyph >> 8 & 3, glyph & 0xFF) for glyph in distinct.tolist()
        ]
        shades = np.array([tile.shades for tile in tiles])
        used = int(shades.max()) + 1
        mixes = np.array([tile.mixes[:used] for tile in tiles])[which]
        colours = mixes[..., :1] * ink[:, None] + mixes[..., 1:2] * paper[:, None] + mixes[..., 2:] + 0.5
        first_of_cell = np.arange(0, len(glyphs) * used, used)[:, None, None]
        return pack(colours.astype(np.uint8)).take(shades[which] + first_of_cell)

    def _tile(self, text: str, part: int, attrs: int) -> Tile:
        key = text, part, attrs
        if key not in self._tiles:
            shades, mixes = _glyph(
                text or " ", attrs, self._width * (1 if part == _WHOLE else 2), self._height
            )
            self._tiles[key] = Tile(
                shades[:, -self._width :] if part == _RIGHT else shades[:, : self._width], mixes
            )
        return self._tiles[key]


def _glyphs(grid: Grid) -> NDArray[np.uint32]:
    """For each cell: its character << 10, which part of it << 8, and the attributes that change its shape."""
    right = grid.chars == 0
    chars = np.where(right, np.roll(grid.chars, 1, axis=1), grid.chars)
    part = np.roll(right, -1, axis=1) * _LEFT + right * _RIGHT
    return np.asarray(chars << 10 | part << 8 | grid.attrs & _DRAWN_ATTRS, np.uint32)


def _glyph(text: str, attrs: int, width: int, height: int) -> Tile:
    coverage = shape(text[0], width, height)
    if coverage is None:
        picture, coloured = letter(text, width, height, bold=bool(attrs & BOLD))
        if coloured:
            return _coloured(picture)
        if attrs & ITALIC:
            slant = (1, _SLANT, -_SLANT * height / 2, 0, 1, 0)
            picture = picture.transform(
                picture.size, Image.Transform.AFFINE, slant, Image.Resampling.BILINEAR
            )
        coverage = np.asarray(picture.getchannel("A"), np.float32) / np.float32(255)
    return _inked(coverage, attrs)


def _inked(coverage: Coverage, attrs: int) -> Tile:
    if attrs & UNDERLINE:
        coverage[-2] = 1
    if attrs & STRIKE:
        coverage[len(coverage) // 2] = 1
    return Tile((coverage * INK_STEPS + 0.5).astype(np.uint8), _TEXT_MIXES)


def _coloured(picture: Image.Image) -> Tile:
    few = picture.quantize(SHADES)
    shades, rgba = np.asarray(few), np.asarray(few.convert("RGBA"), np.float32)
    alpha = np.where(rgba[..., 3:] < 16, 0, rgba[..., 3:] / 255)
    mixes = np.zeros((SHADES, 5), np.float32)
    mixes[shades, 1:] = np.dstack([1 - alpha, rgba[..., :3] * alpha])
    return Tile(shades, mixes)
