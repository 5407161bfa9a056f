"""Another server on the same folder, and a provider that hangs."""

import asyncio
import subprocess
import threading

import pytest

from tests.support.faults import QUICK, hear_until
from tests.support.provider import Hang, Raw, Say, delta
from tests.support.server import GLYPHLIVE, running, until


async def test_a_second_server_on_the_folder_is_refused_and_disturbs_nothing(server):
    held = await server.start(QUICK, QUICK, hold=True)
    await server.reach(held, "ready")
    announced = (server.data / "server.json").read_text()
    command = [*GLYPHLIVE, "serve", "--data", server.data, "--port", "0", "--ssh-port", "0"]
    second = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1 and f"Another glyphlive server is using {server.data}" in second.stderr
    assert (server.data / "server.json").read_text() == announced
    assert [duel["phase"] for duel in (await server.get("/api/duels"))["duels"]] == ["ready"]


@pytest.mark.parametrize(
    "hang",
    [Hang(), Say("```js\n1", hold=threading.Event()), Raw([delta(content="."), 0.05] * 10_000)],
    ids=["before a word", "mid-answer", "by trickling"],
)
async def test_a_provider_that_hangs_loses_only_its_corner(tmp_path, provider, hang):
    provider.script("hangs", hang)
    async with (
        running(tmp_path, provider.toml(local=True, timeout_s=0.3)) as server,
        server.viewer.ws_connect("/ws") as socket,
    ):
        duel_id = await server.start({"model": "mock/hangs"}, QUICK)
        assert "quick" in str(await hear_until(socket, "done"))
        duel = await server.get(f"/api/duels/{duel_id}")
        assert [corner["status"] for corner in duel["corners"].values()] == ["PROVIDER_ERROR", "OK"]


async def test_the_presenter_need_not_wait_for_a_hanging_provider(tmp_path, provider):
    provider.script("hangs", Hang())
    async with running(tmp_path, provider.toml(local=True)) as server:
        stuck, behind = await server.start({"model": "mock/hangs"}, QUICK), await server.start(QUICK, QUICK)
        await until(lambda: provider.chats)
        await asyncio.wait_for(server.act(stuck, "cancel"), 10)
        await server.reach(behind, "done")
