"""A viewer at a real PTY: the OpenSSH client, or any other program, with all that it prints kept."""

import asyncio
import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import unicodedata
from contextlib import asynccontextmanager

from glyphlive.broadcast.hub import Hub
from glyphlive.limits import COLS, ROWS
from glyphlive.listeners import bind
from glyphlive.ssh.frame import ENTER, LEAVE
from glyphlive.ssh.server import serve_ssh
from glyphlive.terminal.grid import BLINK
from glyphlive.terminal.ration import IN_A_WORKER_S
from glyphlive.terminal.screen import Screen
from tests.support.server import until

OPTIONS = [
    "-F", "/dev/null", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
    "-o", "LogLevel=ERROR", "-o", "BatchMode=yes", "-o", "IdentityAgent=none",
]  # fmt: skip


@asynccontextmanager
async def endpoint(host_key):
    """A Hub, with `.ssh_port`, and no show behind it: for tests that publish the messages themselves."""
    with bind("127.0.0.1", 0, 0) as sock:
        async with Hub() as hub, serve_ssh(hub, None, sock, host_key, "http://show.invalid"):
            hub.ssh_port = sock.getsockname()[1]
            yield hub


def assert_only_paint(received):
    """Between taking the screen and giving it back there are only moves, styles, clears and characters."""
    body = bytes(received).removeprefix(ENTER).removesuffix(LEAVE).decode()
    text = re.sub(r"\x1b\[(\d+;\d+H|\d+[CD]|[\d;]*m|2J)", "", body)
    assert not {char for char in set(text) - {"\u200d"} if unicodedata.category(char) in ("Cc", "Cf")}


def region(shown, top, left):
    """A corner's worth of what xterm.js shows. Blinking is not passed on."""
    rows = shown.cells[top : top + ROWS]
    return [[cell._replace(attrs=cell.attrs & ~BLINK) for cell in row[left : left + COLS]] for row in rows]


def pane(shown, side):
    """The inside of the frame that bears this corner's letter."""
    for top, row in enumerate(shown.cells):
        if found := re.search(f"[╭┏] {side.upper()} ", "".join(cell.text[:1] or " " for cell in row)):
            return region(shown, top + 1, found.start() + 1)
    raise AssertionError(f"No frame for {side} in:\n" + "\n".join(shown.lines))


def ssh_command(port, *arguments):
    return ["ssh", *OPTIONS, "-p", str(port), "glyph@127.0.0.1", *arguments]


async def run_ssh(port, *arguments):
    """With no terminal. Returns the CompletedProcess, in bytes."""
    command = ssh_command(port, *arguments)
    return await asyncio.to_thread(
        subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
    )


def set_size(descriptor, cols, rows):
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", rows, cols, 0, 0))


class Terminal:
    """`received` is every byte. `lines` and `text` are what a terminal of this size now shows."""

    def __init__(self, command, cols, rows, env):
        self.master, self.slave = pty.openpty()
        set_size(self.master, cols, rows)
        self.process = subprocess.Popen(
            command, stdin=self.slave, stdout=self.slave, stderr=self.slave, start_new_session=True,
            env={"PATH": os.environ["PATH"], "TERM": "xterm-256color", **env},
        )  # fmt: skip
        self.received = bytearray()
        self._screen, self._shown_bytes = (
            Screen(min(cols, 300) or 80, min(rows, 100) or 24, ration=IN_A_WORKER_S),
            0,
        )
        os.set_blocking(self.master, False)
        self.resume_reading()

    def resume_reading(self):
        asyncio.get_running_loop().add_reader(self.master, self._read)

    def pause_reading(self):
        asyncio.get_running_loop().remove_reader(self.master)

    def _read(self):
        self.received += os.read(self.master, 1 << 16)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def resize(self, cols, rows):
        self.grid()
        self._screen.resize(cols, rows)
        set_size(self.master, cols, rows)
        self.process.send_signal(signal.SIGWINCH)

    def grid(self):
        if fresh := self.received[self._shown_bytes :].decode(errors="ignore"):
            self._shown_bytes += len(fresh.encode())
            self._screen.feed(fresh)
        return self._screen.grid()

    @property
    def lines(self):
        grid = self.grid()
        return ["".join(map(grid.text, row)) for row in grid.chars.tolist()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def shows(self, *texts, without=None):
        def shown():
            text = self.text
            return all(wanted in text for wanted in texts) and not (without and without in text)

        try:
            await until(shown)
        except TimeoutError:
            raise AssertionError(f"{texts} (without {without}) never showed in:\n{self.text}") from None

    async def ended(self):
        """The exit status, once all of the output is in."""
        await until(lambda: self.process.poll() is not None)
        await until(lambda: fcntl.ioctl(self.master, termios.FIONREAD, bytes(4)) == bytes(4))
        return self.process.returncode

    def close(self):
        self.pause_reading()
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)


@asynccontextmanager
async def in_terminal(command, cols=80, rows=24, **env):
    terminal = Terminal(command, cols, rows, env)
    try:
        yield terminal
    finally:
        terminal.close()


def ssh_viewer(port, cols=80, rows=24, *options, **env):
    return in_terminal(ssh_command(port, *options), cols, rows, **env)
