import sys
import termios
import time
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from glyphlive.cli.lab.common import open_lab
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import console, plain, say
from glyphlive.errors import Conflict
from glyphlive.lab import picks
from glyphlive.lab.files import Lab
from glyphlive.lab.picks import BlindPair, Choice, Picked, Reveal
from glyphlive.wording import counted, dollars

_CHOICES: dict[str, Choice] = {
    "1": "left",
    "2": "right",
    "t": "tie",
    "\x1b[D": "left",
    "\x1b[C": "right",
    "\x1b[B": "tie",
}
_KEYS = "1 or ← left   2 or → right   t or ↓ tie   s skip   u undo   q quit"
_QUIT = ("q", "\x04", "")


def pick(
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last pick, and stop.")] = False,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
) -> None:
    """Pick the better of two answers, blind, with one key."""
    lab = open_lab(data, config, vault)
    if undo:
        say(f"The duel {picks.undo(lab, None).duel} is back in the queue.")
        return
    with _single_keys():
        made = _pick_all(lab)
    say(f"{counted(len(made), 'pick')} made; {picks.next_pairs(lab, 0).waiting:,} waiting.")
    if made and made[-1].unblinding.picks:
        say(made[-1].unblinding)


def _pick_all(lab: Lab) -> list[Reveal]:
    queue = deque(picks.next_pairs(lab, sys.maxsize).pairs)
    made: list[Reveal] = []
    while queue or made:
        if queue:
            console.print(_card(queue[0], len(queue)))
        else:
            say("That was the last. u undoes it; any other key quits.")
        shown = time.monotonic()
        key = _next_key()
        while queue and key not in (*_CHOICES, *_QUIT, "s", *("u" if made else "")):
            key = _next_key()
        if key == "u":
            queue.appendleft(picks.undo(lab, made.pop().duel))
        elif key in _QUIT or not queue:
            break
        elif key == "s":
            queue.popleft()
        else:
            try:
                made.append(
                    picks.pick(
                        lab, Picked(queue.popleft().duel, _CHOICES[key], (time.monotonic() - shown) * 1000)
                    )
                )
                console.print(_names(made[-1]))
            except Conflict as elsewhere:
                say(str(elsewhere))
    return made


def _card(pair: BlindPair, waiting: int) -> Group:
    answers = Table.grid(expand=True)
    answers.add_column(ratio=1)
    answers.add_column(ratio=1)
    answers.add_row(
        Panel(Text(plain(pair.left)), title="1", border_style="cyan"),
        Panel(Text(plain(pair.right)), title="2", border_style="magenta"),
    )
    return Group(
        Text(plain(f"\n{pair.league} · {waiting:,} waiting"), style="dim"),
        Text(plain(pair.prompt), style="bold"),
        *([Text(plain(f"Known answer: {pair.expected}"))] if pair.expected else []),
        answers,
        Text(_KEYS, style="dim"),
    )


def _names(reveal: Reveal) -> Text:
    sides = {"left": reveal.left, "right": reveal.right}
    names = [
        f"{number} was {it.name} ({dollars(it.cost_usd)}, {it.ms / 1000:.1f} s)"
        + (", your pick" if reveal.choice == side else "")
        for number, (side, it) in enumerate(sides.items(), 1)
    ]
    moved = [f"The route moved to {reveal.route_after}"] if reveal.route_after != reveal.route_before else []
    return Text(plain(". ".join(names + moved) + "."), style="green")


def _next_key() -> str:
    key = sys.stdin.read(1)
    return key + sys.stdin.read(2).replace("O", "[") if key == "\x1b" else key.lower()


@contextmanager
def _single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
