import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from glyphlive.cli.options import ConfigFile, Data
from glyphlive.cli.output import print_json, print_table
from glyphlive.datadir import Home
from glyphlive.duel.records import Kind
from glyphlive.errors import BadInput
from glyphlive.ranking.captions import ANSWERS, RECORD
from glyphlive.ranking.export import leaderboard_csv
from glyphlive.ranking.ratings import rate
from glyphlive.ranking.records import Leaderboard
from glyphlive.ranking.standings import stored_leaderboards
from glyphlive.ranking.votes import read_votes
from glyphlive.store import Store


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
        figures = RECORD | ANSWERS if board.tallies else RECORD
        rows = [
            [f"{rank}. {standing.name}", *(figure(standing) for figure in figures.values())]
            for rank, standing in enumerate(board.standings, 1)
        ]
        print_table(["name"], rows, figures)
    else:
        judge = "The audience has decided no" if board.audience_only else "There is no verdict yet on any"
        print(f"{judge} {board.kind} duel between two models. House and supplied scripts are not rated.")
    if board.kind != "terminal" and board.tallies:
        print()
        outcomes = ["compiled first time", "repaired", "failed"]
        print_table([f"{board.kind} shaders"], map(msgspec.structs.astuple, board.tallies), outcomes)


def _rate_file(path: Path) -> Leaderboard:
    games, mirrored = read_votes(path)
    if mirrored:
        print(f"Rows left out for having the same name on both sides: {mirrored:,}.", file=sys.stderr)
    standings, meetings = rate(games)
    return Leaderboard(kind="terminal", audience_only=True, standings=standings, meetings=meetings)
