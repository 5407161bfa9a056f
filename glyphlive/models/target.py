"""One model at one provider, with all that is known of it: what it can do, and the request it takes."""

from collections.abc import Set
from dataclasses import dataclass

from msgspec import Struct

from glyphlive.models.calls import DEFAULT_TOKENS, OPTIONS, Call
from glyphlive.models.catalog import ModelFacts
from glyphlive.models.presets import Fields
from glyphlive.models.providers import Provider

REASONING_TOKENS = 16_000
REASONING_FLOOR_TOKENS = 900
PROMPT_ROOM_TOKENS = 1_000


class Abilities(Struct, frozen=True, kw_only=True):
    local: bool  # free
    home: bool  # may be given Home Only work
    thinking_toggle: bool
    reasons: bool  # known to, when the toggle is left alone
    web_search: bool
    default_max_tokens: int


@dataclass(frozen=True)
class Target:
    provider: Provider
    model_id: str
    facts: ModelFacts
    own_host: bool  # the user lists its host as theirs
    seen_reasoning: bool

    @property
    def name(self) -> str:
        return f"{self.provider.name}/{self.model_id}"

    @property
    def local(self) -> bool:
        return self.provider.is_local(own_host=self.own_host) and not self.facts.forwarded

    @property
    def home(self) -> bool:
        return self.local and (self.provider.on_loopback or self.own_host)

    @property
    def never_inline(self) -> bool:
        """Whether untagged text is sure to be the answer, and so may be shown as it comes."""
        preset = self.provider.preset
        if preset.never_inline and self.provider.base_url == preset.base_url:
            return True
        return self.facts.never_inline and not self.seen_reasoning

    @property
    def can_search(self) -> bool:
        return self.provider.preset.search_fields(self.model_id) is not None

    def abilities(self) -> Abilities:
        return Abilities(
            local=self.local,
            home=self.home,
            thinking_toggle=self._can_reason() and bool(self._switch(thinking=False)),
            reasons=self.reasons(None),
            web_search=self.can_search,
            default_max_tokens=self.budget(None, None),
        )

    def reasons(self, thinking: bool | None) -> bool:
        """Whether it is known that the model will reason, with the toggle set so."""
        if not self._can_reason():
            return False
        rule = self.provider.preset.thinking_of(self.model_id)
        if thinking is not None and self._switch(thinking=False):
            return thinking
        return self.facts.reasons_by_default and (rule is None or rule.by_default)

    def budget(self, chosen_tokens: int | None, thinking: bool | None) -> int:
        if chosen_tokens is None:
            return self.fitted(REASONING_TOKENS if self.reasons(thinking) else DEFAULT_TOKENS)
        return max(chosen_tokens, REASONING_FLOOR_TOKENS) if self.reasons(thinking) else chosen_tokens

    def fitted(self, tokens: int) -> int:
        """Some servers reject a budget that the model could never use, so ours stay within what they list."""
        if context := self.facts.context_tokens:
            tokens = min(tokens, max(context - PROMPT_ROOM_TOKENS, context // 2))
        return max(1, min(tokens, self.facts.max_output_tokens or tokens))

    def timeout_s(self, max_tokens: int) -> float:
        """Time to load or queue, then a slow writer's pace."""
        usual_s = 300 + max_tokens // 5 if self.local else 120 + max_tokens // 20
        return self.provider.timeout_s or usual_s

    def request(self, call: Call, unwanted: Set[str]) -> dict[str, object]:
        """`unwanted` names the fields that this server has already turned down."""
        preset = self.provider.preset
        body: dict[str, object] = {
            "model": self.model_id,
            "messages": call.messages,
            "stream": True,
            "max_completion_tokens" if "max_tokens" in unwanted else preset.limit_field: call.max_tokens,
            **{name: value for name, value in call.options.items() if name in OPTIONS and value is not None},
            **preset.always,
        }
        if "stream_options" not in unwanted:
            body["stream_options"] = {"include_usage": True}
        if call.tools:
            body["tools"] = call.tools
        if call.thinking is not None:
            body.update(self._switch(thinking=call.thinking))
        if call.web_search:
            body.update(preset.search_fields(self.model_id) or {})
        return body

    def _can_reason(self) -> bool:
        preset = self.provider.preset
        by_name = not preset.describes_models and preset.thinking_of(self.model_id) is not None
        return by_name or self.seen_reasoning or bool(self.facts.can_reason)

    def _switch(self, *, thinking: bool) -> Fields:
        """The fields that set thinking so; none where they are known to do nothing or to be rejected."""
        rule = self.provider.preset.thinking_of(self.model_id)
        if rule is None or rule.off is None or self.facts.must_reason or self.facts.can_reason is False:
            return {}
        return rule.on if thinking else rule.off
