"""The Node.js on PATH: which binary it really is, and what it must read in order to start."""

import os
import shutil
import subprocess

import msgspec

from glyphlive.errors import Unavailable

OLDEST_MAJOR = 20
_INSTALL = f"Install Node.js {OLDEST_MAJOR} or newer (https://nodejs.org) so that `node` is on PATH."

# Asking Node itself sees through the shims of nvm, Volta and asdf, and works without ldd or otool.
_DESCRIBE = """JSON.stringify({
  path: process.execPath,
  version: process.versions.node,
  libraries: process.report.getReport().sharedObjects,
})"""

# Debian and Fedora keep parts of Node's own JavaScript, and its locale data, outside the binary.
_DISTRIBUTION_DATA = ("/usr/share/nodejs", "/usr/lib/node_modules", "/usr/share/icu")


class Node(msgspec.Struct, frozen=True):
    path: str
    version: str
    libraries: list[str]

    def files(self) -> list[str]:
        """Real paths of the binary, its shared libraries and its data."""
        paths = (self.path, *self.libraries, *_DISTRIBUTION_DATA)
        return [os.path.realpath(path) for path in paths if path.startswith("/") and os.access(path, os.F_OK)]


def find_node() -> Node:
    """Blocks for about a tenth of a second. Raises Unavailable."""
    command = shutil.which("node")
    if command is None:
        raise Unavailable(f"Node.js was not found. {_INSTALL}")
    try:
        described = subprocess.run(
            [command, "-p", _DESCRIBE],
            env={**os.environ, "NODE_OPTIONS": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=60,
        )
        node = msgspec.json.decode(described.stdout, type=Node)
    except (OSError, subprocess.SubprocessError, msgspec.DecodeError) as error:
        raise Unavailable(f"{command} does not work as Node.js. {_INSTALL}") from error
    if int(node.version.split(".")[0]) < OLDEST_MAJOR:
        raise Unavailable(f"Node.js {node.version} is too old. {_INSTALL}")
    return node
