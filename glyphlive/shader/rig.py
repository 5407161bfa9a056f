"""Holds shader duels: the referee rules on each shader, and then viewers' own GPUs play them."""

import asyncio
import time

from glyphlive import limits
from glyphlive.duel import renders
from glyphlive.duel.records import Corner, Kind, Status
from glyphlive.duel.rig import Stage
from glyphlive.errors import Unavailable
from glyphlive.shader.contract import contract
from glyphlive.shader.referee import Referee


class ShaderRig:
    repairs: tuple[Status, ...] = ("COMPILE_ERROR",)

    def __init__(self, kind: Kind, referee: Referee) -> None:
        self._kind = kind
        self._referee = referee

    async def ensure_ready(self) -> None:
        if problem := self._referee.problem():
            raise Unavailable(problem)

    def task(self, prompt: str) -> str:
        return f"{prompt}\n\n{contract(self._kind)}"

    async def check(self, corner: Corner) -> bytes | None:
        corner.code = (corner.code or "").strip()  # `#version` must come first; nothing else is changed
        ruling = await self._referee.judge(self._kind, corner.code)
        corner.status, corner.detail = ruling.status, ruling.detail
        corner.log, corner.error_lines = ruling.log, list(ruling.error_lines)
        corner.renderer, corner.playable = ruling.renderer, ruling.playable
        return await asyncio.to_thread(renders.pack, ruling.footage) if ruling.footage else None

    async def run(self, stage: Stage) -> None:
        stage.started(time.time())
        if stage.duel.corners.a.recorded or stage.duel.corners.b.recorded:
            await asyncio.sleep(limits.PLAY_S)
