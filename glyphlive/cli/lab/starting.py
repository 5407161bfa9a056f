import shlex
from pathlib import Path
from typing import Annotated

import typer

from glyphlive.cli.lab.common import open_lab, with_session
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import print_table, say
from glyphlive.datadir import Home
from glyphlive.lab import policy, starting
from glyphlive.lab.demo import build_demo
from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import read_recipes, seems_home
from glyphlive.lab.setup import mark_home_only
from glyphlive.models.rules import HomeOnly
from glyphlive.wording import counted


def init(
    notes: Annotated[
        Path | None, typer.Argument(help="Your folder of notes. By default the vault itself.")
    ] = None,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Map your notes to domains, and propose recipes from your providers."""
    started = with_session(
        data, config, vault, lambda session: starting.init(session, str(notes) if notes else None)
    )
    lab, rules = Lab.open(Home.open(data, config, vault)), started.setup.home_only
    say(
        f"Found {counted(started.notes, 'note')}; {started.unmapped:,} in no domain, and those stay home.", ""
    )
    if domains := started.setup.settings.domains:
        print_table(
            ["Domain", "Folders", "Tags", ""],
            (
                (
                    it.name,
                    ", ".join(it.folders),
                    ", ".join(it.tags),
                    "Home Only" * rules.covers_domain(it.name),
                )
                for it in domains
            ),
        )
        say(*([f"Home Only folders: {', '.join(rules.folders)}"] if rules.folders else []), "")
    if recipes := read_recipes(lab).records:
        print_table(
            ["Recipe", "Model", "Style", "Context", "Runs", ""],
            (
                (it.id, it.contestant, it.prompt, it.context, where, "new" * (it in started.added))
                for it in recipes
                for where in ["locally" if seems_home(lab, it, rules) else "in a cloud"]
            ),
        )
    else:
        say("No provider offered a model. Start a local server or export a key, then run this again.")
    say(*started.unreachable, "", f"Edit these on the /lab page, or in {lab.vault.arena}.")
    say("Next: glyphlive lab import PATH")


def demo(data: Data = None, config: ConfigFile = None, vault: VaultDir = None) -> None:
    """Build an entirely made-up vault to explore, by default beside your own."""
    folder = vault or Home.open(data, config).data / "demo-vault"
    lab = Lab.open(Home.open(data, config, folder))
    build_demo(lab)
    option = f"--vault {shlex.quote(str(lab.root))}"
    say(policy.DEMO_NOTICE, "Try:", f"  glyphlive lab policy {option}", f"  glyphlive lab pick {option}")
    say(f"  glyphlive serve {option}    (then open /lab)")


def home_only(
    domain: Annotated[list[str] | None, typer.Option(help="Keep a domain on local models.")] = None,
    folder: Annotated[list[str] | None, typer.Option(help="Keep a folder of notes from every cloud.")] = None,
    name: Annotated[list[str] | None, typer.Option(help="Keep home whatever mentions a name.")] = None,
    host: Annotated[list[str] | None, typer.Option(help="Count a host as your own machine.")] = None,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Show what is Home Only, or add to it. Each option can be repeated."""
    lab = open_lab(data, config, vault)
    if domain or folder or name or host:
        mark_home_only(
            lab, HomeOnly(domains=domain or [], folders=folder or [], names=name or [], hosts=host or [])
        )
        policy.rebuild(lab)
    rules = lab.home_only()
    lists = {
        "Domains": rules.domains,
        "Folders": rules.folders,
        "Names": rules.names,
        "Your hosts": rules.hosts,
    }
    say(*(f"{title}: {', '.join(items) or 'none'}" for title, items in lists.items()))
