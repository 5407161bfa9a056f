"""The house scripts: bundled animations that stand in for a model."""

from pathlib import Path

from glyphlive.errors import NotFound

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.js"))


def source(name: str) -> str:
    if name not in names():
        raise NotFound(f"There is no house script {name!r}. Choose from: {', '.join(names())}.")
    return (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
