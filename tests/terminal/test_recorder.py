import asyncio
import hashlib
import json
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from glyphlive.errors import Unavailable
from glyphlive.limits import PTY_BYTES_PER_S
from glyphlive.terminal.capture import capture_alone
from glyphlive.terminal.recorder import Script, prove_sandbox, record, run_script, vet
from glyphlive.terminal.sandbox import order_for
from glyphlive.workers import Workers

FOREVER = "console.log('up'); process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)"

SERVER = f"""
import asyncio, sys
from glyphlive.terminal import recorder
recorder.KILL_AFTER_S = float(sys.argv[1])
quiet, up = lambda *_: None, lambda _: print(flush=True)
scripts = {{"a": recorder.Script({FOREVER!r})}}
asyncio.run(recorder.record(scripts, on_start=quiet, on_output=up, on_exit=quiet))
"""


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(1)) as workers:
        yield workers


def ignore(*_):
    pass


async def play(script, on_output=ignore):
    script = Script(script) if isinstance(script, str) else script
    return (await record({"a": script}, on_start=ignore, on_output=on_output, on_exit=ignore))["a"]


async def play_for(code, timeout_s):
    return await capture_alone(order_for(Script(code), await prove_sandbox(), timeout_s))


def script_under(parent):
    (script,) = [each for each in parent.children(recursive=True) if "--no-warnings" in each.cmdline()]
    return script


def wait_until_gone(*processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(alive, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


async def test_a_script_has_a_true_colour_terminal_and_its_last_words_are_kept():
    run = await play(
        "const o = process.stdout; o.write(`${[o.isTTY, o.columns, o.rows, o.getColorDepth()]}\\n`)"
    )
    raw = b"true,100,30,24\r\n"
    assert "".join(text for _, text in run.events).encode() == raw
    assert (run.exit_code, run.bytes, run.sha256) == (0, len(raw), hashlib.sha256(raw).hexdigest())
    assert not run.timed_out and not run.throttled


async def test_both_corners_share_a_clock_and_one_crash_leaves_the_other():
    log = []
    runs = await record(
        {
            "a": Script("throw new Error('boom')"),
            "b": Script("setTimeout(() => console.log(`${Date.now()}`), 300)"),
        },
        on_start=log.append,
        on_output=log.extend,
        on_exit=lambda side, run: log.append((side, run)),
    )
    started_at, *rest = log
    assert (runs["a"].exit_code, runs["b"].exit_code) == (1, 0)
    assert "Error: boom" in runs["a"].text
    assert 0.29 < int(runs["b"].text) / 1000 - started_at <= runs["b"].events[0][0] + 0.01
    for side, run in runs.items():
        assert [each for each in rest if each[0] == side] == [
            *((side, *event) for event in run.events),
            (side, run),
        ]


async def test_no_scripts_still_start():
    starts = []
    assert await record({}, on_start=starts.append, on_output=ignore, on_exit=ignore) == {}
    assert len(starts) == 1


async def test_characters_are_never_split_and_bad_bytes_are_replaced():
    run = await play(
        "process.stdout.write('ｱ😀é'.repeat(20000)); process.stdout.write(Buffer.of(255, 65, 226))"
    )
    assert len(run.events) > 10
    assert run.text == "ｱ😀é" * 20000 + "\ufffdA\ufffd"
    assert run.bytes == 9 * 20000 + 3


@pytest.mark.parametrize("code", ["for (;;);", "[0, 1, 2].forEach(require('fs').closeSync); for (;;);"])
async def test_the_deadline_kills(code):
    run = await play_for(code, 0.6)
    assert (run.timed_out, run.exit_code) == (True, 124)
    assert run.duration_s >= 0.6


async def test_a_script_cannot_pass_its_own_end_off_as_a_timeout():
    own, killed = await play("process.exit(124)"), await play("process.kill(process.pid, 'SIGKILL')")
    assert (own.exit_code, own.timed_out, killed.exit_code, killed.timed_out) == (124, False, 137, False)


async def test_a_flood_is_slowed_to_the_limit_and_loses_nothing():
    order = order_for(Script("process.stdout.write('x'.repeat(200000))"), await prove_sandbox(), 60)
    assert order.bytes_per_s == PTY_BYTES_PER_S
    order.bytes_per_s = 400_000  # low enough for a loaded machine to pass it
    run = await capture_alone(order)
    assert run.throttled
    assert run.text == "x" * 200_000
    assert run.events[-1][0] - run.events[0][0] > 0.4


async def test_tiny_writes_make_a_bounded_number_of_events():
    run = await play("for (let i = 0; i < 30000; i++) process.stdout.write('x')")
    assert run.text == "x" * 30000
    assert len(run.events) <= 4000 * run.duration_s + 250
    assert not run.throttled


async def test_a_stalled_server_does_not_hold_the_script_up():
    stalls = []

    def stall_until_the_script_ends(_):
        if not stalls:
            stalls.append(script_under(psutil.Process()))
            wait_until_gone(*stalls)

    code = "console.log('up'); setTimeout(() => process.stdout.write('x'.repeat(1e6)), 700)"
    run = await play(code, stall_until_the_script_ends)
    assert (run.exit_code, run.bytes) == (0, 1_000_004)


async def start_forever():
    up = asyncio.Event()
    task = asyncio.create_task(play(FOREVER, lambda _: up.set()))
    await up.wait()
    script = script_under(psutil.Process())
    return task, script, script.parent(), Path(script.cmdline()[-1])


async def test_cancelling_leaves_no_process_and_no_file():
    task, script, recorder, path = await start_forever()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not (script.is_running() or recorder.is_running() or path.exists())


async def test_a_killed_recorder_takes_its_script_with_it():
    task, script, recorder, path = await start_forever()
    recorder.kill()
    with pytest.raises(Unavailable, match="recorder stopped"):
        await task
    wait_until_gone(script)
    assert not path.exists()


@pytest.mark.parametrize(("fate", "deadline_s"), [(signal.SIGKILL, 600), (signal.SIGSTOP, 3)])
def test_no_script_outlives_a_killed_or_stopped_server(fate, deadline_s):
    with subprocess.Popen([sys.executable, "-c", SERVER, str(deadline_s)], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline()
            script = script_under(psutil.Process(server.pid))
            recorder = script.parent()
            server.send_signal(fate)
            wait_until_gone(script, recorder)
        finally:
            server.kill()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffconsole.log('ok')\r\n",
        "\ufeff#!/usr/bin/env node\r\nconsole.log('ok')\r\n",
        "\n\n#!/usr/bin/env node\nconsole.log('ok')",
        "\ufeff#!/usr/bin/env node\r\nawait 1; console.log('ok')",
        "console.log('\\157k'); return",
        "const deep = " + "[" * 400 + "]" * 400 + "; console.log('ok')",
    ],
    ids=lambda saved: json.dumps(saved[:30]),
)
async def test_scripts_run_as_people_save_and_write_them(saved, workers):
    run = await play(await vet(saved, workers))
    assert (run.exit_code, run.text) == (0, "ok\n")


async def test_a_violation_keeps_its_line_in_a_windows_file(workers):
    assert (await vet("\ufeff\r\n#!/usr/bin/env node\r\nrequire('fs')\r\n", workers)).line == 3


async def test_valid_code_beyond_the_parser_is_still_scanned(workers):
    assert (await vet("x = " + "[" * 400 + "]" * 400 + "; require('fs')", workers)).rule == "require"


@pytest.mark.parametrize("start", ["", "await 1; "])
async def test_a_syntax_error_shows_nodes_own_words_and_runs_nothing(start, workers):
    run = await play(await vet(f"{start}console.log('r' + 'an');\nlet x = ;", workers))
    assert run.exit_code == 1
    assert "SyntaxError: Unexpected token ';'" in run.text
    assert "ran" not in run.text


async def test_run_script_gives_plain_text_and_allows_modules():
    assert await run_script("require('assert').ok(1); console.log([1])", 60) == (0, "[ 1 ]\n")
    assert await run_script("import ok from 'assert'; ok(await 1); process.exitCode = 3", 60) == (3, "")
