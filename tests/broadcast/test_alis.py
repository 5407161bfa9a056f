from pathlib import Path

import pytest
from aiohttp import web
from websockets.asyncio.client import connect

from glyphlive.broadcast.alis import Alis
from glyphlive.broadcast.allowance import Allowance
from glyphlive.broadcast.feed import Feed, Form
from glyphlive.broadcast.messages import Keyframe, Output, StageCleared, Tick
from glyphlive.broadcast.stage import Stage
from tests.support.browser import open_page
from tests.support.server import script, until
from tests.support.stage import duel_changed

PLAYER = Path(__file__).parents[2] / "static/node_modules/asciinema-player/dist/bundle"
EMBED = """<!doctype html><link rel="icon" href="data:,">
<link rel="stylesheet" href="asciinema-player.css"><script src="asciinema-player.min.js"></script>
<div id="a"></div><div id="b"></div>
<script>
  for (const side of "ab")
    AsciinemaPlayer.create(`%s/ws/${side}`, document.getElementById(side), { autoPlay: true });
</script>"""
BLANK = b"\x01\x00\x00d\x1e\x00\x00"


def test_events_carry_ids_intervals_in_microseconds_and_lengths_in_bytes():
    alis = Alis("a", duel_changed().duel)
    output = Output("one", [("a", 0.125, "é"), ("b", 0.2, "other corner"), ("a", 0.125001, "!")])
    assert alis.encode(output) == [b"o\x01\xc8\xd0\x07\x02\xc3\xa9", b"o\x02\x01\x01!"]
    assert alis.encode(duel_changed(exit_code=124)) == [b"x\x03\x00\x7c"]
    assert alis.encode(duel_changed(phase="done", exit_code=124)) == []


def test_a_keyframe_is_an_init_and_times_go_on_from_it():
    alis = Alis("b", duel_changed().duel)
    assert alis.encode(Keyframe("one", "a", 1, "other corner")) == alis.encode(Tick(0, 0, 0)) == []
    assert alis.encode(Keyframe("one", "b", 0.0001, "hi")) == [b"\x01\x00dd\x1e\x00\x02hi"]
    assert alis.encode(Output("one", [("b", 0.000105, "!")])) == [b"o\x01\x05\x01!"]


@pytest.mark.parametrize("change", [duel_changed("two"), duel_changed(take=2), StageCleared()])
def test_a_new_take_resets_the_player(change):
    alis = Alis("a", duel_changed().duel)
    alis.encode(Keyframe("one", "a", 3, "old"))
    assert alis.encode(change) == [BLANK]


async def test_a_stream_opens_with_the_magic_and_an_init_even_in_the_lobby(hub):
    async with connect(f"{hub.url}/b", subprotocols=["v1.alis", "v2.asciicast", "raw"]) as socket:
        assert socket.subprotocol == "v1.alis"
        assert [await socket.recv(), await socket.recv()] == [b"ALiS\x01", BLANK]


def test_a_tick_keeps_an_idle_stream_alive_without_a_message():
    feed = Feed(Form(corner="a"), Stage(), Allowance(lambda: None))
    feed.hear(Tick(0, 0, 0), now=0)
    assert feed.log.read(0, feed.log.head) == [b"\x8a\x00"]


def counter(word, steps):
    """It draws its word only once, so a late joiner can have that only from a keyframe."""
    return script(
        f"process.stdout.write('\\x1b[38;2;10;200;30m{word} ✓\\x1b[m'); let n = 0;"
        f"const t = setInterval(() => {{ process.stdout.write('\\x1b[2;1Hstep ' + ++n);"
        f"if (n === {steps}) clearInterval(t); }}, 50);"
    )


async def shows(page, side, words):
    async def shown():
        return (await page.inner_text(f"#{side} .ap-term")).split() == words.split()

    await until(shown)


async def test_the_stock_player_follows_live_duels_from_another_origin(server, browser, aiohttp_server):
    async def embed(_):
        return web.Response(text=EMBED % server.url.replace("http", "ws"), content_type="text/html")

    blog = web.Application()
    blog.add_routes([web.get("/", embed), web.static("/", PLAYER)])
    url = str((await aiohttp_server(blog)).make_url("/"))
    early = await open_page(browser, url)
    await until(lambda: server.origin.hub.fanout.viewers == 2)

    duel_id = await server.start(counter("first", 80), counter("other", 3))
    await early.get_by_text("first").wait_for()
    await shows(early, "b", "other ✓ step 3")
    assert server.origin.hub.duel.corners.a.exit_code is None  # so that was live
    await server.reach(duel_id, "done")
    late = await open_page(browser, url)
    for page in (early, late):
        await shows(page, "a", "first ✓ step 80")
        assert (
            await page.get_by_text("first").evaluate("s => getComputedStyle(s).color") == "rgb(10, 200, 30)"
        )

    await server.play(counter("second", 5), counter("last", 2))
    for page in (early, late):
        await shows(page, "a", "second ✓ step 5")
        await shows(page, "b", "last ✓ step 2")
        assert page.problems == []
