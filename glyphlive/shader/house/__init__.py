"""The bundled shaders that stand in for a model. Each exists in both languages; `broken` does not compile."""

from pathlib import Path

from glyphlive.duel.records import Kind
from glyphlive.errors import NotFound

_FOLDER = Path(__file__).parent


def names(kind: Kind) -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*.{kind}"))


def source(kind: Kind, name: str) -> str:
    if name not in names(kind):
        raise NotFound(f"There is no house shader called {name!r}. Choose from {', '.join(names(kind))}.")
    return (_FOLDER / f"{name}.{kind}").read_text(encoding="utf-8")
