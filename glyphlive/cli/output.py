"""How commands print. Names, prompts and errors are only ever text."""

import re
from collections.abc import Iterable, Sequence

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table

console = Console(markup=False, highlight=False, emoji=False)
aside = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_PIPED_COLUMNS = 400  # a row stays on one line for grep


def plain(text: str) -> str:
    """Text from a model or a file, without the control characters that would command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def one_line(text: str, characters: int) -> str:
    line = " ".join(text[: characters * 4].split())
    return line if len(line) <= characters else line[: characters - 1] + "…"


def say(*lines: object) -> None:
    for line in lines:
        console.print(plain(str(line)), soft_wrap=True)


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_table(words: Sequence[str], rows: Iterable[Iterable[object]], figures: Iterable[str] = ()) -> None:
    """`words` and `figures` are the columns' titles. Words wrap; figures follow them, and do not."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for title in words:
        table.add_column(title, overflow="fold")
    for title in figures:
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(plain(str(cell)) for cell in row))
    (console if console.is_terminal else Console(width=_PIPED_COLUMNS, markup=False, emoji=False)).print(
        table
    )
