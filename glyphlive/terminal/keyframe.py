"""Writes a terminal's whole state as escape sequences, in forms that xterm.js and asciinema both read."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from glyphlive.terminal.grid import DEFAULT, FIRST_CLUSTER, RGB
from glyphlive.terminal.snapshot import (
    BG,
    DEFAULT_BG,
    DEFAULT_FG,
    FG,
    FLAGS,
    UNDERLINE_COLOUR,
    Buffer,
    Cursor,
    Flag,
    Mode,
    Snapshot,
    Styles,
)

Texts = NDArray[np.object_]

CSI = "\x1b["
_FORGET_COLOURS = "\x1b]104\a\x1b]110\a\x1b]111\a"  # a reset leaves a redefined palette as it was
_FLAG_CODES = {
    Flag.BOLD: 1, Flag.FAINT: 2, Flag.ITALIC: 3, Flag.BLINK: 5,
    Flag.INVERSE: 7, Flag.INVISIBLE: 8, Flag.STRIKE: 9, Flag.OVERLINE: 53,
}  # fmt: skip
_UNDERLINE_CODES = ("", ";4", ";4:2", ";4:3", ";4:4", ";4:5")
_COLOUR_CODES = {FG: 38, BG: 48, UNDERLINE_COLOUR: 58}
_CHARSET_NAMES = ("", "", "A", "0")  # UTF-8 and ASCII need no naming; British; DEC line drawing
_SHIFTS = ("", "\x0e", "\x1bn", "\x1bo")
_BYTE_THEN_SEMICOLON = np.array([f"{byte};" for byte in range(256)], object)
_BYTE_THEN_M = np.array([f"{byte}m" for byte in range(256)], object)


def repaint(snapshot: Snapshot) -> str:
    parts = [_FORGET_COLOURS, _palette(snapshot.recoloured), _tab_stops(snapshot)]
    if snapshot.read_hidden:
        primary = snapshot.read_hidden()
        # Switching saves the cursor, for the switch back to restore.
        parts += [_cells(primary), _under(primary.saved_cursor or primary.cursor, f"{CSI}?1049h")]
    parts.append(_cells(snapshot.shown))
    if saved := snapshot.shown.saved_cursor:
        parts.append(_under(saved, "\x1b7"))
    return "".join([*parts, _modes(snapshot), _cursor(snapshot), snapshot.unfinished])


def _palette(recoloured: dict[int, int]) -> str:
    commands = {DEFAULT_FG: "10", DEFAULT_BG: "11"}
    return "".join(f"\x1b]{commands.get(key, f'4;{key}')};#{rgb:06x}\a" for key, rgb in recoloured.items())


def _tab_stops(snapshot: Snapshot) -> str:
    if snapshot.tab_stops == tuple(range(8, snapshot.shown.chars.shape[1] - 1, 8)):
        return ""
    return f"{CSI}3g" + "".join(f"{CSI}{col + 1}G\x1bH" for col in snapshot.tab_stops)


def _cells(buffer: Buffer) -> str:
    """Paints all but the plain blanks: for each cell, a move, a change of style and its text."""
    cols = buffer.chars.shape[1]
    chars, styles = buffer.chars.ravel(), buffer.styles.reshape(4, -1)
    (covered,) = np.nonzero((chars != ord(" ")) | styles.any(axis=0))
    jumps = (np.diff(covered, prepend=-2) != 1) | (covered % cols == 0)
    printed = chars[covered] != 0
    painted, jumps = covered[printed], jumps[printed]
    moves = np.full(len(painted), "", object)
    moves[jumps] = [_move(*divmod(cell, cols)) for cell in painted[jumps].tolist()]
    distinct, which = np.unique(chars[painted], return_inverse=True)
    texts = np.array([_text(buffer, char) for char in distinct.tolist()], object)[which]
    return _interleave([moves, *_style_changes(styles[:, painted]), texts]) + f"{CSI}m"


def _style_changes(styles: Styles) -> list[Texts]:
    """Columns of text that take the pen from the default through each of `styles` in turn."""
    changed = np.diff(styles, axis=1, prepend=np.uint32(0)) != 0
    resets = changed[FLAGS]
    columns = [np.full(len(resets), "", object)]
    columns[0][resets] = [_reset_to(flags) for flags in styles[FLAGS, resets].tolist()]
    for layer, code in _COLOUR_CODES.items():
        wanted = np.where(resets, styles[layer] != DEFAULT, changed[layer])
        if wanted.any():
            pieces = np.full((3, len(wanted)), "", object)
            pieces[:, wanted] = _colour_pieces(styles[layer, wanted], code)
            columns.extend(pieces)
    return columns


def _colour_pieces(colours: NDArray[np.uint32], code: int) -> Texts:
    """Three table look-ups a colour are several times quicker than formatting it."""
    true = colours >= RGB
    red, green, low = colours >> 16 & 0xFF, colours >> 8 & 0xFF, colours & 0xFF
    opening = _colour_openings(code)[np.where(true, red, np.where(colours == DEFAULT, 512, 256 + low))]
    return np.array(
        [opening, np.where(true, _BYTE_THEN_SEMICOLON[green], ""), np.where(true, _BYTE_THEN_M[low], "")]
    )


@cache
def _colour_openings(code: int) -> Texts:
    """256 starts of true colours, by their red; 256 indexed colours; the default colour."""
    indexed = [f"{code};5;{index}m" for index in range(256)]
    if code != _COLOUR_CODES[UNDERLINE_COLOUR]:
        indexed[:16] = [f"{code - 8 + bright + index}m" for bright in (0, 60) for index in range(8)]
    endings = [*(f"{code};2;{red};" for red in range(256)), *indexed, f"{code + 1}m"]
    return np.array([CSI + ending for ending in endings], object)


@cache
def _reset_to(flags: int) -> str:
    codes = "".join(f";{code}" for flag, code in _FLAG_CODES.items() if flags & flag)
    return f"{CSI}0{codes}{_UNDERLINE_CODES[flags >> 8]}m"


def _interleave(columns: list[Texts]) -> str:
    return "".join(np.array(columns).ravel("F").tolist())


def _text(buffer: Buffer, char: int) -> str:
    return buffer.clusters[char - FIRST_CLUSTER] if char >= FIRST_CLUSTER else chr(char)


def _move(row: int, col: int) -> str:
    return f"{CSI}{row + 1};{col + 1}H"


def _pen(style: Styles) -> str:
    return f"{CSI}m" + (_interleave(_style_changes(style[:, None])) if style.any() else "")


def _charsets(charsets: int) -> str:
    names = [_CHARSET_NAMES[charsets >> 2 * slot & 3] for slot in range(4)]
    chosen = "".join(f"\x1b{slot}{name}" for slot, name in zip("()*+", names, strict=True) if name)
    return chosen + _SHIFTS[charsets >> 8 & 3]


def _under(cursor: Cursor, command: str) -> str:
    """Runs a command that saves the cursor with `cursor` in force, and goes back to the default pen."""
    charsets = _charsets(cursor.charsets)
    plain = "\x1b(B\x1b)B\x1b*B\x1b+B\x0f" if charsets else ""
    clean_slate = f"{CSI}m{CSI}2J" if command.endswith("h") else f"{CSI}m"  # the switch fills with the pen
    return _move(cursor.row, cursor.col) + _pen(cursor.pen) + charsets + command + plain + clean_slate


def _modes(snapshot: Snapshot) -> str:
    top, bottom = snapshot.scroll_region
    needed = {
        f"{top + 1};{bottom + 1}r": snapshot.has_scroll_region,
        "?6h": Mode.ORIGIN in snapshot.modes,
        "?7l": Mode.WRAP not in snapshot.modes,
        "?25l": Mode.CURSOR_VISIBLE not in snapshot.modes,
        "?25h": Mode.CURSOR_VISIBLE in snapshot.modes,  # xterm.js keeps it hidden through a reset
        "4h": Mode.INSERT in snapshot.modes,
        "20h": Mode.NEWLINE in snapshot.modes,
    }
    return "".join(CSI + command for command, is_needed in needed.items() if is_needed)


def _cursor(snapshot: Snapshot) -> str:
    """Arrives by printing the character before the cursor again, where there is one.

    Only printing leaves a wrap pending, and only straight after it does xterm.js accept a combining mark or
    a repeat count.
    """
    buffer, cursor = snapshot.shown, snapshot.shown.cursor
    row = cursor.row - (snapshot.scroll_region[0] if Mode.ORIGIN in snapshot.modes else 0)
    line, end = buffer.chars[cursor.row], cursor.col + cursor.pending_wrap
    pen, charsets = _pen(cursor.pen), _charsets(cursor.charsets)
    if end == 0 or (end < len(line) and line[end] == 0):
        return _move(max(row, 0), cursor.col) + pen + charsets
    start = end - 2 if line[end - 1] == 0 else end - 1
    text, style = _text(buffer, int(line[start])), _pen(buffer.styles[:, cursor.row, start])
    make_room = f"{CSI}{end - start}P" if Mode.INSERT in snapshot.modes else ""
    text = text + charsets if text.isascii() else charsets + text  # a charset redraws ASCII alone
    return _move(max(row, 0), start) + make_room + style + text + (pen if pen != style else "")
