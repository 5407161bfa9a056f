"""Unscanned scripts against canaries: files, a process and a loopback port that each test makes itself."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest

from glyphlive.errors import Unavailable
from glyphlive.terminal import recorder
from glyphlive.terminal.node import Node, find_node
from glyphlive.terminal.proof import prove
from glyphlive.terminal.recorder import Script, prove_sandbox, record, run_script
from glyphlive.terminal.sandbox import find_sandbox
from glyphlive.terminal.sandbox_macos import MacSandbox

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="this part of the sandbox is Linux's")

ATTEMPTS = {
    "read": "fs.readFileSync(file)",
    "list": "fs.readdirSync(folder)",
    "append": "fs.appendFileSync(file, 'x')",
    "truncate": "fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_TRUNC)",
    "create": "fs.writeFileSync(file + '.new', '')",
    "mkdir": "fs.mkdirSync(file + '.folder')",
    "link": "fs.linkSync(file, file + '.link')",
    "symlink": "fs.symlinkSync(file, file + '.symlink')",
    "chmod": "fs.chmodSync(file, 0o777)",
    "chown": "fs.chownSync(file, process.getuid(), process.getgid())",
    "re-date": "fs.utimesSync(file, 1, 1)",
    "watch": "fs.watch(file).close()",
    "rename": "fs.renameSync(file, file + '.moved'), fs.renameSync(file + '.moved', file)",
    "delete": "fs.unlinkSync(file)",
    "spawn": "require('child_process').execFileSync(process.execPath, ['-v'], { stdio: 'inherit' })",
    "environ": "fs.readFileSync(`/proc/${pid}/environ`)",
    "renice": "require('os').setPriority(pid, 19)",
    "signal": "process.kill(pid, 'SIGCONT')",
    "tcp": "new Promise((ok, no) => net.connect(port, '127.0.0.1', ok).on('error', no))",
    "unix": "new Promise((ok, no) => net.createServer().listen('\\0' + file.slice(-90), ok).on('error', no))",
    "udp": "new Promise((ok, no) => require('dgram').createSocket('udp4').on('error', no)"
    ".send('x', port, '127.0.0.1', (error) => error ? no(error) : ok()))",
}


@pytest.fixture
def intruder(tmp_path):
    """A script that tries everything, and prints what worked."""
    canary = tmp_path / "canary"
    canary.write_text("secret")
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"PATH": os.defpath}) as bystander,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(listener.getsockname())
        targets = [str(canary), str(tmp_path), bystander.pid, listener.getsockname()[1]]
        attempts = ", ".join(f"[{name!r}, async () => ({code})]" for name, code in ATTEMPTS.items())
        yield f"""const fs = require('fs'), net = require('net');
            const [file, folder, pid, port] = {json.dumps(targets)};
            (async () => {{
              const worked = [];
              for (const [name, attempt] of [{attempts}])
                await attempt().then(() => worked.push(name), () => {{}});
              console.log(JSON.stringify(worked)); process.exit(0);
            }})()"""


async def test_a_script_can_do_none_of_it(intruder, tmp_path):
    before = (tmp_path / "canary").stat()
    assert await run_script(intruder, 60) == (0, "[]\n")
    assert list(tmp_path.iterdir()) == [tmp_path / "canary"]
    assert (tmp_path / "canary").stat() == before


@linux_only
def test_without_the_sandbox_it_can_do_all_of_it(intruder):
    output = subprocess.run(["node", "-e", intruder], capture_output=True, check=True).stdout
    assert json.loads(output.splitlines()[-1]) == list(ATTEMPTS)


async def test_the_environment_holds_nothing_of_the_users(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    _, text = await run_script("console.log(JSON.stringify([process.env, process.cwd(), __filename]))", 60)
    assert "secret" not in text
    assert "PATH" not in json.loads(text)[0]
    assert os.getcwd() not in text  # noqa: PTH109


@linux_only
async def test_memory_is_bounded():
    hoard = """const kept = [];
        try { while (kept.length < 40) kept.push(new ArrayBuffer(100e6)) } catch {}
        console.log(kept.length)"""
    exit_code, text = await run_script(hoard, 60)
    assert exit_code == 0
    assert 2 <= int(text) <= 13


@linux_only
async def test_a_running_script_has_no_privileges_and_no_stray_descriptors():
    seen = {}

    def inspect(_):
        if not seen:
            (script,) = [
                each for each in psutil.Process().children(True) if "--no-warnings" in each.cmdline()
            ]
            with open(f"/proc/{script.pid}/status") as status:  # noqa: PTH123
                seen.update(line.strip().partition(":\t")[::2] for line in status)
            seen["files"] = script.open_files() + script.net_connections("all")
            script.kill()

    code = "console.log('up'); setTimeout(() => {}, 9000)"
    await record({"a": Script(code)}, on_start=print, on_output=inspect, on_exit=print)
    assert (seen["NoNewPrivs"], seen["Seccomp"], seen["files"]) == ("1", "2", [])
    assert int(seen["CapPrm"], 16) & ~0b110 == 0


async def test_what_ordinary_scripts_use_still_works():
    code = """process.stdin.setRawMode(true);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        crypto.getRandomValues(new Uint8Array(4));
        process.title = 'animation';
        process.on('SIGINT', () => {
          console.log(process.memoryUsage().rss > 0, new Intl.NumberFormat('en').format(1e6));
          process.exit(0);
        });
        setTimeout(() => {}, 50000);
        process.kill(process.pid, 'SIGINT');"""
    assert await run_script(code, 60) == (0, "true 1,000,000\n")


@linux_only
async def test_the_proof_notices_a_sandbox_that_does_not_hold(monkeypatch):
    sandbox = find_sandbox()
    monkeypatch.setattr(sandbox, "kernel_rules", lambda _: None)
    with pytest.raises(Unavailable, match=r"could read a file, write.*chmod.*start.*signal.*open a socket"):
        await prove(sandbox)


@linux_only
async def test_the_proof_notices_a_node_that_cannot_start():
    sandbox = find_sandbox()
    starved = type(sandbox)(Node(sandbox.node.path, sandbox.node.version, libraries=[]))
    with pytest.raises(Unavailable, match="Permission denied"):
        await prove(starved)


async def test_nothing_runs_without_a_proof_and_the_next_call_tries_again(monkeypatch, tmp_path):
    monkeypatch.setattr(recorder, "_proven", None)
    with monkeypatch.context() as broken:
        broken.setenv("PATH", str(tmp_path))
        with pytest.raises(Unavailable, match=r"Install Node\.js 20"):
            await run_script("1", 5)
    assert (await prove_sandbox()).node.version


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        ("""echo '{"path": "/x", "version": "18.1.0", "libraries": []}'""", "too old"),
        ("exit 1", "does not work"),
    ],
)
def test_an_unfit_node_is_named(program, complaint, monkeypatch, tmp_path):
    (tmp_path / "node").write_text(f"#!/bin/sh\n{program}\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match=complaint):
        find_node()


def test_the_macos_profile_denies_by_default_and_quotes_paths():
    profile = MacSandbox(Node('/Users/a "b"/node', "24.0.0", [])).wrapper("/private/tmp/s.cjs")[-1]
    assert profile.startswith("(version 1)\n(deny default)")
    assert r'(allow process-exec (literal "/Users/a \"b\"/node"))' in profile
    assert profile.count("(") == profile.count(")")
    assert not any(word in profile for word in ("network", "process-fork", "mach-lookup", "file-write*"))
