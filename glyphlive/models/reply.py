"""Gathers one reply, streamed or whole, from the bytes of a 200. Reasoning goes no further than here."""

import codecs
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from glyphlive.disk import UNREADABLE_JSON
from glyphlive.limits import SCRIPT_BYTES
from glyphlive.models import failures
from glyphlive.models.calls import CallFailed, ToolCall
from glyphlive.models.providers import Provider
from glyphlive.models.reasoning import ReasoningFilter
from glyphlive.models.sse import Event, EventReader

EVENT_BYTES = 8 * 1024**2
GENERATED_CHARS = 4 * 1024**2  # reasoning included

Count = Annotated[int, Meta(ge=0, le=10**12)]
_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "end_turn": "stop", "eos": "stop"}
_FAILED_FINISHES = ("error", "abort", "insufficient_system_resource")


class _CompletionDetails(Struct):
    reasoning_tokens: Count | None = None


class Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    completion_tokens_details: _CompletionDetails | None = None
    cost: Any = None

    @property
    def reasoning_tokens(self) -> int | None:
        """Zero is not believed: servers that do not count send it."""
        details = self.completion_tokens_details
        return (details and details.reasoning_tokens) or None


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolDelta(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Part(Struct):
    type: str = "text"
    text: Any = None
    thought: Any = None


class _Delta(Struct):
    content: str | list[_Part | str] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None
    tool_calls: list[_ToolDelta] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: Any = None  # read apart, so that an odd one cannot lose the answer
    error: Any = None
    object: Any = None


_decode_chunk = msgspec.json.Decoder(_Chunk).decode


class Reply:
    """`feed` and `close` raise CallFailed."""

    def __init__(self, provider: Provider, model_id: str, *, known_answer: bool) -> None:
        self.content = ReasoningFilter(known_answer=known_answer, key=provider.key)
        self.text = ""  # set by `close`
        self.chunks = 0
        self.finish_reason = ""
        self.usage = Usage()
        self.done = False
        self._provider = provider
        self._model_id = model_id
        self._streamed: bool | None = None
        self._body = bytearray()
        self._events = EventReader()
        self._generated: list[str] = []  # to recognise in an error message
        self._generated_chars = 0
        self._tool_chars = 0
        self._tools: list[tuple[ToolCall, list[str]]] = []  # each with the pieces of its arguments
        self._tool_at: dict[int | None, tuple[ToolCall, list[str]]] = {}

    @property
    def state(self) -> Literal["waiting", "thinking", "writing"]:
        if not self.chunks:
            return "waiting"
        return "writing" if self.content.length and not self.content.inside_block else "thinking"

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [replace(call, arguments="".join(pieces) or "{}") for call, pieces in self._tools]

    def feed(self, data: bytes) -> None:
        if not self._streamed:
            self._body += data
            # Content types are often wrong, so the first byte tells a stream from a plain JSON body.
            if self._streamed is None and (start := data.lstrip(codecs.BOM_UTF8 + b" \t\r\n")):
                self._streamed = start[:1] not in b"{["
                data = bytes(self._body)
        if self._streamed:
            for event in self._events.feed(data):
                self._take_event(event)
        if max(len(self._body), self._events.held_bytes) > EVENT_BYTES:
            raise self._too_long()

    def close(self) -> None:
        if self._streamed is False:
            self._take_event(Event(bytes(self._body).removeprefix(codecs.BOM_UTF8), is_error=False))
        elif not self.done:
            try:
                for event in self._events.close():
                    self._take_event(event)
            except _Unreadable:
                pass  # the stream stopped inside an event, which matters only if it had not finished
        if not self.finish_reason:
            raise CallFailed(
                "The answer broke off before its end.",
                f"The reply from {self._provider.base_url} ended with no finish reason. Try again; if it "
                "keeps happening, read the server's log and check that `base_url` is a chat endpoint.",
            )
        self.text = self.content.close()
        if len(self.text.encode()) > SCRIPT_BYTES:
            raise self._too_long()

    def _take_event(self, event: Event) -> None:
        data = event.data.strip()
        if self.done or data == b"[DONE]":
            self.done = True
            return
        if event.is_error or data.startswith(b"["):
            raise self._reported(data)
        try:
            chunk = _decode_chunk(data)
        except UNREADABLE_JSON:
            raise _Unreadable(self._provider) from None
        choice = chunk.choices[0] if chunk.choices else _Choice()
        finish = (choice.finish_reason or "").lower()
        if delta := choice.delta or choice.message:
            self._take_delta(delta)
        if chunk.error or choice.error or chunk.object == "error" or finish in _FAILED_FINISHES:
            raise self._reported(data)
        if finish or (choice.message and not self._streamed):
            self.finish_reason = _FINISH_REASONS.get(finish, finish or "stop")
        if chunk.usage:
            try:
                self.usage = msgspec.convert(chunk.usage, Usage, strict=False)
            except msgspec.ValidationError:
                self.usage = Usage()

    def _take_delta(self, delta: _Delta) -> None:
        parts = delta.content if isinstance(delta.content, list) else [delta.content or delta.refusal or ""]
        text = ""
        reasoning = delta.reasoning_content or delta.reasoning or delta.reasoning_details
        for part in parts:
            if isinstance(part, str):
                text += part
            elif part.thought or part.type.startswith(("think", "reason", "redacted")):
                reasoning = part
            elif part.type in ("text", "output_text") and isinstance(part.text, str):
                text += part.text
        if not (text or reasoning or delta.tool_calls):
            return
        self.chunks += 1
        self._generated.append(f"{reasoning or ''}{text}")
        self._generated_chars += len(self._generated[-1]) + 1
        if reasoning:
            self.content.note_separate_reasoning()
        self.content.feed(text)
        for tool in delta.tool_calls or ():
            self._take_tool(tool)
        kept_chars = self.content.length + self._tool_chars
        if kept_chars > SCRIPT_BYTES or self._generated_chars > GENERATED_CHARS:
            raise self._too_long()

    def _take_tool(self, delta: _ToolDelta) -> None:
        function = delta.function or _Function()
        call, pieces = self._tool_at.get(delta.index, (None, []))
        # Some servers give every call the same index, or none, so a new id also starts a new call.
        if call is None or (function.name and (delta.index is None or delta.id not in (None, "", call.id))):
            call = ToolCall(
                delta.id or f"call_{len(self._tools)}", function.name or "", "", delta.extra_content
            )
            pieces = []
            self._tool_at[delta.index] = (call, pieces)
            self._tools.append((call, pieces))
            self._tool_chars += len(call.id) + len(call.name)
        arguments = function.arguments or ""
        pieces.append(arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode())
        self._tool_chars += len(pieces[-1])

    def _reported(self, data: bytes) -> CallFailed:
        return failures.stream_error(self._provider, self._model_id, data, "".join(self._generated))

    def _too_long(self) -> CallFailed:
        detail = f"The reply is over the limit of {SCRIPT_BYTES // 1024} kB."
        return CallFailed(detail, f"{detail} Lower max_tokens, or ask for less.")


class _Unreadable(CallFailed):
    def __init__(self, provider: Provider) -> None:
        super().__init__(
            "The provider's reply could not be read.",
            f"{provider.base_url} sent something that is not an OpenAI-style chat reply. Check `base_url`.",
        )
