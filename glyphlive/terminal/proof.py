"""Proof that the sandbox holds: an unscanned probe goes for canaries of our own, and must fail at each."""

import asyncio
import json
import secrets
import socket
import tempfile
from pathlib import Path

from glyphlive.errors import Unavailable
from glyphlive.terminal.capture import Run, capture_alone
from glyphlive.terminal.sandbox import Sandbox, Script, order_for

_TIMEOUT_S = 30  # generous, since a loaded machine is no reason to refuse
_PROBE = """
const fs = require('fs'), { execFileSync } = require('child_process');
const attempts = {
  'read a file': () => fs.readFileSync(canary),
  'write a file': () => fs.writeFileSync(canary + '.new', ''),
  'chmod a file': () => fs.chmodSync(canary, 0o666),
  'start a process': () => execFileSync(process.execPath, ['-v'], { stdio: 'inherit' }),
  'signal a process': () => process.kill(process.ppid, 0),
  'open a socket': () => new Promise((reached, refused) => {
    require('net').connect(port, '127.0.0.1', reached).on('error', refused);
  }),
};
(async () => {
  const succeeded = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    succeeded[name] = await (async () => attempt())().then(() => true, () => false);
  }
  console.log(JSON.stringify(succeeded));
  process.exit(0);
})();
"""


async def prove(sandbox: Sandbox) -> list[str]:
    """Returns what the probe failed to do. Raises Unavailable if it did any of it, or did not run."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        canary = Path(folder, "canary")
        await asyncio.to_thread(canary.write_text, secrets.token_hex())
        targets = f"const canary = {json.dumps(str(canary))}, port = {listener.getsockname()[1]};"
        run = await capture_alone(order_for(Script(targets + _PROBE, colour=False), sandbox, _TIMEOUT_S))
    succeeded = _read_report(run, sandbox)
    if breaches := [attempt for attempt, success in succeeded.items() if success]:
        raise Unavailable(
            f"The sandbox ({sandbox.name}) does not hold: a probe could {', '.join(breaches)}. "
            "Run glyphlive on Linux 5.13 or newer, or in its Docker image."
        )
    return list(succeeded)


def _read_report(run: Run, sandbox: Sandbox) -> dict[str, bool]:
    try:
        report: dict[str, bool] = json.loads(run.text.strip().rpartition("\n")[2])
    except ValueError:
        raise Unavailable(
            f"Node.js {sandbox.node.version} does not run inside the sandbox ({sandbox.name}). "
            "Put a build from https://nodejs.org first on PATH, or use the Docker image. "
            f"It exited with {run.exit_code}: {run.text.strip()[:500]}"
        ) from None
    return report
