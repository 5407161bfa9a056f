"""Styled lines of text, and the grids that they make. Whatever a string holds, it only ever fills cells."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from wcwidth import wcwidth

from glyphlive.ssh.paint.glyphs import is_printable
from glyphlive.ssh.paint.patch import blank_grid
from glyphlive.terminal.grid import DEFAULT, FIRST_CLUSTER, Grid


class Style(NamedTuple):
    fg: int = DEFAULT
    bg: int = DEFAULT
    attrs: int = 0


PLAIN = Style()

Span = tuple[str, Style]
Line = tuple[Span, ...]

# Text beyond this many characters a column cannot be seen, so it is not looked at.
_CHARS_PER_CELL = 4
_ONE_CELL_EACH = re.compile("[ -~·×…←-↓─-▟■-◯★✓✗]*")


def cells(text: str) -> Sequence[str]:
    """One string for each cell, and "" for the right half of a wide character."""
    return text if _ONE_CELL_EACH.fullmatch(text) else _split_cells(text)


@lru_cache(maxsize=512)
def _split_cells(text: str) -> list[str]:
    found: list[str] = []
    for char in unicodedata.normalize("NFC", text):
        if not is_printable(char):
            found.append(" " if char.isspace() else "\ufffd")
        elif size := wcwidth(char):
            found += [char, ""][:size]
        elif found:
            found[-1 if found[-1] else -2] += char
    return found


def width(line: Line) -> int:
    return sum(len(cells(text)) for text, _ in line)


def cut(text: str, cols: int) -> str:
    """As much of `text` as fits."""
    found = cells(text[: cols * _CHARS_PER_CELL])
    splits_wide = len(found) > cols and not found[cols]
    return "".join(found[: cols - splits_wide])


def shorten(text: str, cols: int) -> str:
    cols = max(cols, 1)
    fits = len(text) <= cols * _CHARS_PER_CELL and len(cells(text)) <= cols
    return text if fits else cut(text, cols - 1) + "…"


def fill(text: str, cols: int) -> str:
    """Shortened or padded to exactly this width."""
    text = shorten(text, cols)
    return text + " " * (cols - len(cells(text)))


def centre(line: Line, cols: int) -> Line:
    return ((" " * ((cols - width(line)) // 2), PLAIN), *line)


def spread(left: Line, right: Line, cols: int) -> Line:
    """One at each end. `right` is left out if there is no room for it."""
    gap = cols - width(left) - width(right)
    return (*left, (" " * gap, PLAIN), *right) if gap > 0 else left


def wrap(text: str, cols: int, rows: int) -> list[str]:
    """At most `rows` lines, the last marked if there was more. Its time goes with what is shown."""
    lines = list(islice(_wrapped(text[: cols * (rows + 1) * _CHARS_PER_CELL], cols), rows + 1))
    if len(lines) > rows > 0:
        lines[rows - 1] = cut(lines[rows - 1], cols - 1) + "…"
    return lines[:rows]


def _wrapped(text: str, cols: int) -> Iterator[str]:
    for line in text.expandtabs(4).splitlines():
        found = cells(line)
        while len(found) > cols:
            end = next(
                (col for col in range(cols, cols // 2, -1) if found[col] == " "), cols - (not found[cols])
            )
            yield "".join(found[:end])
            found = found[max(1, end + (found[end] == " ")) :]
        yield "".join(found)


def text_grid(lines: Sequence[Line], cols: int, rows: int) -> Grid:
    """What does not fit is left out."""
    grid = blank_grid(cols, rows)
    clusters: list[str] = []

    def code(cell: str) -> int:
        if len(cell) > 1:
            clusters.append(cell)
            return FIRST_CLUSTER + len(clusters) - 1
        return ord(cell or "\0")

    for row, line in enumerate(lines[:rows]):
        col = 0
        for text, style in line:
            found = cells(cut(text, cols - col))
            place = row, slice(col, col := col + len(found))
            if isinstance(found, str):
                grid.chars[place] = memoryview(found.encode("utf-32")).cast("I")[1:]
            else:
                grid.chars[place] = [code(cell) for cell in found]
            if style != PLAIN:
                grid.fg[place], grid.bg[place], grid.attrs[place] = style
    return Grid(grid.chars, grid.fg, grid.bg, grid.attrs, tuple(clusters))
