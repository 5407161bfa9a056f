"""Draws a character with the first bundled font that has it, in the order that the pages use."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from glyphlive.assets import STATIC

_VENDOR = STATIC / "vendor"
_REGULAR = _VENDOR / "cascadia-code/cascadia-code-latin-400-normal.woff2"
_BOLD = _VENDOR / "cascadia-code/cascadia-code-latin-700-normal.woff2"
_EXTENDED = _VENDOR / "cascadia-code/cascadia-code-latin-ext-400-normal.woff2"
_SYMBOLS = _VENDOR / "dejavu-mono/dejavu-mono-latin-400-normal.woff2"
_EMOJI = _VENDOR / "twemoji/twemoji.woff2"
_EVERYTHING = _VENDOR / "unifont/unifontex-latin-400-normal.woff2"

_EM_PER_CELL_HEIGHT = 0.85
_BASELINE = 0.78
_NO_CHARACTER = "\U0010ffff"


def letter(text: str, width: int, height: int, *, bold: bool) -> tuple[Image.Image, bool]:
    """An RGBA picture of the cell, and whether it has colours of its own. If not, only its alpha counts."""
    text = unicodedata.normalize("NFC", text)
    size = round(height * _EM_PER_CELL_HEIGHT)
    path = next((path for path in _candidates(text, bold) if _has(path, size, text[0])), _SYMBOLS)
    font = _font(path, size)
    # Without a shaping engine a joiner or selector would be drawn as a box, and a mark as a dotted circle.
    text = text[0] + "".join(mark for mark in text[1:4] if "\u0300" <= mark <= "\u036f")
    advance = round(font.getlength(text[0]))
    picture = Image.new("RGBA", (max(width, advance), height))
    draw = ImageDraw.Draw(picture)
    origin = ((picture.width - advance) // 2, round(height * _BASELINE))
    draw.text(origin, text[0], "white", font, anchor="ls", embedded_color=path == _EMOJI)
    for mark in text[1:]:
        draw.text(origin, mark, "white", _font(_SYMBOLS, size), anchor="ls")
    if picture.width > width:
        fitted = picture.resize((width, round(height * width / picture.width)), Image.Resampling.LANCZOS)
        picture = Image.new("RGBA", (width, height))
        picture.paste(fitted, (0, (height - fitted.height) // 2))
    return picture, path == _EMOJI


def _candidates(text: str, bold: bool) -> Iterator[Path]:
    char = text[0]
    if not char.isascii() and ("\ufe0f" in text or unicodedata.east_asian_width(char) == "W"):
        yield _EMOJI
    yield from (_BOLD if bold else _REGULAR, _EXTENDED, _SYMBOLS, _EMOJI)
    if "\u3041" <= char <= "\u30ff" or "\uff61" <= char <= "\uff9f":
        yield from _kana_slices()
    yield _EVERYTHING


@cache
def _kana_slices() -> list[Path]:
    return sorted(_VENDOR.glob("kana/*.woff2"))


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _has(path: Path, size: int, char: str) -> bool:
    """Pillow cannot be asked, but a font draws all that it lacks alike."""
    return _outline(path, size, char) != _missing_outline(path, size)


def _outline(path: Path, size: int, char: str) -> tuple[float, bytes]:
    font = _font(path, size)
    return font.getlength(char), bytes(font.getmask(char))


@cache
def _missing_outline(path: Path, size: int) -> tuple[float, bytes]:
    return _outline(path, size, _NO_CHARACTER)
