"""The leaderboard and the tournament's bracket, as lines of text."""

from collections.abc import Callable

from glyphlive.ranking.records import Bracket, Leaderboard, Match, Standing
from glyphlive.ssh.paint.text import PLAIN, Line, Style, cells, shorten, wrap
from glyphlive.ssh.scene.theme import CORNER, GOOD, QUIET, STRONG, WARN

MOST_STANDINGS = 200
_NARROWEST_NAME, _WIDEST_NAME = 22, 40
_PLOT_COLS = 30

# In the order that they are kept as the window narrows.
_FIGURES: dict[str, Callable[[Standing], str]] = {
    "rating": lambda s: f"{s.rating:.0f}",
    "95% interval": lambda s: f"{s.low:.0f} to {s.high:.0f}",
    "W-L-T": lambda s: f"{s.wins}-{s.losses}-{s.ties}",
    "failed": lambda s: "n/a" if s.failure_rate is None else f"{s.failure_rate:.0%}",
    "answer": lambda s: "n/a" if s.answer_s is None else f"{s.answer_s:.1f} s",
    "cost": lambda s: "n/a" if s.cost_usd is None else f"${s.cost_usd:.4f}",
}


def leaderboard_lines(board: Leaderboard, cols: int) -> list[Line]:
    standings = board.standings[:MOST_STANDINGS]
    if not standings:
        notice = "No models are rated here yet. House and supplied scripts do not count."
        return [((line, QUIET),) for line in wrap(notice, cols, 5)]
    columns: list[list[str]] = []
    spare = cols - 4 - _NARROWEST_NAME
    for title, figure in _FIGURES.items():
        column = [title, *map(figure, standings)]
        size = max(map(len, column)) + 2
        if size <= spare or not columns:
            columns.append([text.rjust(size) for text in column])
            spare -= size
    name_cols = max(4, min(_WIDEST_NAME, _NARROWEST_NAME + spare))
    plotted = spare + _NARROWEST_NAME - name_cols >= _PLOT_COLS + 2
    span = min(s.low for s in standings), max(s.high for s in standings)
    head, *rows = zip(*columns, strict=True)
    lines: list[Line] = [((f"    {_fill('model', name_cols)}{''.join(head)}", QUIET),)]
    for rank, (standing, (rating, *rest)) in enumerate(zip(standings, rows, strict=True), 1):
        line: Line = (f"{rank:>3} ", QUIET), (_fill(standing.name, name_cols), PLAIN), (rating, STRONG)
        lines.append((*line, ("".join(rest), PLAIN), *(_interval(standing, *span) if plotted else ())))
    return lines


def _interval(standing: Standing, lowest: float, highest: float) -> Line:
    low, rating, high = (
        round((value - lowest) / (highest - lowest or 1) * (_PLOT_COLS - 1))
        for value in (standing.low, standing.rating, standing.high)
    )
    return ((f"  {' ' * low}{'─' * (rating - low)}●{'─' * (high - rating)}", CORNER["a"]),)


def _fill(text: str, cols: int) -> str:
    text = shorten(text, cols)
    return text + " " * (cols - len(cells(text)))


def bracket_lines(bracket: Bracket, cols: int) -> list[Line]:
    """A knockout is drawn as a tree where there is room. Otherwise it is listed round by round."""
    name_cols = min(_WIDEST_NAME, cols // (len(bracket.rounds) + 1) - 6)
    as_tree = bracket.format == "knockout" and name_cols >= 12
    return _tree(bracket, name_cols) if as_tree else _rounds(bracket, min(_WIDEST_NAME, (cols - 12) // 2))


def _entrant(match: Match, name: str | None, missing: str) -> tuple[str, Style]:
    if name is None:
        return missing, QUIET
    return (
        name,
        WARN if match.playing else PLAIN if not match.winner else GOOD if name == match.winner else QUIET,
    )


def _rounds(bracket: Bracket, name_cols: int) -> list[Line]:
    lines: list[Line] = (
        [((f"★ {shorten(bracket.champion, name_cols * 2)}", GOOD),), ()] if bracket.champion else []
    )
    for number, matches in enumerate(bracket.rounds, 1):
        lines.append(((f"Round {number}", STRONG),))
        for match in matches:
            missing = "bye" if match.winner else "…"
            first, second = (_entrant(match, name, missing) for name in (match.first, match.second))
            lines.append((
                ("▶ " if match.playing else "  ", WARN), (_fill(first[0], name_cols), first[1]),
                (f" {match.first_wins} - {match.second_wins}  ", QUIET),
                (_fill(second[0], name_cols), second[1]),
            ))  # fmt: skip
        lines.append(())
    return lines


def _tree(bracket: Bracket, name_cols: int) -> list[Line]:
    """Each round is a column. Its entrants stand twice as far apart as those of the round before."""
    size = name_cols + 6
    rows: list[dict[int, Line]] = [{} for _ in range(2 ** (len(bracket.rounds) + 1) - 1)]
    for depth, matches in enumerate(bracket.rounds):
        half = 2**depth
        for index, match in enumerate(matches):
            joint = (index * 4 + 2) * half - 1
            for row in range(joint - half, joint + half):
                rows[row][depth] = ((("├ " if row == joint else "│ ").rjust(size), QUIET),)
            ends = ((-half, match.first, match.first_wins, "┐"), (half, match.second, match.second_wins, "┘"))
            for step, name, wins, bend in ends:
                text, style = _entrant(match, name, "…" if depth else "bye")
                score = f"{wins:>2}" if match.first and match.second else "  "
                rows[joint + step][depth] = (
                    (_fill(text, name_cols), style),
                    (score, style),
                    (f" ─{bend} ", QUIET),
                )
    champion = f"★ {shorten(bracket.champion, name_cols)}" if bracket.champion else "…"
    rows[len(rows) // 2][len(bracket.rounds)] = ((champion, GOOD if bracket.champion else QUIET),)
    blank = ((" " * size, PLAIN),)
    return [
        tuple(span for depth in range(max(row, default=0) + 1) for span in row.get(depth, blank))
        for row in rows
    ]
