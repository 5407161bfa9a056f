"""The experiments on shader duels. All three look at the same two duels."""

from dataclasses import dataclass

import numpy as np

from glyphlive import house
from glyphlive.duel.records import Contestant, Corner, Duel, DuelRequest
from glyphlive.errors import Unavailable
from glyphlive.models.calls import Call, Message
from glyphlive.shader.footage import decode_footage
from glyphlive.verify.checks import Check, Failed, Skipped, Trial, expect
from glyphlive.verify.stand_in import PROVIDER, stand_in

_BROKEN = house.source("glsl", "broken").strip()
_VISIBLE_CHANGE = 8  # of 255; compression alone moves a pixel by less
_LEAST_CHANGED = 0.01


@dataclass(frozen=True)
class _Held:
    first: Duel  # the model against the broken house shader
    second: Duel  # the model again, against a stand-in whose first answer is broken
    log: str  # what the compiler says of the broken shader, asked directly
    asked: list[str]  # the prompts that the second stand-in received


async def _hold(trial: Trial) -> _Held:
    try:
        log = (await trial.origin.referee.judge("glsl", _BROKEN)).log
    except Unavailable as error:
        raise Skipped(str(error)) from error
    asked: list[str] = []

    async def careful(_: list[Message]) -> str:
        return f"```glsl\n{house.source('glsl', 'tunnel')}```"

    async def careless(messages: list[Message]) -> str:
        """A real model cannot be made to fail, so it is only passed the request for the repair."""
        asked.append(messages[-1]["content"])
        if len(asked) == 1:
            return f"```glsl\n{_BROKEN}\n```"
        if trial.model is None:
            return f"```glsl\n{_BROKEN.replace('iTime', 'u_time').replace('* 2;', '* 2.0;')}\n```"
        budget = (await trial.origin.gate.target(trial.model)).budget(None, None)
        return (await trial.origin.gate.ask(Call(trial.model, messages, budget, "show"))).text

    async def against(rival: Contestant) -> Duel:
        model = Contestant(model=trial.model or f"{PROVIDER}/careful")
        return await trial.duel(DuelRequest(model, rival, "glsl", repair="auto"))

    async with stand_in(trial.origin.gate.providers, {"careful": careful, "careless": careless}):
        first = await against(Contestant(house="broken"))
        second = await against(Contestant(model=f"{PROVIDER}/careless"))
    return _Held(first, second, log, asked)


async def _tunnel_animates(trial: Trial) -> str:
    held = await trial.once(_hold)
    duel = next((duel for duel in (held.first, held.second) if duel.corners.a.status == "OK"), None)
    if duel is None:
        raise Failed(f"{_who(trial)} drew no tunnel in two tries: {_outcome(held.second.corners.a)}")
    footage = decode_footage(await trial.download(f"/api/duels/{duel.id}/a.frames"))
    opening = footage.rgb(0).astype(np.int16)
    later = (footage.rgb(footage.index_at(t)) for t in (0.7, 1.9, 3.3, 4.6))
    changed = max((abs(frame - opening).max(axis=2) >= _VISIBLE_CHANGE).mean() for frame in later)
    evidence = f"{changed:.0%} of the pixels change, over {len(footage.frames)} frames"
    expect(changed >= _LEAST_CHANGED, f"only {evidence}")
    return f"{evidence}; written by {_who(trial)}, drawn by {duel.corners.a.renderer}"


async def _log_reaches_the_repair(trial: Trial) -> str:
    held = await trial.once(_hold)
    expect("iTime" in held.log, f"the compiler did not name the fault: {held.log!r}")
    async with trial.http.get(f"/api/duels/{held.first.id}") as response:
        shown = (await response.json())["corners"]["b"]
    expect(shown["status"] == "COMPILE_ERROR", f"the broken shader was {shown['status']}")
    expect(shown["log"] == held.log, f"viewers were shown another log: {shown['log']!r}")
    expect(len(held.asked) > 1, "no repair was asked for")
    expect(held.log in held.asked[1] and _BROKEN in held.asked[1], "the repair lacked the log or the shader")
    repaired = held.second.corners.b
    expect(repaired.repaired_from, f"{_who(trial)} gave no repair: {_outcome(repaired)}")
    expect(repaired.code != _BROKEN, f"{_who(trial)} sent the broken shader back unchanged")
    return (
        f'"{held.log.splitlines()[0]}" was shown and sent; the repair by {_who(trial)} is {repaired.status}'
    )


async def _nonces_differ(trial: Trial) -> str:
    held = await trial.once(_hold)
    first, second = held.first.corners.a, held.second.corners.a
    for corner in (first, second):
        expect(corner.answer_sha256, f"{_who(trial)} gave no answer: {_outcome(corner)}")
    expect(first.nonce != second.nonce, f"both runs carried the nonce {first.nonce}")
    same = first.answer_sha256 == second.answer_sha256
    answers = f"the answers of {_who(trial)} were {'identical' if same else 'different'}"
    evidence = f"{answers}, and {'' if second.possible_cache else 'not '}flagged as a possible cache"
    expect(second.possible_cache == same, evidence)
    return f"{first.nonce}, then {second.nonce}; {evidence}"


def _who(trial: Trial) -> str:
    return trial.model or "a stand-in endpoint"


def _outcome(corner: Corner) -> str:
    return f"{corner.status}. {corner.cure or corner.detail}"


CHECKS = [
    Check("A shader's tunnel really animates", _tunnel_animates),
    Check("A broken shader's log is verbatim, and repair sends it", _log_reaches_the_repair),
    Check("Two runs carry different nonces", _nonces_differ),
]
