"""House duels on a loop until the presenter takes over, so that a first visit shows the whole product."""

import asyncio
import itertools
import logging
from collections.abc import Iterator
from contextlib import suppress

from glyphlive import house
from glyphlive.duel.records import Contestant, DuelRequest, Kind
from glyphlive.duel.show import Show
from glyphlive.errors import Unavailable
from glyphlive.library import Keep

# The kind of each duel in a round, and whether it is blind. The first round is stored.
ROUND: list[tuple[Kind, bool]] = [
    ("terminal", False),
    ("terminal", True),
    ("terminal", False),
    ("glsl", False),
]
VOTE_S = 15
PAUSE_S = 4.0
EMPTY_ROOM_POLL_S = 0.25

log = logging.getLogger(__name__)


async def run_demo(show: Show) -> None:
    stored = await show.venue.library.store.count_labelled("demo")
    for number, request in enumerate(_requests()):
        keep: Keep = "when_done" if stored <= number < len(ROUND) else "never"
        while keep == "never" and number > 0 and not any(show.venue.hub.crowd()):
            await asyncio.sleep(EMPTY_ROOM_POLL_S)
        try:
            await show.check(request)
        except Unavailable as error:
            if request.kind == "terminal":
                log.warning("The demo cannot run. %s", error)
                return
            continue
        if show.presenter_took_over.is_set():
            return
        await show.finished((await show.submit(request, label="demo", keep=keep)).id)
        with suppress(TimeoutError):
            await asyncio.wait_for(show.presenter_took_over.wait(), PAUSE_S)


def _requests() -> Iterator[DuelRequest]:
    rotations = {kind: itertools.cycle(house.names(kind)) for kind, _ in ROUND}
    for kind, blind in itertools.cycle(ROUND):
        a, b = (Contestant(house=next(rotations[kind])) for _ in "ab")
        yield DuelRequest(a, b, kind, blind=blind, vote_s=VOTE_S)
