"""What the fault tests share."""

from contextlib import suppress

import psutil

from tests.support.server import script, until

ENDLESS = script("let n = 0; setInterval(() => process.stdout.write(`\\r tick ${n++}`), 20);", "endless")
QUICK = script("console.log('quick')", "quick")


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


async def all_gone(processes, timeout_s):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE and process.cmdline()

    with suppress(TimeoutError):
        await until(lambda: not any(map(alive, processes)), timeout_s)
    assert list(filter(None, map(alive, processes))) == []


async def vote(server, duel_id, choice):
    """As a new voter. Returns the status."""
    async with server.session() as voter, voter.get("/"):
        response = await voter.post(f"/api/duels/{duel_id}/votes", json={"choice": choice})
        await response.read()
        return response.status


async def hear_until(socket, phase):
    """The output events that come before a duel is in that phase."""
    events = []
    while True:
        message = await socket.receive_json()
        if message["type"] == "duel" and message["duel"]["phase"] == phase:
            return events
        events += message.get("events", [])


async def notices(server):
    return {
        notice["code"]: notice["message"]
        for notice in (await server.call("GET", "/api/presenter"))["notices"]
    }
