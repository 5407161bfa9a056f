from pathlib import Path
from typing import Annotated

import typer

from glyphlive.background import Background
from glyphlive.cli.loop import run
from glyphlive.cli.options import ConfigFile, Data, VaultDir
from glyphlive.cli.output import aside, console, plain, print_json
from glyphlive.cli.scorecard import scorecard
from glyphlive.datadir import Home
from glyphlive.duel.contestants import parse_contestant
from glyphlive.duel.records import Duel, DuelRequest, Kind
from glyphlive.duel.views import for_presenter
from glyphlive.errors import Unavailable

Who = Annotated[str, typer.Argument(help="PROVIDER/MODEL, house/NAME or file:PATH.", show_default=False)]


def command(
    a: Who,
    b: Who,
    kind: Annotated[Kind, typer.Option(help="What the contestants write.")] = "terminal",
    prompt: Annotated[str | None, typer.Option(help="In place of the kind's default prompt.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Each model's token budget.")] = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Give a model whose code fails one repair.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the code, the casts and a GIF there.")
    ] = None,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the duel object.")] = False,
) -> None:
    """Hold one duel with no server, and store it. Exit status 0 means that it was held, whoever failed."""
    from glyphlive.app.origin import open_origin
    from glyphlive.archive import save_files

    contestants = parse_contestant(a, max_tokens), parse_contestant(b, max_tokens)
    request = DuelRequest(*contestants, kind, prompt, repair="auto" if repair else "off")
    home = Home.open(data, config, vault)
    if save:
        save.mkdir(parents=True, exist_ok=True)  # first, so that a bad folder is found before money is spent

    async def hold() -> tuple[Duel, str | None]:
        async with open_origin(home) as origin, Background() as background:
            show = origin.show
            background.start(show.venue.warm_up())
            duel = await show.finished((await show.submit(request, unattended=True)).id)
            for path in await save_files(origin.audience, duel, save) if save else ():
                aside.print(plain(f"Wrote {path}"))
            return for_presenter(duel), show.failure or show.venue.library.trouble

    with aside.status("The duel is on…"):
        duel, failure = run(hold())
    if as_json:
        print_json(duel)
    else:
        console.print(scorecard(duel))
    if failure:
        raise Unavailable(failure)
