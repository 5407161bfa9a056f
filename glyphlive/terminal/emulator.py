"""The few calls that we make to libghostty, Ghostty's terminal emulator."""

import re

from pyghostty import Terminal
from pyghostty._ffi import check, ffi, lib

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
