"""A marker in every form of reasoning, and one as the API key, reach nothing that the server gives out."""

import asyncio
import gzip
import json
import sqlite3
from contextlib import closing, suppress

from tests.support.provider import StandIn, fenced
from tests.support.replies import THOUGHT, leaky_failures, reasoned_replies
from tests.support.server import spawned, until
from tests.support.ssh import run_ssh, ssh_viewer

KEY = f"sk-{THOUGHT[:8]}KEY-51c9e0"  # one search finds either marker, or the start of one
SHOWN = "PUBLIC_ANSWER"  # the control: it must be found wherever the markers are looked for
PAUSE_S = 0.25  # longer than a progress tick, so that text let out for only a moment would be broadcast


async def test_reasoning_and_keys_reach_no_socket_page_log_or_file(tmp_path):
    answers = reasoned_replies(fenced(f"process.stdout.write('{SHOWN}');"), PAUSE_S)
    failures = leaky_failures(KEY, PAUSE_S)
    forms = list(answers | failures)
    data, env = tmp_path / "data", {"MOCK_KEY": KEY, "GLYPHLIVE_LOG": "debug"}
    messages, responses, statuses = [], [], {}

    with StandIn() as provider:
        for number, reply in enumerate((answers | failures).values()):
            provider.script(f"m{number}", reply)
        config = provider.toml(api_key_env="MOCK_KEY") + "[budget]\nmonthly_cap_usd = 1000"
        async with (
            spawned(data, config=config, env=env) as server,
            server.viewer.ws_connect("/ws") as socket,
            ssh_viewer(server.ssh_port, 210, 40) as terminal,
        ):

            async def listen():
                async for message in socket:
                    messages.append(message.data)

            async def fetch(path):
                async with server.presenter.get(path) as response:
                    responses.append(repr(response.headers).encode() + await response.read())

            listening = asyncio.create_task(listen())
            await terminal.shows("watching")
            for first in range(0, len(forms), 2):
                numbers = {"a": first, "b": (first + 1) % len(forms)}
                duel = await server.play(*({"model": f"mock/m{number}"} for number in numbers.values()))
                statuses |= {forms[n]: duel["corners"][side]["status"] for side, n in numbers.items()}
                for path in ("", "/a.cast", "/b.cast", "/a.code", "/b.code", "/duel.diff"):
                    await fetch(f"/api/duels/{duel['id']}{path}")
                await fetch(f"/api/presenter/duels/{duel['id']}")
                if first == 0:
                    await terminal.shows(SHOWN)
            for form in ("error holds the key", "error holds a block"):
                tested = {"model": f"mock/m{forms.index(form)}"}
                responses.append(
                    json.dumps(await server.call("POST", "/api/contestants/test", tested)).encode()
                )
            for path in ("presenter", "providers", "providers/mock/models", "duels"):
                await fetch(f"/api/{path}")
            listed = await run_ssh(server.ssh_port, "list")
            await until(lambda: any(duel["id"] in message for message in messages))
            await socket.close()
            await listening

    assert {request.headers["authorization"] for request in provider.requests} == {f"Bearer {KEY}"}
    places = {
        "websocket": "".join(messages).encode() + typed_text(messages),
        "ssh": bytes(terminal.received) + repr(listed).encode(),
        "http": b"".join(responses),
        "files": b"".join(path.read_bytes() for path in data.rglob("*") if path.is_file()),
        "history": stored_values(server.home.history),
    }
    log = server.log.read_bytes()
    assert b"failed on attempt" in log
    assert [name for name, found in places.items() if SHOWN.encode() not in found] == []
    assert [name for name, found in (places | {"log": log}).items() if THOUGHT[:8].encode() in found] == []
    assert {form for form, status in statuses.items() if status == "OK"} == set(answers)


def typed_text(messages):
    """What was typed in each corner, joined up, since a marker may be split between messages."""
    typed = [message for message in map(json.loads, messages) if message["type"] == "composing"]
    return "".join(
        message["text"] for message in sorted(typed, key=lambda message: message["corner"])
    ).encode()


def stored_values(history):
    """Every value in the database, unpacked where it is stored compressed."""
    values = []
    with closing(sqlite3.connect(history)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for value in (value for row in database.execute(f"SELECT * FROM {table}") for value in row):
                with suppress(TypeError, OSError):
                    value = gzip.decompress(value)
                values.append(repr(value))
    return "".join(values).encode()
