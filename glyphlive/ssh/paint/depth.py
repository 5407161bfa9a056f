"""How many colours a terminal has, and a grid as such a terminal can show it."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glyphlive.ssh.paint import glyphs
from glyphlive.terminal.grid import BOLD, DEFAULT, INDEXED, INVERSE, RGB, UNDERLINE, Grid
from glyphlive.terminal.palette import THEME, to_rgb, unpack

Depth = Literal["true colour", "256 colours", "no colour"]
DEPTHS: tuple[Depth, ...] = ("true colour", "256 colours", "no colour")

_CUBE_START, _GREYS_START = 16, 232
_CUBE_LEVELS = THEME.indexed[_CUBE_START : _CUBE_START + 6].astype(np.intp)
_GREY_LEVELS = (THEME.indexed[_GREYS_START:] & 0xFF).astype(np.intp)
_NEAREST_CUBE, _NEAREST_GREY = (
    np.abs(np.arange(256)[:, None] - levels).argmin(axis=1) for levels in (_CUBE_LEVELS, _GREY_LEVELS)
)
_SHADES = np.array([ord(shade) for shade in " ░░▒▒▓▓██"], np.uint32)


def guess_depth(environment: Mapping[str, str]) -> Depth:
    """ssh sends TERM but rarely COLORTERM, and nearly every terminal with a modern name has true colour."""
    term = environment.get("TERM", "").lower()
    if (
        environment.get("NO_COLOR")
        or term.startswith(("dumb", "vt1", "vt2", "vt3"))
        or term.endswith(("-m", "-mono"))
    ):
        return "no colour"
    if environment.get("COLORTERM") in ("truecolor", "24bit"):
        return "true colour"
    older = term.startswith(("screen", "linux", "rxvt", "ansi", "nsterm", "eterm", "xterm-color", "xterm-16"))
    return "256 colours" if older or environment.get("TERM_PROGRAM") == "Apple_Terminal" else "true colour"


def reduce(grid: Grid, depth: Depth) -> Grid:
    if depth == "true colour":
        return grid
    if depth == "256 colours":
        return Grid(grid.chars, _indexed(grid.fg), _indexed(grid.bg), grid.attrs, grid.clusters)
    return _shaded(grid)


def _indexed(colours: NDArray[np.uint32]) -> NDArray[np.uint32]:
    true = colours >= RGB
    if not true.any():
        return colours
    channels = unpack(colours[true]).T.astype(np.intp)
    cube, grey = _NEAREST_CUBE[channels], _NEAREST_GREY[channels.sum(axis=0) // 3]
    cube_error = np.square(_CUBE_LEVELS[cube] - channels).sum(axis=0)
    grey_error = np.square(_GREY_LEVELS[grey] - channels).sum(axis=0)
    cube_index = _CUBE_START + cube[0] * 36 + cube[1] * 6 + cube[2]
    reduced = colours.copy()
    reduced[true] = INDEXED | np.where(grey_error < cube_error, _GREYS_START + grey, cube_index)
    return reduced


def _shaded(grid: Grid) -> Grid:
    """Cells that were nothing but colour become shades, or a field of colour would be blank."""
    halves = glyphs.looks(grid.chars).cover
    cover = ((halves >> 4) + (halves & 15)) / 16
    on_paper = (grid.bg != DEFAULT) & ((cover > 0) | (grid.chars == glyphs.SPACE))
    field = on_paper | ((cover == 1) & (grid.fg != DEFAULT))
    chars = grid.chars
    if field.any():
        ink, paper = ((pixels * (0.3, 0.55, 0.15)).sum(axis=-1) / 255 for pixels in to_rgb(grid))
        lightness = ink * cover + paper * (1 - cover)
        chars = np.where(field, _SHADES[(lightness * (len(_SHADES) - 1)).round().astype(np.intp)], chars)
    plain = np.zeros_like(grid.fg)
    return Grid(chars, plain, plain, grid.attrs & np.uint8(BOLD | UNDERLINE | INVERSE), grid.clusters)
