"""Frames as the script meant them, which is what the measures judge.

A pause or a timer can end a frame between a clear and the drawing that follows it. Left so, a still picture
that is cleared and drawn again and again would seem to move.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from glyphlive.terminal.frames import LONGEST_FRAME_S, PAUSE_S, group_reads

Reads = list[tuple[float, str]]

_CLEAR = re.compile(r"\x1b(?:c|\[[02]?J)")  # console.clear() goes home, and erases onward in a second write


def redraws(events: Iterable[tuple[float, str]]) -> Iterator[Reads]:
    carried: Reads = []
    for reads, following in pairwise(chain(group_reads(events), [[]])):
        reads, carried = carried + reads, []
        if following and (clear := _last_clear(reads)):
            index, at = clear
            t, text = reads[index]
            resumed_s = following[0][0]
            unbroken = resumed_s - reads[-1][0] < PAUSE_S
            if resumed_s - t < LONGEST_FRAME_S and (unbroken or not _last_clear(following)):
                reads, carried = [*reads[:index], (t, text[:at])], [(t, text[at:]), *reads[index + 1 :]]
        if any(text for _, text in reads):
            yield reads


def _last_clear(reads: Reads) -> tuple[int, int] | None:
    """Which read, and where in it."""
    for index in reversed(range(len(reads))):
        text = reads[index][1]
        if ("J" in text or "c" in text) and (found := list(_CLEAR.finditer(text))):
            return index, found[-1].start()
    return None
