"""The few calls that we make to libghostty, Ghostty's terminal emulator."""

import re
from collections.abc import Callable

from pyghostty import Terminal
from pyghostty._ffi import check, ffi, lib, union_fn

from glyphlive.terminal.snapshot import Snapshot, read_snapshot
from glyphlive.terminal.widths import with_stand_ins

CANCEL = "\x18"  # abandons a half-read escape sequence
UNFINISHED_BYTES = 4096

_EIGHT_BIT_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")


class Emulator:
    """A terminal with no scrollback and no images, which reads its input as xterm.js does."""

    def __init__(self, cols: int, rows: int) -> None:
        self._terminal = Terminal(cols, rows)  # frees the handle when it is collected
        self._handle = self._terminal._t[0]
        self._introducer = b""
        self._set(lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, 0)
        self._set(lib.GHOSTTY_TERMINAL_OPT_KITTY_IMAGE_STORAGE_LIMIT, 0)
        self._set(lib.GHOSTTY_TERMINAL_OPT_APC_MAX_BYTES, UNFINISHED_BYTES)
        self._set(lib.GHOSTTY_TERMINAL_OPT_CONTINUATION_MAX_BYTES, UNFINISHED_BYTES)

    def write(self, text: str) -> None:
        if text.isascii():
            data = text.encode()
        else:
            data = with_stand_ins(text).encode(errors="replace")
            if b"\xc2" in data:
                data = _EIGHT_BIT_CONTROL.sub(lambda control: bytes((0x1B, control[1][0] - 0x40)), data)
        lib.ghostty_terminal_vt_write(self._handle, data, len(data))
        escape = data.rfind(b"\x1b")
        self._introducer = data[escape : escape + 2] if escape >= 0 else (self._introducer + data[:1])[:2]

    def resize(self, cols: int, rows: int) -> None:
        self._terminal.resize(cols, rows)

    def moves_bottom_row(self, writing: Callable[[], None]) -> bool:
        """Whether the row that is at the bottom has left it once `writing` is done."""
        point, pin, place = (
            ffi.new("GhosttyPointS*"),
            ffi.new("GhosttyTrackedGridRef*"),
            ffi.new("GhosttyPointCoordinate*"),
        )
        point.tag, point.value.y = lib.GHOSTTY_POINT_TAG_ACTIVE, self._terminal.size[1] - 1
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
        data, length = ffi.new("uint8_t**"), ffi.new("size_t*")
        if lib.ghostty_snapshot_encode_alloc(self._handle, ffi.NULL, data, length):
            # It is inside a sequence too long to keep. Begin one of the same kind that means nothing.
            self.write(CANCEL + self._introducer.decode(errors="ignore") + "0?")
            check(lib.ghostty_snapshot_encode_alloc(self._handle, ffi.NULL, data, length), "snapshot")
        try:
            return read_snapshot(ffi.buffer(data[0], length[0])[:])
        finally:
            lib.ghostty_free(ffi.NULL, data[0], length[0])

    def _set(self, option: int, value: int) -> None:
        check(lib.ghostty_terminal_set(self._handle, option, ffi.new("size_t*", value)), "option")
