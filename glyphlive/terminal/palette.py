"""What colour each cell is. The pages give xterm.js the same theme."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from glyphlive.terminal.grid import BOLD, DEFAULT, FAINT, INDEXED, INVERSE, RGB, Grid

Pixels = NDArray[np.uint8]
"""Height × width × 3: red, green and blue."""

_CUBE = [r << 16 | g << 8 | b for r, g, b in product((0, 95, 135, 175, 215, 255), repeat=3)]
_GREYS = [0x010101 * level for level in range(8, 248, 10)]


@dataclass(frozen=True)
class Theme:
    """Colours as 0xRRGGBB."""

    fg: int = 0xD7DEE6
    bg: int = 0x05070A
    ansi: tuple[int, ...] = (
        0x000000, 0xE5484D, 0x22C55E, 0xE5C022, 0x3B6EF5, 0xD946EF, 0x22C7E0, 0xD0D6DD,
        0x5F6B7A, 0xFF6B6B, 0x5CFF8A, 0xFFF06B, 0x6EA0FF, 0xFF7BFF, 0x6BF5FF, 0xFFFFFF,
    )  # fmt: skip

    @cached_property
    def indexed(self) -> NDArray[np.uint32]:
        return np.array([*self.ansi, *_CUBE, *_GREYS], np.uint32)


THEME = Theme()


def to_rgb(grid: Grid, theme: Theme = THEME) -> tuple[Pixels, Pixels]:
    """The ink and the paper of each cell, with bold, inverse and faint applied as xterm.js applies them."""
    brightened = (grid.attrs & BOLD != 0) & (grid.fg >= INDEXED) & (grid.fg < INDEXED + 8)
    fg = _resolve(np.where(brightened, grid.fg + 8, grid.fg), theme.fg, theme)
    bg = _resolve(grid.bg, theme.bg, theme)
    inverse = grid.attrs & INVERSE != 0
    ink, paper = unpack(np.where(inverse, bg, fg)), unpack(np.where(inverse, fg, bg))
    faint = grid.attrs & FAINT != 0
    ink[faint] = ink[faint] // 2 + paper[faint] // 2
    return ink, paper


def unpack(colours: NDArray[np.uint32]) -> Pixels:
    """Adds an axis: 0xRRGGBB becomes red, green and blue."""
    return np.stack([colours >> 16, colours >> 8, colours], axis=-1).astype(np.uint8)


def pack(pixels: Pixels) -> NDArray[np.uint32]:
    wide = pixels.astype(np.uint32)
    return np.asarray(wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2], np.uint32)


def _resolve(colours: NDArray[np.uint32], default: int, theme: Theme) -> NDArray[np.uint32]:
    chosen = np.where(colours >= RGB, colours & 0xFFFFFF, theme.indexed[colours & 0xFF])
    return np.where(colours == DEFAULT, np.uint32(default), chosen)
