"""The objects of a JSON array, a JSONL file or a lone object, one at a time.

A streaming parser stops for good at its first fault, and half an emoji is one. So each object is parsed by
itself, and after a damaged one the reading takes up again at the next.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from glyphlive.lab.importers.report import Damage

LARGEST_OBJECT_CHARACTERS = 128 * 1024**2
_CHUNK_CHARACTERS = 256 * 1024
_LONGEST_TOKEN = 16  # a fault this near the end of what has been read may be only the cut

_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*(?:(?:```|#|//).*\n[\s,\[\]]*)*")
_LINE_OPENING = re.compile(r"(?<=\n)[ \t]*\{")
_FIRST_KEY = re.compile(r'\{\s*("\w{1,40}")')
_decode = json.JSONDecoder().raw_decode


class Object(NamedTuple):
    line: int
    fields: dict[str, Any]


class Objects:
    """Holds one object's text at a time, and at most as much again."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at, self._line = "", 0, 1
        self._read_more()
        self._in_array = self._text.lstrip().startswith("[")
        first_key = _FIRST_KEY.search(self._text) if self._in_array else None
        self._opening = re.compile(rf"\{{\s*{first_key[1]}\s*:") if first_key else _LINE_OPENING

    def __iter__(self) -> Iterator[Object | Damage]:
        while self._skip_to_value():
            line = self._line
            try:
                value = self._take_value()
            except (ValueError, RecursionError) as error:
                yield Damage(line, f"it is not valid JSON ({getattr(error, 'msg', error)})")
                self._recover(error)
            else:
                yield Object(line, value) if isinstance(value, dict) else Damage(line, "it is not an object")

    def _skip_to_value(self) -> bool:
        while True:
            between = _BETWEEN.match(self._text, self._at)
            self._move_to(between.end() if between else self._at)
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

    def _take_value(self) -> object:
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < _LONGEST_TOKEN
                if cut and len(self._text) - self._at >= LARGEST_OBJECT_CHARACTERS:
                    error.msg, error.pos = "one conversation may have at most 128 MB", len(self._text) - 1
                elif cut and self._read_more():
                    continue
                raise
            self._move_to(end)
            return value

    def _recover(self, error: Exception) -> None:
        """A torn line can swallow the next one, so lines are searched from its start."""
        fault = getattr(error, "pos", 0) if self._in_array else 0
        self._move_to(max(self._at + 1, fault - _LONGEST_TOKEN))
        while not (found := self._opening.search(self._text, self._at)):
            self._move_to(max(self._at, len(self._text) - 200))  # an opening may straddle two chunks
            if not self._read_more():
                self._move_to(len(self._text))
                return
        self._move_to(found.start())

    def _move_to(self, place: int) -> None:
        self._line += self._text.count("\n", self._at, place)
        self._at = place

    def _read_more(self) -> bool:
        """Doubles what is held, so that a large object is parsed only a few times."""
        if more := self._file.read(max(_CHUNK_CHARACTERS, len(self._text) - self._at)):
            kept = max(0, self._at - 1)  # for the line break before an opening
            self._text, self._at = self._text[kept:] + more, self._at - kept
        return bool(more)
