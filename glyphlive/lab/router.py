"""Answers a live request with the recipe that the policy names, or a fallback that is as fit to see it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from glyphlive.errors import GlyphError, ProviderError, Refused
from glyphlive.lab.answering import Attempt, Brief
from glyphlive.lab.files import Lab
from glyphlive.lab.policy import refuse_demo
from glyphlive.lab.records import League, Recipe
from glyphlive.lab.routing import Explanation, explain_conversation
from glyphlive.lab.session import Session
from glyphlive.models.calls import Answer, Message, Progress


class Request(Struct, frozen=True, kw_only=True):
    messages: list[Message]
    domain: str | None = None  # the client's word; it cannot overrule a Home Only matter or name
    max_tokens: int | None = None
    tools: list[dict[str, Any]] = []
    options: dict[str, Any] = {}


class Routed(NamedTuple):
    recipe: Recipe
    league: League
    home_only: bool


OnText = Callable[[Routed, str], None]


class Router:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def answer(self, request: Request, on_text: OnText | None = None) -> tuple[Routed, Answer]:
        """`on_text` is given all of the answer's text, piece by piece. Once it has had any, there is no
        fallback. Raises the first recipe's error if none can answer."""
        choice = await self._session.do(_choose, request)
        brief = Brief(
            messages=request.messages,
            question=choice.question,
            domain=choice.league.domain,
            home_only=choice.stays_home is not None,
            purpose="router",
            max_tokens=request.max_tokens,
            tools=request.tools,
            options=request.options,
        )
        failures = []
        for recipe in choice.recipes:
            attempt = Attempt(self._session, recipe, brief)
            relay = _Relay(Routed(recipe, choice.league, brief.home_only), on_text)
            try:
                answer = await attempt.answer(relay.take if on_text else None)
            except GlyphError as failure:
                if relay.sent:
                    raise
                failures.append(failure)
            else:
                relay.finish(answer.text)
                return relay.routed, _with_totals(answer, attempt)
        raise failures[0] if failures else Refused(f"Nothing was sent. {choice.why}")


class _Relay:
    """Passes text on. A client cannot be made to take any back, so an answer that withdraws some fails."""

    def __init__(self, routed: Routed, on_text: OnText | None) -> None:
        self.routed, self._on_text = routed, on_text
        self.sent: list[str] = []
        self._length = 0
        self._withdrawn = False

    def take(self, progress: Progress) -> None:
        self._withdrawn = self._withdrawn or progress.offset < self._length
        if not self._withdrawn:
            self._send(progress.text)

    def finish(self, text: str) -> None:
        if not text.startswith("".join(self.sent)):
            raise ProviderError("The model withdrew text that had been sent already. Ask again.")
        self._send(text[self._length :])

    def _send(self, text: str) -> None:
        if text and self._on_text:
            self.sent.append(text)
            self._length += len(text)
            self._on_text(self.routed, text)


def _choose(lab: Lab, request: Request) -> Explanation:
    refuse_demo(lab)
    return explain_conversation(lab, request.messages, request.domain, [request.tools, request.options])


def _with_totals(answer: Answer, attempt: Attempt) -> Answer:
    """The tool rounds are part of what an answer took."""
    return replace(
        answer,
        cost_usd=attempt.cost_usd,
        prompt_tokens=sum(it.prompt_tokens or 0 for it in attempt.answers),
        completion_tokens=sum(it.completion_tokens or 0 for it in attempt.answers),
    )
