"""The oracle for screens: what @xterm/headless, with Unicode 11 widths, shows after some output."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import msgspec

from glyphlive.limits import COLS, ROWS


class Cell(NamedTuple):
    """As in a Grid, with the top bit of `attrs` for invisible. A wide character's right half has no text."""

    text: str
    fg: int
    bg: int
    attrs: int


class Shown(msgspec.Struct):
    cells: list[list[Cell]]
    cursor: tuple[int, int]  # row and column
    cursor_visible: bool
    alternate: bool

    @property
    def lines(self):
        return ["".join(cell.text for cell in row).rstrip(" ") for row in self.cells]


def xterm_screens(texts, cols=COLS, rows=ROWS):
    """One fresh terminal for each text. Starting Node is the main cost, so pass many at once."""
    request = msgspec.json.encode([(cols, rows, text) for text in texts])
    script = Path(__file__).with_suffix(".mjs")
    reply = subprocess.run(["node", script], input=request, stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(reply.stdout, type=list[Shown])


def xterm_screen(text, cols=COLS, rows=ROWS):
    return xterm_screens([text], cols, rows)[0]
