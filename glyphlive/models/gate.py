"""The one way to a model: Home Only, suspensions and the spend cap, before every attempt of every call."""

import asyncio
import hashlib
import itertools
import logging
import random
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Self

from glyphlive.errors import BadInput, Refused, Unavailable
from glyphlive.models import prices, rules
from glyphlive.models.calls import NO_KEY, Answer, Call, CallFailed, OnProgress, Progress
from glyphlive.models.catalog import Catalog
from glyphlive.models.client import Client
from glyphlive.models.ledger import Entry, Ledger, Spend
from glyphlive.models.memory import Memory
from glyphlive.models.providers import Providers
from glyphlive.models.reply import Reply
from glyphlive.models.target import Abilities, Target
from glyphlive.vault import Vault, now_ms

log = logging.getLogger(__name__)

ATTEMPTS = 3
FIRST_BACKOFF_S = 0.5
LONGEST_WAIT_S = 30


@dataclass
class _Tab:
    """What one call has run up over its attempts, and who is watching it."""

    on_progress: OnProgress | None
    started: float = field(default_factory=time.monotonic)
    first_token_s: float | None = None
    cost_usd: float = 0.0
    estimated: bool = False
    reported_chunks: int = 0
    shown: int = 0

    @property
    def elapsed_s(self) -> float:
        return round(time.monotonic() - self.started, 3)

    def report(self, reply: Reply) -> None:
        if reply.chunks == self.reported_chunks:
            return
        self.reported_chunks = reply.chunks
        if self.first_token_s is None:
            self.first_token_s = self.elapsed_s
        if self.on_progress:
            offset, text = reply.content.take_live()
            self.shown = offset + len(text)
            self.on_progress(Progress(reply.state, self.elapsed_s, reply.chunks, offset, text))

    def finish(self, text: str) -> None:
        if self.on_progress:
            offset = min(self.shown, len(text))
            self.on_progress(Progress("done", self.elapsed_s, self.reported_chunks, offset, text[offset:]))


class Gate:
    def __init__(self, providers: Providers, vault: Vault, cap_usd: float) -> None:
        self.providers = providers
        self.vault = vault
        self.memory = Memory(providers.data_dir / "models.json")
        self._ledger = Ledger(vault, cap_usd)
        self._reserving = asyncio.Lock()  # or a burst of calls would fill the thread pool with waiters
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unwanted_fields: defaultdict[str, set[str]] = defaultdict(set)

    async def __aenter__(self) -> Self:
        self._client = Client()
        self.catalog = Catalog(self._client)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def ask(self, call: Call, on_progress: OnProgress | None = None) -> Answer:
        """Raises BadInput, Refused (or its OverBudget) and CallFailed, which is a ProviderError.

        Cancelling drops the connection but keeps the reservation, since billing may go on.
        """
        if call.max_tokens < 1:
            raise BadInput("max_tokens must be at least 1.")
        tab = _Tab(on_progress)
        for attempt in itertools.count(1):
            try:
                target = await self._admit(call)
                reply = await self._attempt(target, call, tab)
                break
            except CallFailed as failure:
                log.debug("%s failed on attempt %d: %s", call.model, attempt, failure.detail)
                failure.cost_usd = tab.cost_usd
                await asyncio.sleep(self._wait_before_retry(call, failure, attempt))
        if reply.content.reasoned or reply.usage.reasoning_tokens:
            await self.memory.note_reasoning(target.name)
        answer = _answer(call, target, reply, tab)
        tab.finish(answer.text)
        return answer

    async def target(self, model: str) -> Target:
        """All that is known of PROVIDER/MODEL. Raises as `ask` does when Ollama cannot be checked."""
        provider, model_id = self.providers.check(model)
        if provider.key_problem:
            raise CallFailed(NO_KEY, provider.key_problem)
        own_host = False
        if not provider.on_loopback and provider.is_local(own_host=True):
            own_host = (await self._home_only()).owns(provider.host)
        facts = await self.catalog.facts(provider, model_id)
        return Target(provider, model_id, facts, own_host, self.memory.reasons(f"{provider.name}/{model_id}"))

    async def abilities(self, model: str) -> Abilities:
        return (await self.target(model)).abilities()

    async def is_home(self, model: str) -> bool:
        """Whether a model may be given Home Only work. False when that cannot be told."""
        try:
            looks_home = (await self._home_only()).looks_home(*self.providers.check(model))
            return looks_home and (await self.target(model)).home
        except (BadInput, Refused, CallFailed):
            return False

    async def worst_case_usd(self, call: Call) -> float:
        """What one attempt would reserve; nothing for a call that could not be sent."""
        try:
            target = await self.target(call.model)
        except (Refused, CallFailed):
            return 0.0
        return 0.0 if target.local else (await prices.quote(target, call)).worst_case_usd

    async def spend(self) -> Spend:
        return await asyncio.to_thread(self._ledger.spend)

    async def _admit(self, call: Call) -> Target:
        if call.purpose in ("show", "test"):
            return await self.target(call.model)
        provider, model_id = self.providers.check(call.model)
        events = (await asyncio.to_thread(rules.read_adverse, self.vault)).records
        name = f"{provider.name}/{model_id}"
        if suspension := rules.suspension_of(events, name, call.domain, now_ms()):
            raise Refused(f"{suspension}. Choose another model, or lift the suspension.")
        home_only = await self._home_only()
        reason = await asyncio.to_thread(home_only.reason_for, call)
        if reason is None:
            return await self.target(name)
        if call.web_search:
            raise Refused(f"Nothing was sent: {reason}, and a web search would take it elsewhere.")
        if home_only.looks_home(provider, model_id) and (target := await self.target(name)).home:
            return target
        raise Refused(
            f"Nothing was sent: {reason}, and {name} is not a local model on this machine or on one of the "
            f"`home_hosts` in the lab's settings. Choose one that is."
        )

    async def _home_only(self) -> rules.HomeOnly:
        try:
            return await asyncio.to_thread(rules.read_home_only, self.vault)
        except (BadInput, Unavailable) as error:
            raise Refused(f"Nothing was sent, because the Home Only rules are unknown. {error}") from None

    async def _attempt(self, target: Target, call: Call, tab: _Tab) -> Reply:
        if target.local:
            return await self._send(target, call, tab)
        quote = await prices.quote(target, call)
        reservation = await self._reserve(quote.worst_case_usd, call, target)
        try:
            reply = await self._send(target, call, tab)
        except CallFailed as failure:
            cost_usd = 0.0 if failure.unbilled else reservation.usd
            await self._settle(reservation, cost_usd, not failure.unbilled, tab)
            raise
        await self._settle(reservation, *quote.settle(reply.usage), tab)
        return reply

    async def _send(self, target: Target, call: Call, tab: _Tab) -> Reply:
        provider = target.provider
        reply = Reply(provider, target.model_id, known_answer=target.never_inline)
        body = target.request(call, self._unwanted_fields[call.model])
        async with self._turns[provider.base_url] if provider.preset.takes_turns else nullcontext():
            timeout_s = target.timeout_s(call.max_tokens)
            await self._client.chat(provider, body, reply, timeout_s, lambda: tab.report(reply))
        tab.report(reply)
        return reply

    async def _reserve(self, usd: float, call: Call, target: Target) -> Entry:
        recipe = call.recipe or call.purpose
        try:
            async with self._reserving:
                return await asyncio.to_thread(self._ledger.reserve, usd, recipe=recipe, model=target.name)
        except Unavailable as error:
            raise Refused(f"Nothing was sent, because its cost could not be recorded. {error}") from None

    async def _settle(self, reservation: Entry, usd: float, estimated: bool, tab: _Tab) -> None:
        tab.cost_usd += usd
        tab.estimated = tab.estimated or estimated
        if (usd, estimated) != (reservation.usd, reservation.estimated):
            try:
                await asyncio.to_thread(self._ledger.settle, reservation, usd, estimated=estimated)
            except Unavailable as error:  # the answer is paid for, so it is not thrown away
                log.warning("A call stays in the ledger at its reserved cost. %s", error)

    def _wait_before_retry(self, call: Call, failure: CallFailed, attempt: int) -> float:
        """Raises the failure if another attempt is not worth making."""
        unwanted = self._unwanted_fields[call.model]
        if failure.unwanted_field and attempt < ATTEMPTS:
            unwanted.add(failure.unwanted_field)
            return 0
        if not failure.transient or attempt >= ATTEMPTS:
            raise failure
        if failure.retry_after_s is None:
            return FIRST_BACKOFF_S * attempt * random.uniform(1, 1.5)
        if failure.retry_after_s > LONGEST_WAIT_S:
            failure.args = (f"{failure} It asks for a wait of {failure.retry_after_s:.0f} s.",)
            raise failure
        return failure.retry_after_s


def _answer(call: Call, target: Target, reply: Reply, tab: _Tab) -> Answer:
    text = reply.text
    if reply.finish_reason in ("length", "content_filter") and not reply.content.known_answer:
        # It may be reasoning whose lone closing tag never came. Reasoning does not open with a code fence;
        # and a router's client, who set the limit, expects the part that fitted.
        likely_answer = text.startswith(("```", "~~~")) or call.purpose == "router"
        if not likely_answer or target.reasons(call.thinking):
            text = ""
    return Answer(
        text=text,
        finish_reason=reply.finish_reason,
        tool_calls=reply.tool_calls,
        sha256=hashlib.sha256(text.encode()).hexdigest(),
        prompt_tokens=reply.usage.prompt_tokens,
        completion_tokens=reply.usage.completion_tokens,
        reasoning_tokens=reply.usage.reasoning_tokens,
        cost_usd=tab.cost_usd,
        cost_estimated=tab.estimated,
        first_token_s=tab.first_token_s,
        total_s=tab.elapsed_s,
    )
