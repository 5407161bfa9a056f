from typing import Annotated

import typer
from rich.padding import Padding

from glyphlive.cli.lab.common import AsJson, open_lab
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import console, plain, print_json, say
from glyphlive.lab.policy import FILE, folded, rebuild
from glyphlive.lab.routing import explain
from glyphlive.wording import counted


def policy(
    as_json: AsJson = False, data: Data = None, config: ConfigFile = None, vault: VaultDir = None
) -> None:
    """Rebuild policy.json and policy.md from the vault's files, with no model call."""
    lab = open_lab(data, config, vault)
    built = rebuild(lab)
    if as_json:
        print_json(built)
        return
    for tasks, it in folded(built):
        console.print(plain(f"{tasks}: {it.recipe or 'no recipe'}"), style="bold")
        why = f"{it.verdict.replace('_', ' ')}, {counted(it.games, 'duel')}. {it.why}"
        console.print(Padding.indent(plain(why), 4))
    say(*built.suspended, *([built.unblinding] if built.unblinding.picks else []))
    say(built.budget, f"Wrote {lab.vault.arena / FILE} and policy.md.")


def route(
    prompt: str,
    domain: Annotated[str | None, typer.Option(help="In place of the sorter's guess.")] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Explain which recipe the router would give a prompt to. Nothing is sent."""
    choice = explain(open_lab(data, config, vault), prompt, domain)
    if as_json:
        print_json(choice)
        return
    say(f"League:    {choice.league}", *([f"Home Only: {choice.stays_home}"] if choice.stays_home else []))
    names = [f"{it.id} ({it.contestant})" for it in choice.recipes]
    say(f"Recipe:    {names[0] if names else 'none'}")
    if choice.route:
        say(f"Route:     {choice.route.league}, {choice.route.verdict.replace('_', ' ')}")
    say(f"Why:       {choice.why}", *([f"Fallbacks: {', '.join(names[1:])}"] if names[1:] else []))
