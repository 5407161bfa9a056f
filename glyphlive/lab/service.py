"""The lab inside a server. Its file work is done in processes of its own, so that no vault is large enough
to stall the broadcast, and the router never waits behind the page."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import NamedTuple

from glyphlive.background import Background
from glyphlive.datadir import Home
from glyphlive.lab.router import Router
from glyphlive.lab.running import Runner
from glyphlive.lab.sentinels import keep_watch
from glyphlive.lab.session import Session
from glyphlive.models.gate import Gate
from glyphlive.workers import Workers

NICENESS = 10
STOP_S = 5


class ServedLab(NamedTuple):
    session: Session
    runner: Runner
    router: Router


@asynccontextmanager
async def open_lab(home: Home, gate: Gate) -> AsyncIterator[ServedLab]:
    # One process each, since a process keeps what it has parsed.
    with closing(Workers(1, niceness=NICENESS)) as desk, closing(Workers(1)) as routing:
        session = Session(home, gate, desk.run)
        runner = Runner(session)
        try:
            async with Background() as background:
                background.start(keep_watch(session))
                yield ServedLab(session, runner, Router(Session(home, gate, routing.run)))
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(runner.cancel(), STOP_S)
