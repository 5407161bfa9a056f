"""Contestants as people type them: PROVIDER/MODEL, house/NAME or file:PATH."""

from pathlib import Path

from glyphlive import limits
from glyphlive.disk import read_text
from glyphlive.duel.records import Contestant
from glyphlive.errors import BadInput, TooLarge


def parse_contestant(text: str, max_tokens: int | None = None) -> Contestant:
    if text.startswith("file:"):
        return _from_file(Path(text.removeprefix("file:")).expanduser())
    provider, _, name = text.partition("/")
    if not (provider and name):
        raise BadInput(f"{text!r} is not a contestant. Give PROVIDER/MODEL, house/NAME or file:PATH.")
    return Contestant(house=name) if provider == "house" else Contestant(model=text, max_tokens=max_tokens)


def _from_file(path: Path) -> Contestant:
    script = read_text(path, limits.SCRIPT_BYTES + 1)
    if len(script) > limits.SCRIPT_BYTES:
        raise TooLarge(f"{path} is over the limit of {limits.SCRIPT_BYTES // 1024} kB.")
    return Contestant(script=script, name=path.name)
