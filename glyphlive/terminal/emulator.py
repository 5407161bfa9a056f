"""The few calls that we make to libghostty, Ghostty's terminal emulator."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from pyghostty import Terminal
from pyghostty._ffi import check, ffi, lib, union_fn

from glyphlive.terminal.snapshot import Snapshot, read_snapshot
from glyphlive.terminal.widths import encode_with_stand_ins

CANCEL = "\x18"  # abandons a half-read escape sequence
UNFINISHED_BYTES = 4096

_EIGHT_BIT_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")
_READ_DIFFERENTLY = re.compile(rb"(\x1b\[(?:0?[JK]|\?1049h))")
_START_OF_ONE = re.compile(rb"\x1b(?:\[[0-9?]{0,5})?")


class Emulator:
    """A terminal with no scrollback and no images, which reads its input as xterm.js does."""

    def __init__(self, cols: int, rows: int) -> None:
        self._terminal = Terminal(cols, rows)  # frees the handle when it is collected
        self._handle = self._terminal._t[0]
        self._size = cols, rows
        self._introducer = b""  # of the last escape sequence
        self._held = b""  # what the next write may turn into a command that needs `_command`
        self._answer = ffi.new("uint32_t*")
        self._set(lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, 0)
        self._set(lib.GHOSTTY_TERMINAL_OPT_KITTY_IMAGE_STORAGE_LIMIT, 0)
        self._set(lib.GHOSTTY_TERMINAL_OPT_APC_MAX_BYTES, UNFINISHED_BYTES)
        self._set(lib.GHOSTTY_TERMINAL_OPT_CONTINUATION_MAX_BYTES, UNFINISHED_BYTES)

    def write(self, text: str) -> None:
        data = encode_with_stand_ins(text).replace(b"\x7f", b"")  # which xterm.js ignores
        if b"\xc2" in data:
            data = _EIGHT_BIT_CONTROL.sub(lambda control: bytes((0x1B, control[1][0] - 0x40)), data)
        data, self._held = self._held + data, b""
        if (escape := data.rfind(b"\x1b")) >= 0 and _START_OF_ONE.fullmatch(data, escape):
            data, self._held = data[:escape], data[escape:]
        if b"K" in data or b"J" in data or b"h" in data:  # far quicker than the pattern
            *pieces, data = _READ_DIFFERENTLY.split(data)
            for before, command in zip(pieces[::2], pieces[1::2], strict=True):
                self._send(before)
                self._send(self._command(command))
        self._send(data)
        escape = data.rfind(b"\x1b")
        self._introducer = data[escape : escape + 2] if escape >= 0 else (self._introducer + data[:1])[:2]

    def resize(self, cols: int, rows: int) -> None:
        self._size = cols, rows
        self._terminal.resize(cols, rows)

    def moves_bottom_row(self, writing: Callable[[], None]) -> bool:
        """Whether the row that is at the bottom has left it once `writing` is done."""
        point, pin, place = (
            ffi.new("GhosttyPointS*"),
            ffi.new("GhosttyTrackedGridRef*"),
            ffi.new("GhosttyPointCoordinate*"),
        )
        point.tag, point.value.y = lib.GHOSTTY_POINT_TAG_ACTIVE, self._size[1] - 1
        track = union_fn(
            "ghostty_terminal_grid_ref_track",
            "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyTrackedGridRef*)",
        )
        check(track(self._handle, point[0], pin), "track")
        try:
            writing()
            gone = lib.ghostty_tracked_grid_ref_point(pin[0], point.tag, place)
            return bool(gone or place.y != point.value.y)
        finally:
            lib.ghostty_tracked_grid_ref_free(pin[0])

    def snapshot(self) -> Snapshot:
        if self._terminal.size != self._size:  # the script asked for 80 or 132 columns
            self._terminal.resize(*self._size)
        data, length = ffi.new("uint8_t**"), ffi.new("size_t*")
        remedies = self._remedies()
        while refusal := lib.ghostty_snapshot_encode_alloc(self._handle, ffi.NULL, data, length):
            self._send(CANCEL.encode() + (next(remedies, None) or check(refusal, "snapshot")))
        try:
            state = read_snapshot(ffi.buffer(data[0], length[0])[:])
        finally:
            lib.ghostty_free(ffi.NULL, data[0], length[0])
        return replace(state, unfinished=state.unfinished + self._held.decode()) if self._held else state

    def _remedies(self) -> Iterator[bytes]:
        """What to write when the library refuses to take a snapshot, mildest first."""
        # Inside a sequence too long to keep: begin one of the same kind that means nothing.
        if not self._ask(lib.GHOSTTY_TERMINAL_DATA_VT_GROUND):
            yield self._introducer + b"0?"
        # Narrowing a screen that does not reflow has cut a wide character in half. Programs redraw after one.
        on_alternate = self._ask(lib.GHOSTTY_TERMINAL_DATA_ACTIVE_SCREEN)
        yield b"\x1b[2J" if on_alternate else b"\x1b[?47h\x1b[2J\x1b[?47l"
        yield b"\x1bc"

    def _command(self, command: bytes) -> bytes:
        """What has the effect here that `command` has in xterm.js."""
        line_is_full = self._ask(lib.GHOSTTY_TERMINAL_DATA_CURSOR_PENDING_WRAP)
        if command.endswith(b"h"):
            # It keeps an alternate screen that is already shown, and fills a new one with the pen's colour.
            if self._ask(lib.GHOSTTY_TERMINAL_DATA_ACTIVE_SCREEN):
                return b"\x1b7"
            return command if line_is_full else command + b"\x1b[2J"
        if not line_is_full:
            return command
        # After a full line its cursor is past the last column, so erasing onward spares that column.
        (cols, rows), row = self._size, self._ask(lib.GHOSTTY_TERMINAL_DATA_CURSOR_Y) + 1
        if command.endswith(b"K") or row == rows:
            return CANCEL.encode()
        return b"\x1b[%dH\x1b[J\x1b[%d;%dH" % (row + 1, row, cols)

    def _send(self, data: bytes) -> None:
        lib.ghostty_terminal_vt_write(self._handle, data, len(data))

    def _ask(self, question: int) -> int:
        self._answer[0] = 0
        check(lib.ghostty_terminal_get(self._handle, question, self._answer), "get")
        return int(self._answer[0])

    def _set(self, option: int, value: int) -> None:
        check(lib.ghostty_terminal_set(self._handle, option, ffi.new("size_t*", value)), "option")
