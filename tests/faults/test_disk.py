"""A disk that takes no more: the broadcast goes on, the presenter is told, and votes are refused."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support import server as servers
from tests.support.bus import scrape
from tests.support.faults import QUICK, hear_until, notices, vote
from tests.support.server import running, spawned, until


@contextmanager
def small_disk(folder, monkeypatch):
    """A 2 MB tmpfs at `folder`, which only servers spawned meanwhile see there. Gives our own way in."""
    folder.mkdir()
    mount = ["sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$0" && echo && read _', folder]
    try:
        holder = subprocess.Popen(["unshare", "-rm", *mount], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("A disk to fill needs Linux's unshare.")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("A disk to fill needs unprivileged user namespaces.")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        monkeypatch.setattr(servers, "GLYPHLIVE", [*enter, *servers.GLYPHLIVE])
        yield Path(f"/proc/{holder.pid}/root{folder}")


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


async def goes_on_and_recovers(server, mend):
    async with server.viewer.ws_connect("/ws") as socket:
        duel_id = await server.start(QUICK, QUICK, blind=True, vote_s=600)
        assert "quick" in str(await hear_until(socket, "voting"))
        assert await vote(server, duel_id, "a") == 503
        await server.act(duel_id, "reveal")
        await hear_until(socket, "done")
    assert "data folder" in (await notices(server))["disk"]
    assert (await scrape(server))("glyphlive_disk_ok") == 0
    assert b"quick" in await server.download(f"/api/duels/{duel_id}/a.cast")
    assert (await server.get(f"/api/duels/{duel_id}"))["votes"]["a"] == 0

    mend()
    later = await server.play(QUICK, QUICK)

    async def both_stored():
        return {duel["id"] for duel in (await server.get("/api/duels"))["duels"]} >= {later["id"], duel_id}

    await until(both_stored)
    assert "disk" not in await notices(server)


async def test_a_full_disk(tmp_path, monkeypatch, provider):
    folder = tmp_path / "data"
    with small_disk(folder, monkeypatch) as disk:
        config = provider.toml(prices={"paid": (1, 1)})
        async with spawned(disk, "--data", folder, config=config) as server:
            fill(disk / "filler")
            unpaid = await server.play({"model": "mock/paid"}, QUICK)
            assert [corner["status"] for corner in unpaid["corners"].values()] == ["REFUSED", "OK"]
            assert not provider.chats, "money was spent that the ledger could not record"
            await goes_on_and_recovers(server, (disk / "filler").unlink)
        assert "Traceback" not in server.log.read_text()


async def test_a_disk_that_turns_read_only(tmp_path):
    """Linux will not remount under open files, so SQLite is told to refuse writes itself."""
    async with running(tmp_path) as server:
        connection = server.origin.store._write.db
        connection.execute("PRAGMA query_only = ON")
        await goes_on_and_recovers(server, lambda: connection.execute("PRAGMA query_only = OFF"))


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_starting_on_such_a_disk_names_the_folder_and_the_cause(tmp_path, monkeypatch, fault):
    folder = tmp_path / "data"
    with small_disk(folder, monkeypatch) as disk:
        if fault == "full":
            fill(disk / "filler")
        else:
            enter = servers.GLYPHLIVE[: servers.GLYPHLIVE.index("--preserve-credentials") + 1]
            subprocess.run([*enter, "mount", "-o", "remount,bind,ro", folder], check=True)
        command = [*servers.GLYPHLIVE, "serve", "--data", folder, "--port", "0", "--ssh-port", "0"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert str(folder) in result.stderr and fault in result.stderr.lower()
