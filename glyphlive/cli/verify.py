from collections import Counter
from typing import Annotated

import typer
from rich.text import Text

from glyphlive.cli.loop import run
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import console, plain
from glyphlive.datadir import Home

_STYLES = {"PASS": "bold green", "FAIL": "bold red", "SKIP": "bold yellow"}


def command(
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="PROVIDER/MODEL", help="Ask this model in the shader experiments."),
    ] = None,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Prove the whole chain on a throwaway server, with no key. Exits with 1 if anything fails."""
    from glyphlive.verify.runner import Finding, verify

    def report(finding: Finding) -> None:
        evidence = " ".join(plain(finding.evidence).split())
        outcome = (finding.outcome, _STYLES[finding.outcome])
        console.print(Text.assemble(outcome, f"  {finding.title}: ", (evidence, "dim")), soft_wrap=True)

    findings = run(verify(Home.open(data, config, vault), model, report))
    count = Counter(finding.outcome for finding in findings)
    console.print(f"\n{count['PASS']} passed, {count['FAIL']} failed, {count['SKIP']} skipped.")
    if count["FAIL"]:
        raise typer.Exit(1)
