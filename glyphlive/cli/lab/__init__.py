"""`glyphlive lab`. The logic is in glyphlive/lab/, which the page shares."""

from collections.abc import Callable

import typer

from glyphlive.cli.lab import advice, picking, running, starting, tasks, watching

command = typer.Typer(
    help="Find which recipe is best for your own work, and route to it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_COMMANDS: dict[str, Callable[..., None]] = {
    "init": starting.init,
    "demo": starting.demo,
    "import": tasks.import_,
    "tasks": tasks.list_,
    "add": tasks.add,
    "correct": tasks.correct,
    "home-only": starting.home_only,
    "run": running.run_duels,
    "pick": picking.pick,
    "policy": advice.policy,
    "route": advice.route,
    "flag": watching.flag,
    "lift": watching.lift,
    "sentinels": watching.sentinels,
    "scout": watching.scout,
}
for name, function in _COMMANDS.items():
    command.command(name)(function)
