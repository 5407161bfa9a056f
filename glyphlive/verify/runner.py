"""Starts a throwaway server on loopback, and runs the experiments on it one by one."""

import asyncio
import logging
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import aiohttp

from glyphlive.app.front import Listen
from glyphlive.app.server import open_server
from glyphlive.datadir import Home
from glyphlive.errors import GlyphError
from glyphlive.verify import shaders, terminals
from glyphlive.verify.checks import Check, Failed, Skipped, Trial

log = logging.getLogger(__name__)

CHECKS = [*terminals.CHECKS, *shaders.CHECKS]
CHECK_TIMEOUT_S = 120
MODEL_CHECK_TIMEOUT_S = 900  # a model may think for minutes


@dataclass(frozen=True)
class Finding:
    title: str
    outcome: Literal["PASS", "FAIL", "SKIP"]
    evidence: str


async def verify(
    home: Home, model: str | None, report: Callable[[Finding], None], checks: Sequence[Check] = CHECKS
) -> list[Finding]:
    """Reports each finding as it is made. Raises BadInput for a model that no provider serves."""
    findings = []
    async with _open_trial(home, model) as trial:
        for check in checks:
            findings.append(await _run(check, trial))
            report(findings[-1])
    return findings


async def _run(check: Check, trial: Trial) -> Finding:
    timeout_s = MODEL_CHECK_TIMEOUT_S if trial.model else CHECK_TIMEOUT_S
    try:
        async with asyncio.timeout(timeout_s):
            return Finding(check.title, "PASS", await check.run(trial))
    except Skipped as reason:
        return Finding(check.title, "SKIP", str(reason))
    except (Failed, GlyphError) as error:
        return Finding(check.title, "FAIL", str(error))
    except TimeoutError:
        return Finding(check.title, "FAIL", f"no result after {timeout_s} s")
    except Exception as error:  # whatever broke, the other experiments still have something to say
        log.debug("%s failed", check.title, exc_info=True)
        return Finding(check.title, "FAIL", f"{type(error).__name__}: {error}")


@asynccontextmanager
async def _open_trial(home: Home, model: str | None) -> AsyncIterator[Trial]:
    """The user's history is left alone. A real model's calls use their keys, and count toward their cap."""
    with tempfile.TemporaryDirectory(prefix="glyphlive-verify-") as folder:
        scratch = Home(Path(folder), home.config, home.vault if model else Path(folder, "vault"))
        if model:
            with suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.copy, home.data / "providers.json", folder)
        async with (
            open_server(scratch, Listen(port=0, ssh_port=0), lingers=False) as server,
            aiohttp.ClientSession(url := str(server.addresses.local)) as http,
        ):
            if model:
                server.origin.gate.providers.check(model)
            yield Trial(scratch, model, server.origin, url, server.addresses.ssh_port, scratch.token(), http)
