"""A frame reduced to what the measures look at. A shader's frame becomes the same grid of cells."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from glyphlive.picture.fonts import letter
from glyphlive.picture.shapes import block
from glyphlive.terminal.grid import Grid
from glyphlive.terminal.palette import THEME, Pixels, Theme, to_rgb

NOTICEABLE = 12  # of 255, in any of red, green and blue
SPACE = ord(" ")
_USUAL_INK_SHARE = 0.25


@dataclass(frozen=True)
class View:
    """Each array is rows × cols, with red, green and blue as the first axis of a colour."""

    chars: NDArray[np.uint32]  # a space wherever no character can be seen
    ink: NDArray[np.int16]  # the paper, where there is a space
    paper: NDArray[np.int16]
    lit: NDArray[np.bool_]  # differs from an empty screen

    @cached_property
    def coverage(self) -> float:
        return int(np.count_nonzero(self.lit)) / self.lit.size

    @cached_property
    def blurred(self) -> NDArray[np.float32]:
        """Each cell's mean colour."""
        return np.asarray(self.paper + (self.ink - self.paper) * _ink_shares().take(self.chars, mode="clip"))

    def same_as(self, other: "View") -> bool:
        return bool(
            (self.chars == other.chars).all()
            and (self.paper == other.paper).all()
            and (self.ink == other.ink).all()
        )

    def cells_unlike(self, other: "View") -> NDArray[np.bool_]:
        recoloured = _differ(self.ink, other.ink) | _differ(self.paper, other.paper)
        return np.asarray(recoloured | (self.chars != other.chars))

    def colours(self) -> NDArray[np.int16]:
        """The colours of what is lit, at five bits a channel, with repeats."""
        red, green, blue = np.array([self.ink, self.paper]).swapaxes(0, 1) >> 3
        ink, paper = red << 10 | green << 5 | blue
        return np.concatenate([ink[self.lit], paper[self.lit & (self.chars != ord("█"))]])


def view_of_grid(grid: Grid, theme: Theme = THEME) -> View:
    ink, paper = map(_planes, to_rgb(grid, theme))
    inked = (_ink_shares().take(grid.chars, mode="clip") > 0) & _differ(ink, paper)
    empty = np.array(list(theme.bg.to_bytes(3)), np.int16)[:, None, None]
    chars = np.where(inked, grid.chars, np.uint32(SPACE))
    return View(chars, np.where(inked, ink, paper), paper, inked | _differ(paper, empty))


def view_of_pixels(pixels: Pixels) -> View:
    paper = _planes(pixels)
    return View(np.full(paper.shape[1:], SPACE, np.uint32), paper, paper, paper.max(axis=0) > NOTICEABLE)


def _planes(pixels: Pixels) -> NDArray[np.int16]:
    return pixels.transpose(2, 0, 1).astype(np.int16, order="C")


def _differ(one: NDArray[np.int16], other: NDArray[np.int16]) -> NDArray[np.bool_]:
    return np.asarray(abs(one - other).max(axis=0) > NOTICEABLE)


@cache
def _ink_shares() -> NDArray[np.float32]:
    """How much of its cell a character fills, by code point. The last entry stands for all beyond it.

    Only what animations shade with is drawn to find out: ASCII, blocks and braille.
    """
    shares = np.full(0x3002, _USUAL_INK_SHARE, np.float32)
    for point in range(SPACE, ord("~") + 1):
        picture, _ = letter(chr(point), 8, 16, bold=False)
        shares[point] = np.asarray(picture.getchannel("A")).mean() / 255
    for point in range(0x2580, 0x25A0):
        shares[point] = block(chr(point), 8, 16).mean()
    shares[0x2800:0x2900] = [0.045 * dots.bit_count() for dots in range(256)]
    shares[[0xA0, 0x3000]] = 0  # the no-break and the ideographic space
    return shares
