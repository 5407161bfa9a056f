"""The pages that a key puts in place of the stage: help, code, the leaderboard and the bracket."""

from glyphlive.duel.records import Duel
from glyphlive.ranking.records import Leaderboard
from glyphlive.ssh.paint.text import PLAIN, Line, centre, width, wrap
from glyphlive.ssh.scene import bars, theme
from glyphlive.ssh.scene.bracket import bracket_lines
from glyphlive.ssh.scene.leaderboard import leaderboard_lines
from glyphlive.ssh.scene.listing import listing_tiles
from glyphlive.ssh.scene.state import Moment, Offset, Scene, Tile, View, clamp, tile
from glyphlive.ssh.scene.theme import QUIET, STRONG

KEYS = {
    "a  b": "vote for A, or B; change it until the vote closes",
    "t  x": "vote for a tie, or that both are bad",
    "1  2": "one corner at full size; the arrows pan",
    "0": "both corners",
    "r": "replay the last duel",
    "space": "pause the replay, or go on",
    ",  .": "step a frame back, or forward",
    "c": "the code, logs, repair and all the measures",
    "l": "the leaderboard",
    "k": "the tournament's bracket",
    "m": "true colour, 256 colours or none",
    "esc": "back to the live show",
    "ctrl-l": "redraw",
    "q": "leave; so do ctrl-c and ctrl-d",
}
_SCROLL = ("↑↓", "scroll")


def help_scene(moment: Moment, view: View, cols: int, rows: int) -> Scene:
    lines: list[Line] = [((f"{key:>6}  ", STRONG), (action, PLAIN)) for key, action in KEYS.items()]
    lines += [(), ((f"Showing {view.depth}. In a browser: {moment.web_url}", QUIET),)]
    return _text_page(moment, view, "Keys", lines, [], cols, rows)


def leaderboard_scene(moment: Moment, view: View, board: Leaderboard | str, cols: int, rows: int) -> Scene:
    """A string says why there is no board."""
    kind, audience_only = view.board
    title = f"Leaderboard: {kind}, {'audience' if audience_only else 'all'} verdicts"
    lines = _notice(board, cols) if isinstance(board, str) else leaderboard_lines(board, cols - 2)
    keys = [_SCROLL, ("←→", "kind of duel"), ("v", "all verdicts" if audience_only else "audience only")]
    return _text_page(moment, view, title, lines, keys, cols, rows)


def bracket_scene(moment: Moment, view: View, cols: int, rows: int) -> Scene:
    bracket = moment.bracket
    if bracket is None:
        return _text_page(
            moment, view, "Tournament", _notice("No tournament is being held.", cols), [], cols, rows
        )
    best_of = f", best of {bracket.best_of}" * (bracket.best_of > 1)
    title = f"Tournament: {bracket.format.replace('_', ' ')}{best_of}, {bracket.state}"
    return _text_page(moment, view, title, bracket_lines(bracket, cols - 2), [_SCROLL], cols, rows)


def code_scene(moment: Moment, view: View, duel: Duel | str, cols: int, rows: int) -> Scene:
    """A string says why there is no duel."""
    if isinstance(duel, str):
        return _text_page(moment, view, "Code", _notice(duel, cols), [], cols, rows)
    tiles, reach = listing_tiles(duel, view.focus, view.offset or (0, 0), cols, rows - 3)
    return _page(moment, view, "Code", tiles, reach, [("←↑↓→", "scroll"), ("1 2", "corner")], cols, rows)


def _notice(text: str, cols: int) -> list[Line]:
    return [((line, QUIET),) for line in wrap(text, cols - 2, 3)]


def _text_page(
    moment: Moment,
    view: View,
    title: str,
    lines: list[Line],
    keys: list[tuple[str, str]],
    cols: int,
    rows: int,
) -> Scene:
    body_rows = rows - 4
    reach = max(0, len(lines) - body_rows), 0
    top, _ = clamp(view.offset or (0, 0), reach)
    left = max(1, (cols - max(map(width, lines), default=0)) // 2)
    body = tile(2, left, lines[top : top + body_rows], cols - 1 - left, body_rows)
    return _page(moment, view, title, [body], reach, keys, cols, rows)


def _page(
    moment: Moment, view: View, title: str, body: list[Tile], reach: Offset, keys: list[tuple[str, str]],
    cols: int, rows: int,
) -> Scene:  # fmt: skip
    """The banner stays, so that nobody misses a vote for reading."""
    inner = cols - 2
    hints = centre(theme.hints([*keys, ("esc", "back"), ("q", "quit")], inner), inner)
    tiles = [
        tile(0, 1, [bars.header(moment, inner, ((title, STRONG),))], inner),
        *body,
        tile(rows - 2, 1, [bars.banner(moment, view, moment.duel, inner), hints], inner, 2),
    ]
    return Scene(cols, rows, tiles, (), clamp(view.offset or (0, 0), reach), reach)
