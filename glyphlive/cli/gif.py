"""`glyphlive gif`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from glyphlive.cli.options import console, plain


def command(
    cast: Annotated[Path, typer.Argument(metavar="CAST", help="An asciicast file, version 2 or 3.")],
    out: Annotated[Path, typer.Argument(metavar="OUT.gif", help="Where to write the GIF.")],
) -> None:
    """Render a cast as a GIF."""
    from glyphlive.picture.convert import cast_file_to_gif

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Rendering", total=None)
        cast_file_to_gif(cast, out, lambda share: bar.update(task, total=1, completed=share))
    console.print(plain(f"Wrote {out} ({out.stat().st_size / 1000:,.0f} kB)"), soft_wrap=True)
