"""Runs a task's check on an answer. What could run for ever does so in a process with a deadline."""

import asyncio
import json
import secrets
import sys

from glyphlive.duel.extract import extract
from glyphlive.errors import BadInput
from glyphlive.lab.checks import check_text, flags_of
from glyphlive.lab.records import Check, Checked
from glyphlive.lab.session import Session
from glyphlive.limits import TIMEOUT_EXIT_CODE
from glyphlive.terminal.recorder import run_script

TIMEOUT_S = 10
_SEARCH = "import json, re, sys; print(bool(re.search(*json.load(sys.stdin))))"
_ASSERT = "globalThis.assert ??= (await import('node:assert')).default;"


async def run_check(session: Session, check: Check, reply: str, prompt: str) -> Checked:
    """Raises BadInput or Unavailable when the check itself is at fault, which says nothing of the answer."""
    if check.type == "tests":
        return await _tests(session, check.code or "", reply)
    if check.type == "regex":
        return await _pattern(check, reply)
    checked: Checked = await session.offload(check_text, check, reply, prompt)
    return checked


async def _tests(session: Session, tests: str, reply: str) -> Checked:
    """The tests must be seen to reach their end, so code that exits early with status 0 does not pass."""
    found = await session.offload(extract, reply, "terminal")
    end = secrets.token_hex(8)
    code = f"{found.code if found else reply}\n;{{\n{tests}\n}};console.log('{end[:8]}' + '{end[8:]}');"
    exit_code, output = await run_script(_with_assert(code), TIMEOUT_S)
    if exit_code == 0 and end in output:
        return Checked(True, "passes the tests")
    if exit_code == TIMEOUT_EXIT_CODE:
        return Checked(False, f"was still running after {TIMEOUT_S} s")
    complaint = next(
        (line for line in output.splitlines() if "Error" in line.partition(":")[0] and ":" in line), ""
    )
    return Checked(False, f"fails the tests: {complaint.strip()[:200] or 'it exited before their end'}")


def _with_assert(code: str) -> str:
    """Tests can use `assert` without importing it, whether the answer is a module or a script."""
    is_module = any(line.startswith(("import ", "export ")) for line in code.splitlines())
    return f"{_ASSERT if is_module else 'globalThis.assert = require(`node:assert`);'}\n{code}"


async def _pattern(check: Check, reply: str) -> Checked:
    pipe = asyncio.subprocess.PIPE
    search = await asyncio.create_subprocess_exec(
        sys.executable, "-IS", "-c", _SEARCH, stdin=pipe, stdout=pipe
    )
    try:
        async with asyncio.timeout(TIMEOUT_S):
            output, _ = await search.communicate(
                json.dumps([check.pattern, reply.strip(), flags_of(check)]).encode()
            )
    except TimeoutError:
        raise BadInput(f"The check's pattern took over {TIMEOUT_S} s. Simplify it.") from None
    finally:
        if search.returncode is None:
            search.kill()
            await search.communicate()
    matched = output.strip() == b"True"
    return Checked(matched, "matches the pattern" if matched else "does not match the pattern")
