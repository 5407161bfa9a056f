"""The headless browser's life: finding it, confining it and killing it."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from glyphlive.errors import Unavailable
from glyphlive.shader.chromium import find_chromium
from glyphlive.shader.headless import open_headless
from glyphlive.shader.referee import Referee
from glyphlive.shader.ruling import Allowance
from tests.shader.samples import BRIEF, KINDS, endless
from tests.support.server import until

SERVER = """
import asyncio, sys
from glyphlive.shader.referee import Referee
async def main():
    async with Referee() as referee:
        await referee.judge("glsl", "")
        print("started", flush=True)
        await referee.judge("glsl", sys.argv[1])
asyncio.run(main())
"""


def browser_of(parent):
    """The referee's main process, its profile, and all of its processes."""
    for process in parent.children():
        with suppress(psutil.Error):
            for argument in " ".join(process.cmdline()).split():
                if argument.startswith("--user-data-dir=") and "glyphlive-referee-" in argument:
                    return process, Path(argument.partition("=")[2]), [process, *process.children(True)]
    raise AssertionError("no referee is running")


def running(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(runs, processes))


def program(folder, name, script):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


async def test_a_shader_that_never_ends_is_killed_and_the_next_is_judged():
    async with Referee() as referee:
        for kind in KINDS:
            referee.allowance = BRIEF
            assert (await referee.judge(kind, "nonsense")).status == "COMPILE_ERROR"
            _, profile, processes = browser_of(psutil.Process())
            referee.allowance = Allowance(stall_s=1)
            ruling = await referee.judge(kind, endless(kind))
            assert (ruling.status, ruling.playable, ruling.footage) == ("TIMEOUT", False, None)
            assert "after 1 s" in ruling.detail and not profile.parent.exists()
            await until(lambda processes=processes: not running(processes))


async def test_a_compiler_that_never_ends_is_a_timeout():
    """Each function calls the one before twice, and the driver inlines them all."""
    calls = "".join(f"fn f{n + 1}(x: f32) -> f32 {{ return f{n}(x) + f{n}(x * 1.1); }}\n" for n in range(30))
    main = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { return vec4f(f30(p.x)); }"
    async with Referee(allowance=Allowance(stall_s=1)) as referee:
        ruling = await referee.judge("wgsl", f"fn f0(x: f32) -> f32 {{ return sin(x); }}\n{calls}{main}")
    assert (ruling.status, ruling.playable) == ("TIMEOUT", False)


async def test_a_browser_that_died_is_replaced_and_cancelling_kills_it():
    async with Referee(allowance=BRIEF) as referee:
        await referee.judge("glsl", "")
        _, _, processes = browser_of(psutil.Process())
        for process in running(processes):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert (await referee.judge("glsl", "")).status == "COMPILE_ERROR"
        _, profile, processes = browser_of(psutil.Process())
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(referee.judge("glsl", endless("glsl")), 0.3)
        assert not profile.parent.exists()
        await until(lambda: not running(processes))


async def test_it_dies_with_a_killed_server_even_in_the_middle_of_an_endless_shader():
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SERVER, endless("glsl"), stdout=asyncio.subprocess.PIPE
    )
    try:
        assert await server.stdout.readline() == b"started\n"
        _, profile, processes = browser_of(psutil.Process(server.pid))
        gpu = next(process for process in processes if "gpu-process" in " ".join(process.cmdline()))
        idle_s = gpu.cpu_times().user
        await until(lambda: gpu.cpu_times().user > idle_s + 0.3)
    finally:
        server.kill()
        await server.wait()
    await until(lambda: not running(processes) and not profile.parent.exists())


async def test_it_reaches_nothing_holds_no_key_and_is_sandboxed_unless_root(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    callers = []
    listener = await asyncio.start_server(lambda _, writer: callers.append(writer.close()), "127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/"
    recording = program(tmp_path, "browser", f'env > {tmp_path}/env; exec "{find_chromium(None)}" "$@"')
    async with listener, open_headless(recording) as page:
        for target in (url, "./js/api.js", (tmp_path / "env").as_uri()):
            assert await page.evaluate(f"import('{target}').catch(() => 'refused')") == "refused"
        main, _, processes = browser_of(psutil.Process())
        assert ("--no-sandbox" in " ".join(main.cmdline())) == (os.geteuid() == 0)
        assert [link for process in running(processes) for link in process.net_connections()] == []
        # Navigation is not subject to the page's policy, so it tests the layers below.
        await page.evaluate(f"location = '{url}'")

        async def turned_away():
            with suppress(Unavailable):
                return (await page.evaluate("location.href")).startswith("chrome-error:")

        await until(turned_away)
    assert callers == [] and "sk-secret" not in (tmp_path / "env").read_text()


@pytest.mark.parametrize("user_id", [0, 1000])
async def test_only_root_loses_the_sandbox_and_is_told(monkeypatch, tmp_path, caplog, user_id):
    monkeypatch.setattr(os, "geteuid", lambda: user_id)
    failing = program(tmp_path, "browser", f'echo "$@" > {tmp_path}/flags; echo "FATAL: no display" >&2')
    async with Referee(failing) as referee:
        with pytest.raises(Unavailable, match=r"did not start. It said: FATAL: no display"):
            await referee.judge("glsl", "")
        told = [bool(referee.warning()), "root" in caplog.text]
    assert [*told, "--no-sandbox" in (tmp_path / "flags").read_text()] == [user_id == 0] * 3


async def test_with_no_referee_the_message_says_how_to_get_one(tmp_path):
    async with Referee(str(tmp_path / "absent")) as referee:
        with pytest.raises(Unavailable, match=r"absent is not a program.*apt install chromium.*presenter"):
            await referee.judge("wgsl", "")
        referee.page_allowed = True
        assert "Open /present" in referee.problem()


@pytest.mark.skipif(sys.platform == "darwin", reason="the real /Applications would be found first")
@pytest.mark.parametrize(
    "place", ["google-chrome", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"]
)
def test_it_is_found_on_the_path_or_among_applications(monkeypatch, tmp_path, place):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert find_chromium(None) is None
    installed = program(tmp_path, place, "")
    assert find_chromium(None) == find_chromium(f"~/{place}") == installed
