from typing import Annotated

import typer

from glyphlive.cli.options import ConfigFile, Data
from glyphlive.datadir import Home


def command(
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Replace it, signing every presenter out at once.")
    ] = False,
    data: Data = None,
    config: ConfigFile = None,
) -> None:
    """Print the presenter token."""
    home = Home.open(data, config)
    if rotate:
        home.rotate_token()
    print(home.token())
