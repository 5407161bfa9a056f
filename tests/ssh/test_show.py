"""Real duels through `glyphlive serve`, seen with the OpenSSH client and with `glyphlive watch`."""

import re
import signal
import subprocess
import termios
from itertools import chain

import pytest

from glyphlive.errors import BadInput
from glyphlive.ssh.frame import LEAVE
from glyphlive.ssh.remote import show_url
from glyphlive.terminal.cast import decode_cast
from tests.support.provider import Say, StandIn, fenced
from tests.support.server import GLYPHLIVE, blinker, running, script, spawned, until
from tests.support.ssh import assert_only_paint, in_terminal, pane, region, run_ssh, ssh_viewer
from tests.support.xterm import xterm_screen, xterm_screens

FIELD = """let n = 0; const t = setInterval(() => { let out = '\\x1b[H';
  for (let i = 0; i < 3000; i++)
    out += `\\x1b[48;2;${(i + n * 9) % 256};${i % 100};${n}m\\x1b[38;5;${i % 256}m▀`;
  process.stdout.write(out); if (++n === 8) clearInterval(t); }, 40);"""
SCROLLER = """let n = 0; const t = setInterval(() => { for (let i = 0; i < 6; i++) console.log(
  `\\x1b[${1 + i % 4};3${n}m漢字 🙂 e\\u0301 ｱｲｳ ⠿\\x1b[7m${'='.repeat(70 + n * i)}\\x1b[m`
  + '\\x1b]0;x\\x07\\x7f\\x9bm'); if (++n === 8) clearInterval(t); }, 40);"""


def counter(word):
    """Its frames are far enough apart to stay distinct on a busy machine."""
    return script(
        f"let n = 0; const next = () => {{ process.stdout.write('\\x1b[H{word} ' + '#'.repeat(n * 9) + n);"
        "if (++n < 6) setTimeout(next, 120); }; next();",
        f"{word}-maker",
    )


def watcher(server, cols=210, rows=40):
    return in_terminal([*GLYPHLIVE, "watch", server.url], cols, rows)


async def test_each_pane_is_its_cast_cell_for_cell(tmp_path):
    async with (
        spawned(tmp_path / "data") as server,
        ssh_viewer(server.ssh_port, 210, 40) as beside,
        ssh_viewer(server.ssh_port, 111, 75) as stacked,
        watcher(server) as watching,
    ):
        viewers = {beside: (210, 40), stacked: (111, 75), watching: (210, 40)}
        await beside.shows("3 watching")
        duel = await server.play(script(FIELD, "field"), script(SCROLLER, "scroller\x1b]0;x\x07"))
        fetched = [(await run_ssh(server.ssh_port, "cast", duel["id"], side)).stdout for side in "ab"]
        for side, cast in zip("ab", fetched, strict=True):
            served = await server.download(f"/api/duels/{duel['id']}/{side}.cast")
            assert decode_cast(cast).events == decode_cast(served).events
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", cast.decode())
        wanted = xterm_screens(["".join(text for _, text in decode_cast(cast).events) for cast in fetched])
        for viewer, size in viewers.items():
            await viewer.shows("RESULT", "automatic:", "q quit")
            assert_only_paint(viewer.received)
            shown = xterm_screen(viewer.received.decode(), *size)
            for side, screen in zip("ab", wanted, strict=True):
                pairs = zip(chain(*pane(shown, side)), chain(*region(screen, 0, 0)), strict=True)
                assert [(at, ours, its) for at, (ours, its) in enumerate(pairs) if ours != its] == []

        listed = (await run_ssh(server.ssh_port, "list")).stdout.decode()
        assert duel["id"] in listed and "field (OK)" in listed and "\x1b" not in listed
        missing = await run_ssh(server.ssh_port, "cast", "../../token", "a")
        assert (missing.returncode, missing.stdout) == (1, b"") and missing.stderr

        server.process.terminate()
        for viewer in (beside, stacked):
            assert await viewer.ended() == 0
            assert viewer.received.endswith(LEAVE + b"The show has ended.\r\n")
        await watching.shows("The connection is lost")
        watching.process.send_signal(signal.SIGTERM)
        await watching.ended()
        assert watching.received.endswith(LEAVE) and termios.tcgetattr(watching.slave)[3] & termios.ECHO
        assert "Traceback" not in server.log.read_text()


async def test_a_blind_vote_from_the_loop_to_the_reveal_and_the_replay(tmp_path):
    async with (
        running(tmp_path / "data") as server,
        ssh_viewer(server.ssh_port, 210, 40) as first,
        ssh_viewer(server.ssh_port) as second,
        watcher(server) as third,
    ):
        duel_id = await server.start(counter("left"), counter("right"), blind=True, vote_s=600)
        await first.shows("Which is better?", "looping")
        for frame in ("#5", "left 0", "#5"):
            await first.shows(frame)
        for viewer, keys, ticked in [
            (first, "tb", "✓ B"),
            (second, "\x1b[Ax", "✓ both bad"),
            (third, "b", "✓ B"),
        ]:
            await viewer.shows("VOTE")
            viewer.type(keys)
            await viewer.shows("Vote counted.", ticked)
        first.type("c")
        await first.shows("The code stays hidden until the reveal.")
        first.type("c")
        listed = await run_ssh(server.ssh_port, "list")
        assert b"maker" not in first.received + second.received + third.received + listed.stdout

        await server.act(duel_id, "reveal")
        duel = await server.reach(duel_id, "done")
        assert duel["votes"] == {"a": 0, "b": 2, "tie": 0, "both_bad": 1}
        await until(lambda: b"WINNER" in second.received)
        await first.shows(f"★ {duel['corners']['b']['name']}", "B wins", "you: B", "2 votes")

        first.type("r ")
        await first.shows("paused ■ 0.000 s", without="left 0")
        first.type("." * 20)
        await first.shows(f"left {'#' * 45}5", f"right {'#' * 45}5")
        first.type(",,")
        await first.shows(f"left {'#' * 36}4 ", f"right {'#' * 36}4 ")
        first.type(" ")
        await first.shows("RESULT")
        third.type("q")
        assert await third.ended() == 0


async def test_reconnecting_to_vote_again_is_rate_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("glyphlive.duel.votes.NEW_VOTERS_PER_S", 0)
    async with running(tmp_path / "data", "[server]\nvoters_per_address = 1") as server:
        await server.start(blinker("one"), blinker("two"), blind=True, vote_s=600)
        for outcome in ("Vote counted.", "Not counted. Too many new voters"):
            async with ssh_viewer(server.ssh_port) as viewer:
                await viewer.shows("VOTE")
                viewer.type("a")
                await viewer.shows(outcome)


async def test_a_repair_the_code_and_the_leaderboard(tmp_path):
    tidy = blinker("mended")["script"] + "process.on('exit', () => process.stdout.write('\\x1b[2J'));"
    with StandIn() as provider:
        provider.script("good", Say(fenced("null.paint()")), Say(fenced(tidy)))
        provider.script("bad", Say("I would rather not."))
        async with running(tmp_path / "data", provider.toml(local=True)) as server:
            await server.play({"model": "mock/good"}, {"model": "mock/bad"}, repair="auto")
            async with ssh_viewer(server.ssh_port, 210, 50) as viewer:
                await viewer.shows("Repaired after ERROR", "NO_CODE", "A wins", "still", "mended")
                viewer.type("c")
                await viewer.shows("Before the repair: ERROR", "TypeError", "null.paint()", "1+ let n = 0;")
                viewer.type("l")
                await viewer.shows("Leaderboard: terminal", "1 mock/good", "1-0-0", "0-1-0")


def test_watch_says_what_is_wrong():
    result = subprocess.run([*GLYPHLIVE, "watch", "show.invalid"], capture_output=True, text=True)
    assert result.returncode and "needs a terminal" in result.stderr


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" localhost:3001 ", "http://localhost:3001"),
        ("wss://example.org/glyph/ws", "https://example.org/glyph"),
        ("https://example.org/present?token=x", "https://example.org"),
        ("https://example.org/glyph/duels/0123abcd#t=2", "https://example.org/glyph"),
    ],
)
def test_watch_takes_any_address_of_the_show(typed, url):
    assert str(show_url(typed)) == url


def test_watch_refuses_other_addresses():
    with pytest.raises(BadInput, match="not a show's address"):
        show_url("ssh://glyph@example.org")
