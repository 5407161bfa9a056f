"""The main scene: a duel in its two panes, or the lobby between duels."""

from glyphlive.duel.records import SIDES, Corner, Duel, Side
from glyphlive.limits import COLS, ROWS
from glyphlive.ssh.paint.text import PLAIN, Line, centre, shorten, wrap
from glyphlive.ssh.scene import bars, corner, theme
from glyphlive.ssh.scene.layout import Layout
from glyphlive.ssh.scene.reveal import counted_share, reveal_card, while_counting
from glyphlive.ssh.scene.state import Bill, Framing, Moment, Pane, Scene, Tile, View, clamp, tile
from glyphlive.ssh.scene.theme import CORNER, QUIET, STRONG

DIED_AT_ONCE_S = 0.5

_ALWAYS = [("?", "help"), ("q", "quit")]
_WORDMARK = (
    ("    █         █   ", "█ ▀        "),
    ("█▀█ █ █ █ █▀█ █▀█ ", "█ █ █ █ ███"),
    ("▀▀█ ▀ ▀▀█ █▀▀ ▀ ▀ ", "▀ ▀  ▀  ▀▀▀"),
    ("▀▀▀   ▀▀▀ ▀       ", "           "),
)


def stage_scene(moment: Moment, view: View, duel: Duel, bill: Bill, layout: Layout) -> Scene:
    reach = (ROWS - layout.pane_rows, COLS - layout.pane_cols) if layout.cropped else (0, 0)
    start = (0, 0) if _is_error_text(duel.corners[layout.sides[0]]) else (reach[0] // 2, reach[1] // 2)
    offset = clamp(view.offset or start, reach)
    revealing = moment.reveal is not None and not bill.replay
    counting = revealing and counted_share(duel, moment.reveal or 0) < 1
    caption = " ".join(filter(None, [bill.caption, _arrows(offset, reach)]))
    tiles = _surround(moment, view, duel, bill, layout, counting)
    panes = []
    for side in layout.sides:
        top, left = layout.corner_at(side)
        cols, rows = layout.pane_cols, layout.pane_rows
        pictured = side in bill.sides and not revealing
        label = caption if pictured else ""
        if not layout.banner and duel.phase == "voting":
            label = "✓ your vote" if view.choice == side else f"press {side} to vote"
        tiles += corner.frame(while_counting(duel) if counting else duel, side, label, top, left, cols, rows)
        if pictured:
            pan = offset if layout.cropped else (0, 0) if _is_error_text(duel.corners[side]) else None
            panes.append(Pane(top + 1, left + 1, Framing(side, cols, rows, pan)))
        else:
            tiles.append(
                tile(top + 1, left + 1, _card(moment, duel, side, revealing, cols, rows), cols, rows)
            )
        if layout.notes:
            notes = [] if revealing else corner.notes(duel, side, pictured, cols, layout.notes)
            tiles.append(tile(top + rows + 2, left + 1, notes, cols, layout.notes))
    return Scene(layout.cols, layout.rows, tiles, tuple(panes), offset, reach)


def _is_error_text(corner: Corner) -> bool:
    """A script that died at once left Node's complaint at the top left, which scaling would garble."""
    return corner.status == "ERROR" and (corner.duration_s or 0) < DIED_AT_ONCE_S


def _arrows(offset: tuple[int, int], reach: tuple[int, int]) -> str:
    """Where there is more to see."""
    more = {"←": offset[1] > 0, "↑": offset[0] > 0, "↓": offset[0] < reach[0], "→": offset[1] < reach[1]}
    return "".join(arrow for arrow, there in more.items() if there)


def _card(moment: Moment, duel: Duel, side: Side, revealing: bool, cols: int, rows: int) -> list[Line]:
    if revealing:
        return reveal_card(duel, side, moment.reveal or 0, cols, rows)
    return corner.card(duel, side, moment.composing[SIDES.index(side)], cols, rows)


def _surround(
    moment: Moment, view: View, duel: Duel, bill: Bill, layout: Layout, counting: bool
) -> list[Tile]:
    cols = layout.cols - 2
    prompt = wrap(" ".join(duel.prompt[: cols * 8].split()), cols, layout.prompt)
    keys = centre(theme.hints(_keys(moment, view, bill, layout), cols), cols)
    banner = (
        centre((("And the votes say…", STRONG),), cols) if counting else bars.banner(moment, view, duel, cols)
    )
    parts: list[tuple[int, int, list[Line]]] = [
        (0, layout.header, [bars.header(moment, cols, bars.duel_title(duel, moment.bracket, bill.replay))]),
        (layout.header, layout.prompt, [((line, PLAIN),) for line in prompt]),
        (layout.rows - layout.keys - 1, layout.banner, [banner]),
        (layout.rows - 1, layout.keys, [keys]),
    ]
    return [tile(top, 1, lines, cols, rows) for top, rows, lines in parts if rows]


def _keys(moment: Moment, view: View, bill: Bill, layout: Layout) -> list[tuple[str, str]]:
    zoom = [("0", "both")] if view.focus else [("1 2", "zoom")]
    pan = [("←↑↓→", "pan")] if layout.cropped else []
    if bill.replay:
        return [("space", "pause"), (", .", "step"), ("esc", "live"), *zoom, *pan, *_ALWAYS]
    return [*zoom, *pan, ("r", "replay"), ("c", "code"), *_rankings(moment), ("m", "colours"), *_ALWAYS]


def _rankings(moment: Moment) -> list[tuple[str, str]]:
    return [("k", "bracket")] * (moment.bracket is not None) + [("l", "leaderboard")]


def lobby_scene(moment: Moment, view: View, cols: int, rows: int) -> Scene:
    cols -= 2
    wordmark: list[Line] = [((glyph, CORNER["a"]), (live, CORNER["b"])) for glyph, live in _WORDMARK]
    lines: list[Line] = [
        *([*wordmark, ()] if rows >= 16 and cols >= 30 else [theme.LOGO]),
        ((shorten("One prompt, two models, two live terminals.", cols), PLAIN),),
        *[()] * (rows >= 12),
        ((shorten("Waiting for the next duel", cols), STRONG),),
        ((f"{moment.watching:,} watching", QUIET),),
        *[()] * (rows >= 12),
        ((shorten(moment.web_url, cols), QUIET),),
    ]
    keys = theme.hints([("r", "replay the last duel"), *_rankings(moment), *_ALWAYS], cols)
    return Scene(cols + 2, rows, [
        tile(0, 1, corner.middle(lines, cols, rows - 2), cols, rows - 2),
        tile(rows - 2, 1, [bars.banner(moment, view, None, cols), centre(keys, cols)], cols, 2),
    ])  # fmt: skip


def too_small_scene(cols: int) -> Scene:
    notice = "Window too small; q quits"
    cols = min(cols, len(notice))
    return Scene(cols, 1, [tile(0, 0, [((notice if cols == len(notice) else "Too small", PLAIN),)], cols)])
