"""The `glyphlive` command. A command's module is imported only when it is run, so that start-up is quick."""

import importlib
import logging
import os
import sys
from io import TextIOWrapper
from typing import cast

import typer

from glyphlive.errors import GlyphError

COMMANDS = {
    "serve": "Run the show.",
    "duel": "Hold one duel, with no server.",
    "verify": "Prove the whole chain, with no key.",
    "watch": "Watch a show in this terminal, over a websocket.",
    "gif": "Render a cast as a GIF.",
    "tournament": "Rank several models, unattended.",
    "ratings": "Show the leaderboard, or rate a file of votes.",
    "edge": "Relay an origin's show.",
    "lab": "Find which recipe is best for your own work, and route to it.",
    "token": "Print or rotate the presenter token.",
}


def main() -> None:
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    # Only our own loggers follow the level: libraries' debug logs hold raw traffic.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    levels, default = (
        logging.getLevelNamesMapping(),
        "INFO" if sys.argv[1:2] in (["serve"], ["edge"]) else "WARNING",
    )
    logging.getLogger("glyphlive").setLevel(levels.get(os.environ.get("GLYPHLIVE_LOG", "").upper(), default))
    try:
        _application(sys.argv[1:2])(prog_name="glyphlive")
    except GlyphError as error:
        sys.exit(f"glyphlive: {error}")
    except OSError as error:
        sys.exit(
            f"glyphlive: {error.filename}: {error.strerror}." if error.filename else f"glyphlive: {error}"
        )


def _application(chosen: list[str]) -> typer.Typer:
    application = typer.Typer(
        help="One prompt, two models, two live terminals.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, summary in COMMANDS.items():
        command = importlib.import_module(f"{__name__}.{name}").command if name in chosen else lambda: None
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name, short_help=summary)
        else:
            application.command(name, short_help=summary)(command)
    return application
