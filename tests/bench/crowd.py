"""Driving the load generator, crowd.c, and checking what its sample of viewers read."""

import asyncio
import functools
import json
import struct
import subprocess
import tempfile
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from websockets.extensions.permessage_deflate import PerMessageDeflate
from websockets.protocol import CLIENT, Protocol

from glyphlive.duel.records import SIDES
from glyphlive.listeners import allow_many_sockets
from tests.support.sockets import Transcript

HERE = Path(__file__).parent
SAMPLES = 10
TICK_BYTES = 200  # a tick or two may cross the start or end of a measurement
_ENTRY = struct.Struct("dii")


@functools.cache
def scratch():
    return tempfile.TemporaryDirectory(prefix="glyphlive-bench-")


@functools.cache
def compiled(source):
    program = Path(scratch().name, Path(source).stem)
    subprocess.run(["cc", "-O2", "-Wall", "-o", program, HERE / source], check=True)
    return program


@asynccontextmanager
async def talking_to(*command):
    """A child that answers lines on stdin, and ends when stdin does."""
    allow_many_sockets()
    process = await asyncio.create_subprocess_exec(
        *map(str, command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, limit=1 << 20
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def answer(process, *, ask=True):
    if ask:
        process.stdin.write(b"\n")
    line = await asyncio.wait_for(process.stdout.readline(), 180)
    assert line, "A program of the benchmark ended early; its complaint is above."
    return json.loads(line)


@dataclass
class Heard:
    """What a crowd got between `mark` and `heard`."""

    bytes_per_viewer: float
    odd_viewers: int  # closed, or sent another amount than the rest: so, skipped
    cpu_s: float  # the generator's own
    reads: dict[int, list[tuple[float, bytes]]]  # of the sample, by viewer, since it connected

    @functools.cached_property
    def transcripts(self):
        transcripts = []
        for reads in self.reads.values():
            protocol = Protocol(CLIENT, max_size=None)
            protocol.extensions = [PerMessageDeflate(False, False, 15, 15)]
            transcripts.append(Transcript(protocol))
            for at, data in reads:
                transcripts[-1].read(data, at)
        return transcripts

    def delays_s(self, duel_id, started_at):
        return [delay for sample in self.transcripts for delay in sample.delays_s(duel_id, started_at)]

    def exact(self, duel_id, events):
        """Whether every viewer of the sample got just these events, to the byte and the microsecond."""
        expected = {side: [event for event in events if event[0] == side] for side in SIDES}
        return all(
            sample.events(duel_id, side) == expected[side] for sample in self.transcripts for side in SIDES
        )


class Crowd:
    def __init__(self, process, viewers, sample_path):
        self._process, self._viewers, self._sample_path = process, viewers, sample_path

    async def mark(self):
        self._marked = await self.quiet()

    async def quiet(self):
        """The totals, once nothing more is arriving."""
        last = await answer(self._process)
        while True:
            await asyncio.sleep(0.25)
            last, before = await answer(self._process), last
            if last["wire_bytes"] == before["wire_bytes"]:
                return last

    async def heard(self):
        before, after = self._marked, await self.quiet()
        sizes = [
            now - then for then, now in zip(before["message_bytes"], after["message_bytes"], strict=True)
        ]
        usual = sorted(sizes)[len(sizes) // 2] if sizes else 0
        return Heard(
            (after["wire_bytes"] - before["wire_bytes"]) / max(1, self._viewers),
            max(after["closed"], sum(abs(size - usual) > TICK_BYTES for size in sizes)),
            after["cpu_s"] - before["cpu_s"],
            _read_samples(self._sample_path.read_bytes()),
        )


@asynccontextmanager
async def crowd(port, viewers, *, deflate=True, at_once=200, samples=SAMPLES):
    """Seats viewers at ws://127.0.0.1:PORT/ws, with `at_once` handshakes under way at a time."""
    with tempfile.NamedTemporaryFile(dir=scratch().name) as log:
        arguments = (port, viewers, at_once, int(deflate), min(samples, viewers), log.name)
        async with talking_to(compiled("crowd.c"), *arguments) as process:
            await answer(process, ask=False)
            yield Crowd(process, viewers, Path(log.name))


def _read_samples(log):
    reads, offset = defaultdict(list), 0
    while offset + _ENTRY.size <= len(log):
        at, viewer, size = _ENTRY.unpack_from(log, offset)
        offset += _ENTRY.size + size
        reads[viewer].append((at, log[offset - size : offset]))
    return reads
