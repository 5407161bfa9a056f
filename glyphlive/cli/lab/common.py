"""What the lab's commands share."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from glyphlive.cli.loop import run
from glyphlive.cli.output import aside, plain
from glyphlive.datadir import Home
from glyphlive.lab.files import Lab
from glyphlive.lab.overview import problems
from glyphlive.lab.policy import DEMO_NOTICE
from glyphlive.lab.session import Session

Result = TypeVar("Result")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DomainName = Annotated[str | None, typer.Option("--domain", metavar="DOMAIN")]


def open_lab(data: Path | None, config: Path | None, vault: Path | None) -> Lab:
    return _announced(Lab.open(Home.open(data, config, vault)))


def with_session(
    data: Path | None, config: Path | None, vault: Path | None, job: Callable[[Session], Awaitable[Result]]
) -> Result:
    from glyphlive.app.origin import open_gate

    home = Home.open(data, config, vault)

    async def opened() -> Result:
        async with open_gate(home) as gate:
            return await job(Session(home, gate))

    _announced(Lab.open(home))
    return run(opened())


def _announced(lab: Lab) -> Lab:
    for line in [*([DEMO_NOTICE] if lab.settings().demo else []), *problems(lab)]:
        aside.print(plain(line), style="yellow")
    return lab
