"""Bounds the CPU time that a script's output can take from the event loop.

Two characters can reset the screen and eight can print 65,535, so output earns the time that is spent on
it. What cannot be paid for is skipped, but for its end.
"""

import re
from collections.abc import Callable, Iterator
from time import monotonic, thread_time

from glyphlive.terminal.emulator import CANCEL

EARNED_PER_CHAR_S = 40e-9  # several times what the heaviest animations need
EARNED_PER_S = 0.1
MOST_SAVED_S = 0.04
MOST_CHARGED_S = 0.015  # for one slice, so that a hiccup of the machine never costs an honest script output
SLICE_CHARS = 2048
KEPT_OF_SKIPPED_CHARS = 256

_LONG_REPEAT = re.compile(r"([\[\x9b])[^@-~\x9b]{3,}+b")


class Ration:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._saved_s = MOST_SAVED_S
        self._earned_until = monotonic()
        self._skipped = ""

    def write(self, text: str) -> None:
        now = monotonic()
        self._saved_s += (now - self._earned_until) * EARNED_PER_S
        self._earned_until = now
        for start in range(0, len(text), SLICE_CHARS):
            whole = text[start : start + SLICE_CHARS]
            self._saved_s = min(self._saved_s + len(whole) * EARNED_PER_CHAR_S, MOST_SAVED_S)
            for piece in _cut_after_long_repeats(whole):
                if self._saved_s <= 0:
                    break
                self.catch_up()
                self._spend_on(piece)
                whole = whole[len(piece) :]
            if whole:
                self._skip(whole)

    def catch_up(self) -> None:
        """Writes the end of what was skipped, which is where a script tidies up."""
        if self._skipped:
            skipped, self._skipped = self._skipped, ""
            self._spend_on(_LONG_REPEAT.sub(r"\1b", skipped))

    def _spend_on(self, text: str) -> None:
        started_s = thread_time()
        self._write(text)
        self._saved_s -= min(thread_time() - started_s, MOST_CHARGED_S)

    def _skip(self, text: str) -> None:
        self._skipped += text
        if len(self._skipped) > KEPT_OF_SKIPPED_CHARS:
            end = self._skipped[-KEPT_OF_SKIPPED_CHARS:]
            self._skipped = CANCEL + end[max(end.find("\x1b"), 0) :]


def _cut_after_long_repeats(text: str) -> Iterator[str]:
    """One can take milliseconds, and a slice can hold hundreds."""
    start = 0
    for repeat in _LONG_REPEAT.finditer(text) if "b" in text else ():
        yield text[start : repeat.end()]
        start = repeat.end()
    if start < len(text):
        yield text[start:]
