"""Code, highlighted a line at a time: only what is on screen is ever looked at."""

from functools import lru_cache

from glyphlive.duel.highlight import tokens
from glyphlive.duel.records import Kind
from glyphlive.ssh.paint.text import PLAIN, Line
from glyphlive.ssh.scene import theme

CONTEXT_CHARS = 200  # read to the left of the window, to learn whether it opens inside a string


def code_line(line: str, kind: Kind, left: int, cols: int) -> Line:
    """The part from character `left` on."""
    start = max(0, left - CONTEXT_CHARS)
    return _highlighted(line[start : left + cols].rstrip("\r"), kind, left - start)


@lru_cache(maxsize=1024)
def _highlighted(text: str, kind: Kind, hidden: int) -> Line:
    spans = []
    for token, style in tokens(text, kind):
        if shown := token[hidden:]:
            spans.append((shown.replace("\t", "  "), theme.CODE.get(style, PLAIN)))
        hidden = max(0, hidden - len(token))
    return tuple(spans)
