from typing import Annotated

import typer

from glyphlive.cli.lab.common import AsJson, DomainName, open_lab, with_session
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import one_line, print_json, print_table, say
from glyphlive.errors import Unavailable
from glyphlive.lab import adverse, policy
from glyphlive.lab import scout as scouting
from glyphlive.lab.overview import recent_duels
from glyphlive.lab.records import ANY, Letter
from glyphlive.lab.sentinels import run_sentinels, summary
from glyphlive.lab.setup import switch_sentinels
from glyphlive.models.rules import Severity

Model = Annotated[str, typer.Argument(help="A recipe's id, or its model.")]


def flag(
    model: Annotated[str | None, typer.Argument(help="A recipe's id, or its model; with --domain.")] = None,
    domain: DomainName = None,
    duel: Annotated[str | None, typer.Option(metavar="ID", help="In place of a model; with --side.")] = None,
    side: Letter | None = None,
    severity: Severity = "major",
    kind: adverse.Harm = "hallucination",
    what: Annotated[str, typer.Option(help="What it said.")] = "",
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """File an answer that made something up or was unsafe. With no answer named, list the latest duels."""
    lab = open_lab(data, config, vault)
    if not (model or duel or domain or side or what):
        rows = (
            (it.id, it.a.recipe, it.b.recipe, one_line(it.task.prompt, 60)) for it in recent_duels(lab, 10)
        )
        print_table(["Duel", "Side a", "Side b", "Prompt"], rows)
        say("Name one with --duel ID --side a, or name a model and its --domain.")
        return
    flagged = adverse.Flag(
        severity=severity, kind=kind, what=what, duel=duel, side=side, model=model, domain=domain
    )
    filed = adverse.flag(lab, flagged)
    say(f"Filed a {severity} event for {filed.event.model} in {filed.event.domain}.", *filed.own_suspensions)


def lift(
    model: Model,
    domain: Annotated[str, typer.Option(help="By default, every domain.")] = ANY,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """End a model's suspension."""
    filed = adverse.lift(open_lab(data, config, vault), adverse.Lift(model, domain))
    say(f"Lifted the suspension of {filed.event.model}.", *filed.own_suspensions)


def sentinels(
    switch: Annotated[
        bool | None, typer.Option("--on/--off", help="Whether `serve` runs them weekly.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run them even where they are not due.")] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Give checked tasks to each routed recipe that is due, to catch one that has got worse."""
    if switch is not None:
        switch_sentinels(open_lab(data, config, vault), switch)
        say(f"`glyphlive serve` will {'' if switch else 'not '}run the sentinels weekly.")
        return
    rounds = with_session(data, config, vault, lambda session: run_sentinels(session, force))
    say(*map(summary, rounds) if rounds else ["No routed recipe is due."])
    if any(done.error for done in rounds):
        raise Unavailable("Not every recipe could be tested.")


def scout(
    web: Annotated[bool, typer.Option("--web/--no-web", help="Read OpenRouter's public catalogue.")] = True,
    add: Annotated[
        str | None, typer.Option(metavar="PROVIDER/MODEL", help="Make a challenger a recipe.")
    ] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """List challengers: unused local models, and new, well-priced ones on the web."""
    if add:
        lab = open_lab(data, config, vault)
        say(f"Added the recipe {scouting.add_challenger(lab, add).id}.")
        policy.rebuild(lab)
        return
    found = with_session(data, config, vault, lambda session: scouting.scout(session, web))
    if as_json:
        print_json(found)
        return
    if found.challengers:
        print_table(["Challenger", "Why"], ((it.model, it.why) for it in found.challengers))
    say(
        *found.unreachable,
        "Enter one with --add PROVIDER/MODEL." if found.challengers else "No challenger was found.",
    )
