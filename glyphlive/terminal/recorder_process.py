"""The recorder: a small process per script, which owns its PTY, stamps its output and kills it on time.

It is a process of its own so that a busy, stopped or dead server changes none of that. It imports almost
nothing, since a duel waits for it to start. Messages are marshalled, and the recorder's are length-prefixed:

    server:   the Order                 second zero                       (closes to cancel)
    recorder:            None (ready)               [(t, bytes), …] …  Ending

If the script cannot be started, the recorder says why on stderr and ends with no Ending.
"""

import marshal
import os
import select
import signal
import sys
import termios
import time

from glyphlive.terminal.confine import KernelRules, confine

Chunks = list[tuple[float, bytes]]
Ending = tuple[int, bool, bool, float]
"""The exit status (negative for a signal), whether it timed out, whether throttled, and its duration."""

LENGTH_BYTES = 4

_FROM_SERVER, _TO_SERVER = 0, 1
_SEND_EVERY_S = 0.002  # the first chunk after a pause goes at once; a burst shares wake-ups of the server
_BURST_S = 0.05  # unused allowance that may be saved up, so that one large frame is not slowed
_SMALL_READ_BYTES = 1000
_SMALL_READS_PER_S = 4000  # past this, tiny writes wait in the PTY and merge, which bounds a cast's events


class Order:
    """What to run. A plain class: importing dataclasses takes longer than starting Python."""

    def __init__(
        self,
        *,
        command: list[str],
        environment: dict[str, str],
        kernel_rules: KernelRules | None,
        script_path: str,
        source: bytes,
        timeout_s: float,
        bytes_per_s: int,
        size: tuple[int, int],
    ) -> None:
        self.command = command
        self.environment = environment
        self.kernel_rules = kernel_rules
        self.script_path = script_path
        self.source = source
        self.timeout_s = timeout_s
        self.bytes_per_s = bytes_per_s
        self.size = size


def clock() -> float:
    """Seconds on a clock that all processes share."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)


class _Outbox:
    """Messages for the server. They wait here, so the capture never waits; the throttle bounds them."""

    def __init__(self) -> None:
        self.chunks: Chunks = []
        self.unsent = bytearray()

    def send(self, message: Chunks | Ending | None) -> None:
        body = marshal.dumps(message)
        self.unsent += len(body).to_bytes(LENGTH_BYTES) + body
        self._write()

    def flush(self) -> None:
        if self.chunks:
            self.send(self.chunks)
            self.chunks = []
        elif self.unsent:
            self._write()

    def _write(self) -> None:
        try:
            del self.unsent[: os.write(_TO_SERVER, self.unsent)]
        except BlockingIOError:
            return

    def finish(self, ending: Ending) -> None:
        self.flush()
        os.set_blocking(_TO_SERVER, True)
        self.send(ending)
        while self.unsent:
            self._write()


class _Pace:
    """A token bucket."""

    def __init__(self, per_s: float) -> None:
        self._per_s = per_s
        self._paid_until = 0.0
        self.slowed = False

    def spend(self, amount: int, now: float) -> None:
        self._paid_until = max(self._paid_until, now - _BURST_S) + amount / self._per_s
        if self._paid_until > now:
            self.slowed = True
            time.sleep(self._paid_until - now + 0.001)  # the extra is credited, and saves on sleeps


class _Child:
    """The script's process, which is killed at the deadline whatever else the recorder is waiting for."""

    def __init__(self, order: Order, terminal: int, deadline: float) -> None:
        self._deadline = deadline
        self._status: int | None = None
        complaints, complain = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            _become_script(order, terminal, complain)
        os.close(terminal)
        os.close(complain)
        signal.signal(signal.SIGALRM, lambda *_: os.kill(self._pid, signal.SIGKILL))
        signal.setitimer(signal.ITIMER_REAL, max(deadline - clock(), 0.001))
        if complaint := os.read(complaints, 1000):  # exec closes the pipe
            self.end()
            raise OSError(complaint.decode(errors="replace"))

    @property
    def timed_out(self) -> bool:
        return self._status == -signal.SIGKILL and clock() >= self._deadline

    def lingers(self) -> bool:
        """Whether it still runs, with time left. From the first call on, the caller keeps the deadline."""
        self._reap(os.WNOHANG)
        return self._status is None and clock() < self._deadline

    def end(self) -> int:
        """Kills the script if it still runs, and returns its exit status."""
        while self._status is None:
            os.kill(self._pid, signal.SIGKILL)
            self._reap(0)
        return self._status

    def _reap(self, options: int) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)  # once reaped, the pid may be another's
        pid, status = os.waitpid(self._pid, options)
        if pid:
            self._status = os.waitstatus_to_exitcode(status)


def _become_script(order: Order, terminal: int, complain: int) -> None:
    try:
        for stream in (0, 1, 2):
            os.dup2(terminal, stream)
        os.chdir("/")
        confine(order.kernel_rules, cpu_s=int(order.timeout_s + 1) * (os.cpu_count() or 1))
        os.execve(order.command[0], order.command, order.environment)
    except BaseException as error:
        os.write(complain, str(error).encode())
    finally:
        os._exit(1)


def _capture(master: int, zero: float, throttle: _Pace, outbox: _Outbox) -> None:
    """Reads until the PTY is closed and empty. Raises EOFError if the server cancels or dies."""
    small_reads = _Pace(_SMALL_READS_PER_S)
    send_at = 0.0
    while True:
        wait_s = max(send_at - clock(), 0) if outbox.chunks or outbox.unsent else None
        ready = select.select((master, _FROM_SERVER), (), (), wait_s)[0]  # macOS cannot poll() a PTY
        if _FROM_SERVER in ready:
            raise EOFError
        now = clock()
        if ready:
            if not (data := _read(master)):
                return
            outbox.chunks.append((round(now - zero, 6), data))
        if now >= send_at:
            outbox.flush()
            send_at = now + _SEND_EVERY_S
        if ready:
            throttle.spend(len(data), now)
            small_reads.spend(len(data) < _SMALL_READ_BYTES, now)


def _read(master: int) -> bytes:
    try:
        return os.read(master, 65536)
    except OSError:  # EIO is Linux's end of file
        return b""


def _record(order: Order) -> tuple[_Outbox, Ending]:
    master, terminal = os.openpty()
    termios.tcsetwinsize(terminal, order.size)
    outbox, throttle = _Outbox(), _Pace(order.bytes_per_s)
    outbox.send(None)
    os.set_blocking(_TO_SERVER, False)
    zero = marshal.load(sys.stdin.buffer)
    child = _Child(order, terminal, zero + order.timeout_s)
    try:
        _capture(master, zero, throttle, outbox)
        while child.lingers():  # it is about to exit, or has closed its terminal and carries on
            outbox.flush()
            if select.select((_FROM_SERVER,), (), (), _SEND_EVERY_S)[0]:
                raise EOFError
    finally:
        status = child.end()
    return outbox, (status, child.timed_out, throttle.slowed, round(clock() - zero, 6))


def main() -> None:
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # whatever the server's own parent leaked to it
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("it was told to stop"))
    os.umask(0o077)
    try:
        order = Order(**marshal.load(sys.stdin.buffer))
        with open(order.script_path, "xb") as file:  # noqa: PTH123 (pathlib is slow to import)
            try:
                file.write(order.source)
                file.flush()
                outbox, ending = _record(order)
            finally:
                os.unlink(order.script_path)  # noqa: PTH108
        outbox.finish(ending)
    except (EOFError, BrokenPipeError):
        return  # the server cancelled, or is gone
    except OSError as error:
        sys.exit(str(error))
