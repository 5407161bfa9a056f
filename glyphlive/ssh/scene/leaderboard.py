"""The leaderboard, as lines of text."""

from glyphlive.ranking.captions import ANSWERS, RECORD
from glyphlive.ranking.records import Leaderboard, Standing, Tally
from glyphlive.ssh.paint.text import PLAIN, Line, cells, fill, wrap
from glyphlive.ssh.scene.theme import CORNER, QUIET, STRONG

MOST_STANDINGS = 200
_NARROWEST_NAME, _WIDEST_NAME = 22, 40
_PLOT_COLS = 30


def leaderboard_lines(board: Leaderboard, cols: int) -> list[Line]:
    """Shader duels also get their tally of compiles."""
    tallies = board.tallies[:MOST_STANDINGS] if board.kind != "terminal" else []
    return _ratings(board.standings[:MOST_STANDINGS], cols) + (_tallies(tallies, cols) if tallies else [])


def _tallies(tallies: list[Tally], cols: int) -> list[Line]:
    name_cols = max(4, min(cols - 34, _name_cols([tally.name for tally in tallies])))
    rows = [(tally.name, tally.first_time, tally.repaired, tally.failed, PLAIN) for tally in tallies]
    return [()] + [
        ((f"    {fill(name, name_cols)}{first:>12}{repaired:>10}{failed:>8}", style),)
        for name, first, repaired, failed, style in [
            ("compiled", "first time", "repaired", "failed", QUIET),
            *rows,
        ]
    ]


def _name_cols(names: list[str]) -> int:
    return max(len("compiled"), min(_WIDEST_NAME, max(len(cells(name)) for name in names)))


def _ratings(standings: list[Standing], cols: int) -> list[Line]:
    if not standings:
        notice = "No models are rated here yet. House and supplied scripts do not count."
        return [((line, QUIET),) for line in wrap(notice, cols, 5)]
    columns: list[list[str]] = []
    wanted = _name_cols([standing.name for standing in standings])
    least = min(wanted, _NARROWEST_NAME)
    spare = cols - 4 - least
    for title, figure in (RECORD | ANSWERS).items():
        column = [title, *map(figure, standings)]
        size = max(map(len, column)) + 2
        if size <= spare or not columns:
            columns.append([text.rjust(size) for text in column])
            spare -= size
    name_cols = max(4, min(wanted, least + spare))
    plotted = spare + least - name_cols >= _PLOT_COLS + 2
    span = min(s.low for s in standings), max(s.high for s in standings)
    head, *rows = zip(*columns, strict=True)
    lines: list[Line] = [((f"    {fill('model', name_cols)}{''.join(head)}", QUIET),)]
    for rank, (standing, (rating, *rest)) in enumerate(zip(standings, rows, strict=True), 1):
        line: Line = (f"{rank:>3} ", QUIET), (fill(standing.name, name_cols), PLAIN), (rating, STRONG)
        lines.append((*line, ("".join(rest), PLAIN), *(_interval(standing, *span) if plotted else ())))
    return lines


def _interval(standing: Standing, lowest: float, highest: float) -> Line:
    low, rating, high = (
        round((value - lowest) / (highest - lowest or 1) * (_PLOT_COLS - 1))
        for value in (standing.low, standing.rating, standing.high)
    )
    return ((f"  {' ' * low}{'─' * (rating - low)}●{'─' * (high - rating)}", CORNER["a"]),)
