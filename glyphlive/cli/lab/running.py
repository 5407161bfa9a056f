import signal
from collections import Counter
from textwrap import indent
from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from glyphlive.cli.lab.common import DomainName, with_session
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import aside, print_table, say
from glyphlive.errors import Forbidden, Unavailable
from glyphlive.lab import running
from glyphlive.lab.lineup import MOST_DUELS, USUAL_DUELS, Wanted
from glyphlive.lab.planning import Plan
from glyphlive.lab.records import Kind
from glyphlive.lab.session import Session
from glyphlive.wording import counted, dollars

_OUTCOMES = {
    "check": "decided by a check",
    "agree": "agreed",
    "judge": "judged (model-labelled)",
    "pending": "for you to pick",
    "error": "failed",
    "skipped": "skipped",
}


def run_duels(
    duels: Annotated[
        int | None, typer.Option(min=1, max=MOST_DUELS, help=f"How many to hold. By default {USUAL_DUELS}.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="Repeat, choosing again from each round's results.")] = 1,
    domain: DomainName = None,
    kind: Kind | None = None,
    recipe: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only these; give two or more.")
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Only local recipes.")] = False,
    concurrency: Annotated[int, typer.Option(min=1, max=32, help="Duels at once.")] = running.DUELS_AT_ONCE,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and its cost, and stop.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept the cost, and send what is listed.")
    ] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Hold duels where the routes are least sure. An interrupted run is taken up where it stopped."""
    wanted = Wanted(duels=duels, domain=domain, kind=kind, recipes=recipe or None, local_only=local)

    async def hold(session: Session) -> None:
        runner = running.Runner(session)
        for _ in range(rounds):
            _show(plan := await runner.plan(wanted))
            if dry_run or not plan.bookings:
                return
            if plan.cloud and not (yes or _confirmed()):
                raise Forbidden("Nothing was sent. Use --yes to confirm without being asked, or --local.")
            runner.start(plan.id, confirmed=True, at_once=concurrency)
            await _follow(runner)

    with_session(data, config, vault, hold)


def _confirmed() -> bool:
    """The event loop has nothing to do meanwhile, but its handlers would keep Ctrl-C from ending the wait."""
    before = {it: signal.signal(it, signal.SIG_DFL) for it in (signal.SIGINT, signal.SIGTERM)}
    try:
        return typer.confirm("Go ahead?")
    except typer.Abort:
        return False
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _show(plan: Plan) -> None:
    say(*plan.remarks)
    if not plan.bookings:
        return
    say(f"{'Resuming with' if plan.resumed else 'Planned:'} {counted(len(plan.bookings), 'duel')}.")
    contests = Counter((str(it.league), " against ".join(sorted((it.a, it.b)))) for it in plan.bookings)
    print_table(
        ["League", "Recipes", "Duels"], ((*contest, count) for contest, count in sorted(contests.items()))
    )
    if not plan.cloud:
        say("Cost: $0. Every model is local.")
        return
    if plan.needs_consent:
        say("", f"These would leave this machine for the first time, for {', '.join(plan.cloud)}:")
        for it in plan.prompts:  # in full, since what is cut off could be what should not be sent
            say(f"  prompt {it.id} [{it.domain}]", indent(it.prompt, "    "))
        say(*(f"  note {path}" for path in plan.notes), "")
    say(
        f"Cost: about {dollars(plan.likely_usd)}, or up to {dollars(plan.worst_usd)} if every answer runs "
        f"to its limit. {dollars(plan.left_usd)} of this month's cap is left."
    )


async def _follow(runner: running.Runner) -> None:
    status = runner.status
    columns = "Duels", BarColumn(), MofNCompleteColumn(), "{task.description}"
    try:
        with Progress(*columns, console=aside, transient=True, disable=not aside.is_terminal) as bars:
            bar = bars.add_task("")
            while status.running:
                bars.update(
                    bar, completed=status.done, total=status.total, description=dollars(status.cost_usd)
                )
                await runner.wait(0.1)
    finally:
        await runner.cancel()
        outcomes = [
            f"{status.outcomes[it]} {words}" for it, words in _OUTCOMES.items() if it in status.outcomes
        ]
        say(
            *status.errors,
            f"{status.done} of {counted(status.total, 'duel')}, for {dollars(status.cost_usd)}: "
            f"{', '.join(outcomes) or 'none finished'}.",
        )
    if status.stopped:
        raise Unavailable(f"The run stopped. {status.stopped}")
    if status.outcomes and status.outcomes.keys() <= {"error", "skipped"}:
        raise Unavailable("No duel could be held.")
    say(f"Next: glyphlive lab {'pick' if 'pending' in status.outcomes else 'policy'}")
