"""Holds terminal duels: scan, run in two PTYs, seal the casts, and say how each corner ended."""

import re

from cachetools import LRUCache

from glyphlive import limits
from glyphlive.duel import phases, renders
from glyphlive.duel.records import Corner, Side, Status
from glyphlive.duel.rig import Stage
from glyphlive.terminal.recorder import Run, Script, Violation, prove_sandbox, record, vet
from glyphlive.workers import Workers

VETTED_SCRIPTS_KEPT = 16
LOG_CHARS = 2000

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_THROWN = re.compile(r"^(?:Uncaught |FATAL )?\w*(?:Error|ERROR)\b.*", re.MULTILINE)
_LOCATION = re.compile(r"(?:file://|/)[\w/.-]{0,200}?\.[cm]?js:(\d{1,7})")


class TerminalRig:
    repairs: tuple[Status, ...] = ("ERROR", "VIOLATION")

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._vetted: LRUCache[str, Script | Violation] = LRUCache(VETTED_SCRIPTS_KEPT)

    async def ensure_ready(self) -> None:
        await prove_sandbox()

    def task(self, prompt: str) -> str:
        return prompt

    async def check(self, corner: Corner) -> None:
        found = await self._vet(corner.code or "")
        if isinstance(found, Violation):
            corner.status, corner.error_lines = "VIOLATION", [found.line]
            corner.detail = found.message

    async def run(self, stage: Stage) -> None:
        duel = stage.duel
        scripts: dict[Side, Script] = {}
        for side, corner in duel.corners.items():
            if corner.code is None or corner.status not in (None, "OK", "ERROR", "TIMEOUT"):
                continue
            if isinstance(script := await self._vet(corner.code), Script):
                scripts[side] = script
                duel.corners[side] = phases.unplayed(corner)

        def ended(side: Side, run: Run) -> None:
            _describe(duel.corners[side], run)
            stage.changed()

        runs = await record(scripts, on_start=stage.started, on_output=stage.output, on_exit=ended)
        for side, run in runs.items():
            stage.keep(side, await self._workers.run(renders.seal, run.events, int(duel.started_at or 0)))

    async def _vet(self, code: str) -> Script | Violation:
        found = self._vetted[code] = self._vetted.get(code) or await vet(code, self._workers)
        return found


def _describe(corner: Corner, run: Run) -> None:
    corner.exit_code, corner.bytes, corner.sha256 = run.exit_code, run.bytes, run.sha256
    corner.duration_s, corner.throttled = run.duration_s, run.throttled
    if run.timed_out:
        corner.status = "TIMEOUT"
        corner.detail = f"Still running after {limits.KILL_AFTER_S:g} s, so it was killed."
    elif run.exit_code == 0:
        corner.status = "OK"
    else:
        tail = "".join(text for _, text in run.events[-200:])[-2 * LOG_CHARS :]
        corner.status, corner.log = "ERROR", _CONTROLS.sub("", tail)[-LOG_CHARS:].strip()
        thrown = _THROWN.findall(corner.log)
        corner.detail = thrown[-1][:300] if thrown else f"It exited with status {run.exit_code}."
        corner.error_lines = [int(line) for line in _LOCATION.findall(corner.log)[:1]] if thrown else []
