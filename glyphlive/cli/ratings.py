import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.table import Table

from glyphlive.cli.options import ConfigFile, Data, console, plain, print_json
from glyphlive.datadir import Home
from glyphlive.duel.records import Kind
from glyphlive.errors import BadInput
from glyphlive.money import dollars
from glyphlive.ranking.export import leaderboard_csv
from glyphlive.ranking.ratings import rate
from glyphlive.ranking.records import Leaderboard, Standing
from glyphlive.ranking.standings import stored_leaderboards
from glyphlive.ranking.votes import read_votes
from glyphlive.store import Store

_RECORD: dict[str, Callable[[Standing], str]] = {
    "rating": lambda s: f"{s.rating:.0f}",
    "95% interval": lambda s: f"{s.low:.0f} to {s.high:.0f}",
    "W-L-T": lambda s: f"{s.wins}-{s.losses}-{s.ties}",
}
_ANSWERS: dict[str, Callable[[Standing], str]] = {
    "failed": lambda s: "" if s.failure_rate is None else f"{s.failure_rate:.0%}",
    "errors": lambda s: "" if s.provider_error_rate is None else f"{s.provider_error_rate:.0%}",
    "answer": lambda s: "" if s.answer_s is None else f"{s.answer_s:.1f} s",
    "cost": lambda s: "" if s.cost_usd is None else "~" * s.cost_estimated + dollars(s.cost_usd),
}


def command(
    votes: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Rate this file's left, right and winner columns instead."),
    ] = None,
    kind: Annotated[Kind, typer.Option(help="Each kind of duel has its own ratings.")] = "terminal",
    audience_only: Annotated[
        bool, typer.Option("--audience-only", help="Count only the duels that votes decided.")
    ] = False,
    data: Data = None,
    config: ConfigFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the standings as JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")] = False,
) -> None:
    """Show Bradley-Terry ratings on the Elo scale, with 95% intervals."""
    if as_json and as_csv:
        raise BadInput("Choose one of --json and --csv.")
    if votes:
        board = _rate_file(votes)
    else:
        with closing(Store(Home.open(data, config).history)) as store:
            board = stored_leaderboards(store.path, kind)[audience_only]
    if as_json:
        print_json(board.standings)
    elif as_csv:
        sys.stdout.buffer.write(leaderboard_csv(board))
    else:
        print_leaderboard(board)


def print_leaderboard(board: Leaderboard) -> None:
    if board.standings:
        figures = _RECORD | _ANSWERS if board.tallies else _RECORD
        rows = [
            [f"{rank}. {standing.name}", *(figure(standing) for figure in figures.values())]
            for rank, standing in enumerate(board.standings, 1)
        ]
        print_table(["name", *figures], rows)
    else:
        judge = "The audience has decided no" if board.audience_only else "There is no verdict yet on any"
        print(f"{judge} {board.kind} duel between two models. House and supplied scripts are not rated.")
    if board.kind != "terminal" and board.tallies:
        rows = [[str(cell) for cell in msgspec.structs.astuple(tally)] for tally in board.tallies]
        print()
        print_table([f"{board.kind} shaders", "compiled first time", "repaired", "failed"], rows)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """A name, then figures. Only the name wraps."""
    table = Table(box=None, header_style="dim", pad_edge=False, collapse_padding=True)
    table.add_column(header[0], overflow="fold")
    for title in header[1:]:
        table.add_column(title, justify="right", no_wrap=True)
    for name, *figures in rows:
        table.add_row(plain(name), *figures)
    console.print(table)


def _rate_file(path: Path) -> Leaderboard:
    games, mirrored = read_votes(path)
    if mirrored:
        print(f"Rows left out for having the same name on both sides: {mirrored:,}.", file=sys.stderr)
    standings, meetings = rate(games)
    return Leaderboard(kind="terminal", audience_only=True, standings=standings, meetings=meetings)
