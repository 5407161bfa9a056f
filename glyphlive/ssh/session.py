"""One SSH session: a seat at the show if it has a terminal, or else the answer to one command."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing, suppress

import asyncssh

from glyphlive.errors import GlyphError, TooMany
from glyphlive.limits import SSH_VIEWERS
from glyphlive.ssh.commands import answer
from glyphlive.ssh.paint.depth import guess_depth
from glyphlive.ssh.paint.text import cut
from glyphlive.ssh.studio import Studio
from glyphlive.ssh.viewer import Viewer
from glyphlive.ssh.wire import Wire, takes_whole_packets

STALLED_S = 30.0
ROOM_POLL_S = 0.005
LONGEST_ERROR_LINE = 500

log = logging.getLogger(__name__)


class Session(asyncssh.SSHServerSession[bytes]):
    """Subsystems such as SFTP are refused, as asyncssh does unless told otherwise."""

    def __init__(self, studio: Studio, desks: asyncio.Semaphore, on_busy: Callable[[int], None]) -> None:
        """`desks` bounds the casts being sent. `on_busy` gets 1 at the start, and -1 at the end."""
        self._studio, self._desks, self._on_busy = studio, desks, on_busy
        self._viewer: Viewer | None = None
        self._answering: asyncio.Task[None] | None = None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return takes_whole_packets(self._channel)

    def exec_requested(self, command: str) -> bool:
        return takes_whole_packets(self._channel)

    def session_started(self) -> None:
        channel, studio, wire = self._channel, self._studio, Wire(self._channel)
        term, command = channel.get_terminal_type(), channel.get_command()
        self._on_busy(1)
        if term is None or command is not None or len(studio.viewers) >= SSH_VIEWERS:
            self._answering = studio.errands.start(self._answer(wire, command, term is not None))
            return
        sent = channel.get_environment_bytes()
        depth = guess_depth(
            {**{key.decode("latin-1"): sent[key].decode("latin-1") for key in sent}, "TERM": term}
        )
        self._viewer = studio.admit(
            wire, channel.get_extra_info("peername")[0], depth, channel.get_terminal_size()[:2]
        )
        studio.hub.ssh_viewers += 1

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        if self._viewer:
            self._viewer.type(data)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._viewer:
            self._viewer.resize(width, height)

    def eof_received(self) -> bool:
        """Stays open, for `ssh -n`."""
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if self._viewer:
            self._studio.dismiss(self._viewer)
            self._studio.hub.ssh_viewers -= 1
        if self._answering:
            self._answering.cancel()
        if self._viewer or self._answering:
            self._on_busy(-1)

    async def _answer(self, wire: Wire, command: str | None, in_terminal: bool) -> None:
        line_end = b"\r\n" if in_terminal else b"\n"
        try:
            if in_terminal and command is None:
                raise TooMany(
                    f"The show is full, with {SSH_VIEWERS:,} terminals. Try again, or use a browser."
                )
            async with aclosing(answer(command or "", self._studio.audience, self._desks)) as pieces:
                async for piece in pieces:
                    await _room_on(wire)
                    wire.prepare(piece.replace(b"\n", line_end))
                    wire.send()
        except GlyphError as error:
            self._fail(str(error), line_end)
        except TimeoutError:
            self._channel.abort()
        except Exception:
            log.exception("An SSH command failed")
            self._fail("That failed. The server's log says why.", line_end)
        else:
            self._channel.exit(0)

    def _fail(self, message: str, line_end: bytes) -> None:
        with suppress(BrokenPipeError):
            lines = [cut(line, LONGEST_ERROR_LINE).encode() + line_end for line in message.split("\n")]
            self._channel.write_stderr(b"".join(lines))
        self._channel.exit(1)


async def _room_on(wire: Wire) -> None:
    """Raises TimeoutError if the client has stopped reading."""
    async with asyncio.timeout(STALLED_S):
        await asyncio.sleep(0)
        while not wire.ready():
            await asyncio.sleep(ROOM_POLL_S)
