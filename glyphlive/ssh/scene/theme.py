"""The look of everything around the panes. Text keeps the terminal's colours, so light themes work too."""

from glyphlive.duel.records import Side
from glyphlive.ssh.paint.text import PLAIN, Line, Style, width
from glyphlive.terminal.grid import BOLD, INVERSE, RGB

STRONG = Style(attrs=BOLD)
QUIET = Style(RGB | 0x7F8B9B)
GOOD = Style(RGB | 0x2FBF71, attrs=BOLD)
WARN = Style(RGB | 0xE0A018, attrs=BOLD)
BAD = Style(RGB | 0xF2555A, attrs=BOLD)
CORNER: dict[Side, Style] = {"a": Style(RGB | 0x14C3E0), "b": Style(RGB | 0xE84FE0)}

CODE = {
    "keyword": Style(RGB | 0xC678DD),
    "builtin": Style(RGB | 0x4FA3F0),
    "string": Style(RGB | 0x5FB363),
    "number": Style(RGB | 0xD9913F),
    "comment": QUIET,
}

LOGO: Line = (("glyph", CORNER["a"]._replace(attrs=BOLD)), ("live", CORNER["b"]._replace(attrs=BOLD)))


def bold(style: Style) -> Style:
    return style._replace(attrs=BOLD)


def badge(text: str, style: Style) -> Line:
    """Inverse rather than a background, so that it stands out with no colour too."""
    return ((f" {text} ", style._replace(attrs=BOLD | INVERSE)),)


def hints(pairs: list[tuple[str, str]], cols: int) -> Line:
    """Keys and what they do. Those in the middle are dropped first; the last two always stay."""
    parts = [((key, STRONG), (f" {action}", QUIET), ("  ", PLAIN)) for key, action in pairs]
    while len(parts) > 2 and sum(map(width, parts)) - 2 > cols:
        del parts[-3]
    return tuple(span for part in parts for span in part)[:-1]


def bar(share: float, cols: int, style: Style) -> Line:
    filled = round(share * cols)
    return ("━" * filled, style), ("─" * (cols - filled), QUIET)
