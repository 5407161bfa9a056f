"""How a script is launched: Node's command line and environment, inside this platform's sandbox."""

import os
import secrets
import sys
from pathlib import Path

from msgspec import Struct

from glyphlive import limits
from glyphlive.errors import Unavailable
from glyphlive.terminal.node import find_node
from glyphlive.terminal.recorder_process import Order
from glyphlive.terminal.sandbox_linux import LinuxSandbox
from glyphlive.terminal.sandbox_macos import MacSandbox

Sandbox = LinuxSandbox | MacSandbox

HEAP_MB = 512
_COLOUR = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
_NO_COLOUR = {"TERM": "dumb"}


class Script(Struct, frozen=True):
    """Code that may go to Node. With `check_only`, Node prints its syntax error and runs none of it."""

    code: str
    module: bool = False
    check_only: bool = False
    colour: bool = True


def find_sandbox() -> Sandbox:
    """This platform's sandbox, not yet proven. Blocks. Raises Unavailable."""
    if sys.platform not in ("linux", "darwin"):
        raise Unavailable("Scripts run only on Linux and macOS. On Windows, use WSL 2.")
    return (LinuxSandbox if sys.platform == "linux" else MacSandbox)(find_node())


def order_for(script: Script, sandbox: Sandbox, timeout_s: float) -> Order:
    path = str(_neutral_folder() / f"glyph-{secrets.token_hex(4)}.{'mjs' if script.module else 'cjs'}")
    flags = ["--no-warnings", f"--max-old-space-size={HEAP_MB}", *(["--check"] if script.check_only else [])]
    environment = {
        **(_COLOUR if script.colour else _NO_COLOUR),
        "LANG": "en_US.UTF-8",
        "OPENSSL_CONF": os.devnull,  # Node will not start if it is refused the real one
    }
    # Without it, Node would look for other libraries than the ones that it named.
    if library_path := os.environ.get("LD_LIBRARY_PATH"):
        environment["LD_LIBRARY_PATH"] = library_path
    return Order(
        command=[*sandbox.wrapper(path), sandbox.node.path, *flags, path],
        environment=environment,
        kernel_rules=sandbox.kernel_rules(path),
        script_path=path,
        source=script.code.encode(errors="replace"),
        timeout_s=timeout_s,
        bytes_per_s=limits.PTY_BYTES_PER_S,
        size=(limits.ROWS, limits.COLS),
    )


def _neutral_folder() -> Path:
    """Stack traces show the path, and TMPDIR may name the user. /dev/shm also outlasts a full disk."""
    return Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else "/tmp").resolve()
