from pathlib import Path
from typing import Annotated

import typer
from msgspec import UNSET
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from glyphlive.cli.lab.common import AsJson, DomainName, open_lab
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import aside, one_line, print_json, print_table, say
from glyphlive.errors import BadInput
from glyphlive.lab import policy
from glyphlive.lab.records import Kind, Weight
from glyphlive.lab.tasks import Correction, Filter, NewTask, add_task, correct_tasks, find_tasks, task_page
from glyphlive.wording import counted

Words = Annotated[str, typer.Option("--text", help="Only prompts that hold these words.")]


def import_(
    paths: Annotated[list[Path], typer.Argument(help="History exports: files, zips or folders.")],
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Turn your history with AI tools into tasks. Importing it again adds nothing."""
    from glyphlive.lab.importers import import_paths

    lab = open_lab(data, config, vault)
    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(
        "Importing", *columns, console=aside, transient=True, disable=not aside.is_terminal
    ) as bars:
        bar = bars.add_task("", total=None)
        report = import_paths(lab, paths, lambda done, total: bars.update(bar, completed=done, total=total))
    say(*report.summary())


def list_(
    domain: DomainName = None,
    kind: Kind | None = None,
    weight: Weight | None = None,
    text: Words = "",
    limit: Annotated[int | None, typer.Option(min=1, help="By default 50, or all with --json.")] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """List the tasks, with their leagues."""
    lab, wanted = open_lab(data, config, vault), Filter(domain=domain, kind=kind, weight=weight, text=text)
    if as_json:
        print_json(find_tasks(lab, wanted)[:limit])
        return
    page = task_page(lab, wanted, 0, limit or 50)
    if page.tasks:
        print_table(
            ["Task", "League", "Stays home", "Prompt"],
            (
                (it.task.id, it.task.league, it.stays_home or "", one_line(it.task.prompt, 80))
                for it in page.tasks
            ),
        )
    say(f"{len(page.tasks):,} of {counted(page.total, 'task')}.")


def add(
    prompt: str,
    domain: DomainName = None,
    kind: Kind | None = None,
    weight: Weight | None = None,
    expected: Annotated[str | None, typer.Option(help="A known good answer.")] = None,
    check: Annotated[
        str | None, typer.Option(help="Such as number:42, json:name,age or max_words:80.")
    ] = None,
    sentinel: Annotated[
        bool, typer.Option("--sentinel", help="Send it to every routed recipe, weekly.")
    ] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Add a task of your own."""
    task = add_task(
        open_lab(data, config, vault), NewTask(prompt, domain, kind, weight, expected, check, sentinel)
    )
    say(f"Added {task.id} to {task.league}.")


def correct(
    ids: Annotated[list[str] | None, typer.Argument(help="Tasks; or choose them as `tasks` does.")] = None,
    domain: DomainName = None,
    kind: Kind | None = None,
    weight: Weight | None = None,
    text: Words = "",
    to_domain: str | None = None,
    to_kind: Kind | None = None,
    to_weight: Weight | None = None,
    home_only: Annotated[
        bool | None, typer.Option("--home-only/--may-leave", help="Keep them home, or overrule the sorter.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Drop them, from later imports too.")] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Move tasks to another league, keep them home, or remove them."""
    wanted = Filter(ids=ids or None, domain=domain, kind=kind, weight=weight, text=text)
    if wanted == Filter():
        raise BadInput("Say which tasks: their ids, or --domain, --kind, --weight or --text.")
    lab, home = open_lab(data, config, vault), UNSET if home_only is None else home_only
    change = Correction(domain=to_domain, kind=to_kind, weight=to_weight, home_only=home, remove=remove)
    say(f"Changed {counted(correct_tasks(lab, wanted, change), 'task')}.")
    policy.rebuild(lab)
