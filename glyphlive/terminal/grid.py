"""A screen's cells as arrays, for whatever paints, draws or measures them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A colour is DEFAULT, INDEXED | palette index, or RGB | 0xRRGGBB.
DEFAULT = 0
INDEXED = 1 << 24
RGB = 2 << 24

BOLD, FAINT, ITALIC, UNDERLINE, STRIKE, BLINK, INVERSE = (1 << bit for bit in range(7))

FIRST_CLUSTER = 0x110000


@dataclass(frozen=True, slots=True)
class Grid:
    """Each array is rows × cols.

    A `chars` value is a code point, 0 for the right half of a wide character, or FIRST_CLUSTER plus an
    index into `clusters` for a character with combining marks.
    """

    chars: NDArray[np.uint32]
    fg: NDArray[np.uint32]
    bg: NDArray[np.uint32]
    attrs: NDArray[np.uint8]
    clusters: tuple[str, ...] = ()
    cursor: tuple[int, int] | None = None  # row and column, unless it is hidden

    def text(self, char: int) -> str:
        """What a value of `chars` prints."""
        if char >= FIRST_CLUSTER:
            return self.clusters[char - FIRST_CLUSTER]
        return chr(char) if char else ""
