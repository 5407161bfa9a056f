"""What the lab's commands share."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from glyphlive.cli.options import console, plain, run
from glyphlive.datadir import Home
from glyphlive.lab.files import Lab
from glyphlive.lab.overview import problems
from glyphlive.lab.policy import DEMO_NOTICE
from glyphlive.lab.session import Session

Result = TypeVar("Result")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DomainName = Annotated[str | None, typer.Option("--domain", metavar="DOMAIN")]

aside = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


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


def say(*lines: str) -> None:
    for line in lines:
        console.print(plain(line), soft_wrap=True)


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(plain(str(cell)) for cell in row))
    (console if console.is_terminal else Console(width=400, markup=False, emoji=False)).print(table)


def one_line(text: str, characters: int) -> str:
    line = " ".join(text[: characters * 4].split())
    return line if len(line) <= characters else line[: characters - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _announced(lab: Lab) -> Lab:
    for line in [*([DEMO_NOTICE] if lab.settings().demo else []), *problems(lab)]:
        aside.print(plain(line), style="yellow")
    return lab
