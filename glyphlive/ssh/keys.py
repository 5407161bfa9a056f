"""Names the keys in what a terminal sends."""

import re

LONGEST_BURST_BYTES = 256

_SEQUENCE_NAMES = {
    b"A": "up", b"B": "down", b"C": "right", b"D": "left", b"H": "home", b"F": "end",
    b"1~": "home", b"7~": "home", b"4~": "end", b"8~": "end", b"5~": "page_up", b"6~": "page_down",
}  # fmt: skip
_BYTE_NAMES = {0x03: "quit", 0x04: "quit", 0x0C: "redraw", 0x1B: "escape", 0x20: "space"}

_TOKEN = re.compile(
    rb"""
      \x1b\[\[[A-E] | \x1b\[M[^\x03\x04\x1b]{3}            # a Linux console's function key; a mouse report
    | (?P<unfinished>\x1b\[\[ | \x1b\[M[^\x03\x04\x1b]{0,2} | \x1b[\[O][ -?]*) \Z
    | \x1b[\[O] (?P<parameters>[ -?]*) (?P<final>[@-~])
    | \x1b[\]P_^] [^\x03\x04\x07\x1b]* (?:\x07|\x1b\\)?   # a terminal's answer to some other program
    | \x1b[!-~]                                           # Alt and a key
    | (?P<byte>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST_SEQUENCE_BYTES = 32
_ESCAPE = b"\x1b"


class KeyReader:
    """The letters inside an escape sequence are never taken for keys, so an arrow cannot cast a vote."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        """Letters come in lower case. More than a typist could send at once is a paste, and is ignored."""
        if self._unfinished != _ESCAPE or data.startswith((b"[", b"O")):
            data = self._unfinished + data
        # Esc acts at once, but may yet turn out to have begun a sequence.
        self._unfinished = _ESCAPE if data.endswith(_ESCAPE) else b""
        if len(data) > LONGEST_BURST_BYTES:
            return []
        names = []
        for token in _TOKEN.finditer(data):
            if token["unfinished"]:
                self._unfinished = token["unfinished"][:_LONGEST_SEQUENCE_BYTES]
            elif final := token["final"]:
                names.append(_SEQUENCE_NAMES.get(token["parameters"] + final if final == b"~" else final))
            elif byte := token["byte"]:
                names.append(byte.decode().lower() if b"!" <= byte <= b"~" else _BYTE_NAMES.get(byte[0]))
        return [name for name in names if name]
