"""What `ssh glyph@host COMMAND` answers. It is safe for a terminal, as it may not be redirected."""

import asyncio
import codecs
import io
import re
import time
from collections.abc import AsyncGenerator, Iterator

from zlib_ng import gzip_ng

from glyphlive.audience import Artifact, Audience, HistoryQuery
from glyphlive.duel.records import SIDES, Duel
from glyphlive.errors import BadInput
from glyphlive.ssh.paint.text import cells, cut, fill

LISTED_DUELS = 50
PIECE_BYTES = 64 * 1024

USAGE = """glyphlive: one prompt, two models, two live terminals.

  ssh glyph@HOST                      watch; add -t if ssh gave you no terminal
  ssh glyph@HOST list                 the latest duels
  ssh glyph@HOST cast ID a > a.cast   a corner's recording, for `asciinema play`"""

# JSON escapes the other controls, but may hold these as they are.
_RAW_CONTROLS = re.compile("[\x7f-\x9f]")


async def answer(command: str, audience: Audience, desks: asyncio.Semaphore) -> AsyncGenerator[bytes, None]:
    """Raises a GlyphError, which for an unknown command is the usage. A cast holds one of the `desks`."""
    match command.split():
        case ["list"]:
            duels = (await audience.history(HistoryQuery(limit=LISTED_DUELS))).duels
            yield _table([["ID", "UTC", "KIND", "RESULT", "A", "B"], *map(_row, duels)]).encode()
        case ["cast", duel_id, side] if side.lower() in SIDES:
            async with desks:
                for piece in _pieces(await audience.artifact(duel_id, f"{side.lower()}.cast")):
                    yield piece
        case ["help" | "--help" | "-h"] | []:
            yield f"{USAGE}\n".encode()
        case _:
            raise BadInput(USAGE)


def _pieces(cast: Artifact) -> Iterator[bytes]:
    with gzip_ng.open(io.BytesIO(cast.data)) if cast.gzipped else io.BytesIO(cast.data) as file:
        for text in codecs.iterdecode(iter(lambda: file.read(PIECE_BYTES), b""), "utf-8"):
            yield _RAW_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text).encode()


def _row(duel: Duel) -> list[str]:
    when = time.strftime("%Y-%m-%d %H:%M", time.gmtime(duel.created_at))
    corners = [f"{cut(corner.name, 60)} ({corner.status or '-'})" for corner in duel.corners]
    return [duel.id, when, duel.kind, duel.verdict.winner if duel.verdict else duel.phase, *corners]


def _table(rows: list[list[str]]) -> str:
    widths = [max(len(cells(text)) for text in column) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(fill, row, widths)).rstrip() + "\n" for row in rows)
