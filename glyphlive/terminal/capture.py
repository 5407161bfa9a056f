"""The server's end of a recorder process."""

import asyncio
import codecs
import hashlib
import marshal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from glyphlive.errors import Unavailable
from glyphlive.limits import TIMEOUT_EXIT_CODE
from glyphlive.terminal.recorder_process import LENGTH_BYTES, Order, clock

Timed = list[tuple[float, str]]

# -I -S skips the environment and site-packages, which is most of Python's own start-up.
_START = (
    "import sys; sys.path.append(sys.argv[1]); from glyphlive.terminal.recorder_process import main; main()"
)
_COMMAND = (sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parents[2]))
_EXIT_WAIT_S = 2


class Run(Struct, frozen=True, kw_only=True):
    """A finished script. `bytes` and `sha256` are of the raw output; a signal gives 128 plus its number."""

    exit_code: int
    timed_out: bool
    throttled: bool
    bytes: int
    sha256: str
    duration_s: float
    events: Timed

    @property
    def text(self) -> str:
        """The output, with the line endings that the script wrote."""
        return "".join(text for _, text in self.events).replace("\r\n", "\n")


class Capture:
    """One script in one recorder. Its methods raise Unavailable if the recorder fails."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._orders, self._reports, self._complaints = process.stdin, process.stdout, process.stderr

    async def ready(self) -> None:
        await self._receive()

    def start(self, zero: float) -> None:
        if not self._orders.is_closing():  # `follow` will say why
            self._orders.write(marshal.dumps(zero))

    async def follow(self, on_output: Callable[[Timed], None]) -> Run:
        """Passes on the output as it comes, never cut inside a character."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        digest, size = hashlib.sha256(), 0
        events: Timed = []
        while isinstance(report := await self._receive(), list):
            raw = b"".join([data for _, data in report])
            digest.update(raw)
            size += len(raw)
            if batch := [(t, text) for t, data in report if (text := decoder.decode(data))]:
                events += batch
                on_output(batch)
        status, timed_out, throttled, duration_s = report
        if cut_short := decoder.decode(b"", final=True):
            events.append((duration_s, cut_short))
            on_output(events[-1:])
        return Run(
            exit_code=TIMEOUT_EXIT_CODE if timed_out else status if status >= 0 else 128 - status,
            timed_out=timed_out,
            throttled=throttled,
            bytes=size,
            sha256=digest.hexdigest(),
            duration_s=duration_s,
            events=events,
        )

    async def _receive(self) -> Any:
        try:
            length = int.from_bytes(await self._reports.readexactly(LENGTH_BYTES))
            return marshal.loads(await self._reports.readexactly(length))
        except asyncio.IncompleteReadError:
            complaint = (await self._complaints.read()).decode(errors="replace").strip() or "it was killed"
            raise Unavailable(f"The script's recorder stopped: {complaint}.") from None


@asynccontextmanager
async def open_capture(order: Order) -> AsyncIterator[Capture]:
    """Leaving the block, however it is left, kills the script and waits for it to be gone."""
    pipe = asyncio.subprocess.PIPE
    try:
        # Its own session, so that Ctrl-C and Ctrl-Z at the server's terminal do not reach it.
        process = await asyncio.create_subprocess_exec(
            *_COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise Unavailable(f"The script's recorder could not start: {error.strerror}.") from error
    assert process.stdin
    try:
        process.stdin.write(marshal.dumps(vars(order)))
        yield Capture(process)
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.communicate(), _EXIT_WAIT_S)
        except TimeoutError:
            process.kill()
            await process.communicate()
        finally:
            Path(order.script_path).unlink(missing_ok=True)  # noqa: ASYNC240 (left only by a killed recorder)


async def capture_alone(order: Order) -> Run:
    """Runs one script that nobody watches."""
    async with open_capture(order) as capture:
        await capture.ready()
        capture.start(clock())
        return await capture.follow(lambda _: None)
