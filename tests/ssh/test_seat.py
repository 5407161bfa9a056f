"""The real OpenSSH client in front of a hub that the tests drive."""

import re
import signal

import pytest

from glyphlive.broadcast.messages import BracketChanged, Composing, StageCleared
from glyphlive.duel.records import Corner, Corners
from glyphlive.limits import BACKLOG_BYTES
from glyphlive.ranking.records import Bracket, Match
from glyphlive.ssh.frame import LEAVE
from tests.support.server import until
from tests.support.ssh import assert_only_paint, ssh_viewer
from tests.support.stage import duel_changed, noisy_frame
from tests.support.xterm import xterm_screen

HOSTILE = "\x1b]0;title\x07\x1b]52;c;aGk=\x07\x1b[6n\x1b[?1000h\x1bP$q\x1b\\\x9b21t\x9d0;x\x9c\x07\x05\u202e"
CORNER_WORDS = "\x1b[Hnorthwest\x1b[15;45Hmiddle\x1b[30;91Hsoutheast"


def draw(hub, text, side="a"):
    hub.output(hub.duel.id, [(side, 0.0, text)])


async def test_each_phase_is_shown(hub):
    async with ssh_viewer(hub.ssh_port, 120, 40) as viewer:
        await viewer.shows("Waiting for the next duel", "1 watching")
        hub.publish(duel_changed(phase="composing", prompt="Draw a comet.", tournament="cup"))
        hub.publish(Composing("one", "a", "writing", 1.5, 12, 0, "const comet = 1;"))
        hub.publish(Composing("one", "b", "thinking", 1.5))
        await viewer.shows("WRITING", "Draw a comet.", "12 chunks", "const comet = 1;", "thinking 1.5 s")
        final = Match(first="one/x", second="two/y", playing=True)
        hub.publish(BracketChanged(Bracket(id="cup", format="knockout", state="running", rounds=[[final]])))
        await viewer.shows("tournament, round 1 of 1")
        viewer.type("k")
        await viewer.shows("Tournament: knockout", "one/x", "two/y")
        viewer.type("?")
        await viewer.shows("step a frame back")
        viewer.type("\x1b")
        hub.publish(duel_changed(started_at=0))
        await viewer.shows("LIVE", "running")
        viewer.type("a")
        await viewer.shows("No vote is open.")
        hub.publish(StageCleared())
        await viewer.shows("Waiting for the next duel")


async def test_zoom_pan_resize_and_colours(hub):
    hub.publish(duel_changed(started_at=0))
    draw(hub, CORNER_WORDS)
    draw(hub, "\x1b[15;45H\x1b[38;2;1;200;3msecond", "b")
    async with ssh_viewer(hub.ssh_port, 60, 20) as viewer:
        await viewer.shows("LIVE")
        viewer.type("1")
        await viewer.shows("middle", without="northwest")
        viewer.type("\x1b[A" * 9 + "\x1b[D" * 9)
        await viewer.shows("northwest", "↓→")
        viewer.type("\x1b[B" * 9 + "\x1b[C" * 9)
        await viewer.shows("southeast", "←↑", without="northwest")
        viewer.type("2")
        await viewer.shows("second", without="southeast")
        viewer.type("0")
        viewer.resize(204, 32)
        await viewer.shows("northwest", "southeast", "second")
        viewer.resize(12, 3)
        await viewer.shows("Too small")
        viewer.resize(102, 70)
        await viewer.shows("northwest", "southeast", "second")
        for notice, kinds in [("256 colours", {b"5"}), ("no colour", set())]:
            viewer.type("m")
            await viewer.shows(f"Showing {notice}", "second")
            assert set(re.findall(rb"\[38;([25]);", viewer.received.rpartition(b"\x1b[2J")[2])) == kinds


@pytest.mark.parametrize("size", [(0, 0), (65535, 65535), (1, 1), (5000, 8)])
async def test_absurd_sizes(hub, size):
    async with ssh_viewer(hub.ssh_port, *size) as viewer:
        await until(lambda: (b"HT\x1b" if size == (1, 1) else b"Waiting") in viewer.received)
        assert len(viewer.received) < 5000


async def test_nothing_but_paint_reaches_the_terminal(hub):
    message = duel_changed(started_at=0, prompt=f"prompt{HOSTILE}")
    failed = Corner(
        name=f"name{HOSTILE}", status="VIOLATION", detail=HOSTILE, log=HOSTILE, code=f"code{HOSTILE}"
    )
    message.duel.corners = Corners(Corner(name=HOSTILE), failed)
    hub.publish(message)
    async with ssh_viewer(hub.ssh_port, 210, 40) as viewer:
        draw(
            hub, f"{HOSTILE}\x1b[?1049h\x1b[5;10r\x1b(0q\x1b(B\x1b[99;99H\x1b]8;;http://x\x07link\x1b[Hdrawn"
        )
        await viewer.shows("prompt", "name", "drawn")
        viewer.type("c")
        await viewer.shows("1  code")
        assert_only_paint(viewer.received)


@pytest.mark.parametrize("key", ["q", "\x03", "\x04"])
async def test_leaving_restores_the_terminal(hub, key):
    async with ssh_viewer(hub.ssh_port) as viewer:
        await viewer.shows("Waiting")
        viewer.type(key)
        assert await viewer.ended() == 0
    await until(lambda: hub.ssh_viewers == 0)
    shown = xterm_screen("$ ssh\r\n" + viewer.received.decode() + "$", 80, 24)
    assert (shown.alternate, shown.cursor_visible, shown.lines[:2]) == (False, True, ["$ ssh", "$"])
    assert shown.cells[1][0] == ("$", 0, 0, 0) and viewer.received.endswith(LEAVE)


async def test_a_suspended_client_delays_nobody_and_comes_back_to_the_present(hub):
    hub.publish(duel_changed(started_at=0))
    async with ssh_viewer(hub.ssh_port, 210, 40) as asleep, ssh_viewer(hub.ssh_port, 210, 40) as awake:
        await asleep.shows("2 watching")
        await awake.shows("2 watching")
        asleep.process.send_signal(signal.SIGSTOP)
        for number in range(30):
            draw(hub, noisy_frame(number) + f"\x1b[m\x1b[30;1Hframe {number}.")
            await awake.shows(f"frame {number}.")
        asleep.process.send_signal(signal.SIGCONT)
        await asleep.shows("frame 29.")
        assert (asleep.grid().bg == awake.grid().bg).all()
        assert len(asleep.received) < BACKLOG_BYTES * 1.25 < len(awake.received) / 2


@pytest.mark.parametrize("options", [["-o", "RekeyLimit=64K"], ["-c", "aes256-ctr", "-o", "RekeyLimit=64K"]])
async def test_the_picture_survives_new_keys_and_older_ciphers(hub, options):
    hub.publish(duel_changed(started_at=0))
    async with ssh_viewer(hub.ssh_port, 210, 40, *options) as viewer:
        for number in range(5):
            draw(hub, noisy_frame(number) + f"\x1b[m\x1b[30;1Hframe {number}.")
            await viewer.shows(f"frame {number}.")
