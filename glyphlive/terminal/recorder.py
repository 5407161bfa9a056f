"""Running scripts: vet one, then record it. Nothing here runs until the sandbox has been proven."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack

from msgspec.structs import replace

from glyphlive.duel.records import Event, Side
from glyphlive.errors import GlyphError
from glyphlive.limits import KILL_AFTER_S
from glyphlive.terminal.capture import Run, capture_alone, open_capture
from glyphlive.terminal.proof import prove
from glyphlive.terminal.recorder_process import clock
from glyphlive.terminal.sandbox import Sandbox, Script, find_sandbox, order_for
from glyphlive.terminal.scan import Violation, may_be_module, scan
from glyphlive.workers import Workers

__all__ = ["Run", "Script", "Violation", "prove_sandbox", "record", "run_script", "vet"]

_CHECK_TIMEOUT_S = 30

_proven: Sandbox | None = None


async def prove_sandbox() -> Sandbox:
    """Raises Unavailable, with the cure. Success is remembered; after a failure the next call tries again."""
    global _proven
    if _proven is None:
        sandbox = await asyncio.to_thread(find_sandbox)
        await prove(sandbox)
        _proven = sandbox
    return _proven


async def vet(code: str, workers: Workers) -> Script | Violation:
    """Scans code. A syntax error gives a Script that only has Node print it. May raise Unavailable."""
    code = _tidy(code)
    found = await workers.run(scan, code)
    if found.parsed:
        return found.violation or Script(code, found.module)
    for module in (found.module, not found.module):
        if await _node_accepts(Script(code, module)):
            return found.violation or Script(code, module)
    return Script(code, found.module, check_only=True)


async def record(
    scripts: Mapping[Side, Script],
    *,
    on_start: Callable[[float], None],
    on_output: Callable[[list[Event]], None],
    on_exit: Callable[[Side, Run], None],
) -> dict[Side, Run]:
    """Runs the scripts together, on one clock; `on_start` gets the epoch time of its second zero.

    Cancelling kills them. Raises Unavailable if the sandbox is unproven or a recorder fails.
    """
    sandbox = await prove_sandbox()
    runs: dict[Side, Run] = {}

    async def follow(side: Side) -> None:
        runs[side] = await captures[side].follow(
            lambda batch: on_output([(side, t, text) for t, text in batch])
        )
        on_exit(side, runs[side])

    async with AsyncExitStack() as stack:
        captures = {
            side: await stack.enter_async_context(open_capture(order_for(script, sandbox, KILL_AFTER_S)))
            for side, script in scripts.items()
        }
        for capture in captures.values():
            await capture.ready()
        zero, started_at = clock(), time.time()
        for capture in captures.values():
            capture.start(zero)
        on_start(started_at)
        try:
            async with asyncio.TaskGroup() as group:
                for side in captures:
                    group.create_task(follow(side))
        except* GlyphError as failures:
            raise failures.exceptions[0] from None
    return runs


async def run_script(code: str, timeout_s: float) -> tuple[int, str]:
    """The exit code and plain output of code run in the sandbox. The rules of the game do not apply to it."""
    script = Script(_tidy(code), colour=False)
    if may_be_module(code) and not await _node_accepts(script):
        script = replace(script, module=True)
    run = await capture_alone(order_for(script, await prove_sandbox(), timeout_s))
    return run.exit_code, run.text


async def _node_accepts(script: Script) -> bool:
    order = order_for(replace(script, check_only=True), await prove_sandbox(), _CHECK_TIMEOUT_S)
    return (await capture_alone(order)).exit_code == 0


def _tidy(code: str) -> str:
    """A shebang is a syntax error after a byte-order mark or a blank line. As a comment it keeps its line."""
    return re.sub(r"\A(\s*)#!", r"\1//", code.removeprefix("\ufeff"))
