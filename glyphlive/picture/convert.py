"""A cast file to a GIF file."""

import os
from collections.abc import Callable
from pathlib import Path

from glyphlive.errors import BadInput
from glyphlive.limits import CAST_BYTES
from glyphlive.picture.gif import CELL_PX, write_gif
from glyphlive.picture.reels import CastReel
from glyphlive.terminal.cast import Cast, check_cast_size, decode_cast


def cast_file_to_gif(source: Path, target: Path, on_progress: Callable[[float], None]) -> None:
    """`on_progress` gets the share done. Whatever is at `target` stays until the GIF is whole."""
    cast = _read(source)
    if target.suffix.lower() != ".gif":
        raise BadInput(f"The name of the GIF must end in .gif, and {target} does not.")
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with partial.open("wb") as out:
            write_gif(
                [CastReel(cast, CELL_PX, users_own=True)],
                out,
                on_progress=lambda t: on_progress(t / (cast.duration_s or 1)),
            )
        partial.replace(target)
    except OSError as error:
        raise BadInput(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def _read(path: Path) -> Cast:
    try:
        check_cast_size(path.stat().st_size)
        with path.open("rb") as file:
            return decode_cast(file.read(CAST_BYTES + 1))  # a pipe has no size to check
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
