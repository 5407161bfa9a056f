"""Gets one corner's code from its model. Whatever goes wrong becomes the corner's status."""

import asyncio
import secrets
import time

from glyphlive.duel.extract import Extracted, extract
from glyphlive.duel.records import Contestant, Corner, Kind
from glyphlive.errors import GlyphError, OverBudget, Refused
from glyphlive.models.calls import Answer, Call, CallFailed, OnProgress, Progress
from glyphlive.models.gate import Gate
from glyphlive.models.target import Target

SYSTEM_PROMPT = "You are a precise assistant. Answer the user's request directly."
OVER_BUDGET = "The call could have passed the monthly spend cap, so nothing was sent."
PROGRESS_INTERVAL_S = 0.1
IDLE_PROGRESS_INTERVAL_S = 1.0


def new_call(contestant: Contestant, prompt: str, max_tokens: int) -> tuple[str, Call]:
    """A fresh nonce, and the call that carries it, so that no cache can answer."""
    nonce = secrets.token_hex(8)
    messages = [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": f"{prompt}\n\nnonce: {nonce}"},
    ]
    return nonce, Call(contestant.model or "", messages, max_tokens, "show", thinking=contestant.thinking)


async def compose(
    gate: Gate,
    kind: Kind,
    contestant: Contestant,
    prompt: str,
    on_progress: OnProgress | None = None,
) -> Corner:
    """The corner has code and no status, or a status. Only cancelling raises, and drops the call."""
    corner = Corner(name=contestant.name or contestant.model or "", source="model")
    ticker = _Ticker(on_progress or (lambda _: None))
    try:
        await _fill(corner, gate, kind, contestant, prompt, ticker)
    except GlyphError as error:
        _fail(corner, error)
        ticker.restart()
    finally:
        ticker.stop()
    corner.answer_s = ticker.elapsed_s
    ticker.send(done=True)
    return corner


async def _fill(
    corner: Corner,
    gate: Gate,
    kind: Kind,
    contestant: Contestant,
    prompt: str,
    ticker: "_Ticker",
) -> None:
    async def attempt(max_tokens: int) -> tuple[Answer, Extracted | None]:
        corner.nonce, call = new_call(contestant, prompt, max_tokens)
        ticker.restart()
        answer = await gate.ask(call, ticker.update)
        _record(corner, answer)
        return answer, await asyncio.to_thread(extract, answer.text, kind)

    target = await gate.target(contestant.model or "")
    budget = target.budget(contestant.max_tokens, contestant.thinking)
    answer, found = await attempt(budget)
    if _cut_off(answer, found) or not answer.text:
        target = await gate.target(target.name)  # the first answer may have shown that it reasons
        budget = max(budget, target.fitted(target.budget(2 * budget, contestant.thinking)))
        answer, found = await attempt(budget)

    if found:
        corner.code, corner.extraction = found.code, found.extraction
    if answer.text:
        corner.possible_cache = await gate.memory.note_answer(target.name, answer.sha256)
    _rule(corner, answer, found, budget, target)
    corner.out_of_default_budget = corner.status == "TRUNCATED" and contestant.max_tokens is None


def _rule(corner: Corner, answer: Answer, found: Extracted | None, budget: int, target: Target) -> None:
    """Gives the corner a status if its last answer left nothing to run."""
    advice = f"even on a second try with {budget:,} tokens. Raise this contestant's max_tokens."
    if _cut_off(answer, found):
        corner.status, corner.detail = "TRUNCATED", f"The token limit cut the answer off, {advice}"
        if answer.completion_tokens and answer.completion_tokens < budget * 0.9:
            corner.cure = (
                f"The answer was cut off at {answer.completion_tokens:,} tokens, short of its max_tokens of "
                f"{budget:,}, so the model's context may be full. {target.provider.preset.context_cure}"
            )
    elif answer.finish_reason == "content_filter" and not (found and found.closed):
        corner.status, corner.detail = "PROVIDER_ERROR", "The provider's content filter stopped the answer."
    elif not answer.text:
        corner.status, corner.detail = "NO_CODE", f"The answer was empty, {advice}"
    elif not found:
        corner.status, corner.detail = "NO_CODE", "The answer holds no code."


def _cut_off(answer: Answer, found: Extracted | None) -> bool:
    return answer.finish_reason == "length" and not (found and found.closed)


def _record(corner: Corner, answer: Answer) -> None:
    """The tokens are the last answer's; the cost is that of both."""
    corner.answer_sha256 = answer.sha256
    corner.first_token_s = answer.first_token_s
    corner.prompt_tokens = answer.prompt_tokens
    corner.completion_tokens = answer.completion_tokens
    corner.reasoning_tokens = answer.reasoning_tokens
    corner.cost_usd = (corner.cost_usd or 0) + answer.cost_usd
    corner.cost_estimated = corner.cost_estimated or answer.cost_estimated


def _fail(corner: Corner, error: GlyphError) -> None:
    corner.status = "REFUSED" if isinstance(error, Refused) else "PROVIDER_ERROR"
    corner.cure = str(error)
    if isinstance(error, CallFailed):
        corner.detail = error.detail
        if error.cost_usd:
            corner.cost_usd, corner.cost_estimated = (corner.cost_usd or 0) + error.cost_usd, True
    elif isinstance(error, OverBudget):
        corner.detail = OVER_BUDGET
    else:
        corner.detail = "The call could not be made, so nothing was sent."


class _Ticker:
    """Passes progress on at a pace fit to broadcast, and keeps the clock going while the model is silent."""

    def __init__(self, on_progress: OnProgress) -> None:
        self._on_progress = on_progress
        self._started = self._sent_at = time.monotonic()
        self._latest = Progress("waiting", 0)
        self._offset = 0  # where the unsent text goes
        self._unsent = ""
        self._news = True
        self._timer = asyncio.get_running_loop().call_later(0, self._tick)

    @property
    def elapsed_s(self) -> float:
        return round(time.monotonic() - self._started, 3)

    def update(self, progress: Progress) -> None:
        self._unsent = self._unsent[: max(0, progress.offset - self._offset)] + progress.text
        self._offset = min(self._offset, progress.offset)
        self._latest = progress
        self._news = True

    def restart(self) -> None:
        self.update(Progress("waiting", 0))

    def stop(self) -> None:
        self._timer.cancel()

    def send(self, *, done: bool = False) -> None:
        # One answer's end is not the corner's, since a second try may follow.
        state = "done" if done else "writing" if self._latest.state == "done" else self._latest.state
        progress = Progress(state, self.elapsed_s, self._latest.chunks, self._offset, self._unsent)
        self._offset += len(self._unsent)
        self._unsent, self._news, self._sent_at = "", False, time.monotonic()
        self._on_progress(progress)

    def _tick(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(PROGRESS_INTERVAL_S, self._tick)
        if self._news or time.monotonic() - self._sent_at >= IDLE_PROGRESS_INTERVAL_S:
            self.send()
