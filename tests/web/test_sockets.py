import asyncio
import itertools
import json
from contextlib import AsyncExitStack

import aiohttp
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory as Deflate

from glyphlive import limits
from glyphlive.broadcast import fanout
from glyphlive.broadcast.messages import DuelChanged, Keyframe, Output, StageCleared, Tick
from glyphlive.terminal.cast import decode_cast
from tests.support.server import blinker, spawned, until
from tests.support.sockets import paced_viewer
from tests.support.stage import broadcasting, duel_changed, noisy_frame
from tests.support.xterm import xterm_screens


@pytest.fixture
async def hub():
    async with broadcasting() as hub:
        yield hub


async def next_of(socket, kind):
    while (message := json.loads(await socket.recv()))["type"] != kind:
        pass
    return message


def done(viewer):
    return any(message.duel.phase == "done" for message in viewer.of(DuelChanged))


async def test_a_joiner_is_told_of_an_empty_stage_the_clock_and_a_crowd_that_counts_it(hub):
    async with paced_viewer(hub.url) as viewer:
        await until(lambda: viewer.of(Tick))
    assert viewer.of(StageCleared) and viewer.of(Tick)[0].web == 1


@pytest.mark.parametrize(
    "extensions",
    [None, [Deflate()], [Deflate(server_no_context_takeover=True)], [Deflate(server_max_window_bits=9)]],
    ids=["plain", "browser", "no takeover", "small window"],
)
async def test_any_client_from_any_origin_gets_exactly_the_output(hub, extensions):
    hub.publish(duel_changed())
    options = {"compression": None, "extensions": extensions, "origin": "https://blog.example"}
    async with connect(hub.url, **options) as socket:
        await next_of(socket, "tick")
        for n in range(4):
            event = ["b", n / 7, noisy_frame(0, cells=200) + '"\\\x00\u2028😀']
            hub.output("one", [tuple(event)])
            assert await next_of(socket, "output") == {"type": "output", "duel": "one", "events": [event]}


async def test_joiners_at_any_instant_end_with_the_same_screen(hub, monkeypatch):
    monkeypatch.setattr(fanout, "GROUP_VIEWERS", 3)
    monkeypatch.setattr(fanout, "INTERVAL_S_PER_VIEWER", 0.002)
    text = "scrolled\r\n" * 40 + "\x1b[?1049h" + "\x1b[38;2;10;200;30m漢字 ❤️ 😀\x1b[5;5H\x1b[1;44mbold" * 2
    cuts = [0, 333, *range(403, len(text), 7), len(text)]
    hub.publish(duel_changed())
    async with AsyncExitStack() as stack:
        viewers = []
        for n, (start, end) in enumerate(itertools.pairwise(cuts)):
            viewers.append(await stack.enter_async_context(paced_viewer(hub.url, deflate=n % 3 > 0)))
            hub.output("one", [("a", n, text[start:end])])
            await asyncio.sleep(0.04)
        hub.publish(duel_changed(phase="done"))
        await until(lambda: all(map(done, viewers)))
    whole, *joined = xterm_screens([text, *(viewer.written("one", "a") for viewer in viewers)])
    assert all(screen == whole for screen in joined)
    assert viewers[-1].of(Keyframe) and not viewers[0].of(Keyframe)


async def test_a_vote_only_viewer_gets_no_pictures(hub):
    hub.publish(duel_changed())
    hub.output("one", [("a", 0, "before")])
    async with paced_viewer(f"{hub.url}?output=0") as viewer:
        hub.output("one", [("a", 1, "after")])
        hub.publish(duel_changed(phase="done"))
        await until(lambda: done(viewer))
    assert not viewer.of(Output, Keyframe)


async def test_the_cap_is_shared_and_the_last_picture_still_arrives(hub):
    hub.bandwidth_bytes_per_s, hub.ssh_viewers = 200_000, 2
    async with paced_viewer(hub.url) as viewer, paced_viewer(hub.url):
        assert hub.viewer_share_bytes_per_s() == 50_000
        hub.publish(duel_changed())
        for n in range(40):
            hub.output("one", [("a", n, noisy_frame(n))])
            await asyncio.sleep(0.003)
        await until(
            lambda: any(key.t == 39 for key in viewer.of(Keyframe)) or viewer.events("one", "a")[-1][1] == 39
        )
    assert len(viewer.of(Output, Keyframe)) < 30


async def test_past_the_viewer_limit_the_refusal_is_quick_and_clear(hub, monkeypatch):
    monkeypatch.setattr(limits, "WEB_VIEWERS", 1)
    async with paced_viewer(hub.url):
        with pytest.raises(InvalidStatus) as refusal:
            await connect(hub.url)
    assert refusal.value.response.status_code == 503 and b"full" in refusal.value.response.body
    await until(lambda: hub.fanout.viewers == 0)
    async with paced_viewer(hub.url):
        assert hub.fanout.counters.refused == 1


async def test_a_plain_request_is_told_what_the_address_is(hub):
    async with aiohttp.request("GET", hub.url.replace("ws", "http", 1)) as response:
        assert response.status == 400 and "is a websocket" in (await response.json())["error"]["message"]


@pytest.mark.parametrize("compression", [None, "deflate"])
async def test_chatter_is_ignored_pings_are_answered_and_an_oversized_message_ends_it(hub, compression):
    async with connect(hub.url, compression=compression) as socket:
        await socket.send("x" * limits.INBOUND_MESSAGE_BYTES)
        for junk in (b"", b"\xff" * 8, b"\x7f\xf0" + bytes(6)):  # as a time: none, not a number, infinite
            await socket.pong(junk)
        await (await socket.ping())
        await socket.send("x" * (limits.INBOUND_MESSAGE_BYTES + 2))
        with pytest.raises(ConnectionClosed) as closed:
            await next_of(socket, "duel")
    assert closed.value.rcvd.code == 1009


async def test_garbage_ends_only_its_own_connection(hub):
    async with paced_viewer(hub.url) as viewer, paced_viewer(hub.url) as garbler:
        garbler.sock.send(b"\xff" * 64)
        await until(lambda: garbler.closed)
        hub.publish(duel_changed(phase="done"))
        await until(lambda: done(viewer))


async def test_the_real_server_sends_the_exact_cast_and_stops_without_waiting_for_viewers(tmp_path):
    async with (
        spawned(tmp_path / "data") as server,
        paced_viewer(f"{server.url}/ws") as viewer,
        paced_viewer(f"{server.url}/ws") as stalled,
    ):
        stalled.bytes_per_s = 0
        duel = await server.play(blinker("ｱ😀", frames=10), blinker("b"))
        await until(lambda: done(viewer))
        for side in "ab":
            cast = decode_cast(await server.download(f"/api/duels/{duel['id']}/{side}.cast"))
            assert [(t, text) for _, t, text in viewer.events(duel["id"], side)] == cast.events != []
        server.process.terminate()
        await until(lambda: viewer.closed and server.process.poll() is not None, timeout_s=30)
        assert viewer.protocol.close_rcvd.code == 1001
        assert "Traceback" not in server.log.read_text()


async def test_a_crowd_cannot_take_the_files_that_a_duel_needs(hub, monkeypatch):
    monkeypatch.setattr(fanout.resource, "getrlimit", lambda _: (2, 2))
    async with paced_viewer(hub.url):
        with pytest.raises(InvalidStatus, match="503"):
            await connect(hub.url)


async def test_a_viewers_own_goodbye_is_answered(hub):
    async with connect(hub.url) as socket:
        await next_of(socket, "tick")
    assert socket.close_code == 1000
    await until(lambda: hub.fanout.viewers == 0)


async def test_groups_that_a_batch_does_not_concern_still_get_the_next(hub, monkeypatch):
    monkeypatch.setattr(fanout, "GROUP_VIEWERS", 1)
    hub.publish(duel_changed())
    async with connect(f"{hub.url}/a") as first, connect(f"{hub.url}/a") as second:
        for word in ("one", "two", "three"):
            hub.output("one", [("b", 0, "the other corner")])
            await asyncio.sleep(0.03)
            hub.output("one", [("a", 0, word)])
            async with asyncio.timeout(5):
                for socket in (first, second):
                    while not (await socket.recv()).endswith(word.encode()):
                        pass
