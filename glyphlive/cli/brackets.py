"""Tournaments as the command line shows them."""

import time

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import BracketChanged, Message
from glyphlive.cli.output import aside, console, plain, print_table, say
from glyphlive.cli.ratings import print_leaderboard
from glyphlive.datadir import Home
from glyphlive.ranking.records import Bracket, Match
from glyphlive.ranking.standings import stored_leaderboards
from glyphlive.ranking.tournaments import Report
from glyphlive.wording import dollars


def progress_bar(hub: Hub) -> Progress:
    """Where there is no terminal to draw it in, each result is a line."""
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    progress = Progress(*columns, console=aside, disable=not aside.is_terminal)
    task = progress.add_task("", total=None)

    def follow(message: Message) -> None:
        if isinstance(message, BracketChanged) and (bracket := message.bracket):
            playing = [_score_line(match) for matches in bracket.rounds for match in matches if match.playing]
            total, description = bracket.played + bracket.to_play, plain("".join(playing))
            if progress.disable and playing and bracket.played > progress.tasks[0].completed:
                aside.print(f"{bracket.played}/{total}  {description}")
            progress.update(task, completed=bracket.played, total=total, description=description)

    hub.subscribe(follow)
    return progress


def _score_line(match: Match) -> str:
    if match.by == "bye":
        return f"{match.first} has a bye"
    if not (match.first and match.second):
        return (
            f"{match.first or match.second} awaits an opponent" if match.first or match.second else "to come"
        )
    ties = f", {match.ties} tied" if match.ties else ""
    way = f" ({match.winner} by {match.by})" if match.by else ""
    return f"{match.first} {match.first_wins}-{match.second_wins} {match.second}{ties}{way}"


def print_report(report: Report, home: Home) -> None:
    bracket = report.bracket
    if bracket.format == "knockout":
        for number, matches in enumerate(bracket.rounds, 1):
            console.print(f"Round {number}", style="dim")
            for match in matches:
                console.print(f"  {plain(_score_line(match))}")
    else:
        rows = [
            [entrant.name + " (withdrawn)" * entrant.withdrawn, f"{entrant.points:g}", entrant.record]
            for entrant in bracket.entrants
        ]
        print_table(["entrant"], rows, ["points", "W-L-T"])
    console.print(f"\n{plain(_outcome(bracket))}. It has cost {dollars(report.spent_usd)}.", style="bold")
    board = stored_leaderboards(home.history, bracket.kind)[False]
    if {entrant.name for entrant in bracket.entrants} & {standing.name for standing in board.standings}:
        print()
        print_leaderboard(board)


def _outcome(bracket: Bracket) -> str:
    if bracket.state == "done":
        return f"{bracket.champion} won" if bracket.champion else "It ended level at the top"
    return f"{bracket.state.capitalize()} after {bracket.played} of {bracket.played + bracket.to_play} duels"


def print_list(reports: list[Report]) -> None:
    for report in reports:
        bracket, started = report.bracket, time.strftime("%Y-%m-%d %H:%M", time.localtime(report.created_at))
        what = f"{bracket.kind} {bracket.format.replace('_', ' ')} of {len(bracket.entrants)}"
        say(f"{bracket.id}  {started}  {what}  {_outcome(bracket)}")
    if not reports:
        print("No tournament has been held yet.")
