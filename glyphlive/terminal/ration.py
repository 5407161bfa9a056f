"""Bounds the CPU time that a script's output can take from the event loop.

Two characters can reset the screen and eight can print 65,535, so output earns the time that is spent on
it. What cannot be paid for is skipped, but for its end.
"""

import re
from collections.abc import Callable, Iterator
from time import monotonic, thread_time

from glyphlive.terminal.emulator import CANCEL

# What a character earns. The heaviest animations need 25 ns.
ON_THE_LOOP_S = 40e-9
IN_A_WORKER_S = 150e-9

PER_SKIPPED_CHAR_S = 5e-9
EARNED_PER_S = 0.1
MOST_SAVED_S = 0.04
MOST_CHARGED_S = 0.015  # for one slice, so that a hiccup of the machine never costs an honest script output
SLICE_CHARS = 2048
KEPT_OF_SKIPPED_CHARS = 256

_LONG_REPEAT = re.compile(r"([\[\x9b])[^@-~\x9b]{3,}+b")


class Ration:
    def __init__(self, write: Callable[[str], None], per_char_s: float) -> None:
        self._per_char_s = per_char_s
        self._write = write
        self._saved_s = MOST_SAVED_S
        self._earned_until = monotonic()
        self._skipped = ""

    def write(self, text: str) -> None:
        now = monotonic()
        self._earn((now - self._earned_until) * EARNED_PER_S)
        self._earned_until = now
        for start in range(0, len(text), SLICE_CHARS):
            whole = text[start : start + SLICE_CHARS]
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

    def _earn(self, seconds: float) -> None:
        self._saved_s = min(self._saved_s + seconds, MOST_SAVED_S)

    def _spend_on(self, text: str) -> None:
        self._earn(len(text) * self._per_char_s)
        started_s = thread_time()
        self._write(text)
        self._saved_s -= min(thread_time() - started_s, MOST_CHARGED_S)

    def _skip(self, text: str) -> None:
        self._earn(len(text) * PER_SKIPPED_CHAR_S)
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
