"""The SSH server itself: who gets in, and what they are refused."""

import asyncio
import random
import stat
from contextlib import AsyncExitStack, suppress

import asyncssh
import pytest

from glyphlive.errors import BadInput
from glyphlive.ssh import server, session
from glyphlive.ssh.frame import ENTER
from tests.support.server import until
from tests.support.ssh import endpoint, run_ssh, ssh_viewer
from tests.support.stage import duel_changed

CLIENT = {"username": "glyph", "known_hosts": None, "client_keys": None, "agent_path": None, "config": None}


def connect(port, **options):
    return asyncssh.connect("127.0.0.1", port, **CLIENT, **options)


async def closed_by_server(reader):
    async with asyncio.timeout(30):
        with suppress(ConnectionError):
            await reader.read()


async def test_the_host_key_is_private_and_kept(tmp_path):
    keys, path = set(), tmp_path / "host_key"
    for _ in range(2):
        async with endpoint(path) as hub, connect(hub.ssh_port) as connection:
            keys.add(connection.get_server_host_key().get_fingerprint())
    assert len(keys) == 1 and stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("not a key")
    with pytest.raises(BadInput, match="Delete it"):
        async with endpoint(path):
            pass


async def test_a_command_is_never_run(hub, tmp_path):
    refused = await run_ssh(hub.ssh_port, f"touch {tmp_path}/made")
    assert (refused.returncode, refused.stdout) == (1, b"") and b"cast ID a" in refused.stderr
    assert not (tmp_path / "made").exists()
    bare = await run_ssh(hub.ssh_port)
    assert bare.returncode == 0 and b"cast ID a" in bare.stdout


async def test_there_is_no_forwarding_or_sftp(hub, tmp_path):
    async with connect(hub.ssh_port) as connection:
        for attempt in [
            lambda: connection.open_connection("127.0.0.1", hub.ssh_port),
            lambda: connection.open_unix_connection(str(tmp_path / "socket")),
            lambda: connection.forward_remote_port("127.0.0.1", 0, "127.0.0.1", hub.ssh_port),
            lambda: connection.forward_remote_path(str(tmp_path / "socket"), str(tmp_path / "other")),
            lambda: connection.create_process(subsystem="sftp"),
            lambda: connection.create_process(term_type="xterm", max_pktsize=8),
        ]:
            with pytest.raises((asyncssh.ChannelOpenError, asyncssh.ChannelListenError)):
                await attempt()


async def test_openssh_gets_gcm_though_it_would_choose_otherwise(hub):
    assert b"server->client cipher: aes128-gcm" in (await run_ssh(hub.ssh_port, "-v")).stderr


async def test_two_seats_on_one_connection(hub):
    hub.publish(duel_changed(started_at=0))
    async with connect(hub.ssh_port) as connection:
        seats = [await connection.create_process(term_type="xterm", term_size=(210, 40)) for _ in "ab"]
        for word in ("first", "SECOND"):
            hub.output("one", [("a", 0, word)])
            for seat in seats:
                await seat.stdout.readuntil(word)


async def test_three_hundred_at_once_from_one_address(hub):
    asyncio.get_running_loop().set_debug(False)  # its tracebacks would cost more than the handshakes
    options = asyncssh.SSHClientConnectionOptions(**CLIENT)

    async def take_seat(stack):
        connection = await stack.enter_async_context(
            asyncssh.connect("127.0.0.1", hub.ssh_port, options=options)
        )
        seat = await connection.create_process(term_type="xterm", term_size=(80, 24))
        await seat.stdout.readuntil("Waiting")

    async with AsyncExitStack() as stack:
        await asyncio.gather(*(take_seat(stack) for _ in range(300)))
        assert hub.ssh_viewers == 300
    await until(lambda: hub.ssh_viewers == 0)


async def test_garbage_is_dropped_quietly(hub, caplog):
    noise = random.Random(1).randbytes
    greetings = [b"", b"SSH-2.0-x\r\n", b"SSH-2.0-OpenSSH_9\r\n", b"SSH-2.0-\xff\n", b"GET / HTTP/1.1\r\n"]
    cut_short_offer = b"SSH-2.0-OpenSSH_9\r\n\0\0\0\x0c\x04\x14" + bytes(10)
    for garbage in [*(greeting + noise(9000) for greeting in greetings), cut_short_offer]:
        reader, writer = await asyncio.open_connection("127.0.0.1", hub.ssh_port)
        writer.write(garbage)
        await closed_by_server(reader)
        writer.close()
    assert (await run_ssh(hub.ssh_port, "help")).returncode == 0
    assert not caplog.records


async def test_unfinished_handshakes_are_bounded_and_time_out(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "HANDSHAKES_PER_ADDRESS", 3)
    monkeypatch.setattr(server, "HANDSHAKE_S", 1)
    async with endpoint(tmp_path / "host_key") as hub:
        halves = [await asyncio.open_connection("127.0.0.1", hub.ssh_port) for _ in range(5)]
        greeted = [(await reader.readline()).startswith(b"SSH-2.0-glyphlive") for reader, _ in halves]
        assert sum(greeted) == 3
        halves[0][1].write(b"SSH-2.0-OpenSSH_9\r\n")
        for reader, writer in halves:
            await closed_by_server(reader)
            writer.close()
        reader, writer = await asyncio.open_connection("127.0.0.1", hub.ssh_port)
        assert (await reader.readline()).startswith(b"SSH-2.0-glyphlive")
        writer.close()


async def test_a_connection_that_does_nothing_is_closed(hub, monkeypatch):
    monkeypatch.setattr(server, "IDLE_S", 0.2)
    async with connect(hub.ssh_port) as connection, asyncio.timeout(30):
        await connection.wait_closed()


async def test_past_the_limit_a_viewer_is_told_so(hub, monkeypatch):
    monkeypatch.setattr(session, "SSH_VIEWERS", 1)
    async with ssh_viewer(hub.ssh_port) as first:
        await first.shows("1 watching")
        async with ssh_viewer(hub.ssh_port) as second:
            assert await second.ended() == 1
            assert b"The show is full" in second.received and ENTER not in second.received
