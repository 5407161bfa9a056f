"""`glyphlive gif`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from glyphlive.cli.output import console, say


def command(
    cast: Annotated[Path, typer.Argument(metavar="CAST", help="An asciicast file, version 2 or 3.")],
    out: Annotated[Path, typer.Argument(metavar="OUT.gif", help="Where to write the GIF.")],
    beside: Annotated[
        Path | None, typer.Option(metavar="CAST", help="A second cast. Each gets its file's name as a title.")
    ] = None,
    fps: Annotated[
        int | None, typer.Option(min=1, max=50, help="At most this many frames a second, for a smaller file.")
    ] = None,
) -> None:
    """Render a cast as a GIF."""
    from glyphlive.picture.convert import cast_files_to_gif
    from glyphlive.picture.gif import FPS

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Rendering", total=None)
        casts = [cast, beside] if beside else [cast]
        cast_files_to_gif(casts, out, lambda share: bar.update(task, total=1, completed=share), fps or FPS)
    say(f"Wrote {out} ({out.stat().st_size / 1000:,.0f} kB)")
