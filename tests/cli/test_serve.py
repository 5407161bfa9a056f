import json
import socket
import subprocess

import pytest

from glyphlive.errors import Unavailable
from glyphlive.listeners import bind
from glyphlive.terminal.cast import decode_cast
from tests.support.server import GLYPHLIVE, blinker, spawned, until


def glyphlive(*arguments):
    return subprocess.run([*GLYPHLIVE, *arguments], capture_output=True, text=True)


async def test_serve_says_where_it_is_and_owns_its_folder(tmp_path):
    async with spawned(tmp_path / "data") as server:
        printed = await until(lambda: "ssh glyph" in (log := server.log.read_text()) and log)
        assert f"{server.url}/present?token={server.token}" in printed
        assert f"ssh glyph@localhost -p {server.ssh_port}" in printed
        assert server.url.startswith("http://127.0.0.1:") and server.pid == server.process.pid
        second = glyphlive("serve", "--data", server.data, "--port", "0", "--ssh-port", "0")
        assert second.returncode == 1 and "Another glyphlive server" in second.stderr
        assert (server.data / "server.json").exists()
    assert server.process.returncode == 0 and not (server.data / "server.json").exists()


async def test_a_token_of_ones_own_is_not_printed_into_a_log(tmp_path):
    async with spawned(tmp_path / "data", env={"GLYPHLIVE_TOKEN": "open-sesame"}) as server:
        printed = await until(lambda: "ssh glyph" in (log := server.log.read_text()) and log)
    assert f"{server.url}/present " in printed and "sesame" not in printed


def test_a_shader_duel_needs_no_server_or_page(tmp_path):
    held = glyphlive("duel", "house/tunnel", "house/broken", "--kind", "glsl", "--json", "--data", tmp_path)
    assert held.returncode == 0 and "Traceback" not in held.stderr, held.stderr
    duel = json.loads(held.stdout)
    assert [corner["status"] for corner in duel["corners"].values()] == ["OK", "COMPILE_ERROR"]
    assert duel["verdict"] == {"winner": "a", "rung": "works"}


def test_a_default_port_is_bumped_and_a_chosen_one_is_not():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with bind("127.0.0.1", None, port) as bumped:
            assert port < bumped.getsockname()[1] < port + 20
        with pytest.raises(Unavailable, match=f"Port {port} is in use"):
            bind("127.0.0.1", port, 3001)


def test_duel_holds_a_duel_between_files_however_they_were_saved(tmp_path):
    (tmp_path / "notepad.js").write_text(
        f"#!/usr/bin/env node\n{blinker('x')['script']}\n", "utf-8-sig", newline="\r\n"
    )
    (tmp_path / "cheat.js").write_text("require('child_process')")
    contestants = [f"file:{tmp_path}/{name}.js" for name in ("notepad", "cheat")]
    result = glyphlive("duel", *contestants, "--json")
    corners = json.loads(result.stdout)["corners"].values()
    assert result.returncode == 0
    assert [(corner["name"], corner["status"]) for corner in corners] == [
        ("notepad.js", "OK"),
        ("cheat.js", "VIOLATION"),
    ]
    kept = tmp_path / "new" / "folder"
    assert "A wins: only it worked" in glyphlive("duel", *contestants, "--save", str(kept)).stdout
    files = {(path.name.split("-")[1], path.suffix): path.read_bytes() for path in kept.iterdir()}
    assert files.keys() == {("A", ".js"), ("B", ".js"), ("A", ".cast"), ("duel", ".gif")}
    assert decode_cast(files["A", ".cast"]).events
    assert files["duel", ".gif"].startswith(b"GIF89a")


@pytest.mark.parametrize(
    ("contestant", "words"),
    [
        ("gpt", "PROVIDER/MODEL"),
        ("file:missing.js", "Cannot read"),
        ("house/nope", "lorenz"),
        ("nope/m", "nope"),
    ],
)
def test_duel_names_a_bad_contestant(contestant, words):
    result = glyphlive("duel", contestant, "house/lorenz")
    assert result.returncode == 1 and words in result.stderr and "Traceback" not in result.stderr
