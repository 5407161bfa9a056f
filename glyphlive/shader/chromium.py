"""Finding Chrome or Chromium, and running one that cannot outlive us or reach the network."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from subprocess import DEVNULL, PIPE

from glyphlive.errors import Unavailable
from glyphlive.shader.devtools import DevTools
from glyphlive.shader.ruling import REPORT_BYTES

_COMMANDS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_MAC_APPS = ("Google Chrome", "Chromium")

_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",  # unlike a port, open to nobody else on the machine
    # In software, a runaway shader is a process that can be killed and not a frozen graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    # Every address, numeric ones included, fails to resolve.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-features=MediaRouter",  # it looks for televisions by multicast
    "--disable-sync",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-breakpad",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
)

# Chromium speaks DevTools on descriptors 3 and 4, which a shell can arrange and asyncio cannot.
_LAUNCH = 'exec "$@" 3<&0 4>&1 </dev/null >&2'
# The guard's input ends when we close it or when we die, however we die.
_GUARD = 'read _; kill -s KILL -- "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }'


def find_chromium(configured: str | None) -> str | None:
    """The configured program if there is one, else the first that is installed."""
    if configured:
        return shutil.which(
            str(Path(configured).expanduser().absolute()) if "/" in configured else configured
        )
    folders = (Path("/Applications"), Path("~/Applications").expanduser())
    apps = (f"{folder}/{app}.app/Contents/MacOS/{app}" for folder in folders for app in _MAC_APPS)
    return next(filter(None, map(shutil.which, (*_COMMANDS, *apps))), None)


def can_sandbox() -> bool:
    """Chromium refuses to start as root with its sandbox on."""
    return os.geteuid() != 0


@contextlib.asynccontextmanager
async def run_chromium(program: str) -> AsyncIterator[DevTools]:
    """Leaving kills all its processes and deletes its profile. Raises Unavailable if it does not start."""
    home = Path(tempfile.mkdtemp(prefix="glyphlive-referee-"))
    flags = [*_FLAGS, f"--user-data-dir={home / 'profile'}", *([] if can_sandbox() else ["--no-sandbox"])]
    # Ours holds provider keys. TMPDIR is relative because a socket goes there, and its path must be short.
    environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "TMPDIR": "."}
    with (home / "stderr").open("wb") as stderr:
        browser = await asyncio.create_subprocess_exec(
            "/bin/sh", "-c", _LAUNCH, "sh", program, *flags, "about:blank",
            stdin=PIPE, stdout=PIPE, stderr=stderr, env=environment, limit=2 * REPORT_BYTES,
            cwd=home, start_new_session=True,
        )  # fmt: skip
    guard = await asyncio.create_subprocess_exec(
        "/bin/sh", "-c", _GUARD, "sh", str(browser.pid), str(home),
        stdin=PIPE, stderr=DEVNULL, env={"PATH": os.defpath}, start_new_session=True,
    )  # fmt: skip
    assert browser.stdout and browser.stdin and guard.stdin
    try:
        devtools = DevTools(browser.stdout, browser.stdin)
        try:
            await devtools.call("Browser.getVersion")
        except Unavailable as error:
            raise Unavailable(f"{program} did not start. It said: {_last_words(home / 'stderr')}") from error
        yield devtools
    finally:
        guard.stdin.close()
        await guard.wait()
        browser.stdin.close()
        await browser.communicate()


def _last_words(stderr: Path) -> str:
    lines = stderr.read_text(errors="replace").strip().splitlines()
    fatal = [line for line in lines if "FATAL" in line]
    return " ".join(fatal or lines[-3:])[:600] or "nothing."
