"""The bundled scripts and shaders that stand in for a model.

Each shader exists in both languages, and `broken` does not compile.
"""

from pathlib import Path

from glyphlive.duel.records import EXTENSIONS, Kind
from glyphlive.errors import NotFound

_FOLDER = Path(__file__).parent


def names(kind: Kind) -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*.{EXTENSIONS[kind]}"))


def source(kind: Kind, name: str) -> str:
    if name not in names(kind):
        what = "script" if kind == "terminal" else "shader"
        raise NotFound(f"There is no house {what} {name!r}. Choose from: {', '.join(names(kind))}.")
    return (_FOLDER / f"{name}.{EXTENSIONS[kind]}").read_text(encoding="utf-8")
