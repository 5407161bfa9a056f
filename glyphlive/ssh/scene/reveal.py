"""The reveal: each pane counts up its share of the vote in large figures, and then gives the name."""

from msgspec.structs import replace

from glyphlive.duel.records import Corner, Corners, Duel, Side
from glyphlive.ssh.paint.text import PLAIN, Line, wrap
from glyphlive.ssh.scene import theme
from glyphlive.ssh.scene.corner import middle

COUNTED_BY = 0.4  # of the reveal's length

# Three rows each, in half blocks.
_FIGURES = dict(zip("0123456789%", zip(
    ("█▀█", "▄█ ", "▀▀█", "▀▀█", "█ █", "█▀▀", "█▀▀", "▀▀█", "█▀█", "█▀█", "▀ █"),
    ("█ █", " █ ", "█▀▀", " ▀█", "▀▀█", "▀▀█", "█▀█", "  █", "█▀█", "▀▀█", "▄▀ "),
    ("▀▀▀", "▀▀▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀", "▀ ▀"),
    strict=True,
), strict=True))  # fmt: skip
_DOUBLED = {" ": ("  ", "  "), "▀": ("██", "  "), "▄": ("  ", "██"), "█": ("██", "██")}
_ROWS_FOR_DOUBLED = 14


def counted_share(duel: Duel, progress: float) -> float:
    return min(1, progress / COUNTED_BY) if any((duel.votes or {}).values()) else 1


def while_counting(duel: Duel) -> Duel:
    """The duel as its frames show it until the count is over: with no names and no winner."""
    corners = Corners(*(Corner(name="", status=corner.status) for corner in duel.corners))
    return replace(duel, corners=corners, verdict=None)


def reveal_card(duel: Duel, side: Side, progress: float, cols: int, rows: int) -> list[Line]:
    style, votes = theme.CORNER[side], duel.votes or {}
    counted = counted_share(duel, progress)
    lines: list[Line] = []
    if total := sum(votes.values()):
        share = votes.get(side, 0) / total * (1 - (1 - counted) ** 3)
        lines += [((text, style),) for text in _large(f"{share:.0%}", rows >= _ROWS_FOR_DOUBLED)]
    names = wrap(duel.corners[side].name, cols, 2 if rows > 8 else 1)
    lines += [((name if counted == 1 else "", theme.STRONG),) for name in names]
    won = counted == 1 and duel.verdict is not None and duel.verdict.winner == side
    lines += [()] * (rows > 6) + [theme.badge("★ WINNER ★", style) if won else (("", PLAIN),)]
    return middle(lines, cols, rows)


def _large(text: str, doubled: bool) -> list[str]:
    lines = [" ".join(_FIGURES[char][row] for char in text) for row in range(3)]
    if doubled:
        return ["".join(_DOUBLED[char][half] for char in line) for line in lines for half in (0, 1)]
    return lines
