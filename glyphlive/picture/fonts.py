"""Draws a character with the first bundled font that has it, in the order that the pages use."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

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
    drawn = _emoji(text[0], height - 1) if path == _EMOJI else _text(text, path, size, height)
    drawn.thumbnail((width, height), Image.Resampling.LANCZOS)
    cell = Image.new("RGBA", (width, height))
    cell.paste(drawn, ((width - drawn.width) // 2, (height - drawn.height) // 2))
    return cell, path == _EMOJI


def _text(text: str, path: Path, size: int, height: int) -> Image.Image:
    """Common accents are laid over the character. Other marks need a shaping engine, and are left out."""
    font = _font(path, size)
    picture = Image.new("RGBA", (max(round(font.getlength(text[0])), 1), height))
    draw, origin = ImageDraw.Draw(picture), (0, round(height * _BASELINE))
    draw.text(origin, text[0], "white", font, anchor="ls")
    for mark in text[1:4]:
        if "\u0300" <= mark <= "\u036f":
            draw.text(origin, mark, "white", _font(_SYMBOLS, size), anchor="ls")
    return picture


def _emoji(char: str, size: int) -> Image.Image:
    room = Image.new("RGBA", (2 * size, 2 * size))
    font: Any = _font(_EMOJI, size)
    renderer = font.font
    # Pillow sizes its bitmap by a glyph's outline. These have only colour layers, so it is given ours.
    font.font = SimpleNamespace(
        render=lambda text, _, *rest: renderer.render(text, lambda *_: room.im, *rest)
    )
    try:
        font.getmask2(char, "RGBA", start=(1, 1))
    finally:
        font.font = renderer
    return room.crop(room.getbbox())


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
