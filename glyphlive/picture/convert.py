"""Cast files to a GIF file."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from glyphlive.errors import BadInput
from glyphlive.limits import CAST_BYTES
from glyphlive.picture.gif import FPS, cell_px_for, write_gif
from glyphlive.picture.reels import CastReel
from glyphlive.terminal.cast import Cast, check_cast_size, decode_cast


def cast_files_to_gif(
    sources: Sequence[Path], target: Path, on_progress: Callable[[float], None], fps: int = FPS
) -> None:
    """One cast, or two under their files' names. `on_progress` gets the share done.

    Whatever is at `target` stays until the GIF is whole.
    """
    if target.suffix.lower() != ".gif":
        raise BadInput(f"The name of the GIF must end in .gif, and {target} does not.")
    reels = [CastReel(_read(source), cell_px_for(len(sources)), users_own=True) for source in sources]
    titles = [source.stem for source in sources] if len(sources) > 1 else None
    duration_s = max(reel.duration_s for reel in reels) or 1
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with partial.open("wb") as out:
            write_gif(reels, out, titles, lambda t: on_progress(t / duration_s), fps)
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
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
