"""Server-sent events, read from bytes that may be split anywhere."""

from typing import NamedTuple


class Event(NamedTuple):
    data: bytes
    is_error: bool


class EventReader:
    """Lines may be of any length, and end in LF, CRLF or CR. The caller bounds `held_bytes`."""

    def __init__(self) -> None:
        self.held_bytes = 0  # read since the last event ended
        self._line = bytearray()
        self._after_cr = False
        self._data: list[bytes] = []
        self._is_error = False

    def feed(self, chunk: bytes) -> list[Event]:
        if not chunk:
            return []
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        events = []
        for piece in chunk.splitlines(keepends=True):
            self.held_bytes += len(piece)
            self._line += piece
            if piece.endswith((b"\n", b"\r")):
                line = bytes(self._line).rstrip(b"\r\n")
                self._line.clear()
                if line:
                    self._take_field(line)
                else:
                    events += self._end_event()
        return events

    def close(self) -> list[Event]:
        """Gives the last event of a server that left off its blank line."""
        return self.feed(b"\r\n\r\n")

    def _take_field(self, line: bytes) -> None:
        name, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        if name in (b"data", b"error"):  # some versions of llama.cpp send a field named `error`
            self._data.append(value.removeprefix(b" "))
        if name == b"error" or (name == b"event" and value.strip() == b"error"):
            self._is_error = True

    def _end_event(self) -> list[Event]:
        event = Event(b"\n".join(self._data), self._is_error)
        self._data, self._is_error, self.held_bytes = [], False, 0
        return [event] if event.data.strip() else []
