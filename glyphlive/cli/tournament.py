import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from glyphlive.cli.brackets import print_list, print_report, progress_bar
from glyphlive.cli.loop import run
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import aside, plain, print_json
from glyphlive.datadir import Home
from glyphlive.duel.contestants import parse_contestant
from glyphlive.duel.records import Kind
from glyphlive.errors import BadInput
from glyphlive.ranking.costs import Estimate
from glyphlive.ranking.plans import BEST_OF, Amendment, Plan, Tournament, read_prompts
from glyphlive.ranking.tournaments import Report

PAUSED_STATUS = 3


def command(
    entrants: Annotated[
        list[str] | None, typer.Argument(help="Each is PROVIDER/MODEL, house/NAME or file:PATH.")
    ] = None,
    knockout: Annotated[bool, typer.Option("--knockout", help="A bracket, not a round robin.")] = False,
    best_of: Annotated[int, typer.Option(min=1, max=BEST_OF, help="Duels in a knockout's match.")] = 1,
    seeding: Annotated[Literal["rating", "given"], typer.Option(help="The order of the seeds.")] = "rating",
    kind: Annotated[Kind, typer.Option(help="What the entrants write.")] = "terminal",
    prompt: Annotated[
        list[str] | None, typer.Option(help="Text or a preset's title; repeat it. By default every preset.")
    ] = None,
    prompts: Annotated[Path | None, typer.Option(metavar="FILE", help="Prompts, one a line.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, max=1_000_000, help="Each model's budget.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Give failed code one repair.")] = False,
    only_estimate: Annotated[bool, typer.Option("--estimate", help="Print the cost, and stop.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before spending.")] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start again, though one like it is paused.")
    ] = False,
    resume: Annotated[str | None, typer.Option(metavar="ID", help="Carry on with a paused one.")] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Withdraw this entrant, on resuming.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the latest tournaments.")] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Rank several models, unattended. Run the same command again to resume. Exit status 3 means paused."""
    from glyphlive.app.origin import open_origin

    if bool(entrants) + bool(resume) + listing != 1:
        raise BadInput("Name two or more entrants, or give one of --resume ID and --list.")
    plan = Plan(
        entrants=[parse_contestant(entrant, max_tokens) for entrant in entrants or ()],
        format="knockout" if knockout else "round_robin",
        kind=kind,
        prompts=(prompt or []) + (read_prompts(prompts) if prompts else []),
        best_of=best_of,
        seeding=seeding,
        repair=repair,
    )
    home = Home.open(data, config, vault)

    async def list_latest() -> list[Report]:
        async with open_origin(home) as origin:
            return await origin.tournaments.reports()

    async def prepare() -> tuple[Tournament, Estimate]:
        async with open_origin(home) as origin:
            tournaments = origin.tournaments
            earlier = await tournaments.find(resume) if resume else await tournaments.unfinished(plan)
            tournament = earlier if earlier and not fresh else await tournaments.draft(plan)
            tournament = tournaments.amended(tournament, Amendment(without or [], max_tokens))
            return tournament, await tournaments.estimate(tournament)

    async def play(tournament: Tournament) -> Report:
        async with open_origin(home) as origin:
            with progress_bar(origin.hub):
                tournament = await origin.tournaments.play(tournament, live=False)
                await origin.tournaments.finished()
            return origin.tournaments.report(tournament)

    if listing:
        (print_json if as_json else print_list)(run(list_latest()))
        return
    tournament, estimate = run(prepare())
    if only_estimate:
        if as_json:
            print_json(estimate)
        else:
            print(estimate.summary)
        return
    aside.print(
        f"{'Resuming tournament' if tournament.duels else 'Tournament'} {tournament.id}: {estimate.summary}"
    )
    if estimate.high_usd and not yes and sys.stdin.isatty():
        typer.confirm("Go ahead?", abort=True, err=True)
    try:
        report = run(play(tournament))
    except typer.Exit:
        aside.print(f"Paused. {_way_back(tournament)}")
        raise
    if as_json:
        print_json(report)
    else:
        print_report(report, home)
    if report.bracket.state != "done":
        aside.print(plain(f"Paused. {report.problem}\n{_way_back(tournament)}"))
        raise typer.Exit(PAUSED_STATUS)


def _way_back(tournament: Tournament) -> str:
    return f"To carry on, run the same command again, or `glyphlive tournament --resume {tournament.id}`."
