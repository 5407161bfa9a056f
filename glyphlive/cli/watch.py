"""`glyphlive watch`."""

from typing import Annotated

import typer

from glyphlive.cli.loop import run


def command(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="The show's page, such as http://localhost:3001.")
    ],
) -> None:
    """Watch and vote in this terminal, as over ssh, on a network that blocks it. `?` lists the keys."""
    from glyphlive.ssh.watch import watch

    run(watch(url))
