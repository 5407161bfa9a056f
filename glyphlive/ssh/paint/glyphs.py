"""What the painter knows of each character: whether it may be sent, and how it looks from afar."""

import sys
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from wcwidth import wcswidth, wcwidth

from glyphlive.terminal.grid import FIRST_CLUSTER

Value = TypeVar("Value", bound=np.unsignedinteger)

SPACE = ord(" ")
BRAILLE = 0x2800
UPPER_HALF, LOWER_HALF = ord("▀"), ord("▄")

_JOINER = "\u200d"
_EMOJI_PLANE = range(0x1F000, 0x1FB00)
LONGEST_CLUSTER = 12


class GlyphTable(Generic[Value]):
    """A function of one character, applied to a whole array. Each value is worked out when first met."""

    def __init__(self, dtype: type[Value], describe: Callable[[str], int]) -> None:
        self._describe = describe
        self._known = np.zeros(FIRST_CLUSTER + 1, np.bool_)
        self._values: NDArray[Value] = np.zeros(FIRST_CLUSTER + 1, dtype)

    def __getitem__(self, chars: NDArray[np.uint32]) -> NDArray[Value]:
        """Every cluster counts as one stand-in emoji."""
        index = chars.astype(np.intp)
        known = self._known.take(index, mode="clip")
        if np.count_nonzero(known) < known.size:
            for char in set(np.minimum(index[~known], FIRST_CLUSTER).tolist()):
                self._values[char] = self._describe(chr(char) if char < FIRST_CLUSTER else "🙂")
                self._known[char] = True
        values: NDArray[Value] = self._values.take(index, mode="clip")
        return values


def is_printable(char: str) -> bool:
    """False for controls, and for the invisible characters that reorder or break a line."""
    return char == _JOINER or unicodedata.category(char) not in ("Cc", "Cf", "Cs", "Zl", "Zp")


def _plain_utf8(char: str) -> int:
    agreed = is_printable(char) and wcwidth(char) == 1 and ord(char) not in _EMOJI_PLANE
    if agreed and unicodedata.category(char) not in ("Cn", "Mc", "Me", "Mn"):
        return int.from_bytes(char.encode(), "little")
    return 0


PLAIN_UTF8 = GlyphTable(np.uint32, _plain_utf8)
"""The bytes of a character that takes one cell in every terminal; 0 for any other."""


@lru_cache(maxsize=4096)
def spell(text: str, wide: bool, at_edge: bool) -> bytes:
    """Paints a cell whose width terminals may dispute. The cursor's place is unknown afterwards."""
    text = "".join(filter(is_printable, text[:LONGEST_CLUSTER]))
    blank = "  " if wide else " "
    if not text or wcwidth(text[0]) < 1 or (at_edge and not wide and wcswidth(text) > 1):
        return blank.encode()
    # Blanking first leaves nothing stale where the terminal draws it narrower than the script's did.
    return f"{blank}\x1b[{len(blank)}D{text}".encode()


# How much of the upper and of the lower half of its cell a block element covers, in eighths.
_BLOCK_COVER = {
    **dict.fromkeys("█▉", (8, 8)), **dict.fromkeys("▓▊", (6, 6)), **dict.fromkeys("▒▋▌▐▚▞", (4, 4)),
    **dict.fromkeys("░▍▎▏▕", (2, 2)), **dict.fromkeys("▘▝", (4, 0)), **dict.fromkeys("▖▗▂", (0, 4)),
    **dict.fromkeys("▛▜", (8, 4)), **dict.fromkeys("▙▟▆", (4, 8)),
    "▀": (8, 0), "▔": (2, 0), "▁": (0, 2), "▃": (0, 6), "▄": (0, 8), "▅": (2, 8), "▇": (6, 8),
}  # fmt: skip

# Characters, and the braille that is most like them.
_LIKENESS = {
    ".,·˙∙⋅": "⠄", "'`\"^°": "⠁", "_": "⣀", "-~─━═": "⠒", "=": "⠶", ":;": "⠅", "|!│┃║()[]{}Il1i": "⡇",
    "/╱": "⡜", "\\╲": "⢣", "+": "⡗", "•◦o*<>": "⠶", "#@%&$MW●■◆": "⣿",
}  # fmt: skip
_DOTS = {char: ord(braille) - BRAILLE for chars, braille in _LIKENESS.items() for char in chars}


def _dots(char: str) -> int:
    if char in _BLOCK_COVER or char == "\0" or char.isspace():
        return 0
    if BRAILLE <= ord(char) <= BRAILLE + 0xFF:
        return ord(char) - BRAILLE
    return _DOTS.get(char, ord("⡷") - BRAILLE)


def _is_pictorial(char: str) -> bool:
    foreign_letter = char.isalpha() and not char.isascii()
    return foreign_letter or "─" <= char <= "╰" or ord(char) in _EMOJI_PLANE or wcwidth(char) == 2


def _looks(char: str) -> int:
    upper, lower = _BLOCK_COVER.get(char, (0, 0))
    return int.from_bytes([upper << 4 | lower, _dots(char), _is_pictorial(char), 0], sys.byteorder)


_LOOKS = GlyphTable(np.uint32, _looks)


class Looks(NamedTuple):
    """How characters look from afar."""

    cover: NDArray[np.uint8]  # eighths that a block fills: of the upper half times 16, plus of the lower
    dots: NDArray[np.uint8]  # as the eight dots of a braille cell; 0 for blanks and blocks
    pictorial: NDArray[np.uint8]  # katakana, emoji and box lines look more like themselves than dots would


def looks(chars: NDArray[np.uint32]) -> Looks:
    values = _LOOKS[chars][..., None].view(np.uint8)
    return Looks(values[..., 0], values[..., 1], values[..., 2])
