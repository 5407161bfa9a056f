"""How well a script treats its terminal: malformed sequences, wipes, scrolling, and what it leaves behind."""

import re
from itertools import accumulate

from glyphlive.terminal.screen import Screen
from glyphlive.terminal.snapshot import Mode, Snapshot

# By the grammar alone `ESC[NaN` and `ESC[undefined` are well formed, so the commands are listed.
_BROKEN_SEQUENCE = re.compile(
    r"""\x1b(?!
        \[ [<=>?]? [0-9;:]*+ (?:
          m | (?!undefined|null|Infinity) [@A-MPSTXZ`a-ilnq-u] | [ !"$] [pq] | [ !"$]?\Z
        )
      | [\]P^_] [^\a\x1b]*+ (?: \a | \x1b\\ | \x1b?\Z )
      | [()*+#%] (?: [0-9@A-Z] | \Z )
      | [78=>DEHMNOcno\\] | \Z
    )""",
    re.VERBOSE,
)
_COLOUR_OVER_255 = re.compile(
    r";(?=[2-9][5-9]|[3-9]|\d{4})(?:25[6-9]|2[6-9]\d|[3-9]\d\d|\d{4})[0-9;]{0,40}+m"
)
_ESCAPE_SPELLED_OUT = re.compile(r"\\(?:x1[bB]|033|u001[bB]|e)\[")
_WIPE = re.compile(r"\x1b(?:c|\[[0-3]?J)")
_UP_TO_FRESH_SCREEN = re.compile(r".*\x1b(?:c|\[\?(?:1049|1047|47)[hl])", re.DOTALL)
_SCROLL_ON_PURPOSE = re.compile(r"\x1b(?:M|\[\d*+[LMST])")


def count_malformed(text: str) -> int:
    """A sequence that the end of `text` cuts short is not counted."""
    return sum(
        len(pattern.findall(text)) for pattern in (_BROKEN_SEQUENCE, _COLOUR_OVER_255, _ESCAPE_SPELLED_OUT)
    )


def length_until_barest(reads: list[str], frame: str) -> int:
    """How much of a frame has come when a viewer sees least: up to the read that wipes, else the first."""
    wipe = _WIPE.search(frame)
    return next(end for end in accumulate(map(len, reads)) if not wipe or end >= wipe.end())


def feed_and_notice_scrolling(screen: Screen, text: str) -> bool:
    """Whether text ran off the bottom and pushed the screen up, with no sign that the script meant it to."""
    fresh = match.end() if (match := _UP_TO_FRESH_SCREEN.match(text)) else 0
    screen.feed(text[:fresh])
    if not screen.feed_watching_bottom_row(text[fresh:]):
        return False
    return not (_SCROLL_ON_PURPOSE.search(text) or screen.snapshot().has_scroll_region)


def is_restored(snapshot: Snapshot) -> bool:
    """Whether a shell could carry on as if nothing had happened."""
    cursor = snapshot.shown.cursor
    modes = snapshot.modes & (Mode.CURSOR_VISIBLE | Mode.WRAP | Mode.INSERT | Mode.ORIGIN)
    left_behind = snapshot.read_hidden, snapshot.has_scroll_region, snapshot.recoloured, cursor.pen.any()
    return modes == Mode.CURSOR_VISIBLE | Mode.WRAP and not any(left_behind)
