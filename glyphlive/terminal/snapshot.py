"""Reads libghostty's binary snapshot of a terminal, whose layout is its src/terminal/snapshot/snapshot.ksy.

Asking the library for cells one by one takes milliseconds; a snapshot and a few array operations take a
tenth of that, and also tell what no other call does: the hidden screen and the saved cursors.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glyphlive.terminal.grid import FIRST_CLUSTER, INDEXED, RGB
from glyphlive.terminal.widths import restore_stand_ins

FG, BG, UNDERLINE_COLOUR, FLAGS = range(4)
Styles = NDArray[np.uint32]
"""The first axis is FG, BG, UNDERLINE_COLOUR (colours as in a Grid) and FLAGS."""

DEFAULT_FG, DEFAULT_BG = 256, 257

_TERMINAL, _SCREEN, _PAGE, _CONTINUATION = 1, 2, 3, 7
_ENVELOPE_BYTES = 10
_RECORD = struct.Struct("<HI4x")
_TERMINAL_HEADER = struct.Struct("<HH8xHH5xH16xQ16x4x4s4x4s24x")
_SCREEN_HEADER = struct.Struct("<12xHHxB16s4xH12x?")
_SAVED_CURSOR = struct.Struct("<HH16sBH")
_PAGE_HEADER = struct.Struct("<HHHH12x")
_ROW_HEADER = struct.Struct("<BH")
_STYLE_ENTRY = np.dtype([("id", "<u2"), ("style", "V16")])
_CELL_TYPES = ("u1", "<u2", "<u4", "<u8")


class Flag(IntFlag):
    BOLD = 1 << 0
    ITALIC = 1 << 1
    FAINT = 1 << 2
    BLINK = 1 << 3
    INVERSE = 1 << 4
    INVISIBLE = 1 << 5
    STRIKE = 1 << 6
    OVERLINE = 1 << 7
    UNDERLINE = 7 << 8  # which of five kinds


class Mode(IntFlag):
    INSERT = 1 << 1
    NEWLINE = 1 << 3
    ORIGIN = 1 << 8
    WRAP = 1 << 9
    CURSOR_VISIBLE = 1 << 13


class Cursor(NamedTuple):
    col: int
    row: int
    pen: Styles
    pending_wrap: bool
    charsets: int  # two bits each: G0 to G3, then which of them is in use


@dataclass(frozen=True, slots=True)
class Buffer:
    """The primary or the alternate screen. `chars` and `clusters` are as in a Grid."""

    chars: NDArray[np.uint32]
    styles: Styles
    clusters: tuple[str, ...]
    cursor: Cursor
    saved_cursor: Cursor | None


@dataclass(frozen=True, slots=True)
class Snapshot:
    shown: Buffer
    read_hidden: Callable[[], Buffer] | None  # the primary screen, while the alternate one is shown
    modes: Mode
    scroll_region: tuple[int, int]
    tab_stops: tuple[int, ...]
    recoloured: dict[int, int]  # what the script set a palette index, DEFAULT_FG or DEFAULT_BG to
    unfinished: str  # the part of an escape sequence read so far

    @property
    def has_scroll_region(self) -> bool:
        return self.scroll_region != (0, len(self.shown.chars) - 1)


def read_snapshot(data: bytes) -> Snapshot:
    screens: list[list[bytes]] = []  # each screen's own record, then its pages
    terminal = unfinished = b""
    for tag, payload in _records(data):
        if tag == _TERMINAL:
            terminal = payload
        elif tag == _SCREEN:
            screens.append([payload])
        elif tag == _PAGE:
            screens[-1].append(payload)
        elif tag == _CONTINUATION:
            unfinished = payload
            break
    cols, rows, top, bottom, on_alternate, modes, bg, fg = _TERMINAL_HEADER.unpack_from(terminal)
    tabs_end = _TERMINAL_HEADER.size + (cols + 7) // 8
    defaults = {key: int.from_bytes(rgb[1:]) for key, rgb in ((DEFAULT_FG, fg), (DEFAULT_BG, bg)) if rgb[0]}
    return Snapshot(
        shown=_buffer(screens[1 if on_alternate else 0], rows),
        read_hidden=partial(_buffer, screens[0], rows) if on_alternate else None,
        modes=Mode(modes),
        scroll_region=(top, bottom),
        tab_stops=_set_bits(terminal[_TERMINAL_HEADER.size : tabs_end]),
        recoloured=_palette_changes(terminal[tabs_end + 256 * 3 :]) | defaults,
        unfinished=unfinished.decode(errors="ignore"),
    )


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = _ENVELOPE_BYTES
    while at < len(data):
        tag, length = _RECORD.unpack_from(data, at)
        at += _RECORD.size + length
        yield tag, data[at - length : at]


@lru_cache(64)
def _set_bits(mask: bytes) -> tuple[int, ...]:
    bits = np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little")
    return tuple(bits.nonzero()[0].tolist())


def _palette_changes(data: bytes) -> dict[int, int]:
    mask, colours = data[:32], data[32:]
    return {index: int.from_bytes(colours[3 * n : 3 * n + 3]) for n, index in enumerate(_set_bits(mask))}


def _buffer(records: list[bytes], rows: int) -> Buffer:
    screen, *pages = records
    col, row, flags, pen, charsets, has_saved = _SCREEN_HEADER.unpack_from(screen)
    cursor, saved = Cursor(col, row, _pen(pen), bool(flags & 1), charsets), None
    if has_saved:
        col, row, pen, flags, charsets = _SAVED_CURSOR.unpack_from(screen, _SCREEN_HEADER.size)
        saved = Cursor(col, row, _pen(pen), bool(flags & 2), charsets)
    clusters: dict[str, int] = {}
    chars, styles = _page(pages[0], clusters)
    for page in pages[1:]:
        more_chars, more_styles = _page(page, clusters)
        chars, styles = np.vstack([chars, more_chars]), np.hstack([styles, more_styles])
    return Buffer(chars[-rows:], styles[:, -rows:], tuple(clusters), cursor, saved)


@lru_cache(64)
def _pen(data: bytes) -> Styles:
    return _styles(data)[:, 0]


def _styles(data: bytes) -> Styles:
    # Read big-endian, a colour's kind, red, green and blue are a Grid's colour, but for an index's place.
    words = np.frombuffer(data, ">u4").reshape(-1, 4).T.astype(np.uint32, order="C")
    styles = np.where(words >> 24 == 1, INDEXED | words >> 16 & 0xFF, words)
    styles[FLAGS] = words[FLAGS].byteswap()
    return styles


def _page(page: bytes, clusters: dict[str, int]) -> tuple[NDArray[np.uint32], Styles]:
    """Adds the page's characters with combining marks to `clusters`."""
    cols, rows, style_count, link_count = _PAGE_HEADER.unpack_from(page)
    entries = np.frombuffer(page, _STYLE_ENTRY, style_count, _PAGE_HEADER.size)
    table = np.zeros((4, int(entries["id"].max(initial=0)) + 1), np.uint32)
    table[:, entries["id"]] = _styles(entries["style"].tobytes())
    cells, at = _cells(page, _skip_links(page, _PAGE_HEADER.size + entries.nbytes, link_count), cols, rows)

    low, high = cells.astype(np.uint32), (cells >> 26).astype(np.uint32)
    kind, content = low & 3, low >> np.uint32(2) & np.uint32(0xFFFFFF)
    styles = table.take(high & 0xFFFF, axis=1)
    erased = kind >= 2  # such a cell holds a background colour in place of a character
    if erased.any():
        colours = np.where(kind == 2, INDEXED | content, RGB | content.byteswap() >> 8)
        styles[BG][erased] = colours[erased]
    chars = np.where(erased | (content == 0), np.uint32(ord(" ")), restore_stand_ins(content))
    chars[high >> 16 & 3 == 2] = 0
    for row, col, marks in _combining_marks(page, at):
        chars[row, col] = FIRST_CLUSTER + clusters.setdefault(chr(chars[row, col]) + marks, len(clusters))
    return chars, styles


def _skip_links(page: bytes, at: int, count: int) -> int:
    for _ in range(count):
        kind, id_or_its_length = struct.unpack_from("<2xBI", page, at)
        at += 7 + (id_or_its_length if kind == 2 else 0)
        at += 4 + struct.unpack_from("<I", page, at)[0]
    return at


def _cells(page: bytes, at: int, cols: int, rows: int) -> tuple[NDArray[np.uint64], int]:
    """Each row is stored in the narrowest integers that hold it, without its trailing blanks."""
    padded: list[list[bytes]] = [[] for _ in _CELL_TYPES]
    row_numbers: list[list[int]] = [[] for _ in _CELL_TYPES]
    for row in range(rows):
        flags, count = _ROW_HEADER.unpack_from(page, at)
        width_log2, start = flags >> 4 & 3, at + _ROW_HEADER.size
        at = start + (count << width_log2)
        if count:
            padded[width_log2].append(page[start:at].ljust(cols << width_log2, b"\0"))
            row_numbers[width_log2].append(row)
    cells = np.zeros((rows, cols), np.uint64)
    for width_log2, numbers in enumerate(row_numbers):
        if numbers:
            stored = np.frombuffer(b"".join(padded[width_log2]), _CELL_TYPES[width_log2]).reshape(-1, cols)
            are_bare_code_points = width_log2 < 2
            cells[numbers] = stored.astype(np.uint32) << 2 if are_bare_code_points else stored
    return cells, at


def _combining_marks(page: bytes, at: int) -> Iterator[tuple[int, int, str]]:
    (count,) = struct.unpack_from("<I", page, at)
    at += 4
    for _ in range(count):
        row, col, length = struct.unpack_from("<HHH", page, at)
        at += 6 + 4 * length
        yield row, col, page[at - 4 * length : at].decode("utf-32-le")
