"""The broadcast over the bus: exact while nothing is lost, and right again soon after something is."""

import asyncio
import signal

import nats as nats_client
import pytest

from glyphlive.broadcast.bus import follower, publisher
from glyphlive.broadcast.bus.link import Link
from glyphlive.broadcast.bus.wire import Mark, ShowPiece, join_batch
from glyphlive.broadcast.messages import DuelChanged, Keyframe, Output
from glyphlive.terminal.cast import decode_cast
from tests.support.bus import ready, relaying, scrape
from tests.support.faults import notices
from tests.support.server import blinker, running, script, until
from tests.support.sockets import paced_viewer
from tests.support.ssh import ssh_viewer
from tests.support.stage import duel_changed, noisy_frame

NOISE = script(
    "let n = 0; const t = setInterval(() => { let s = '\\x1b[H';"
    "for (let i = 0; i < 2000; i++) s += `\\x1b[38;5;${Math.random() * 256 | 0}m█`;"
    "process.stdout.write(s); if (++n === 12) clearInterval(t); }, 20);"
)


@pytest.fixture(autouse=True)
def quick_heartbeat(monkeypatch):
    for module in (follower, publisher):
        monkeypatch.setattr(module, "HEARTBEAT_S", 0.2)


def draw(origin, seed):
    origin.origin.hub.output("one", [("a", float(seed), noisy_frame(seed)), ("b", float(seed), f"{seed} ")])


async def level(origin, edge):
    def picture(hub):
        return hub.duel, hub.screen("a").keyframe(), hub.screen("b").keyframe()

    await asyncio.sleep(0.01)  # for the hub's own batch
    await until(lambda: picture(edge.edge.hub) == picture(origin.origin.hub))


async def test_viewers_of_each_edge_get_exactly_the_cast_and_it_crosses_once(tmp_path, nats, origin, edge):
    async with (
        relaying(tmp_path / "other", nats.url) as other,
        paced_viewer(f"{edge.url}/ws") as first,
        paced_viewer(f"{other.url}/ws") as second,
        await nats_client.connect(nats.url) as onlooker,
    ):
        await other.edge.follower.in_step.wait()
        overheard = await onlooker.subscribe("glyphlive.show")
        await onlooker.flush()
        duel_id = (await origin.play(NOISE, blinker("two")))["id"]
        casts = {
            side: decode_cast(await origin.download(f"/api/duels/{duel_id}/{side}.cast")) for side in "ab"
        }
        for viewer in (first, second):
            await until(lambda viewer=viewer: any(m.duel.phase == "done" for m in viewer.of(DuelChanged)))
            for side, cast in casts.items():
                assert viewer.events(duel_id, side) == [(side, *event) for event in cast.events]

        await onlooker.flush()
        pieces = [ShowPiece.unpack((await overheard.next_msg()).data) for _ in range(overheard.pending_msgs)]
    crossed, held = [], []
    for piece in pieces:
        held.append(piece.data)
        if Mark.LAST in piece.marks:
            crossed += [event for m in join_batch(held) if isinstance(m, Output) for event in m.events]
            held = []
    assert len(crossed) == sum(len(cast.events) for cast in casts.values())
    assert [piece.number for piece in pieces] == list(range(pieces[0].number, pieces[-1].number + 1))


async def test_an_edge_that_starts_mid_duel_shows_it_on_the_web_and_over_ssh(tmp_path, nats, origin):
    origin.origin.hub.publish(duel_changed(started_at=1.0))
    draw(origin, 1)
    origin.origin.hub.output("one", [("b", 1.0, "drawn before")])
    async with relaying(tmp_path / "edge", nats.url) as edge, ssh_viewer(edge.ssh_port, 210, 40) as terminal:
        await level(origin, edge)
        origin.origin.hub.output("one", [("b", 2.0, " and after")])
        await terminal.shows("drawn before and after")
        async with paced_viewer(f"{edge.url}/ws") as viewer:
            await until(lambda: len(viewer.of(Keyframe)) == 2)
            await until(lambda: origin.origin.hub.crowd() == edge.edge.hub.crowd() == (1, 1))


@pytest.mark.parametrize("lost", [Mark.FIRST, Mark(0), Mark.LAST], ids=["first", "middle", "very last"])
async def test_a_lost_piece_is_made_good_by_a_keyframe(origin, edge, monkeypatch, lost):
    send, dropped = Link.send, []

    async def lossy(link, topic, data, *reply):
        if topic == "show" and not dropped and ShowPiece.unpack(data).marks == lost:
            dropped.append(data)
        else:
            await send(link, topic, data, *reply)

    origin.origin.hub.publish(duel_changed())
    await level(origin, edge)
    before = edge.edge.follower.catch_ups
    monkeypatch.setattr(Link, "send", lossy)
    draw(origin, 1)
    await level(origin, edge)
    assert dropped and edge.edge.follower.catch_ups > before


async def test_the_show_goes_on_without_the_broker_and_edges_rejoin_it(nats, origin, edge):
    async with paced_viewer(f"{edge.url}/ws") as far, paced_viewer(f"{origin.url}/ws") as near:
        nats.kill()
        duel_id = (await origin.play(blinker("one"), blinker("two")))["id"]
        assert near.events(duel_id, "a") and not far.of(Output)
        assert not await ready(edge) and (await scrape(origin))("glyphlive_bus_connected") == 0
        assert "broker" in (await notices(origin))["bus"]
        await edge.call("GET", f"/api/duels/{duel_id}", status=503)
        assert b"<html" in await edge.download("/") and await edge.get("/healthz")

        await nats.start()
        await until(lambda: "one" in far.written(duel_id, "a"))
        assert (await edge.get(f"/api/duels/{duel_id}"))["phase"] == "done" and await ready(edge)


async def test_a_frozen_broker_holds_up_nothing_and_the_origin_keeps_no_backlog(
    nats, origin, edge, monkeypatch
):
    monkeypatch.setattr(publisher, "WAITING_MESSAGES", 5)
    hub, filler = origin.origin.hub, noisy_frame(0, 15_000)
    heard = []
    edge.edge.hub.subscribe(lambda message: heard.append(type(message)))
    nats.process.send_signal(signal.SIGSTOP)
    for number in range(200):  # far more than the sockets hold
        hub.publish(duel_changed(prompt=f"{number}{filler}"))
        await asyncio.sleep(0)
    assert await origin.get("/healthz")
    nats.process.send_signal(signal.SIGCONT)
    draw(origin, 1)
    await level(origin, edge)
    assert heard.count(DuelChanged) < 180


async def test_an_edge_waits_for_its_origin_outlives_it_and_follows_the_next(tmp_path, nats, monkeypatch):
    monkeypatch.setattr("glyphlive.app.edge.FIRST_SNAPSHOT_S", 0)
    monkeypatch.setattr(follower, "ABANDONED_BEATS", 6)
    async with relaying(tmp_path / "edge", nats.url) as edge:
        assert not await ready(edge)
        for seed in (1, 2):
            async with running(tmp_path / "origin", bus=nats.url) as origin:
                origin.origin.hub.publish(duel_changed())
                draw(origin, seed)
                await level(origin, edge)
            await edge.call("GET", "/api/duels", status=503)
        await until(lambda: edge.edge.hub.duel is None)


async def test_of_two_origins_on_one_subject_an_edge_keeps_to_the_newer(tmp_path, nats, origin, edge, caplog):
    async with running(tmp_path / "newer", bus=nats.url) as newer:
        newer.origin.hub.publish(duel_changed("newer"))
        await level(newer, edge)
        origin.origin.hub.publish(duel_changed("older"))
        await until(lambda: "Two origins" in caplog.text)
        assert edge.edge.hub.duel.id == "newer"


async def test_garbage_on_the_bus_harms_neither_end(nats, origin, edge):
    origin.origin.hub.publish(duel_changed())
    topics = ["show", "report", f"ask.{edge.edge.follower.origin}"]
    async with await nats_client.connect(nats.url) as stranger:
        for topic in topics:
            for garbage in (b"", b"\xc1", b"\x00" * 17 + b"junk"):
                await stranger.publish(f"glyphlive.{topic}", garbage, reply="glyphlive.answer.x.1")
        await stranger.flush()
    draw(origin, 1)
    await level(origin, edge)
    assert (await edge.get("/api/duels"))["duels"] == []
