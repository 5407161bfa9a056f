"""What goes into the gate and what comes out. None of it can hold reasoning text or a key."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

from msgspec import Struct

from glyphlive.errors import ProviderError

Purpose = Literal["show", "test", "lab", "router"]
Message = dict[str, Any]
"""A chat message in OpenAI's shape."""

DEFAULT_TOKENS = 2_000
NO_KEY = "The provider has no key."

OPTIONS = frozenset({
    "temperature", "top_p", "stop", "seed", "presence_penalty", "frequency_penalty", "logit_bias",
    "response_format", "tool_choice", "parallel_tool_calls", "reasoning_effort",
})  # fmt: skip
"""The request fields that a caller may pass through. None can take a call past its reserved cost."""


def texts_in(value: object) -> Iterator[str]:
    """Every text but inline files."""
    if isinstance(value, str):
        if not re.fullmatch(r"data:[\w/+.-]+;base64,[\w+/=]*", value):
            yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def without_escapes(text: str) -> str:
    """They are spaced out of what looks like JSON, since tool arguments are JSON within JSON."""
    return re.sub(r"\\[nrt]", " ", text) if text.startswith(("{", "[")) else text


def readings_of(value: object) -> Iterator[str]:
    """What to search for private words: each text both ways, since a backslash may also part a path."""
    for text in texts_in(value):
        yield from dict.fromkeys([text, without_escapes(text)])


class Call(Struct, frozen=True):
    model: str  # PROVIDER/MODEL
    messages: list[Message]
    max_tokens: int
    purpose: Purpose
    domain: str | None = None  # in the lab and the router, None is unknown, and so Home Only
    home_only: bool = False
    thinking: bool | None = None  # None: as the model does by default
    tools: list[dict[str, Any]] = []  # in OpenAI's shape
    options: dict[str, Any] = {}  # those not in OPTIONS are left out
    web_search: bool = False  # the provider's own, where it has one
    recipe: str | None = None  # for the ledger


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, so perhaps invalid
    extra_content: Any = None  # Gemini's opaque signature, which it wants back with the result

    def as_json(self) -> dict[str, Any]:
        call = {
            "id": self.id,
            "type": "function",
            "function": {"name": self.name, "arguments": self.arguments},
        }
        return call | {"extra_content": self.extra_content} if self.extra_content else call


class Answer(Struct, frozen=True, kw_only=True):
    text: str
    finish_reason: str  # "stop", "length", "tool_calls", "content_filter", or the provider's own word
    tool_calls: list[ToolCall]
    sha256: str  # of `text`
    prompt_tokens: int | None
    completion_tokens: int | None
    reasoning_tokens: int | None  # never 0
    cost_usd: float  # of every attempt
    cost_estimated: bool
    first_token_s: float | None
    total_s: float

    def as_message(self) -> Message:
        """The assistant's turn, to continue a conversation with."""
        if not self.tool_calls:
            return {"role": "assistant", "content": self.text}
        calls = [call.as_json() for call in self.tool_calls]
        return {"role": "assistant", "content": self.text or None, "tool_calls": calls}


class Progress(Struct, frozen=True):
    """`text` goes at `offset` code points into the answer, replacing what followed."""

    state: Literal["waiting", "thinking", "writing", "done"]
    elapsed_s: float
    chunks: int = 0
    offset: int = 0
    text: str = ""


OnProgress = Callable[[Progress], None]


class CallFailed(ProviderError):
    """`detail` is safe for viewers; the message, with the cause and the cure, is for the presenter."""

    def __init__(
        self,
        detail: str,
        cure: str,
        *,
        status: int | None = None,
        transient: bool = False,
        retry_after_s: float | None = None,
        unbilled: bool = False,
        unwanted_field: str | None = None,
    ) -> None:
        super().__init__(cure)
        self.detail = detail
        self.status = status
        self.transient = transient
        self.retry_after_s = retry_after_s
        self.unbilled = unbilled  # turned away before any work, so it cannot have cost anything
        self.unwanted_field = unwanted_field  # a request field that this server does not take
        self.cost_usd = 0.0  # what the ledger holds for the call's attempts
