"""The macOS sandbox's policy: a deny-by-default profile for sandbox-exec.

It has not been tried on a Mac. The start-up proof stands between a mistake here and a model's script.
"""

import json

from glyphlive.terminal.node import Node

_PROFILE = """(version 1)
(deny default)
(allow process-exec (literal {node}))
(allow file-read* file-map-executable {files}
  (subpath "/usr/lib") (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/System/Cryptexes") (subpath "/private/var/db/dyld"))
(allow file-read* (literal {script}) (literal "/") (literal "/dev/null") (literal "/dev/urandom")
  (subpath "/usr/share/icu") (subpath "/private/var/db/timezone") (literal "/private/etc/localtime"))
(allow file-read-metadata)
(allow file-read-data file-write-data file-ioctl (literal (param "TERMINAL")))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.version" "kern.hostname" "kern.argmax" "kern.maxfilesperproc" "kern.usrstack64"))
(deny process-info*)
(allow process-info* (target self))
(allow signal (target self))
"""


class MacSandbox:
    name = "sandbox-exec"

    def __init__(self, node: Node) -> None:
        self.node = node

    def wrapper(self, script_path: str) -> list[str]:
        profile = _PROFILE.format(
            node=_quoted(self.node.path),
            files=" ".join(f"(subpath {_quoted(path)})" for path in self.node.files()),
            script=_quoted(script_path),
        )
        # Only a process on the PTY knows its name, and the profile must open no other terminal.
        launch = 'exec /usr/bin/sandbox-exec -D "TERMINAL=$(/usr/bin/tty)" -p "$@"'
        return ["/bin/sh", "-c", launch, "sh", profile]

    def kernel_rules(self, script_path: str) -> None:
        return None


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
