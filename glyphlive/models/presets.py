"""What differs between providers, as one table. docs/providers.md gives it to users."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Fields = Mapping[str, object]

CUSTOM = "openai-compatible"


@dataclass(frozen=True)
class Thinking:
    """How the models whose ids match `models` reason, and the request fields that switch it."""

    models: str
    off: Fields | None = None  # None: it cannot be switched off
    on: Fields = field(default_factory=dict)
    by_default: bool = True


@dataclass(frozen=True, kw_only=True)
class Preset:
    label: str
    base_url: str | None = None
    key_env: str | None = None
    local_server: bool = False
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    always: Fields = field(default_factory=dict)
    thinking: tuple[Thinking, ...] = ()  # the first match counts
    describes_models: bool = False  # its server, not a model's id, says whether the model reasons
    never_inline: bool = False  # the vendor's own server never puts reasoning in `content`
    takes_turns: bool = False
    web_search: tuple[str, Fields] | None = None  # the ids that can search, and the fields that ask
    price_list: str | None = None  # its id in genai-prices
    reports_cost: bool = False
    context_cure: str = "Give the model a larger context, or lower max_tokens."

    def thinking_of(self, model_id: str) -> Thinking | None:
        return next((rule for rule in self.thinking if re.search(rule.models, model_id, re.I)), None)

    def search_fields(self, model_id: str) -> Fields | None:
        return self.web_search[1] if self.web_search and re.search(self.web_search[0], model_id) else None


_ANY = ""
_NO_EFFORT: Fields = {"reasoning_effort": "none"}
_MEDIUM_EFFORT: Fields = {"reasoning_effort": "medium"}
_DISABLED: Fields = {"thinking": {"type": "disabled"}}
_ENABLED: Fields = {"thinking": {"type": "enabled"}}
_LOCAL_THINKING = (Thinking("gpt-oss"), Thinking(_ANY, _NO_EFFORT))

PRESETS: dict[str, Preset] = {
    "ollama": Preset(
        label="Ollama",
        base_url="http://127.0.0.1:11434/v1",
        local_server=True,
        thinking=_LOCAL_THINKING,
        describes_models=True,
        context_cure="Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or lower max_tokens.",
    ),
    "lmstudio": Preset(
        label="LM Studio",
        base_url="http://127.0.0.1:1234/v1",
        local_server=True,
        thinking=_LOCAL_THINKING,
        describes_models=True,
        takes_turns=True,  # it unloads one on-demand model to load another
    ),
    "llamacpp": Preset(
        label="llama.cpp",
        base_url="http://127.0.0.1:8080/v1",
        local_server=True,
        context_cure="Start llama-server with a larger --ctx-size, or lower max_tokens.",
    ),
    "vllm": Preset(
        label="vLLM",
        base_url="http://127.0.0.1:8000/v1",
        local_server=True,
        context_cure="Start vLLM with a larger --max-model-len, or lower max_tokens.",
    ),
    "openrouter": Preset(
        label="OpenRouter",
        base_url="https://openrouter.ai/api/v1",
        key_env="OPENROUTER_API_KEY",
        always={"reasoning": {"exclude": True}},
        thinking=(
            Thinking(
                _ANY,
                off={"reasoning": {"exclude": True, "effort": "none"}},
                on={"reasoning": {"exclude": True, "enabled": True}},
            ),
        ),
        describes_models=True,
        web_search=(_ANY, {"plugins": [{"id": "web"}]}),
        price_list="openrouter",
        reports_cost=True,
    ),
    "particle": Preset(
        label="Particle.ai",
        base_url="https://api.particle.ai/v1",
        key_env="PARTICLE_API_KEY",
        thinking=(Thinking("(^|/)deepseek-", {"chat_template_kwargs": {"enable_thinking": False}}),),
    ),
    "openai": Preset(
        label="OpenAI",
        base_url="https://api.openai.com/v1",
        key_env="OPENAI_API_KEY",
        limit_field="max_completion_tokens",
        thinking=(
            Thinking(r"^gpt-5\.\d(?!.*(pro|codex|chat))", _NO_EFFORT, _MEDIUM_EFFORT),
            Thinking(r"^(o\d|gpt-[5-9](?!.*(chat|search)))"),
        ),
        never_inline=True,
        web_search=("search", {"web_search_options": {}}),
        price_list="openai",
    ),
    "deepseek": Preset(
        label="DeepSeek",
        base_url="https://api.deepseek.com",
        key_env="DEEPSEEK_API_KEY",
        thinking=(
            Thinking("^deepseek-chat", _DISABLED, _ENABLED, by_default=False),
            Thinking(_ANY, _DISABLED, _ENABLED),
        ),
        never_inline=True,
        price_list="deepseek",
    ),
    "anthropic": Preset(
        label="Anthropic",
        base_url="https://api.anthropic.com/v1",
        key_env="ANTHROPIC_API_KEY",
        thinking=(
            Thinking(
                r"^claude-(3-7|\w+-4(?!-[7-9]))",
                _DISABLED,
                {"thinking": {"type": "enabled", "budget_tokens": 1024}},
                by_default=False,
            ),
            Thinking(r"^claude-(opus|sonnet)-5(-\d{8})?$", _DISABLED),
            Thinking(r"^claude-[a-z]+-[5-9]"),
        ),
        never_inline=True,
        price_list="anthropic",
    ),
    "gemini": Preset(
        label="Gemini",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_env="GEMINI_API_KEY",
        thinking=(
            Thinking(r"gemini-2\.5-flash-lite", _NO_EFFORT, _MEDIUM_EFFORT, by_default=False),
            Thinking(r"gemini-2\.5-flash", _NO_EFFORT),
            Thinking(r"gemini-(2\.5|[3-9])"),
        ),
        price_list="google",
    ),
    CUSTOM: Preset(label="the server"),
}
